<!-- The loader, driven from a cab on a J1939 bus, with a motion platform. play_cab.py plays a cab.
     docs/can.md tells how to put a real one in its place. -->
<rig format="1" title="Wheel loader with a cab" step="1ms">
  <include file="loader.xml"/>

  <can name="cab" dbc="cab.dbc" interface="loopback" channel="8639" step="5ms">
    <receive message="BJM1" name="right" timeout="250ms">
      <stick name="lift" travel="YTravel" positive="YBack" negative="YForward" neutral="YNeutral" unit="1"/>
      <stick name="tilt" travel="XTravel" positive="XLeft" negative="XRight" neutral="XNeutral" unit="1"/>
      <map signal="Button1" name="forward"/>
      <map signal="Button2" name="reverse"/>
    </receive>
    <receive message="BJM2" name="left" timeout="250ms">
      <stick name="steer" travel="XTravel" positive="XLeft" negative="XRight" neutral="XNeutral" unit="1"/>
      <map signal="Button1" name="motion" type="Boolean" required="true"/>
    </receive>
    <receive message="EEC2" timeout="250ms">
      <map signal="AcceleratorPedal" unit="1"/>
    </receive>
    <receive message="EBC1">
      <map signal="BrakePedal" unit="1" safe="0.6"/>
    </receive>
    <send message="EEC1"/>
    <send message="CCVS1"/>
  </can>
  <connect from="cab.right.lift" to="loader.lift"/>
  <connect from="cab.right.tilt" to="loader.tilt"/>
  <connect from="loader.engineSpeed" to="cab.EEC1.EngineSpeed"/>
  <safe signal="cab.EEC1.EngineSpeed" value="0"/>
  <safe signal="cab.CCVS1.VehicleSpeed" value="0"/>

  <!-- A fault in any message brakes the machine. The stick sets the rate of steering, so a fault
       leaves the frame as it is. -->
  <equations name="controller" step="5ms">
    <state name="bend" der="if cab.left.steer*bend > 0 and abs(bend) >= 1 then 0 else 0.7*cab.left.steer"/>
    <import name="loader.steering" formula="min(1, max(-1, bend))"/>
    <import name="loader.direction" formula="if cab.fault then 0 else cab.right.forward - cab.right.reverse"/>
    <import name="loader.throttle" formula="if cab.fault then 0 else cab.EEC2.AcceleratorPedal"/>
    <import name="loader.brake" formula="max(cab.EBC1.BrakePedal, if cab.fault then 0.6 else 0)"/>
    <output name="speed" unit="m/s" formula="abs(loader.speed)"/>
  </equations>
  <connect from="controller.speed" to="cab.CCVS1.VehicleSpeed"/>

  <motion name="platform"/>
  <connect from="loader.specificForce" to="platform.specificForce"/>
  <connect from="loader.angularVelocity" to="platform.angularVelocity"/>
  <connect from="cab.left.motion" to="platform.enable"/>
  <connect from="cab.fault" to="platform.inhibit"/>

  <dashboard>
    <group title="Cab" columns="6">
      <readout signal="cab.right.lift" label="Lift" unit="%" decimals="0"/>
      <readout signal="cab.right.tilt" label="Tilt" unit="%" decimals="0"/>
      <readout signal="cab.left.steer" label="Steer" unit="%" decimals="0"/>
      <readout signal="cab.EEC2.AcceleratorPedal" label="Accelerator" unit="%" decimals="0"/>
      <readout signal="cab.EBC1.BrakePedal" label="Brake" unit="%" decimals="0"/>
      <readout signal="loader.direction" label="Direction"/>
      <readout signal="cab.fault" label="Fault"/>
      <readout signal="cab.received" label="Frames received"/>
      <readout signal="cab.sent" label="Frames sent"/>
      <readout signal="cab.timeouts" label="Timeouts"/>
      <readout signal="cab.badValues" label="Error values"/>
      <readout signal="cab.busErrors" label="Bus errors"/>
    </group>
  </dashboard>
</rig>
