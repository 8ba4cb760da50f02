model Rider "Balances a motorcycle by steering torque, and by the feet at walking pace"
  import OM2RT.Units;
  constant Units.Acceleration g = Units.g "Gravity";

  parameter Units.Angle maxLean = 0.67 "The most that the rider wants to lean";
  parameter Units.AngularVelocity maxYawRate = 0.7 "Limits the turns at low speed";
  parameter Real maxCurvature(unit = "1/m") = 0.45 "Limits the turns at walking pace";
  parameter Units.AngularVelocity maxRollRate = 1.1 "How fast the wanted lean may change";
  parameter Units.Time lag = 0.15 "Of the wanted turn";
  parameter Units.Torque maxTorque = 150 "On the handlebar";
  parameter Units.Velocity feetDown = 2 "Below this speed the feet hold the machine";
  parameter Units.Velocity feetUp = 3.5 "Above this speed the steering alone does";
  parameter Units.Length steerPerCurvature = 1.61 "The wheelbase over the cosine of the rake";
  parameter Units.Torque tipping = 1650 "The machine's weight times the height of its centre";

  input Real curvature(unit = "1/m") "Of the wanted turn, to the left";
  input Units.Velocity speed "Over the ground";
  input Units.Velocity sideSpeed "Of the frame, to the left";
  input Units.AngularVelocity yawRate "To the left";
  input Units.Angle roll "To the right";
  input Units.AngularVelocity rollRate "Its rate";
  input Units.Angle steer "To the left";
  input Units.AngularVelocity steerRate "Its rate";
  input Units.Force load "On the front tyre";

  Real tightest(unit = "1/m") "The greatest curvature that the rider takes at this speed";
  Real turn(unit = "1/m", start = 0, fixed = true, nominal = 0.01) "The curvature aimed at now";
  Units.Angle lean "The roll that this turn needs";
  Units.Time reaction "How long the machine takes to follow a wanted turn";
  Units.Torque trim(start = 0, fixed = true) "Integral part, which takes out an error of lean";
  Real feet(unit = "1") "1 with the feet down, and 0 with them on the pegs";
  Real fallen(unit = "1") "1 while the machine lies on its side, or is being picked up";
  Units.Torque barTorque "On the handlebar, to the left";
  Units.Torque footTorque "Of the legs, about the roll axis";

protected
  function ramp "Goes from 0 at x0 to 1 at x1"
    input Real x, x0, x1;
    output Real y;
  algorithm
    y := min(1, max(0, (x - x0)/(x1 - x0)));
  end ramp;

  function limited "Keeps x within a bound of either sign"
    input Real x, bound;
    output Real y;
  algorithm
    y := min(bound, max(-bound, x));
  end limited;

  constant Real schedule[:, :] = RiderGains.schedule;
  constant Integer n = size(schedule, 1);
  Real passed[n - 1] = {ramp(speed, schedule[i, 1], schedule[i + 1, 1]) for i in 1:n - 1};
  Real k[10] = schedule[1, 2:11] + passed*(schedule[2:n, 2:11] - schedule[1:n - 1, 2:11])
    "The schedule at this speed";
  Real slopePerTurn(unit = "m") = k[9]*max(speed, 0.1)^2/g "The tangent of the lean, per curvature";
  Real slope(unit = "1") = limited(-slopePerTurn*turn, 1.05*tan(maxLean)) "The tangent of the lean";
  Units.Angle expected(start = 0, fixed = true)
    "The roll that is due by now, so that the integral part does not wind up while it leans in";
  Units.Angle lost = (1 - feet)*(maxLean + 0.3) + feet*0.25 "The roll at which the rider gives up";
  Units.Torque balancing "The law of the schedule";
  Units.Torque pointing "The law at walking pace, which only aims the wheel";
  Real aiming(unit = "1") = max(feet, fallen) "The share of the second law";

equation
  tightest = min(maxCurvature, min(maxYawRate/max(speed, 0.1), tan(maxLean)/slopePerTurn));
  der(turn) = limited((limited(curvature, tightest)*(1 - fallen) - turn)/lag,
    min(0.7, maxRollRate*(1 + slope^2)/slopePerTurn));
  lean = atan(slope);
  der(expected) = (lean - expected)/k[10];
  reaction = lag + k[10];
  feet = ramp(speed, feetUp, feetDown);
  fallen = ramp(abs(roll), lost, lost + 0.1);

  balancing = trim + k[8]*slope
    - k[1:6]*{roll - lean, rollRate, steer, steerRate, yawRate, sideSpeed};
  pointing = 200*(steerPerCurvature*turn - steer) - 12*steerRate;
  // A front wheel that has gone light would only be thrown aside.
  barTorque = limited((1 - aiming)*ramp(load, 0, 500)*balancing + aiming*pointing, maxTorque);
  der(trim) = (1 - aiming)*(-k[7]*(roll - expected) + 5*(limited(balancing, maxTorque) - balancing))
    - 5*aiming*trim;
  // The error is limited, so a machine that has fallen comes up at a steady pace.
  footTorque = -feet*(tipping*sin(roll - lean) + 8000*limited(roll - lean, 0.1) + 1500*rollRate);
end Rider;
