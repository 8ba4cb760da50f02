<!-- As drive.xml, but in a van with four-wheel drive. -->
<rig format="1" title="Van" step="1ms">
  <model name="car" source="Cars" class="Cars.FourWheelDrive" solver="rk2">
    <data file="data/vanagon.xml"/>
  </model>
  <include file="parts/cockpit.xml"/>
</rig>
