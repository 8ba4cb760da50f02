model Watched "A decay under a sampler, which changes the motion only at its 100th tick"
  parameter Real jump = 0;
  parameter Real ramp = 0;
  parameter Real pull = 0;
  Real x(start = 1, fixed = true);
  Real area(start = 0, fixed = true);
  discrete Real seen(start = 0, fixed = true);
  Integer ticks(start = 0, fixed = true);
equation
  der(x) = -x;
  der(area) = if ticks >= 100 then jump + ramp*(time - 1) + pull*(x - area) else 0;
  when sample(0.01, 0.01) then
    seen = x;
    ticks = pre(ticks) + 1;
  end when;
end Watched;
