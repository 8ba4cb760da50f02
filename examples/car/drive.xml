<!-- Drive with the arrow keys or a gamepad. The class can also be Cars.FourWheelDrive or Cars.Reduced. -->
<rig format="1" title="Car" step="1ms">
  <model name="car" source="Cars" class="Cars.Car" solver="rk2"/>
  <include file="parts/cockpit.xml"/>
</rig>
