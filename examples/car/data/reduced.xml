<dataset format="1" description="Cars.Reduced, fitted to Cars.Car by the commands in docs/car.md">
  <set name="chassis.frontStiffness" value="19.99"/>
  <set name="chassis.rearStiffness" value="30.14"/>
  <set name="chassis.friction" value="0.8642"/>
  <set name="chassis.relaxation" value="0.3823"/>
  <set name="chassis.rollGradient" value="0.01603"/>
  <set name="chassis.rollFrequency" value="15.47"/>
  <set name="chassis.rollDamping" value="0.5532"/>
</dataset>
