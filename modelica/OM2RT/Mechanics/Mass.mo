within OM2RT.Mechanics;
model Mass "A body that slides"
  extends Icons.Name;
  parameter Units.Mass m = 1 "Mass";
  Units.Position s(start=0) "Position";
  Units.Velocity v(start=0) "Speed";
  Interfaces.TranslationalFlange flange_a "One side"
    annotation (Placement(transformation(extent={{-110,-10},{-90,10}})));
  Interfaces.TranslationalFlange flange_b "The other side"
    annotation (Placement(transformation(extent={{90,-10},{110,10}})));
equation
  flange_a.s = s;
  flange_b.s = s;
  v = der(s);
  m*der(v) = flange_a.f + flange_b.f;
  annotation (Icon(graphics={Line(points={{-100,0},{100,0}}),
    Rectangle(extent={{-55,40},{55,-40}}, fillColor={190,190,190}, fillPattern=FillPattern.Solid)}),
    Documentation(info="<html>
<p>m dv/dt is the sum of the forces at the flanges. It has no length and no weight.</p>
</html>"));
end Mass;
