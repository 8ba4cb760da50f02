within OM2RT.Drivetrain;
model TransferCase "Shares the drive between two axles: open, limited-slip or locked"
  extends Internal.Divider(final share=frontShare, J=0.2, final w1=der(front.phi),
    final w2=der(rear.phi));
  parameter Units.Fraction frontShare = 0.5 "Of the torque, while it is open";
  Interfaces.RotationalFlange front "To the front axle"
    annotation (Placement(transformation(extent={{-10,90},{10,110}})));
  Interfaces.RotationalFlange rear "To the rear axle"
    annotation (Placement(transformation(extent={{-10,-110},{10,-90}})));
equation
  front.tau = -tau1;
  rear.tau = -tau2;
  annotation (Icon(graphics={
    Rectangle(extent={{-45,60},{45,-60}}, fillColor={255,255,255}, fillPattern=FillPattern.Solid),
    Ellipse(extent={{-22,48},{22,4}}), Ellipse(extent={{-22,-4},{22,-48}})}),
    Documentation(info="<html>
<p>A centre differential. The input turns at ratio (frontShare w1 + (1 - frontShare) w2), and
the torque is shared in the same way. With limitedSlip, friction between the outputs moves up to
half of preload + lockFactor |tau| + lock tauLock from the faster to the slower.</p>
</html>"));
end TransferCase;
