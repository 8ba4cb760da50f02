<!-- From rest through the slalom and two bends to a stop. The rider follows the circuit's line. -->
<rig format="1" title="Motorcycle: slalom and bends" step="1ms" stop="60">
  <include file="looks.xml"/>
  <set name="bike.follow" value="true"/>
  <set name="bike.cruise" value="true"/>

  <equations name="test" step="10ms">
    <output name="offset" unit="m" formula="bike.offset"/>
    <require name="onLine" condition="0.5 > abs(offset)" description="It keeps within 0.5 m of the line"/>
    <phase name="stand" until="procedure.time >= 1">
      <import name="bike.targetSpeed" formula="0"/>
    </phase>
    <phase name="start" until="bike.speed > 12.5">
      <import name="bike.targetSpeed" formula="min(13, 3.5*procedure.time)"/>
      <require name="brisk" condition="6 > procedure.time" description="45 km/h within 6 s"/>
    </phase>
    <phase name="slalom" until="bike.station > 185">
      <import name="bike.targetSpeed" formula="13"/>
    </phase>
    <phase name="bends" until="bike.station > 470">
      <import name="bike.targetSpeed" formula="min(15, 13 + procedure.time)"/>
      <when condition="bike.station > 280">
        <require name="leans" condition="-25'deg' > bike.roll" description="It leans into the bend"/>
      </when>
    </phase>
    <phase name="stop" until="procedure.time >= 8">
      <import name="bike.targetSpeed" formula="max(0, 15 - 4*procedure.time)"/>
      <require name="stands" at="end" condition="0.01 > abs(bike.speed) and 1'deg' > abs(bike.roll)"
               description="It stands upright"/>
    </phase>
  </equations>

  <dashboard>
    <group width="7"><view camera="Follow"/></group>
    <group width="5">
      <readout signal="test.procedure.phase"/>
      <plot signal="bike.speed" unit="km/h" window="45s"/>
      <plot signal="bike.roll" unit="deg" window="45s"/>
      <plot signal="bike.offset" window="45s"/>
    </group>
  </dashboard>
</rig>
