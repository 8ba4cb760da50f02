model Jumps "reinit, and the values on both sides of an event"
  model Arrays "reinit of a whole array, in two branches"
    Real x(start = 1, fixed = true), v(start = 0, fixed = true);
    Real a[2](each start = 1, each fixed = true);
    discrete Real last(start = 0, fixed = true);
    Boolean cooled = time > last + 0.13;
  equation
    der(x) = v;
    der(v) = -30 * x;
    der(a) = -a;
    when x < 0.2 then
      reinit(v, -v);
      reinit(a, {2, 3} .* pre(a));
      last = time;
    elsewhen time > 0.9 then
      reinit(v, 0);
      reinit(a, {0, 1});
      last = -1;
    end when;
  end Arrays;

  model Limits "pre of continuous variables, and an event that only a jump causes"
    Real x(start = 1, fixed = true), v(start = 0, fixed = true);
    Real y = 2 * x + (if time > 0.4 then 1 else 0);
    Real square = y ^ 2;
    Real saw(start = 0, fixed = true);
    discrete Real before(start = 0, fixed = true), after(start = 0, fixed = true);
    discrete Real mixed(start = 0, fixed = true);
    Integer drops(start = 0, fixed = true);
  equation
    der(x) = v;
    der(v) = -20 * x;
    der(saw) = 1;
    when time > 0.4 then
      before = pre(y);
      after = y;
      reinit(x, -x);
    end when;
    when x < -0.1 then
      mixed = pre(square) + der(v);
    end when;
    when saw > 0.15 then
      reinit(saw, 0);
    end when;
    when saw < 0.05 then
      drops = pre(drops) + 1;
    end when;
  end Limits;

  model Edges "Conditions that start on their boundary, and sample as a Boolean"
    Real x(start = 0, fixed = true), resting(start = 0, fixed = true);
    Boolean tick = sample(0, 0.25);
    Boolean times[4] = {time >= 0.5, time <= 0.5, time > 0, time <= 0};
    Boolean levels[4] = {x >= 0, x > 0, resting >= 0, resting > 0};
    Integer counts[4](each start = 0, each fixed = true);
  equation
    der(x) = 1;
    der(resting) = if time > 0.33 then 1 else 0;
    when tick and x > 0.3 then
      counts[1] = pre(counts[1]) + 1;
    end when;
    when not tick then
      counts[2] = pre(counts[2]) + 1;
    end when;
    when change(counts[1]) then
      counts[3] = pre(counts[3]) + counts[1];
    end when;
    when not initial() then
      counts[4] = pre(counts[4]) + 1;
    end when;
  end Edges;

  model Memories "An array that a function gets as pre() and gives back"
    function shifted
      input Real before[3], x;
      output Real after[3] = {x, before[1], before[2]};
      output Real dropped = before[3];
    algorithm
      annotation(Inline = false);
    end shifted;

    function counted
      input Integer before[2];
      output Real ratio = before[2] / before[1];
      output Integer after[2] = {before[2], sum(before)};
    algorithm
      annotation(Inline = false);
    end counted;

    discrete Real line[3](each start = 0, each fixed = true), ratio(start = 1, fixed = true);
    Integer pair[2](each start = 1, each fixed = true);
  equation
    when sample(0.07, 0.2) then
      line = shifted(pre(line), time);
      (ratio, pair) = counted(pre(pair));
    end when;
  end Memories;

  Memories memories;
  Arrays arrays;
  Limits limits;
  Edges edges;
  annotation(experiment(StopTime = 1.1));
end Jumps;
