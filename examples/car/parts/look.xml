<!-- The module car in 3D. Of the three bodies, all but that of its data have no size. -->
<rig format="1">
  <scene>
    <frame position="car.chassis.r" quaternion="car.chassis.q">
      <frame name="body" position="car.chassis.origin">
        <mesh file="../shapes/saloon.obj" scale="max(0, 1 - abs(car.data.style - 1))" color="car.data.paint"/>
        <mesh file="../shapes/hatchback.obj" scale="max(0, 1 - abs(car.data.style - 2))" color="car.data.paint"/>
        <mesh file="../shapes/van.obj" scale="max(0, 1 - abs(car.data.style - 3))" color="car.data.paint"/>
        <box position="-car.data.length/2, 0, 0.86" size="0.06, 0.5*min(1, 20*car.brakes.pedal), 0.05" color="#ff2a1a"/>
        <frame name="eye" position="car.data.eye">
          <frame position="0.58 0 -0.36" rotation="0 20deg 0">
            <frame rotation="-car.wheelAngle, 0, 0">
              <torus axis="x" diameter="0.37" thickness="0.032" color="#34363a"/>
              <box size="0.03 0.34 0.06" color="#55585e"/>
              <box position="0 0 -0.085" size="0.03 0.05 0.17" color="#55585e"/>
            </frame>
          </frame>
        </frame>
      </frame>
      <frame position="car.chassis.hub[1,1], car.chassis.hub[1,2], car.chassis.hub[1,3]"
             rotation="car.chassis.lean[1], 0, car.chassis.steer[1]">
        <frame rotation="0, car.chassis.turned[1], 0">
          <tyre diameter="1.94*car.data.radius" width="0.2" rim="0.64" lugs="0" color="#202124"/>
          <mesh file="../shapes/rim.obj"/>
        </frame>
      </frame>
      <frame position="car.chassis.hub[2,1], car.chassis.hub[2,2], car.chassis.hub[2,3]"
             rotation="car.chassis.lean[2], 0, car.chassis.steer[2]">
        <frame rotation="0, car.chassis.turned[2], 0">
          <tyre diameter="1.94*car.data.radius" width="0.2" rim="0.64" lugs="0" color="#202124"/>
          <mesh file="../shapes/rim.obj"/>
        </frame>
      </frame>
      <frame position="car.chassis.hub[3,1], car.chassis.hub[3,2], car.chassis.hub[3,3]"
             rotation="car.chassis.lean[3], 0, car.chassis.steer[3]">
        <frame rotation="0, car.chassis.turned[3], 0">
          <tyre diameter="1.94*car.data.radius" width="0.2" rim="0.64" lugs="0" color="#202124"/>
          <mesh file="../shapes/rim.obj"/>
        </frame>
      </frame>
      <frame position="car.chassis.hub[4,1], car.chassis.hub[4,2], car.chassis.hub[4,3]"
             rotation="car.chassis.lean[4], 0, car.chassis.steer[4]">
        <frame rotation="0, car.chassis.turned[4], 0">
          <tyre diameter="1.94*car.data.radius" width="0.2" rim="0.64" lugs="0" color="#202124"/>
          <mesh file="../shapes/rim.obj"/>
        </frame>
      </frame>
    </frame>
  </scene>
</rig>
