<!-- A short loading cycle: fill the bucket, back out, carry it to the truck, dump it, and return. -->
<rig format="1" title="Loading cycle" step="1ms">
  <include file="loader.xml"/>

  <equations name="operator" step="20ms">
    <!-- Each phase sets goals: a line to drive along, a mark on it, and a pose for the bucket. -->
    <input name="way" description="1 forward, -1 reverse"/>
    <input name="course" unit="rad"/>
    <input name="side" unit="m" description="Of the line, to the left of the origin"/>
    <input name="mark" unit="m" description="Where to stop, along the course"/>
    <input name="height" unit="m" value="0.3"/>
    <input name="angle" unit="rad"/>
    <input name="push" description="The least throttle"/>
    <input name="reach" value="1" description="How far the levers may go"/>

    <variable name="ahead" formula="way*(mark - loader.ride.q[1]*cos(course) - loader.ride.q[2]*sin(course))"/>
    <variable name="haste" formula="min(2.2, 0.9*ahead) - way*loader.speed"/>
    <variable name="aside" formula="loader.ride.q[2]*cos(course) - loader.ride.q[1]*sin(course) - side"/>
    <variable name="leading" formula="loader.heading + max(0, way)*loader.articulation.q"/>
    <variable name="turn" formula="2.5*way*(course - leading) - 0.5*aside"/>
    <state name="throttle" der="(min(1, max(push, 0.6*haste)) - throttle)/0.3"/>
    <state name="brake" der="(min(0.6, max(0, -0.5*haste) + max(0, 0.4 - ahead)) - brake)/0.15"/>
    <state name="steering" der="(min(0.9, max(-0.9, turn)) - steering)/0.3"/>
    <state name="lift" der="(min(reach, max(-reach, 1.5*(height - loader.bucketHeight))) - lift)/0.15"/>
    <state name="tilt" der="(min(0.8, max(-0.6, 2*(angle - loader.bucketAngle))) - tilt)/0.15"/>
    <import name="loader.direction" formula="way"/>
    <import name="loader.throttle" formula="throttle"/>
    <import name="loader.brake" formula="brake"/>
    <import name="loader.steering" formula="steering"/>
    <import name="loader.lift" formula="lift"/>
    <import name="loader.tilt" formula="tilt"/>

    <phase name="approach" until="procedure.time >= 4">
      <set name="way" value="1"/>
      <set name="mark" value="7"/>
      <set name="height" value="0.12"/>
      <require name="bites" at="end" condition="loader.depth > 0.5" description="The edge is in the pile"/>
    </phase>
    <phase name="fill" until="procedure.time >= 3.5">
      <set name="push" value="0.7"/>
      <set name="mark" value="5.8"/>
      <set name="height" value="1.4"/>
      <set name="angle" value="38 deg"/>
      <set name="reach" value="0.4"/>
      <require name="full" at="end" condition="loader.payload > 5000" description="It holds over 5 t"/>
    </phase>
    <phase name="reverse" until="procedure.time >= 7">
      <set name="way" value="-1"/>
      <set name="push" value="0"/>
      <set name="mark" value="-4.5"/>
    </phase>
    <phase name="carry" until="procedure.time >= 8.5">
      <set name="way" value="1"/>
      <set name="course" value="57 deg"/>
      <set name="side" value="0.8"/>
      <set name="mark" value="4.1"/>
      <set name="push" value="0.55"/>
      <set name="height" value="4.2"/>
      <set name="reach" value="0.85"/>
      <require name="clears" at="end" condition="loader.bucketHeight > 3.9" description="The bucket is above the rim"/>
    </phase>
    <phase name="dump" until="procedure.time >= 4.5">
      <set name="angle" value="-42 deg"/>
      <set name="reach" value="0"/>
      <set name="push" value="0.4"/>
      <require name="delivered" at="end" condition="loader.truckLoad > 5000" description="The truck has over 5 t"/>
    </phase>
    <phase name="leave" until="procedure.time >= 2">
      <set name="way" value="-1"/>
      <set name="mark" value="-3"/>
      <set name="angle" value="0"/>
      <set name="push" value="0.2"/>
    </phase>
    <phase name="swing" until="procedure.time >= 5">
      <set name="course" value="0"/>
      <set name="side" value="0"/>
      <set name="mark" value="-5"/>
      <set name="height" value="0.3"/>
      <set name="reach" value="0.8"/>
    </phase>
    <phase name="back" until="procedure.time >= 6">
      <set name="way" value="1"/>
      <set name="mark" value="0"/>
      <set name="push" value="0"/>
      <require name="returns" at="end" description="It stands where it began, with the bucket down"
               condition="1.5 > sqrt(loader.ride.q[1]^2 + loader.ride.q[2]^2) and 0.2 > abs(loader.speed) and 0.5 > loader.bucketHeight"/>
    </phase>

    <require name="tidy" condition="50 > loader.shovel.spilled" description="It spills under 50 kg"/>
    <require name="careful" condition="1 > loader.onTruck" description="It never touches the truck"/>
    <require name="upright" condition="4'deg' > abs(loader.roll)" description="It leans under 4 degrees"/>
  </equations>
</rig>
