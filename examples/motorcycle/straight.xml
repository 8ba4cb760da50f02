<!-- Straight running at startSpeed, with no balancing by the rider: for the modes and the gains. -->
<rig format="1" step="1ms">
  <model name="bike" source="Motorcycle.mo" solver="rk2" freeze="true"
         keep="startSpeed balance drag steeringDamping rider.maxLean road.grip">
    <set name="balance" value="0"/>
    <set name="cruise" value="true"/>
    <import name="targetSpeed" formula="startSpeed"/>
  </model>
</rig>
