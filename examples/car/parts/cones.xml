<!-- The three lanes of lane_change.xml, for the width of the module car. -->
<rig format="1">
  <scene>
    <cone position="100, -3.12, 0.25" diameter="0.24" length="0.5" tip="0.2" color="#ff6a13"/>
    <cone position="100, -2.63 + 1.1*car.data.width, 0.25" diameter="0.24" length="0.5" tip="0.2" color="#ff6a13"/>
    <cone position="107.5, -3.12, 0.25" diameter="0.24" length="0.5" tip="0.2" color="#ff6a13"/>
    <cone position="107.5, -2.63 + 1.1*car.data.width, 0.25" diameter="0.24" length="0.5" tip="0.2" color="#ff6a13"/>
    <cone position="115, -3.12, 0.25" diameter="0.24" length="0.5" tip="0.2" color="#ff6a13"/>
    <cone position="115, -2.63 + 1.1*car.data.width, 0.25" diameter="0.24" length="0.5" tip="0.2" color="#ff6a13"/>
    <cone position="145, 0.38, 0.25" diameter="0.24" length="0.5" tip="0.2" color="#ff6a13"/>
    <cone position="145, 0.87 + 1.2*car.data.width, 0.25" diameter="0.24" length="0.5" tip="0.2" color="#ff6a13"/>
    <cone position="151.25, 0.38, 0.25" diameter="0.24" length="0.5" tip="0.2" color="#ff6a13"/>
    <cone position="151.25, 0.87 + 1.2*car.data.width, 0.25" diameter="0.24" length="0.5" tip="0.2" color="#ff6a13"/>
    <cone position="157.5, 0.38, 0.25" diameter="0.24" length="0.5" tip="0.2" color="#ff6a13"/>
    <cone position="157.5, 0.87 + 1.2*car.data.width, 0.25" diameter="0.24" length="0.5" tip="0.2" color="#ff6a13"/>
    <cone position="163.75, 0.38, 0.25" diameter="0.24" length="0.5" tip="0.2" color="#ff6a13"/>
    <cone position="163.75, 0.87 + 1.2*car.data.width, 0.25" diameter="0.24" length="0.5" tip="0.2" color="#ff6a13"/>
    <cone position="170, 0.38, 0.25" diameter="0.24" length="0.5" tip="0.2" color="#ff6a13"/>
    <cone position="170, 0.87 + 1.2*car.data.width, 0.25" diameter="0.24" length="0.5" tip="0.2" color="#ff6a13"/>
    <cone position="195, -3.12, 0.25" diameter="0.24" length="0.5" tip="0.2" color="#ff6a13"/>
    <cone position="195, -2.63 + 1.3*car.data.width, 0.25" diameter="0.24" length="0.5" tip="0.2" color="#ff6a13"/>
    <cone position="202.5, -3.12, 0.25" diameter="0.24" length="0.5" tip="0.2" color="#ff6a13"/>
    <cone position="202.5, -2.63 + 1.3*car.data.width, 0.25" diameter="0.24" length="0.5" tip="0.2" color="#ff6a13"/>
    <cone position="210, -3.12, 0.25" diameter="0.24" length="0.5" tip="0.2" color="#ff6a13"/>
    <cone position="210, -2.63 + 1.3*car.data.width, 0.25" diameter="0.24" length="0.5" tip="0.2" color="#ff6a13"/>
    <cone position="217.5, -3.12, 0.25" diameter="0.24" length="0.5" tip="0.2" color="#ff6a13"/>
    <cone position="217.5, -2.63 + 1.3*car.data.width, 0.25" diameter="0.24" length="0.5" tip="0.2" color="#ff6a13"/>
    <cone position="225, -3.12, 0.25" diameter="0.24" length="0.5" tip="0.2" color="#ff6a13"/>
    <cone position="225, -2.63 + 1.3*car.data.width, 0.25" diameter="0.24" length="0.5" tip="0.2" color="#ff6a13"/>
  </scene>
</rig>
