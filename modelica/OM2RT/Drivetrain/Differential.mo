within OM2RT.Drivetrain;
model Differential "An axle's gear and differential: open, limited-slip or locked"
  extends Internal.Divider(final share=0.5, ratio=3.9, final w1=der(left.phi),
    final w2=der(right.phi));
  Interfaces.RotationalFlange left "To the left wheel"
    annotation (Placement(transformation(extent={{-10,90},{10,110}})));
  Interfaces.RotationalFlange right "To the right wheel"
    annotation (Placement(transformation(extent={{-10,-110},{10,-90}})));
equation
  left.tau = -tau1;
  right.tau = -tau2;
  annotation (Icon(graphics={
    Ellipse(extent={{-50,50},{50,-50}}, fillColor={255,255,255}, fillPattern=FillPattern.Solid),
    Line(points={{-25,25},{25,25},{-25,-25},{25,-25},{-25,25}})}),
    Documentation(info="<html>
<p>The input turns at ratio times the mean speed of the wheels, and each wheel gets half of
ratio times its torque. With limitedSlip, friction between the wheels holds a difference of torque
up to preload + lockFactor |tau| + lock tauLock, and sticks as Brake does.</p>
</html>"));
end Differential;
