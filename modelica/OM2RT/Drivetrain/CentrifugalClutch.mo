within OM2RT.Drivetrain;
model CentrifugalClutch "A clutch that closes as its input speeds up"
  extends Internal.Clutch(closed=(der(flange_a.phi)^2 - wEngage^2)/(wFull^2 - wEngage^2));
  parameter Units.ShaftSpeed wEngage = 1500*Units.rpm "Speed of flange_a at which it begins to grip";
  parameter Units.ShaftSpeed wFull = 3000*Units.rpm "Speed from which it holds tauMax";
equation
  assert(wFull > wEngage, "wFull must be above wEngage.");
  annotation (Icon(graphics={
    Ellipse(extent={{-60,80},{-35,55}}, fillPattern=FillPattern.Solid),
    Ellipse(extent={{-60,-80},{-35,-55}}, fillPattern=FillPattern.Solid)}),
    Documentation(info="<html>
<p>It slips at tauMax (w<sup>2</sup> - wEngage<sup>2</sup>)/(wFull<sup>2</sup> -
wEngage<sup>2</sup>), within 0 and tauMax, where w is the speed of flange_a. Below that torque it
sticks as Brake does.</p>
</html>"));
end CentrifugalClutch;
