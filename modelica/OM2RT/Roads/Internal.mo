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

  block Map "A table over x and y, with the parameters by which a config knows a Tables.Table2D"
    parameter Real table[:, :] "x down the first column, and y along the first row";
    extends Tables.Internal.Settings;
    parameter Tables.Extrapolation extrapolation2 = Tables.Extrapolation.flat "Beyond the y";
    parameter Real shift2 = 0 "Is taken from y";
    parameter Real stretch2 = 1 "Then divides y";
    parameter Tables.Internal.Points points = Tables.Internal.Points(getInstanceName(), table, 1);
  end Map;

  pure function slopes "The value of a table of two inputs, and both its slopes"
    input Tables.Internal.Points points;
    input Integer data, method, extrapolation1, extrapolation2;
    input Real u1, u2;
    output Real y, slope1, slope2;
  external "C" OM2RT_table_slopes(points, data, method, extrapolation1, extrapolation2, u1, u2, y,
    slope1, slope2);
  end slopes;

  function read "The same for a Map. One of a single point costs no look-up."
    input Tables.Internal.Points points;
    input Boolean isSingle;
    input Real first;
    input Integer data, method, extrapolation1, extrapolation2;
    input Real value, scale, offset, shift1, stretch1, shift2, stretch2, x, y;
    output Real z, slopeX, slopeY;
  protected
    Real gain = if method > 2 then scale else scale*value;
  algorithm
    if isSingle and data == 1 and method > 2 then
      z := gain*first + offset;
      slopeX := 0;
      slopeY := 0;
    else
      (z, slopeX, slopeY) := slopes(points, data, method, extrapolation1, extrapolation2,
        (x - shift1)/stretch1, (y - shift2)/stretch2);
      z := gain*z + offset;
      slopeX := gain/stretch1*slopeX;
      slopeY := gain/stretch2*slopeY;
    end if;
  end read;

  class Spline "A path's spline"
    extends ExternalObject;
    function constructor "Fits it"
      input String name;
      input Real points[:, 2];
      input Boolean closed;
      output Spline spline;
    external "C" spline = OM2RT_path_open(name, points, size(points, 1), closed);
    end constructor;
    function destructor "Frees it"
      input Spline spline;
    external "C" OM2RT_path_close(spline);
    end destructor;
  end Spline;

  pure function lengthOf "The length of a path"
    input Spline spline;
    output Real length;
  external "C" length = OM2RT_path_length(spline);
  end lengthOf;

  pure function at "The point, tangent and curvature of a path at a station"
    input Spline spline;
    input Real station;
    output Real x, y, cosine, sine, curvature;
  external "C" OM2RT_path_at(spline, station, x, y, cosine, sine, curvature);
  end at;

  function curvatureAt "The curvature of a path at a station"
    input Spline spline;
    input Real station;
    output Real curvature;
  protected
    Real x, y, cosine, sine;
  algorithm
    (x, y, cosine, sine, curvature) := at(spline, station);
  end curvatureAt;

  partial model Curve "A spline through points, and its place at a station"
    parameter Units.Position points[:, 2] = [0, 0; 1, 0] "Rows of x and y";
    parameter Boolean closed = false "Whether the last point leads back to the first"
      annotation (Evaluate=true);
    output Units.Length length = lengthOf(spline) "From the first point to the last, or once round";
    output Units.Position x "The path's point";
    output Units.Position y "The path's point";
    output Units.Ratio direction[2] "Its unit tangent";
    output Units.Angle heading = atan2(direction[2], direction[1]) "From x to that, within pi";
    output Units.Curvature curvature "Positive to the left";
  protected
    parameter Spline spline = Spline(getInstanceName(), points, closed) "Through the points";
    Units.Position station "Distance along the path";
  equation
    (x, y, direction[1], direction[2], curvature) = at(spline, station);
    annotation (Icon(graphics={Line(points={{-80,-70},{-50,30},{30,-30},{80,70}}, color={20,60,120},
      smooth=Smooth.Bezier)}));
  end Curve;
end Internal;
