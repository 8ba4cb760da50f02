<rig format="1" title="Motion platform">
  <motion name="platform"/>

  <!-- In place of a vehicle: one that speeds up and brakes, weaves, and rides over waves. -->
  <equations name="ride">
    <input name="surge" value="2" unit="m/s2" description="Of speeding up and braking"/>
    <input name="weave" value="1.5" unit="m/s2" description="Of the bends"/>
    <input name="waves" value="1" unit="m/s2" description="Of the road"/>
    <import name="platform.specificForce[1]" formula="surge*tanh(5*sin(0.4*time))"/>
    <import name="platform.specificForce[2]" formula="weave*sin(1.1*time)"/>
    <import name="platform.specificForce[3]" formula="9.81 + waves*sin(4*time)"/>
    <import name="platform.angularVelocity[1]" formula="0.05*weave*cos(1.1*time)"/>
    <import name="platform.angularVelocity[2]" formula="0.1*waves*sin(4*time)"/>
    <import name="platform.angularVelocity[3]" formula="0.15*weave*sin(1.1*time)"/>
  </equations>

  <dashboard>
    <group title="Ride" width="3">
      <slider label="Surge" signal="ride.surge" min="0" max="10"/>
      <slider label="Weave" signal="ride.weave" min="0" max="10"/>
      <slider label="Waves" signal="ride.waves" min="0" max="10"/>
      <slider label="Tilt rate" signal="platform.tiltRate" unit="deg/s" min="0" max="10"/>
    </group>
    <group title="Platform" width="9" columns="2">
      <view span="2" height="380"/>
      <plot label="Heave" unit="mm">
        <signal name="platform.cue[3]" label="washout"/>
        <signal name="platform.pose[3]" label="deck"/>
      </plot>
      <plot label="Pitch" unit="deg">
        <signal name="platform.cue[5]" label="washout"/>
        <signal name="platform.pose[5]" label="deck"/>
      </plot>
    </group>
    <key press="Escape" signal="platform.stop" value="1" rest="0"/>
  </dashboard>
</rig>
