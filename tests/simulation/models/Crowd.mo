model Crowd "Events that crowd into a step, cascade, chatter or end the run"
  parameter Real speed = 0 "Of a puck between walls 1 apart";
  parameter Real push = 0 "Towards s = 0 from both sides";
  parameter Real period = 1;
  parameter Real stopAt = 1e9;
  parameter Integer depth = 0 "Passes that the cascade takes";
  Real x(start = 0.5, fixed = true);
  Real v(start = speed, fixed = true);
  Real s(start = 0.0105, fixed = true);
  Real area(start = 0, fixed = true) "Of a pulse of 1 us and height 1e6";
  Integer hits(start = 0, fixed = true);
  Integer ticks(start = 0, fixed = true);
  Integer passes(start = 0, fixed = true);
  Boolean atEnd(start = false, fixed = true);
equation
  der(x) = v;
  der(v) = 0;
  der(s) = if s > 0 then -push else push;
  der(area) = if time > 0.0314 and time < 0.031401 then 1e6 else 0;
  passes = if time > 0.5 and pre(passes) < depth then pre(passes) + 1 else pre(passes);
  when {x > 1, x < 0} then
    reinit(v, -pre(v));
    hits = pre(hits) + 1;
  end when;
  when sample(0, period) then
    ticks = pre(ticks) + 1;
  end when;
  when time > stopAt then
    terminate("enough");
  end when;
  when terminal() then
    atEnd = true;
  end when;
end Crowd;
