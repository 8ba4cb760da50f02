within OM2RT.Roads;
model PathTracker "Follows the point of a path that is nearest to a moving point"
  extends Icons.Box;
  extends Internal.Curve;
  parameter Units.Position s_start = 0 "A station near the start of the moving point";
  parameter Units.Rate pull(min=0) = 20 "Rate at which an error of the station dies away";
  input Units.Position r[2] "The moving point";
  input Units.Velocity v[2] "Its velocity";
  input Units.Length preview = 0 "How far ahead curvatureAhead is taken";
  output Units.Position s(start=s_start, fixed=true) "The station; it counts on from lap to lap";
  output Units.Length offset "Of the moving point, to the left of the path";
  output Units.Curvature curvatureAhead "At the station s + preview";
equation
  station = s;
  offset = direction[1]*(r[2] - y) - direction[2]*(r[1] - x);
  der(s) = direction*(v + pull*(r - {x, y}))/max(0.2, 1 - curvature*offset);
  curvatureAhead = Internal.curvatureAt(spline, s + preview);
  annotation (
    Icon(graphics={Ellipse(extent={{-10,50},{14,26}}, fillColor={190,50,30},
      fillPattern=FillPattern.Solid), Line(points={{2,38},{-12,2}}, color={190,50,30})}),
    Documentation(info="<html><p>The station is a state, so nothing is searched for, and a path may
cross itself:</p>
<pre>der(s) = direction*(v + pull*(r - {x, y}))/(1 - curvature*offset)</pre></html>"));
end PathTracker;
