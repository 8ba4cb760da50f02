<!-- A car with shapes that follow its signals. drive.xml includes it twice. -->
<rig format="1">
  <model name="car" source="Car.mo"/>
  <source name="paint" shape="constant"/>

  <scene>
    <frame name="chassis" position="car.x, car.y, 0" rotation="0, 0, car.yaw">
      <frame name="body" rotation="car.roll, 0, 0">
        <prism width="1.72" color="0.12 + 0.7*paint.y, 0.4 - 0.17*paint.y, 0.83 - 0.63*paint.y"
               points="-0.85 0.3; 3.5 0.3; 3.58 0.6; 3.42 0.78; 2.3 0.95; -0.7 0.98; -0.88 0.8"/>
        <prism width="1.5" color="#1c2733" opacity="0.85" points="-0.4 0.96; 2.3 0.93; 1.5 1.42; 0.2 1.42"/>
        <box position="0.85 0 1.43" size="1.36 1.5 0.04" color="white"/>
        <box position="3.5 0.6 0.66" size="0.12 0.36 0.11" color="#fff3c4"/>
        <box position="3.5 -0.6 0.66" size="0.12 0.36 0.11" color="#fff3c4"/>
        <box position="-0.85 0.6 0.76" size="0.08 0.4 0.1" color="#a01515"/>
        <box position="-0.85 -0.6 0.76" size="0.08 0.4 0.1" color="#a01515"/>
        <torus position="1.75 0.38 0.98" rotation="-8*car.steering, 0.3, 0" axis="x"
               diameter="0.36" thickness="0.035" color="black"/>
      </frame>
      <frame position="0, 0, car.radius" rotation="0, car.spin, 0">
        <cylinder position="0 0.78 0" axis="y" diameter="2*car.radius" length="0.22" color="black"/>
        <cylinder position="0 -0.78 0" axis="y" diameter="2*car.radius" length="0.22" color="black"/>
        <cylinder axis="y" diameter="0.4" length="1.79" color="silver" marked="true"/>
      </frame>
      <frame position="car.wheelbase, 0.78, car.radius" rotation="0, car.spin, car.steering">
        <cylinder axis="y" diameter="2*car.radius" length="0.22" color="black"/>
        <cylinder axis="y" diameter="0.4" length="0.23" color="silver" marked="true"/>
      </frame>
      <frame position="car.wheelbase, -0.78, car.radius" rotation="0, car.spin, car.steering">
        <cylinder axis="y" diameter="2*car.radius" length="0.22" color="black"/>
        <cylinder axis="y" diameter="0.4" length="0.23" color="silver" marked="true"/>
      </frame>
    </frame>
  </scene>
</rig>
