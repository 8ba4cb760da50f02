within Cars;
model Brakes "Four brakes, a handbrake, and an anti-lock control that knows the slips"
  parameter Data data "The vehicle";
  parameter Units.Torque tauMax "Of all four, with the pedal down";
  parameter Boolean antiLock = true "Whether a brake eases off as its wheel slips";
  input Units.Ratio pedal "From 0 to 1";
  input Units.Ratio handbrake "From 0 to 1";
  input Units.Ratio slip[4] "Of each wheel; 1 when it is locked";
  OM2RT.Interfaces.RotationalFlange wheel[4] "In the chassis's order";
  OM2RT.Drivetrain.Brake brake[4](each J=data.wheelInertia,
    tauMax=tauMax/2*{data.frontBrakes, data.frontBrakes, 1 - data.frontBrakes, 1 - data.frontBrakes});
protected
  Units.Ratio allowed[3] = if antiLock then {1.5 - 10*slip[1], 1.5 - 10*slip[2], 0.7 - 14*max(slip[3], slip[4])}
    else ones(3) "The rear brakes both follow the wheel that slips more, which keeps the car straight";
equation
  connect(brake.flange, wheel);
  for i in 1:2 loop
    brake[i].u = min(pedal, allowed[i]);
    brake[i + 2].u = max(handbrake, min(pedal, allowed[3]));
  end for;
end Brakes;
