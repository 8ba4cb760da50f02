<rig format="1" title="A plant and a controller">
  <source name="demand" shape="sine" unit="rad/s"><set name="amplitude" value="100"/></source>
  <model name="control" source="Controller.mo"/>
  <model name="motor" source="../../examples/rig/Motor.mo"/>
  <connect from="demand.y" to="control.demand"/>
  <connect from="motor.w" to="control.speed"/>
  <connect from="control.voltage" to="motor.v"/>
</rig>
