<!-- Ride with the arrow keys or a gamepad. You say where to go, and the rider balances. -->
<rig format="1" title="Motorcycle" step="1ms">
  <include file="looks.xml"/>
  <motion name="platform"/>
  <connect from="bike.specificForce" to="platform.specificForce"/>
  <connect from="bike.angularVelocity" to="platform.angularVelocity"/>

  <dashboard>
    <group title="Rider" width="3" columns="2">
      <gauge signal="bike.speed" label="Speed" unit="km/h" min="0" max="200"/>
      <gauge signal="bike.engineSpeed" label="Engine" unit="rpm" min="0" max="10000"/>
      <gauge signal="bike.roll" label="Lean" unit="deg" min="-60" max="60"/>
      <readout signal="bike.gearbox.gear" label="Gear"/>
      <slider signal="bike.throttle" label="Throttle ↑" span="2"/>
      <slider signal="bike.brake" label="Brake ↓" span="2"/>
      <slider signal="bike.steering" label="Turn ←→" span="2"/>
      <switch signal="bike.follow" label="Follow the road"/>
      <switch signal="bike.cruise" label="Hold the speed"/>
      <slider signal="bike.targetSpeed" label="Speed to hold" unit="km/h" min="0" max="180" span="2"/>
    </group>
    <group width="9" columns="3">
      <view camera="Follow" span="3" height="440"/>
      <plot label="Lean" unit="deg">
        <signal name="bike.rider.lean" label="wanted"/>
        <signal name="bike.roll" label="roll"/>
      </plot>
      <plot label="Steering torque" signal="bike.steeringTorque"/>
      <plot label="Tyre loads">
        <signal name="bike.front.tyre.fz" label="front"/>
        <signal name="bike.rear.tyre.fz" label="rear"/>
      </plot>
    </group>

    <key press="ArrowUp" signal="bike.throttle" rest="0" rate="1.5"/>
    <key press="ArrowDown" signal="bike.brake" rest="0" rate="2.5"/>
    <key press="ArrowLeft" signal="bike.steering" value="1" rest="0" rate="1.5"/>
    <key press="ArrowRight" signal="bike.steering" value="-1" rest="0" rate="1.5"/>
    <axis number="0" signal="bike.steering" min="1" max="-1"/>
    <button number="7" signal="bike.throttle" min="0" max="1"/>
    <button number="6" signal="bike.brake" min="0" max="1"/>

    <engine-sound speed="bike.engineSpeed" load="bike.engine.load" cylinders="2" roughness="0.6"/>
    <wind-sound speed="bike.speed"/>
    <tyre-sound speed="bike.speed" slip="bike.*.sliding"/>
  </dashboard>
</rig>
