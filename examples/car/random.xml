<!-- Ten minutes of random controls, on open ground. The parameter seed gives another drive. -->
<rig format="1" title="Car: random driving" step="1ms" stop="600s">
  <model name="car" source="Cars" class="Cars.Car" solver="rk2">
    <parameter name="seed" value="1" min="1" max="1000000"/>
    <!-- Lehmer's generator. Each draw gives four numbers from 0 to 1. -->
    <state name="draw" start="mod(seed*950706376, 2147483647)"/>
    <variable name="pedals" formula="draw/2147483647"/>
    <variable name="lever" formula="mod(16807*draw, 2147483647)/2147483647"/>
    <variable name="hands" formula="mod(69621*draw, 2147483647)/2147483647"/>
    <variable name="side" formula="mod(39373*draw, 2147483647)/2147483647"/>
    <when condition="sample(0, 2.5)">
      <set name="draw" formula="mod(48271*draw, 2147483647)"/>
      <set name="accelerator" formula="min(1, max(0, 4*(pedals - 0.3)))"/>
      <set name="brake" formula="min(1, max(0, 8*(0.25 - pedals)))"/>
      <set name="handbrake" formula="if pedals > 0.25 and 0.3 > pedals then 1 else 0"/>
      <set name="direction" formula="if lever > 0.2 then 1 elseif lever > 0.17 then 0 else -1"/>
      <set name="steering" formula="2*side - 1"/>
      <set name="steeringWheel" formula="if hands > 0.2 then 0 elseif side > 0.5 then 10 else -10"/>
    </when>

    <!-- How often it has been to each of its limits -->
    <state name="fast"/>
    <state name="reversing"/>
    <state name="standing"/>
    <state name="locks"/>
    <state name="bumps"/>
    <when condition="speed > 70'km/h'"><set name="fast" formula="fast + 1"/></when>
    <when condition="-15'km/h' > speed"><set name="reversing" formula="reversing + 1"/></when>
    <when condition="sample(2.4, 2.5)">
      <set name="standing" formula="standing + noEvent(if 0.01 > abs(speed) then 1 else 0)"/>
    </when>
    <when condition="abs(chassis.steering.s) > chassis.steering.stroke"><set name="locks" formula="locks + 1"/></when>
    <when condition="max(chassis.front.left.z, chassis.front.right.z) > chassis.front.bumpTravel">
      <set name="bumps" formula="bumps + 1"/>
    </when>
    <require name="fast" at="end" condition="fast > 0" description="It has passed 70 km/h"/>
    <require name="reverse" at="end" condition="reversing > 2" description="It has passed 15 km/h in reverse"/>
    <require name="standstill" at="end" condition="standing > 2" description="It has stood still"/>
    <require name="fullLock" at="end" condition="locks > 2" description="The rack has met its stops"/>
    <require name="bumpStops" at="end" condition="bumps > 0" description="The wheels have met their stops"/>
    <require name="upright" at="end" condition="chassis.body.R[3,3] > 0.9" description="It is on its wheels"/>
  </model>
  <include file="parts/view.xml"/>
</rig>
