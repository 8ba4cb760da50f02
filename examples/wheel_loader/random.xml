<!-- Ten minutes of random levers and pedals. Choose others with the value dice.seed. -->
<rig format="1" title="Random driving" step="1ms" stop="600">
  <include file="loader.xml"/>
  <source name="dice" shape="noise" step="100ms"><set name="seed" value="1"/></source>

  <equations name="operator" step="20ms">
    <!-- Each control takes a normal number in its own rhythm, and jumps there. -->
    <input name="drive"/>
    <input name="stop"/>
    <input name="steer"/>
    <input name="raise"/>
    <input name="curl"/>
    <when condition="sample(0.05, 4)"><set name="drive" formula="dice.y"/></when>
    <when condition="sample(0.15, 3)"><set name="stop" formula="dice.y"/></when>
    <when condition="sample(0.25, 3.5)"><set name="steer" formula="1.2*dice.y"/></when>
    <when condition="sample(0.35, 4.5)"><set name="raise" formula="1.2*dice.y"/></when>
    <when condition="sample(0.45, 2.5)"><set name="curl" formula="1.2*dice.y"/></when>

    <!-- In the first 20 s of each minute it makes for the pile, with the bucket down. -->
    <variable name="seeks" formula="if 20 > mod(time, 60) then 1 else 0"/>
    <variable name="bearing" formula="atan2(loader.pile.centre[2] - loader.ride.q[2], loader.pile.centre[1] - loader.ride.q[1])
                                      - loader.heading - loader.articulation.q"/>
    <variable name="way" formula="if seeks > 0 or drive > 0.2 then 1 elseif -0.2 > drive then -1 else 0"/>
    <!-- With the bucket high it goes slowly, or it would soon lie on its side. -->
    <variable name="spare" formula="5.5 - loader.bucketHeight - abs(loader.speed)"/>
    <import name="loader.direction" formula="way"/>
    <import name="loader.throttle" formula="max(0, min(min(1, spare), max(0.7*seeks, 0.3 + abs(drive))))"/>
    <import name="loader.brake" formula="(1 - seeks)*max(0, min(1, 3*stop - 1.5))"/>
    <import name="loader.steering" formula="max(-1, min(1, if seeks > 0 then 2*atan2(sin(bearing), cos(bearing)) else steer))"/>
    <import name="loader.lift" formula="max(-1, min(1, if seeks > 0 then 0.4 - 2*loader.bucketHeight else raise))"/>
    <import name="loader.tilt" formula="max(-1, min(1, if seeks > 0 then -2*loader.bucketAngle else curl))"/>

    <!-- The seconds that it has spent in each state -->
    <state name="still" der="if 0.01 > abs(loader.speed) then 1 else 0"/>
    <state name="reversing" der="if -1 > loader.speed then 1 else 0"/>
    <state name="top" der="if loader.liftStop > 0 then 1 else 0"/>
    <state name="bottom" der="if 0 > loader.liftStop then 1 else 0"/>
    <state name="dumped" der="if loader.bucketStop > 0 then 1 else 0"/>
    <state name="curled" der="if 0 > loader.bucketStop then 1 else 0"/>
    <state name="left" der="if loader.steeringStop > 0 then 1 else 0"/>
    <state name="right" der="if 0 > loader.steeringStop then 1 else 0"/>
    <state name="laden" der="if loader.payload > 2000 then 1 else 0"/>
    <require name="stands" at="end" condition="still > 5" description="It stands still"/>
    <require name="reverses" at="end" condition="reversing > 5" description="It reverses"/>
    <require name="lifts" at="end" condition="min(top, bottom) > 0.5" description="The arm reaches both stops"/>
    <require name="tilts" at="end" condition="min(dumped, curled) > 0.5" description="The bucket reaches both stops"/>
    <require name="steers" at="end" condition="min(left, right) > 0.5" description="The frame reaches both stops"/>
    <require name="digs" at="end" condition="laden > 5" description="It carries gravel"/>
  </equations>
</rig>
