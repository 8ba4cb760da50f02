<dataset format="1" description="A Ford Escort">
  <!-- Published with the CommonRoad vehicle models, as vehicle 1 -->
  <set name="data.length" value="4.298"/>
  <set name="data.width" value="1.674"/>
  <set name="data.sprungMass" value="1094.543"/>
  <set name="data.unsprungMass" value="65.67256"/>
  <set name="data.toAxle" value="{0.88392, 1.50876}"/>
  <set name="data.centreHeight" value="0.59436"/>
  <set name="data.track" value="{1.389888, 1.423416}"/>
  <set name="data.rollInertia" value="244.0472"/>
  <set name="data.pitchInertia" value="1342.26"/>
  <set name="data.yawInertia" value="1538.853"/>
  <set name="data.spring" value="{21898.33, 21898.33}"/>
  <set name="data.damper" value="{1459.39, 1459.39}"/>
  <set name="data.antiRoll" value="{12880.27, 0}"/>
  <set name="data.camberGain" value="{-0.6233596, -0.2099738}"/>
  <set name="data.tyreStiffness" value="189785.5"/>
  <set name="data.frontBrakes" value="0.76"/>

  <!-- Chosen -->
  <set name="data.dragArea" value="0.7"/>
  <set name="data.engineTorque" value="135"/>
  <set name="data.engineLimit" value="630"/>
  <set name="data.axleRatio" value="4.2"/>
  <set name="data.height" value="1.39"/>
  <set name="data.eye" value="{-0.3, 0.36, 1.19}"/>
  <set name="data.style" value="2"/>
  <set name="data.paint" value="{0.16, 0.38, 0.75}"/>
</dataset>
