<!-- A motor on a test bench, to export as an SSP package. Its load stays free. -->
<rig format="1" title="Motor bench" step="0.5ms" stop="2">
  <source name="supply" shape="square" unit="V">
    <set name="amplitude" value="12"/>
  </source>
  <model name="motor" source="../rig/Motor.mo">
    <set name="J" value="5e-4"/>
  </model>
  <connect from="supply.y" to="motor.v"/>
  <port name="load" signal="motor.load"/>
  <port name="speed" signal="motor.w"/>
</rig>
