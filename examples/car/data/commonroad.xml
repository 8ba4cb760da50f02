<dataset format="1" description="Takes away what the multibody model of CommonRoad does not have">
  <set name="data.loadSensitivity" value="0"/>
  <set name="data.toeGain" value="{0, 0}"/>
  <set name="data.wheelbaseGain" value="{0, 0}"/>
  <set name="data.caster" value="0"/>
  <set name="data.trail" value="0"/>
  <set name="data.ackermann" value="0"/>
  <set name="data.dragArea" value="0"/>
  <set name="data.pneumaticTrail" value="0"/>
  <set name="data.relaxation" value="0.02"/>
  <!-- That model's camber force points away from the lean. -->
  <set name="data.camberStiffness" value="-1.018"/>
</dataset>
