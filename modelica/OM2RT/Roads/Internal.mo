within OM2RT.Roads;
package Internal "What roads and paths are made of"
  function patched "The friction at a point, with patches laid over it in turn"
    input Real below, patches[:, 5], edge, x, y;
    output Real friction = below;
  protected
    Real depth;
  algorithm
    for i in 1:size(patches, 1) loop
      depth := min(min(x - patches[i, 1], patches[i, 2] - x),
        min(y - patches[i, 3], patches[i, 4] - y));
      friction := friction + (patches[i, 5] - friction)*max(0, min(1, 0.5 + depth/max(edge, 1e-9)));
    end for;
  end patched;

  function stations "Rows of the way along some points, and one of their coordinates"
    input Real points[:, 2];
    input Boolean closed;
    input Integer column;
    output Real rows[size(points, 1) + (if closed then 1 else 0), 2];
  protected
    Integer n = size(points, 1), j;
  algorithm
    rows[1, :] := {0, points[1, column]};
    for i in 2:size(rows, 1) loop
      j := if i > n then 1 else i;
      rows[i, :] := {rows[i - 1, 1] + max(1e-9, sqrt((points[j, 1] - points[i - 1, 1])^2
        + (points[j, 2] - points[i - 1, 2])^2)), points[j, column]};
    end for;
  end stations;

  function lengthOf "The way along some points"
    input Real points[:, 2];
    input Boolean closed;
    output Real length;
  algorithm
    length := max(stations(points, closed, 1)*{1, 0});
  end lengthOf;

  function at "A coordinate of a path, or a derivative"
    input Tables.Internal.Points points;
    input Boolean closed;
    input Integer order;
    input Real s;
    output Real y;
  algorithm
    y := Tables.Internal.lookUp(points, 1, 1, 5, if closed then 3 else 2, 1, order, 0, s, 0);
    annotation (Inline=true);
  end at;

  partial model Curve "A spline through points, and its place at the station s"
    parameter Units.Position points[:, 2] = [0, 0; 1, 0] "Rows of x and y";
    parameter Boolean closed = false "Whether the last point leads back to the first"
      annotation (Evaluate=true);
    output Units.Length length = total "From the first point to the last, or once around";
    output Units.Position x = at(xs, closed, 0, station) "The path's point";
    output Units.Position y = at(ys, closed, 0, station) "The path's point";
    output Units.Ratio direction[2] = d/sqrt(d*d) "Its unit tangent";
    output Units.Angle heading = atan2(direction[2], direction[1]) "From x to that, within pi";
    output Units.Curvature curvature = direction[1]*at(ys, closed, 2, station)
      - direction[2]*at(xs, closed, 2, station) "Positive to the left";
  protected
    parameter Real total = lengthOf(points, closed);
    parameter Tables.Internal.Points xs = Tables.Internal.Points(getInstanceName(),
      stations(points, closed, 1), 0);
    parameter Tables.Internal.Points ys = Tables.Internal.Points(getInstanceName(),
      stations(points, closed, 2), 0);
    Real station;
    Real d[2] = {at(xs, closed, 1, station), at(ys, closed, 1, station)};
    annotation (Icon(graphics={Line(points={{-80,-70},{-50,30},{30,-30},{80,70}}, color={20,60,120},
      smooth=Smooth.Bezier)}));
  end Curve;
end Internal;
