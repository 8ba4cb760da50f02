<dataset format="1" description="The motor with a flywheel on its shaft">
  <set name="J" value="12" unit="kg.cm2"/>
  <set name="d" value="2e-4"/>
</dataset>
