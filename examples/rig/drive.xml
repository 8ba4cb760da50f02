<!-- A Modelica motor under a controller in C, watched by a module in Python. -->
<rig format="1" title="Speed-controlled drive" step="1ms">
  <source name="demand" shape="square" unit="rpm">
    <set name="offset" value="1000"/>
    <set name="amplitude" value="2000"/>
    <set name="frequency" value="0.25"/>
  </source>
  <c-module name="control" source="pi.c"/>
  <model name="motor" source="Motor.mo" solver="rk4" step="0.25ms">
    <data file="flywheel.xml"/>
  </model>
  <python-module name="winding" source="winding.py" step="50ms"/>

  <!-- The demand is converted from rpm to the controller's rad/s. -->
  <connect from="demand.y" to="control.demand"/>
  <connect from="motor.w" to="control.speed"/>
  <connect from="control.voltage" to="motor.v"/>
  <connect from="motor.i" to="winding.current"/>

  <dashboard>
    <group title="Controls" width="3">
      <switch signal="control.enabled" label="Controller on"/>
      <slider signal="demand.amplitude" label="Jump of the demand" min="0" max="3000"/>
      <slider signal="motor.load" label="Load (↑ ↓)" min="0" max="0.8"/>
      <slider signal="control.gain" label="Gain" min="0.01" max="1"/>
      <gauge signal="motor.w" label="Speed" unit="rpm" min="0" max="4000"/>
      <readout signal="winding.temperature" label="Winding" decimals="1"/>
    </group>
    <group title="Response" width="9" columns="2">
      <plot label="Speed" unit="rpm" span="2">
        <signal name="demand.y" label="demand"/>
        <signal name="motor.w" label="motor"/>
      </plot>
      <plot label="Voltage" signal="control.voltage"/>
      <xy label="Current over speed" x="motor.w" y="motor.i" x-unit="rpm" window="5s"/>
    </group>
    <key press="ArrowUp" signal="motor.load" value="0.8" rate="0.5"/>
    <key press="ArrowDown" signal="motor.load" value="0" rate="0.5"/>
    <axis number="1" signal="motor.load" min="0.4" max="-0.4"/>
  </dashboard>
</rig>
