within OM2RT.Drivers;
model Steering "Steers a vehicle along a path, forward or in reverse"
  extends Icons.Box;
  parameter Units.Position points[:, 2] = [0, 0; 1, 0] "The path: rows of x and y";
  parameter Boolean closed = false "Whether the last point leads back to the first"
    annotation (Evaluate=true);
  parameter Units.Position s_start = 0 "A station near the vehicle's start";
  parameter Units.Length wheelbase(min=0) = 2.6 "The vehicle's wheelbase";
  parameter Real understeer(unit="rad.s2/m") = 0 "Extra steer per lateral acceleration";
  parameter Units.Angle maxSteer(min=0) = 0.6 "Largest steer";
  parameter Units.AngularVelocity maxSteerRate(min=0) = 1.2 "Largest rate of steer";
  parameter Units.Time lag(min=0) = 0.05 "Time constant of the arms";
  parameter Units.Time anticipation = 0.15 "How early a bend is steered into";
  parameter Units.Time previewTime(min=0) = 0.8 "Time in which an offset is made good";
  parameter Units.Length minPreview(min=0) = 4 "The least way for that";
  parameter Units.Ratio countersteer(min=0) = 0.5 "Gain against a yaw rate that is not wanted";
  input Units.Position r[2] "The vehicle's x and y";
  input Units.Velocity v[2] "Their rates";
  input Units.Ratio forward[2] "Cosine and sine of its yaw angle";
  input Units.AngularVelocity yawRate "Its yaw rate";
  input Units.Length targetOffset = 0 "Where to drive, to the left of the path";
  output Units.Angle steer(start=0, fixed=true) "Angle of the road wheels, to the left";
  output Units.Position s = path.s "The vehicle's station";
  output Units.Length offset = path.offset "Its distance to the left of the path";
  output Units.Velocity speed = v*forward "Its speed, negative in reverse";
  Roads.PathTracker path(points=points, closed=closed, s_start=s_start, r=r, v=v,
    preview=anticipation*speed) "The path";
protected
  constant Units.Velocity crawl = 1 "Below this, the course is the way that the vehicle points";
  Units.Ratio left[2] = {-path.direction[2], path.direction[1]} "Across the path";
  Units.Ratio sense = max(-1, min(1, 1 + 10*speed/crawl)) "1 forward, and -1 in reverse";
  Units.PerVelocity perSpeed = 1/noEvent(abs(speed) + crawl) "One over the speed, kept finite";
  Units.Curvature perPreview = 1/noEvent(max(minPreview, previewTime*abs(speed)))
    "One over the way in which an offset is made good";
  Units.Ratio drift = left*(v + sense*crawl*forward)*perSpeed "Offset gained per way";
  Units.Curvature wanted = path.curvatureAhead
    - perPreview*(2*max(-0.8, min(0.8, (offset - targetOffset)*perPreview)) + 2.5*drift)
    "The curvature to drive";
  Units.Angle aim = atan(wheelbase*wanted) + understeer*speed^2*wanted
    + countersteer*wheelbase*(wanted*speed - yawRate)*sense*perSpeed "The steer for that";
equation
  der(steer) = max(-maxSteerRate, min(maxSteerRate,
    (max(-maxSteer, min(maxSteer, aim)) - steer)/lag));
  annotation (
    Icon(graphics={Ellipse(extent={{-70,70},{70,-70}}, lineThickness=1),
      Line(points={{-70,0},{70,0}}, thickness=1), Line(points={{0,0},{0,-70}}, thickness=1)}),
    Documentation(info="<html><p>With <code>L = max(minPreview, previewTime*|speed|)</code>, the
driver wants the curvature</p>
<pre>curvatureAhead - 2*(offset - targetOffset)/L^2 - 2.5*drift/L</pre>
<p>So an offset dies away over about <code>2*L</code>, with a damping ratio of 0.88. The steer for it
is that of a single-track vehicle, with a correction for the yaw rate, and follows with a lag and
within limits.</p></html>"));
end Steering;
