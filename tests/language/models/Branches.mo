model Branches "Equations that change, and expressions that have a value only in their branch"
  function stairs
    input Real x;
    output Real y;
  algorithm
    y := if x > 0.31 then floor(5 * x) else 0;
    annotation(GenerateEvents = true, Inline = true);
  end stairs;

  Real x(start = 0.013, fixed = true);
  Integer n(start = 0, fixed = true);
  discrete Real kept(start = 0, fixed = true);
  Real y, z, u, w;
  Real guarded[5] = {
    if x > 0.5 then sqrt(x - 0.4) else 0,
    if time > 0.21 then log(time) / time else 0,
    if x > 0.2 then (if sqrt(x) > 0.7 then 1 else 2) else 3,
    if x > 0.3 then floor(1 / x) else 0,
    stairs(x)};
  Real area(start = 0, fixed = true);
equation
  der(x) = 1;
  der(area) = sum(guarded) + y + w;
  when sample(0.1, 0.2) then
    if pre(n) == 2 then
      kept = x;
      n = pre(n) + 2;
    else
      kept = -1;
      n = pre(n) + 1;
    end if;
  end when;
  if n > 2 then
    y + z = 1;
    y - z ^ 3 = x;
  else
    y = x;
    z = 2 * y;
  end if;
  if x > 0.95 then
    u = w ^ 3 + 1;
    w + u = time;
  elseif n == 2 then
    u = 1;
    w = 2;
  else
    u + w = 2;
    u - w = x;
  end if;
  annotation(experiment(StopTime = 1));
end Branches;
