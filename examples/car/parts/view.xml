<!-- The module car on the circuit, with its cameras. -->
<rig format="1">
  <include file="circuit.xml"/>
  <include file="look.xml"/>
  <scene>
    <camera name="Follow" kind="follow" on="body" position="-8.5 -1 2.9" look="2 0 0.7"/>
    <camera name="Driver" kind="eye" on="eye" position="-0.08 -0.03 0" look="20 -0.5 -1.8" angle="55"/>
    <camera name="Front" kind="follow" on="body" position="5.6 -4.2 1.6" look="0 0 0.7"/>
  </scene>
</rig>
