<rig format="1" title="Cruise control test" step="1ms" stop="60">
  <model name="van" source="Van.mo">
    <lookup name="traction" source="traction.csv" method="monotone"/>

    <!-- A PI controller, whose integral rests while the pedal is at a stop. -->
    <parameter name="target" value="80 km/h" min="0" max="130"/>
    <parameter name="kp" value="0.8"/>
    <parameter name="ki" formula="kp/2"/>
    <variable name="wish" formula="kp*(target - measured) + ki*integral"/>
    <state name="integral" der="target - measured + (min(1, max(0, wish)) - wish)/kp"/>
    <output name="power" unit="kW" formula="pedal*traction.y*v"/>
    <state name="brakedAt" unit="m"/>

    <phase name="accelerate" until="v >= target - 1'km/h'">
      <import name="pedal" formula="1"/>
      <require name="quick" condition="12 > procedure.time" description="Up to speed in 12 s"/>
    </phase>
    <phase name="cruise" until="procedure.time >= 10">
      <set name="integral" value="0"/>
      <import name="pedal" formula="min(1, max(0, wish))"/>
      <require name="steady" at="end" condition="0.1'km/h' > abs(v - target)"/>
    </phase>
    <phase name="fault" until="procedure.time >= 10">
      <import name="pedal" formula="min(1, max(0, wish))"/>
      <import name="measured" mode="multiply" formula="0.95"/>
      <require name="legal" condition="86'km/h' > v" description="With a sensor that reads low"/>
    </phase>
    <phase name="wet" until="0.5'km/h' > v">
      <set name="mu" value="0.5"/>
      <set name="pedal" value="0"/>
      <set name="brake" value="1"/>
      <set name="brakedAt" formula="s"/>
      <require name="short" at="end" condition="60 > s - brakedAt" description="Stops in 60 m"/>
    </phase>
  </model>

  <units system="metric"/>
  <dashboard>
    <group title="Settings" width="3">
      <readout signal="procedure.phase"/>
      <slider signal="target"/>
      <list signal="traction.method"/>
      <gauge signal="v" min="0" max="40"/>
    </group>
    <group title="Run" width="9" columns="2">
      <plot label="Speed" window="40s" span="2"><signal name="v"/><signal name="measured"/></plot>
      <plot signal="power" window="40s"/>
      <curve table="traction"/>
    </group>
  </dashboard>
</rig>
