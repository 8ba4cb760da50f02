<!-- The road of the drivers' default route, and what stands beside it. -->
<rig format="1">
  <scene ground="0" ground-color="#8fb573">
    <road width="9" points="-60 0; 0 0; 60 0; 120 0; 180 0; 240 0; 300 0; 360 4; 412 30; 430 85; 400 134;
      342 146; 286 126; 228 120; 176 148; 134 190; 78 204; 24 182; -22 146; -80 134; -134 112; -150 58;
      -118 10; -60 0"/>
    <mesh file="../shapes/roadside.obj"/>
  </scene>
</rig>
