model ClockedLoops "A loop inside a clocked partition, and events on both sides of it"
  Clock clock = Clock(0.13);
  Real x(start = 0, fixed = true);
  Real u(start = 0), v(start = 0), A[2, 2](each start = 0.5);
  Integer k(start = 0);
  Boolean high(start = false);
  Real there = superSample(u, 3);
  Real back = subSample(there, 3) + u;
  Integer rises(start = 0, fixed = true);
  discrete Real count(start = 0, fixed = true);
  Real seen = sample(count, clock) "The left limit: count changes at the same times";
  discrete Real gain(start = 0, fixed = true) "Only a sampled expression reads it";
  Real scaled = sample(gain * x, clock);
equation
  der(x) = 1 - hold(u);
  when clock then
    u + v ^ 3 + v = 1 + sample(x);
    u - v = 0.1 * previous(u);
    high = u > 0.55;
    k = integer(10 * u) + mod(previous(k), 3);
    A = previous(A) * [0.5, u; 0.1, 0.2];
  end when;
  when hold(high) then
    rises = pre(rises) + 1;
  end when;
  when time > 0.3 then
    gain = 2;
  end when;
  when sample(0, 0.13) then
    count = pre(count) + 1;
  end when;
  annotation(experiment(StopTime = 1));
end ClockedLoops;
