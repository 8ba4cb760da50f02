<!-- Drive the loader with the keyboard or a gamepad. The sliders' labels name the keys. -->
<rig format="1" title="Wheel loader" step="1ms">
  <include file="loader.xml"/>
  <motion name="platform"/>
  <connect from="loader.specificForce" to="platform.specificForce"/>
  <connect from="loader.angularVelocity" to="platform.angularVelocity"/>

  <!-- One control drives both ways. Without it the machine brakes, and the levers rev the engine. -->
  <equations name="operator" step="10ms">
    <input name="drive" min="-1" max="1"/>
    <input name="forward" min="0" max="1" description="The right trigger"/>
    <input name="backward" min="0" max="1" description="The left trigger"/>
    <input name="brake" min="0" max="1"/>
    <input name="lift" min="-1" max="1"/>
    <input name="tilt" min="-1" max="1"/>
    <variable name="wish" formula="min(1, max(-1, drive + forward - backward))"/>
    <variable name="way" formula="if wish > 0.05 then 1 elseif -0.05 > wish then -1 else 0"/>
    <import name="loader.direction" formula="way"/>
    <import name="loader.throttle" formula="max(abs(wish), 0.7*(1 - abs(way))*max(abs(lift), abs(tilt)))"/>
    <import name="loader.brake" formula="max(brake, 0.2*(1 - abs(way)))"/>
    <import name="loader.lift" formula="lift"/>
    <import name="loader.tilt" formula="tilt"/>
  </equations>

  <dashboard>
    <group title="Controls" columns="5">
      <slider signal="operator.drive" label="Drive ↑ ↓"/>
      <slider signal="loader.steering" label="Steer ← →"/>
      <slider signal="operator.lift" label="Raise W, lower S"/>
      <slider signal="operator.tilt" label="Roll back A, dump D"/>
      <slider signal="operator.brake" label="Brake: Space"/>
    </group>
    <key press="ArrowUp" signal="operator.drive" value="1" rest="0" rate="2.5"/>
    <key press="ArrowDown" signal="operator.drive" value="-1" rest="0" rate="2.5"/>
    <key press="ArrowLeft" signal="loader.steering" value="1" rest="0" rate="0.7"/>
    <key press="ArrowRight" signal="loader.steering" value="-1" rest="0" rate="0.7"/>
    <key press="w" signal="operator.lift" value="1" rest="0" rate="4"/>
    <key press="s" signal="operator.lift" value="-1" rest="0" rate="4"/>
    <key press="a" signal="operator.tilt" value="1" rest="0" rate="4"/>
    <key press="d" signal="operator.tilt" value="-1" rest="0" rate="4"/>
    <key press="Space" signal="operator.brake" value="0.6" rest="0" rate="3"/>
    <axis number="0" signal="loader.steering" min="1" max="-1"/>
    <axis number="2" signal="operator.tilt" min="1" max="-1" deadband="0.12"/>
    <axis number="3" signal="operator.lift" min="-1" max="1" deadband="0.12"/>
    <button number="7" signal="operator.forward" min="0" max="1"/>
    <button number="6" signal="operator.backward" min="0" max="1"/>
    <button number="0" signal="operator.brake" min="0" max="0.6"/>
  </dashboard>
</rig>
