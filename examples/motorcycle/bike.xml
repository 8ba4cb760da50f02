<!-- The machine, as each of the other configs has it. -->
<rig format="1" step="1ms">
  <model name="bike" source="Motorcycle.mo" solver="rk2" freeze="true"
         keep="startSpeed balance drag steeringDamping rider.maxLean road.grip"/>
</rig>
