model LateStart "Time does not start at zero"
  parameter Real begin(fixed = false);
  Real x(start = 1, fixed = true);
  Integer ticks(start = 0, fixed = true), early(start = 0, fixed = true);
  Real side = if time < 0 then -1 else 1;
  Real saw = mod(time, 0.45);
  Real sampled(start = 0) = sample(x, Clock(0.23));
  Boolean once(start = false, fixed = true);
initial equation
  begin = time;
equation
  der(x) = side * (time - begin) - x;
  when sample(-3.03, 0.2) then
    ticks = pre(ticks) + 1;
  end when;
  when sample(begin, 0.37) then
    early = pre(early) + 1;
  end when;
  when time > begin then
    once = true;
  end when;
  annotation(experiment(StartTime = -1.3, StopTime = 0.7));
end LateStart;
