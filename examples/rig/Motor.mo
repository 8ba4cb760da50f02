model Motor "A DC motor with an inertia"
  parameter Real R(unit = "Ohm", min = 0) = 0.5 "Armature resistance";
  parameter Real L(unit = "H", min = 0) = 1.5e-3 "Armature inductance";
  parameter Real k(unit = "N.m/A") = 0.05 "Torque constant";
  parameter Real J(unit = "kg.m2", min = 0) = 2.5e-4 "Inertia of the rotor and the load";
  parameter Real d(unit = "N.m.s/rad", min = 0) = 1e-4 "Viscous friction";

  input Real v(unit = "V", start = 0, min = -24, max = 24) "Armature voltage";
  input Real load(unit = "N.m", start = 0, min = -1, max = 1) "Load torque";

  output Real w(unit = "rad/s", displayUnit = "rpm", start = 0, fixed = true) "Speed";
  output Real i(unit = "A", start = 0, fixed = true) "Armature current";
  output Real power(unit = "W") = v * i "Electrical power";
equation
  L * der(i) = v - R * i - k * w;
  J * der(w) = k * i - d * w - load;
end Motor;
