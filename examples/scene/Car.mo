model Car "A car whose tyres do not slip, with a body that leans on its springs"
  parameter Real wheelbase(unit = "m") = 2.7;
  parameter Real radius(unit = "m") = 0.33 "Of a wheel";
  input Real demand(unit = "m/s", min = -5, max = 30, start = 0) "Speed that the driver wants";
  input Real steering(unit = "rad", min = -0.6, max = 0.6, start = 0) "Angle of the front wheels";
  output Real x(unit = "m", start = 0, fixed = true) "Middle of the rear axle";
  output Real y(unit = "m", start = 0, fixed = true);
  output Real yaw(unit = "rad", start = 0, fixed = true);
  output Real v(unit = "m/s", start = 0, fixed = true) "Speed";
  Real spin(unit = "rad", start = 0, fixed = true) "Angle through which the wheels have rolled";
  Real roll(unit = "rad", start = 0, fixed = true);
  output Real lateral(unit = "m/s2") = v * der(yaw) "Acceleration to the left";
equation
  2 * der(v) = demand - v;
  der(x) = v * cos(yaw);
  der(y) = v * sin(yaw);
  der(yaw) = v * tan(steering) / wheelbase;
  der(spin) = v / radius;
  0.2 * der(roll) = 0.08 * tanh(lateral / 8) - roll;
end Car;
