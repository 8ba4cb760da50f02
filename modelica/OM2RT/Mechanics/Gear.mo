within OM2RT.Mechanics;
model Gear "A fixed ratio without loss"
  extends Icons.Shaft;
  parameter Units.Ratio ratio = 1 "Speed of flange_a over that of flange_b";
  Interfaces.RotationalFlange flange_a "Input"
    annotation (Placement(transformation(extent={{-110,-10},{-90,10}})));
  Interfaces.RotationalFlange flange_b "Output"
    annotation (Placement(transformation(extent={{90,-10},{110,10}})));
equation
  flange_a.phi = ratio*flange_b.phi;
  0 = ratio*flange_a.tau + flange_b.tau;
  annotation (Icon(graphics={
    Rectangle(extent={{-40,30},{-10,-30}}, fillColor={190,190,190}, fillPattern=FillPattern.Solid),
    Rectangle(extent={{10,70},{40,-70}}, fillColor={190,190,190}, fillPattern=FillPattern.Solid)}),
    Documentation(info="<html>
<p>The speed is divided by the ratio, and the torque is multiplied by it.</p>
</html>"));
end Gear;
