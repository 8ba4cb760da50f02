model Timed "Constant slopes between time events, which every solver integrates exactly"
  parameter Real first = 0.0137;
  parameter Real period = 0.0731;
  parameter Real on = 0.31417;
  parameter Real width = 1e-7;
  Integer ticks(start = 0, fixed = true);
  discrete Real tick(start = -1, fixed = true) "Time of the latest one";
  Real stairs(start = 0, fixed = true);
  Real pulse(start = 0, fixed = true);
equation
  when sample(first, period) then
    ticks = pre(ticks) + 1;
    tick = time;
  end when;
  der(stairs) = ticks;
  der(pulse) = if time >= on and time < on + width then 1/width else 0;
end Timed;
