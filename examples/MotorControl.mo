model MotorControl "A DC motor whose speed is held by a sampled PI controller"
  parameter Real R(unit = "Ohm", min = 0) = 0.5 "Armature resistance";
  parameter Real L(unit = "H", min = 0) = 1.5e-3 "Armature inductance";
  parameter Real k(unit = "N.m/A") = 0.05 "Torque constant";
  parameter Real J(unit = "kg.m2", min = 0) = 2.5e-4 "Inertia of the rotor and the load";
  parameter Real d(unit = "N.m.s/rad", min = 0) = 1e-4 "Viscous friction";

  parameter Real period(unit = "s", min = 0) = 0.002 "Sample period of the controller";
  parameter Real gain(unit = "V.s/rad") = 0.2 "Proportional gain";
  parameter Real Ti(unit = "s", min = 0) = 0.03 "Integral time";
  parameter Real vMax(unit = "V", min = 0) = 24 "Supply voltage";

  input Real wRef(unit = "rad/s", start = 100, min = -400, max = 400) "Demanded speed";
  input Real load(unit = "N.m", start = 0, min = -1, max = 1) "Load torque";

  output Real w(unit = "rad/s", start = 0, fixed = true) "Speed";
  output Real i(unit = "A", start = 0, fixed = true) "Armature current";
  discrete Real v(unit = "V", start = 0, fixed = true) "Armature voltage";
protected
  discrete Real demand(unit = "V", start = 0, fixed = true) "Controller output before the limit";
  discrete Real integral(unit = "V", start = 0, fixed = true) "Integral part of the controller";
equation
  L * der(i) = v - R * i - k * w;
  J * der(w) = k * i - d * w - load;

  when sample(0, period) then
    demand = gain * (wRef - w) + pre(integral);
    v = max(-vMax, min(vMax, demand));
    // What the limit cuts off is taken out of the integral, so that it does not wind up.
    integral = pre(integral) + period / Ti * (gain * (wRef - w) + v - demand);
  end when;

  annotation(experiment(StopTime = 1, Interval = 0.0005, Tolerance = 1e-6));
end MotorControl;
