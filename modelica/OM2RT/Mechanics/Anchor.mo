within OM2RT.Mechanics;
model Anchor "Holds a rod still"
  extends Icons.Name;
  parameter Units.Position s = 0 "Where it stands";
  Interfaces.TranslationalFlange flange "Stands at s"
    annotation (Placement(transformation(extent={{-10,-10},{10,10}})));
equation
  flange.s = s;
  annotation (Icon(graphics={Line(points={{0,0},{-40,0}}),
    Rectangle(extent={{-70,80},{-40,-80}}, fillColor={190,190,190}, fillPattern=FillPattern.Solid)}),
    Documentation(info="<html>
<p>The flange stays at s, whatever the force.</p>
</html>"));
end Anchor;
