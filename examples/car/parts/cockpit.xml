<!-- All that stands around the module car when a person drives it. -->
<rig format="1">
  <include file="view.xml"/>
  <include name="hatchback" file="hatchback.xml"/>
  <include name="van" file="van.xml"/>

  <motion name="platform"/>
  <connect from="car.specificForce" to="platform.specificForce"/>
  <connect from="car.angularVelocity" to="platform.angularVelocity"/>

  <dashboard>
    <group width="9">
      <view camera="Follow" height="480"/>
    </group>
    <group title="Keys: arrows, D, N, R" width="3">
      <gauge signal="car.speed" label="Speed" unit="km/h" min="-40" max="200"/>
      <gauge signal="car.engineSpeed" label="Engine" unit="rpm" min="0" max="7000"/>
      <readout signal="car.gear" label="Gear" decimals="0"/>
    </group>
    <group title="Response" width="9" columns="2">
      <plot label="Body">
        <signal name="car.yawRate" label="yaw rate"/>
        <signal name="car.roll" label="roll"/>
      </plot>
      <plot label="Driver">
        <signal name="car.specificForce[1]" label="forward"/>
        <signal name="car.specificForce[2]" label="to the left"/>
        <signal name="car.steeringTorque" label="steering torque"/>
      </plot>
    </group>
    <group title="Assistance" width="3">
      <switch signal="car.followsRoad" label="Follow the road"/>
      <switch signal="car.holdsSpeed" label="Hold the speed"/>
      <slider signal="car.targetSpeed" label="Speed to hold" unit="km/h" min="0" max="130"/>
      <switch signal="car.brakes.antiLock" label="Anti-lock"/>
      <switch signal="car.tractionControl" label="Traction control"/>
    </group>

    <engine-sound speed="car.engineSpeed" load="car.engineLoad" cylinders="4"/>
    <wind-sound speed="car.speed"/>
    <tyre-sound speed="car.speed" slip="car.sliding"/>

    <key press="ArrowUp" signal="car.accelerator" rest="0" rate="3"/>
    <key press="ArrowDown" signal="car.brake" rest="0" rate="2.5"/>
    <key press="ArrowLeft" signal="car.steering" value="1" rest="0" rate="2"/>
    <key press="ArrowRight" signal="car.steering" value="-1" rest="0" rate="2"/>
    <key press="Space" signal="car.handbrake" rest="0"/>
    <key press="d" signal="car.direction" value="1"/>
    <key press="n" signal="car.direction" value="0"/>
    <key press="r" signal="car.direction" value="-1"/>
    <axis number="0" signal="car.steering" min="1" max="-1"/>
    <button number="7" signal="car.accelerator" min="0" max="1"/>
    <button number="6" signal="car.brake" min="0" max="1"/>
    <button number="0" signal="car.handbrake" min="0" max="1"/>
    <button number="1" signal="car.direction" min="1" max="-1"/>
  </dashboard>
</rig>
