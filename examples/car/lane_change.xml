<!-- The double lane change of ISO 3888-1, at 80 km/h. -->
<rig format="1" title="Car: double lane change" step="1ms" stop="30s">
  <model name="car" source="Cars" class="Cars.Car" solver="rk2">
    <set name="v0" value="80 km/h"/>
    <set name="targetSpeed" value="80 km/h"/>
    <set name="followsRoad" value="true"/>
    <set name="holdsSpeed" value="true"/>

    <!-- A quick driver, who aims at the next lane well before it. -->
    <set name="driver.previewTime" value="0.57"/>
    <set name="driver.lag" value="0.02"/>
    <import name="targetOffset" formula="-2 + 1.88*(1 + tanh((x - 117)/5.8)) - 1.86*(1 + tanh((x - 166.8)/6.1))"/>

    <variable name="xNose" formula="x + data.length/2*cos(yaw)"/>
    <variable name="yNose" formula="y + data.length/2*sin(yaw)"/>
    <variable name="xTail" formula="2*x - xNose"/>
    <variable name="yTail" formula="2*y - yNose"/>
    <!-- The lanes are 1.1, 1.2 and 1.3 times as wide as the car, and 0.25 m more. -->
    <parameter name="entryRoom" formula="(0.1*data.width + 0.25)/2"/>
    <require name="entry" description="Nose, middle and tail stay between the cones from 100 to 115 m" condition="
      (abs(xNose - 107.5) > 7.5 or entryRoom > abs(yNose - (-3 + data.width/2 + entryRoom))) and
      (abs(x - 107.5) > 7.5 or entryRoom > abs(y - (-3 + data.width/2 + entryRoom))) and
      (abs(xTail - 107.5) > 7.5 or entryRoom > abs(yTail - (-3 + data.width/2 + entryRoom)))"/>
    <parameter name="sideRoom" formula="(0.2*data.width + 0.25)/2"/>
    <require name="side" description="Nose, middle and tail stay between the cones from 145 to 170 m" condition="
      (abs(xNose - 157.5) > 12.5 or sideRoom > abs(yNose - (0.5 + data.width/2 + sideRoom))) and
      (abs(x - 157.5) > 12.5 or sideRoom > abs(y - (0.5 + data.width/2 + sideRoom))) and
      (abs(xTail - 157.5) > 12.5 or sideRoom > abs(yTail - (0.5 + data.width/2 + sideRoom)))"/>
    <parameter name="exitRoom" formula="(0.3*data.width + 0.25)/2"/>
    <require name="exit" description="Nose, middle and tail stay between the cones from 195 to 225 m" condition="
      (abs(xNose - 210) > 15 or exitRoom > abs(yNose - (-3 + data.width/2 + exitRoom))) and
      (abs(x - 210) > 15 or exitRoom > abs(y - (-3 + data.width/2 + exitRoom))) and
      (abs(xTail - 210) > 15 or exitRoom > abs(yTail - (-3 + data.width/2 + exitRoom)))"/>
    <require name="speed" condition="3'km/h' > abs(speed - 80'km/h')"/>
    <require name="through" at="end" condition="x > 250"/>
    <when condition="x > 260"><stop/></when>
  </model>
  <include file="parts/view.xml"/>
  <include file="parts/cones.xml"/>
</rig>
