<!-- Ten minutes of random riding over waves in the ground. dice.seed chooses the ride. -->
<rig format="1" title="Motorcycle: random riding" step="1ms" stop="600">
  <include file="looks.xml"/>
  <set name="bike.road.height.method" value="spline"/>
  <source name="dice" shape="noise" step="100ms"><set name="seed" value="1"/></source>

  <equations name="test" step="10ms">
    <state name="turn"/>
    <state name="pedal"/>
    <when condition="sample(0.05, 1.7)"><set name="turn" formula="max(-1, min(1, dice.y))"/></when>
    <when condition="sample(0.15, 3.4)"><set name="pedal" formula="max(-1, min(1, 0.5 + dice.y))"/></when>
    <import name="bike.steering" formula="turn"/>

    <phase name="ride" until="procedure.time >= 45">
      <import name="bike.throttle" formula="max(0, pedal)"/>
      <import name="bike.brake" formula="max(0, -pedal)"/>
    </phase>
    <phase name="halt" until="procedure.time >= 15" next="ride">
      <import name="bike.throttle" formula="0"/>
      <import name="bike.brake" formula="1"/>
    </phase>

    <require name="bounded" description="Speed, roll and travel stay within reason"
             condition="60 > abs(bike.speed) and 1.45 > abs(bike.roll) and 0.13 > abs(bike.fork.q)"/>
    <!-- Each of these fails if its moment never comes. -->
    <when condition="bike.speed > 30">
      <require name="fast" condition="true" description="It passes 30 m/s"/>
    </when>
    <when condition="procedure.phase == halt and procedure.time > 14 and 0.01 > abs(bike.speed)">
      <require name="stands" condition="true" description="It comes to a stand"/>
    </when>
    <when condition="abs(bike.steer) > 0.6">
      <require name="lock" condition="true" description="The steering meets its stop"/>
    </when>
    <when condition="bike.fork.q > 0.08">
      <require name="forkIn" condition="true" description="The fork bottoms"/>
    </when>
    <when condition="-0.04 > bike.fork.q">
      <require name="forkOut" condition="true" description="The fork tops out"/>
    </when>
    <when condition="-0.055 > bike.shock.x">
      <require name="shockIn" condition="true" description="The rear springs bottom"/>
    </when>
    <when condition="bike.shock.x > 0.035">
      <require name="shockOut" condition="true" description="The rear springs top out"/>
    </when>
  </equations>
</rig>
