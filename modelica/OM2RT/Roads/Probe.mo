within OM2RT.Roads;
model Probe "The road's height, normal and friction at a point"
  extends Icons.Box;
  input Units.Position x "Where, in the world's axes";
  input Units.Position y "Where, in the world's axes";
  output Units.Position height "The road's z";
  output Units.Ratio normal[3] "Its unit normal, upward";
  output Units.Ratio friction "Its friction";
protected
  outer Road road "The road";
equation
  height = road.grade*{x, y};
  normal = {-road.grade[1], -road.grade[2], 1}/sqrt(1 + road.grade*road.grade);
  friction = Internal.patched(road.grip, road.patches, road.edge, x, y);
  annotation (
    Icon(graphics={Line(points={{-80,-60},{0,-30},{80,-40}}, smooth=Smooth.Bezier),
      Line(points={{0,-35},{-10,60}}, color={190,50,30}, arrow={Arrow.None,Arrow.Filled})}),
    Documentation(info="<html><p>It reads the <code>inner</code> road. The normal is
<code>{-dz/dx, -dz/dy, 1}</code>, brought to unit length.</p></html>"));
end Probe;
