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
  Units.Length relief "The height table's value";
  Units.Ratio reliefX "Its slope along x";
  Units.Ratio reliefY "Its slope along y";
  Units.Ratio rise[2] = road.grade + {reliefX, reliefY} "The road's slopes";
  Units.Ratio mapped "The friction table's value";
equation
  (relief, reliefX, reliefY) = Internal.read(road.height.points,
    size(road.height.table, 1) + size(road.height.table, 2) == 4, road.height.table[2, 2],
    road.height.data, Integer(road.height.method), Integer(road.height.extrapolation),
    Integer(road.height.extrapolation2), road.height.value, road.height.scale,
    road.height.offset, road.height.shift, road.height.stretch, road.height.shift2,
    road.height.stretch2, x, y);
  mapped = Internal.read(road.friction.points,
    size(road.friction.table, 1) + size(road.friction.table, 2) == 4, road.friction.table[2, 2],
    road.friction.data, Integer(road.friction.method), Integer(road.friction.extrapolation),
    Integer(road.friction.extrapolation2), road.friction.value, road.friction.scale,
    road.friction.offset, road.friction.shift, road.friction.stretch, road.friction.shift2,
    road.friction.stretch2, x, y);
  height = road.grade*{x, y} + relief;
  normal = {-rise[1], -rise[2], 1}*noEvent(if rise*rise > 0 then 1/sqrt(1 + rise*rise) else 1);
  friction = Internal.patched(road.grip*mapped, road.patches, road.edge, x, y);
  annotation (
    Icon(graphics={Line(points={{-80,-60},{0,-30},{80,-40}}, smooth=Smooth.Bezier),
      Line(points={{0,-35},{-10,60}}, color={190,50,30}, arrow={Arrow.None,Arrow.Filled})}),
    Documentation(info="<html><p>It reads the <code>inner</code> road. The normal is
<code>{-dz/dx, -dz/dy, 1}</code>, brought to unit length.</p></html>"));
end Probe;
