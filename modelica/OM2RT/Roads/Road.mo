within OM2RT.Roads;
model Road "The ground; declare it as `inner OM2RT.Roads.Road road`"
  extends Icons.Box;
  parameter Units.Ratio grade[2] = {0, 0} "Rise per way, along x and along y";
  parameter Units.Ratio grip(min=0) = 1 "Friction, as a multiple of that of the tyres' data";
  parameter Units.Ratio patches[:, 5] = fill(0, 0, 5)
    "Rectangles with another friction: least and greatest x, least and greatest y, friction";
  parameter Units.Length edge(min=0) = 0.1 "Width over which a patch's friction sets in";
  Internal.Map height(table=[0, 0; 0, 0]) "Adds to the grade's height: a table over x and y";
  Internal.Map friction(table=[0, 0; 0, 1]) "Multiplies grip: a table over x and y";
  annotation (
    defaultComponentName="road",
    defaultComponentPrefixes="inner",
    missingInnerMessage="There is no `inner OM2RT.Roads.Road road`, so the road is flat.",
    Icon(graphics={
      Polygon(points={{-85,-80},{-20,80},{20,80},{85,-80}}, fillColor={110,110,110},
        fillPattern=FillPattern.Solid),
      Line(points={{0,-80},{0,80}}, color={255,255,255}, pattern=LinePattern.Dash)}),
    Documentation(info="<html><p>The height is <code>grade*{x, y} + height(x, y)</code>. The
friction is <code>grip*friction(x, y)</code>, or that of the last patch which covers the point. A
config's <code>&lt;lookup&gt;</code> gives either table a grid, an image or an OpenCRG file.</p></html>"));
end Road;
