within OM2RT.Mechanics;
model Fixed "Holds a shaft still"
  extends Icons.Name;
  Interfaces.RotationalFlange flange "Stands at the angle zero"
    annotation (Placement(transformation(extent={{-10,-10},{10,10}})));
equation
  flange.phi = 0;
  annotation (Icon(graphics={Line(points={{0,0},{0,-40}}),
    Rectangle(extent={{-80,-40},{80,-70}}, fillColor={190,190,190}, fillPattern=FillPattern.Solid)}),
    Documentation(info="<html>
<p>phi = 0, whatever the torque.</p>
</html>"));
end Fixed;
