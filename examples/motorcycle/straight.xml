<!-- Straight running at startSpeed, for linear models at 60 s. By then the rider has let go. -->
<rig format="1" step="1ms">
  <model name="bike" source="Motorcycle.mo" solver="rk2" freeze="true"
         keep="startSpeed balance drag steeringDamping rider.maxLean road.grip road.height.* *.rollingResistance">
    <set name="cruise" value="true"/>
    <import name="targetSpeed" formula="startSpeed"/>
    <when condition="time >= 59.9"><set name="balance" value="0"/></when>
  </model>
</rig>
