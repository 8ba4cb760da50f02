model BouncingBall "A ball that falls, bounces and comes to rest on the floor"
  parameter Real h0(unit = "m", min = 0) = 1 "Height from which the ball is dropped";
  parameter Real e(unit = "1", min = 0, max = 1) = 0.7 "Coefficient of restitution";
  parameter Real g(unit = "m/s2", min = 0) = 9.81 "Acceleration of gravity";
  parameter Real vRest(unit = "m/s", min = 0) = 0.1 "A slower rebound leaves the ball at rest";

  output Real h(unit = "m", start = h0, fixed = true) "Height above the floor";
  output Real v(unit = "m/s", start = 0, fixed = true) "Upward velocity";
  Integer impacts(start = 0, fixed = true) "Number of impacts so far";
  Boolean flying(start = true, fixed = true) "False once the ball is at rest";
equation
  der(h) = v;
  der(v) = if flying then -g else 0;

  // Without vRest there would be infinitely many bounces in a finite time.
  when h < 0 then
    impacts = pre(impacts) + 1;
    flying = -e * pre(v) > vRest;
    reinit(v, if flying then -e * pre(v) else 0);
  end when;

  annotation(experiment(StopTime = 3, Interval = 0.002, Tolerance = 1e-6));
end BouncingBall;
