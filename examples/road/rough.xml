<!-- A wheel on hills, or on a banked ring if trailer.road.height.data is set to ring. -->
<rig format="1" title="Rough road" step="1ms">
  <model name="trailer" source="Trailer.mo" solver="rk2">
    <lookup name="road.height" formula="1.5*sin(u1/9)^2*cos(u2/7) + 0.0004*u2^2" method="spline"
            range="-60:60:81" range2="-30:90:81"/>
    <lookup name="ring" source="ring.crg"/>
  </model>
  <scene ground="-0.7" ground-color="#9dbb86">
    <road of="trailer.road"/>
    <frame position="trailer.path.x, trailer.path.y, trailer.z" rotation="0, 0, trailer.path.heading">
      <tyre diameter="0.688" width="0.22" rotation="0, trailer.wheel.angle, 0" color="black"/>
      <cylinder diameter="0.42" length="0.16" axis="y" color="silver"/>
      <spring diameter="0.14" position="0 -0.25 0" to="0, -0.25, trailer.body - trailer.z" color="red"/>
      <box position="0, -0.25, trailer.body - trailer.z + 0.15" size="1 0.7 0.3" color="blue"/>
      <camera name="Follow" position="-5 -2.5 2" look="2 0 0"/>
    </frame>
  </scene>
  <dashboard>
    <view camera="Follow" height="400"/>
    <slider signal="trailer.speed"/>
    <slider signal="trailer.road.grip" min="0.1" max="1"/>
    <plot signal="trailer.load"/>
  </dashboard>
</rig>
