<!-- From rest through the gears, out to the other lane and back, round a bend, to a stop, and back. -->
<rig format="1" title="Car: a scripted drive" step="1ms" stop="60s">
  <model name="car" source="Cars" class="Cars.Car" solver="ab2">
    <set name="followsRoad" value="true"/>
    <set name="holdsSpeed" value="true"/>
    <when condition="sample(0, 0.05)">
      <require name="onTheRoad" condition="3.6 > abs(offset)" description="No wheel leaves the road"/>
    </when>

    <!-- What is watched at every step is a state, which costs nothing to read. -->
    <phase name="launch" until="chassis.speed > 80'km/h'">
      <set name="targetSpeed" value="90 km/h"/>
      <require name="brisk" at="end" condition="10 > time" description="It reaches 80 km/h within 10 s"/>
    </phase>
    <phase name="overtake" until="procedure.time > 4">
      <set name="targetOffset" value="2"/>
      <require name="otherLane" at="end" condition="0.3 > abs(offset - 2)"/>
    </phase>
    <phase name="pullIn" until="chassis.r[1] > 320">
      <set name="targetOffset" value="-2"/>
    </phase>
    <phase name="bend" until="procedure.time > 10">
      <set name="targetSpeed" value="65 km/h"/>
      <require name="leans" at="end" condition="roll > 2'deg' and 0 > steeringTorque"
               description="It leans out of the bend, and the wheel pulls back to the middle"/>
    </phase>
    <phase name="stop" until="procedure.time > 5">
      <set name="targetSpeed" value="0"/>
      <require name="stands" at="end" condition="0.01 > abs(speed)"/>
    </phase>
    <phase name="reverse" until="procedure.time > 5">
      <set name="direction" value="-1"/>
      <set name="targetSpeed" value="-3"/>
      <require name="backs" at="end" condition="0.5 > abs(speed + 3)"/>
    </phase>
  </model>
  <include file="parts/view.xml"/>
</rig>
