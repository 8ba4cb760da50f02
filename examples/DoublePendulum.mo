model DoublePendulum "Two point masses on light rods; their accelerations form a linear loop"
  parameter Real m1(unit = "kg", min = 0) = 1 "Upper mass";
  parameter Real m2(unit = "kg", min = 0) = 0.5 "Lower mass";
  parameter Real l1(unit = "m", min = 0) = 0.6 "Length of the upper rod";
  parameter Real l2(unit = "m", min = 0) = 0.4 "Length of the lower rod";
  parameter Real d(unit = "N.m.s/rad", min = 0) = 0 "Viscous friction in each joint";
  parameter Real g(unit = "m/s2") = 9.81 "Acceleration of gravity";

  input Real tau(unit = "N.m", start = 0, min = -5, max = 5) "Torque at the upper joint";

  Real phi1(unit = "rad", displayUnit = "deg", start = 1.2, fixed = true)
    "Angle of the upper rod from straight down";
  Real phi2(unit = "rad", displayUnit = "deg", start = 0, fixed = true)
    "Angle of the lower rod from straight down";
  Real w1(unit = "rad/s", start = 0, fixed = true) "Angular velocity of the upper rod";
  Real w2(unit = "rad/s", start = 0, fixed = true) "Angular velocity of the lower rod";

  output Real x(unit = "m") "Position of the lower mass to the right of the pivot";
  output Real y(unit = "m") "Height of the lower mass above the pivot";
  Real energy(unit = "J") "Kinetic and potential energy, constant without friction and torque";
protected
  Real coupling(unit = "kg.m2") = m2 * l1 * l2 * cos(phi1 - phi2) "Off-diagonal inertia";
  Real swing(unit = "kg.m2") = m2 * l1 * l2 * sin(phi1 - phi2) "Factor of the centrifugal terms";
equation
  der(phi1) = w1;
  der(phi2) = w2;

  // Lagrange's equations
  (m1 + m2) * l1 ^ 2 * der(w1) + coupling * der(w2)
    = tau - swing * w2 ^ 2 - (m1 + m2) * g * l1 * sin(phi1) - d * w1 + d * (w2 - w1);
  coupling * der(w1) + m2 * l2 ^ 2 * der(w2)
    = swing * w1 ^ 2 - m2 * g * l2 * sin(phi2) - d * (w2 - w1);

  x = l1 * sin(phi1) + l2 * sin(phi2);
  y = -l1 * cos(phi1) - l2 * cos(phi2);
  energy = (m1 + m2) * (l1 * w1) ^ 2 / 2 + m2 * (l2 * w2) ^ 2 / 2 + coupling * w1 * w2
    - m1 * g * l1 * cos(phi1) + m2 * g * y;

  annotation(experiment(StopTime = 5, Interval = 0.002, Tolerance = 1e-7));
end DoublePendulum;
