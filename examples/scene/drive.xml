<!-- Drive with the arrow keys, on a ring road that has another car on it. -->
<rig format="1" title="Ring road" step="1ms">
  <include name="own" file="car.xml"/>
  <include name="other" file="car.xml">
    <set name="paint.value" value="1"/>
    <set name="car.demand" value="30 km/h"/>
    <set name="car.steering" value="0.0463"/>
  </include>

  <scene ground="0" ground-color="#9dbb86">
    <road position="0 61.75 0" width="7"
          points="0 -60; 30 -52; 52 -30; 60 0; 52 30; 30 52; 0 60; -30 52; -52 30; -60 0; -52 -30; -30 -52; 0 -60"/>
    <place module="other" position="10.1 4.4 0" rotation="0 0 10deg"/>
    <cone position="9 -2.2 0.35" diameter="0.4" length="0.7" tip="0.15" color="orange"/>
    <cone position="14 -1.2 0.35" diameter="0.4" length="0.7" tip="0.15" color="orange"/>
    <cone position="19 0.2 0.35" diameter="0.4" length="0.7" tip="0.15" color="orange"/>
    <arrow on="own.chassis" position="1 0 1.7" vector="0, own.car.lateral, 0" scale="0.4"
           diameter="0.08" color="yellow"/>
    <camera name="Follow" kind="follow" on="own.chassis" position="-7 -2.5 2.8" look="3 0 0.8"/>
    <camera name="Driver" kind="eye" on="own.body" position="1.1 0.38 1.25" look="20 0.38 0"/>
  </scene>

  <dashboard>
    <group title="Driver" width="3">
      <gauge signal="own.car.v" label="Speed" unit="km/h" min="0" max="100"/>
      <slider signal="own.car.demand" label="Demand ↑↓" unit="km/h"/>
      <slider signal="own.car.steering" label="Steering ←→" unit="deg" min="-35" max="35"/>
    </group>
    <group width="9">
      <view camera="Follow"/>
    </group>
    <key press="ArrowUp" signal="own.car.demand" value="30" rate="8"/>
    <key press="ArrowDown" signal="own.car.demand" value="-5" rate="15"/>
    <key press="ArrowLeft" signal="own.car.steering" value="0.4" rest="0" rate="0.4"/>
    <key press="ArrowRight" signal="own.car.steering" value="-0.4" rest="0" rate="0.4"/>
  </dashboard>
</rig>
