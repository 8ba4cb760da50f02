<!-- Traffic: the reduced car, whose driver keeps to a lane. -->
<rig format="1">
  <model name="car" source="../Cars" class="Cars.Reduced" solver="rk2">
    <data file="../data/escort.xml"/>
    <set name="start" value="{9, 2}"/>
    <set name="targetOffset" value="2"/>
    <set name="targetSpeed" value="55 km/h"/>
    <set name="followsRoad" value="true"/>
    <set name="holdsSpeed" value="true"/>
  </model>
  <include file="look.xml"/>
</rig>
