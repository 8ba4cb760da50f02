model QuarterCar "One corner of a car, which drives onto a kerb at the start"
  parameter Real mBody(unit = "kg", min = 0) = 400 "Sprung mass";
  parameter Real mWheel(unit = "kg", min = 0) = 40 "Unsprung mass";
  parameter Real k(unit = "N/m", min = 0) = 2e4 "Stiffness of the spring";
  parameter Real d(unit = "N.s/m", min = 0) = 1500 "Rate of the damper";
  parameter Real kTyre(unit = "N/m", min = 0) = 2e5 "Stiffness of the tyre";
  parameter Real kerb(unit = "m") = 0.02 "Height of the kerb";

  input Real vRoad(unit = "m/s", start = 0, min = -1, max = 1) "Rate at which the road rises";

  output Real aBody(unit = "m/s2") "Acceleration of the body";
  output Real travel(unit = "m", start = 0, fixed = true) "Compression of the spring, from rest";
  output Real load(unit = "N") "Force on the tyre, beyond the static one";
  Real squash(unit = "m", start = kerb, fixed = true) "Compression of the tyre, from rest";
  Real vBody(unit = "m/s", start = 0, fixed = true) "Speed of the body";
  Real vWheel(unit = "m/s", start = 0, fixed = true) "Speed of the wheel";
equation
  der(travel) = vWheel - vBody;
  der(squash) = vRoad - vWheel;
  der(vBody) = aBody;
  load = kTyre * squash;
  mBody * aBody = k * travel + d * (vWheel - vBody);
  mWheel * der(vWheel) = load - mBody * aBody;

  annotation(experiment(StopTime = 3, Interval = 0.002, Tolerance = 1e-6));
end QuarterCar;
