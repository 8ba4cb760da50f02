model Stateless
  Real y = sin(10*time);
  Integer rises(start = 0, fixed = true);
  discrete Real rise(start = -1, fixed = true) "When y last rose through a half";
equation
  when y > 0.5 then
    rises = pre(rises) + 1;
    rise = time;
  end when;
end Stateless;
