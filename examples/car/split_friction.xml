<!-- Full braking from 80 km/h with the right wheels on ice, while the driver steers. -->
<rig format="1" title="Car: braking on split friction" step="1ms" stop="30s">
  <model name="car" source="Cars" class="Cars.Car" solver="rk2">
    <set name="road.patches" value="{{40, 200, -4.5, -2, 0.2}}"/>
    <set name="v0" value="80 km/h"/>
    <set name="targetSpeed" value="80 km/h"/>
    <set name="followsRoad" value="true"/>
    <set name="holdsSpeed" value="true"/>
    <set name="driver.previewTime" value="0.5"/>

    <phase name="approach" until="x > 50"/>
    <phase name="braking" until="0.05 > speed">
      <set name="holdsSpeed" value="false"/>
      <import name="brake" formula="min(1, procedure.time/0.3)"/>
      <require name="inLane" condition="0.8 > abs(offset + 2)" description="It strays less than 0.8 m"/>
      <require name="straight" condition="8'deg' > abs(yaw)" description="It does not spin"/>
      <require name="distance" at="end" condition="50 + 60 > x" description="It stops within 60 m"/>
    </phase>
    <phase name="standing" until="procedure.time > 2">
      <require name="holds" at="end" condition="0.01 > abs(speed)"/>
    </phase>
  </model>
  <include file="parts/view.xml"/>
  <scene>
    <road of="car.road"/>
  </scene>
</rig>
