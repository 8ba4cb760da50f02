within OM2RT.Roads;
model Path "The point, heading and curvature of a path at a station"
  extends Icons.Box;
  extends Internal.Curve;
  input Units.Position s "The station: the way from the first point";
equation
  station = s;
  annotation (Documentation(info="<html><p>The path is a cubic spline through the points. An open
one goes on straight beyond its ends, and a closed one repeats.</p></html>"));
end Path;
