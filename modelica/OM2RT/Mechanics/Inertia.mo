within OM2RT.Mechanics;
model Inertia "A body that turns"
  extends Icons.Shaft;
  parameter Units.Inertia J(min=0) = 1 "Moment of inertia";
  Units.Angle phi(start=0) "Angle";
  Units.AngularVelocity w(start=0) "Speed";
  Interfaces.RotationalFlange flange_a "One end"
    annotation (Placement(transformation(extent={{-110,-10},{-90,10}})));
  Interfaces.RotationalFlange flange_b "The other end"
    annotation (Placement(transformation(extent={{90,-10},{110,10}})));
equation
  flange_a.phi = phi;
  flange_b.phi = phi;
  w = der(phi);
  J*der(w) = flange_a.tau + flange_b.tau;
  annotation (Icon(graphics={
    Rectangle(extent={{-45,60},{45,-60}}, fillColor={190,190,190}, fillPattern=FillPattern.Solid)}),
    Documentation(info="<html>
<p>J dw/dt is the sum of the torques at the flanges.</p>
</html>"));
end Inertia;
