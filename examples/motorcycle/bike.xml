<!-- The machine. Its road is flat until road.height.method is set to spline. -->
<rig format="1" step="1ms">
  <model name="bike" source="Motorcycle.mo" solver="rk2" freeze="true"
         keep="startSpeed balance drag steeringDamping rider.maxLean road.grip road.height.* *.rollingResistance">
    <lookup name="road.height" method="constant" value="0"
            formula="0.045*(sin(pi*u1/6) + sin(pi*u2/6))*(sin(pi*u1/96)*sin(pi*u2/96))^2"
            range="0:96:97" range2="0:96:97" extrapolation="periodic" extrapolation2="periodic"/>
  </model>
</rig>
