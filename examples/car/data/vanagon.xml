<dataset format="1" description="A VW Vanagon">
  <!-- Published with the CommonRoad vehicle models, as vehicle 3 -->
  <set name="data.length" value="4.569"/>
  <set name="data.width" value="1.844"/>
  <set name="data.sprungMass" value="1316.609"/>
  <set name="data.unsprungMass" value="81.14429"/>
  <set name="data.toAxle" value="{1.150792, 1.321136}"/>
  <set name="data.centreHeight" value="0.8044906"/>
  <set name="data.track" value="{1.574292, 1.543812}"/>
  <set name="data.rollInertia" value="479.8843"/>
  <set name="data.pitchInertia" value="2204.323"/>
  <set name="data.yawInertia" value="2473.118"/>
  <set name="data.spring" value="{33577.44, 39125.02}"/>
  <set name="data.damper" value="{2405.564, 2769.727}"/>
  <set name="data.antiRoll" value="{33948.22, 7731.374}"/>
  <set name="data.camberGain" value="{-0.328084, -0.328084}"/>
  <set name="data.tyreStiffness" value="212641.6"/>
  <set name="data.frontBrakes" value="0.64"/>

  <!-- Chosen -->
  <set name="data.dragArea" value="1.4"/>
  <set name="data.engineTorque" value="165"/>
  <set name="data.engineLimit" value="560"/>
  <set name="data.axleRatio" value="4.8"/>
  <set name="data.steeringRatio" value="18"/>
  <set name="data.height" value="1.93"/>
  <set name="data.eye" value="{1.05, 0.36, 1.6}"/>
  <set name="data.style" value="3"/>
  <set name="data.paint" value="{0.95, 0.72, 0.2}"/>
</dataset>
