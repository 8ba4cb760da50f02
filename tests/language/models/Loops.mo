model Loops "Linear and nonlinear systems of equations"
  function guardedLog "Refuses the point that Newton's first step leads to"
    input Real x;
    output Real y;
  algorithm
    assert(x > 0, "x must be positive, not " + String(x));
    y := log(x);
    annotation(Inline = false);
  end guardedLog;

  function spring
    input Real x[2];
    output Real f[2];
  algorithm
    for i in 1:2 loop
      f[i] := x[i] + 0.2 * x[i] ^ 3 + 0.3 * x[3 - i];
    end for;
  end spring;

  parameter Real r[6] = {1, 2, 3, 4, 5, 6};
  Real charge(start = 0, fixed = true);
  Real node[5] "A ladder, which tears down to one unknown";
  Real dense[3] "Its matrix changes, and the first pivot passes through zero";
  Real pair[2];
  Real flows[2](each start = 1) "Of very different sizes";
  Real pressure(start = 1e5, nominal = 1e5);
  Real leak(start = 1e-8, nominal = 1e-8);
  Real small(start = 10);
  Real positive(start = 1, min = 0);
  Real stretch[2], force[2];
  Real y(start = 1, fixed = true) "Its derivative is given implicitly";
  Real u, w "Found together with an algorithm";
equation
  der(charge) = node[5] - charge;
  (sin(3 * time) - node[1]) / r[1] = (node[1] - node[2]) / r[2] + node[1];
  for i in 2:4 loop
    (node[i - 1] - node[i]) / r[i] = (node[i] - node[i + 1]) / r[i + 1] + node[i] / 10;
  end for;
  (node[4] - node[5]) / r[5] = (node[5] - charge) / r[6];

  [time - 0.5, 2 + charge, 1 + time; 3 + time, cos(time), 1 - time / 3; sin(time), 1 + y, 4 + time]
    * dense = {1, time, charge};
  cos(4 * time) * pair[1] - sin(4 * time) * pair[2] = 1;
  sin(4 * time) * pair[1] + cos(4 * time) * pair[2] = y;

  flows[1] * abs(flows[1]) = (3e5 + 1e5 * time - pressure) / 1e4;
  flows[2] * abs(flows[2]) = pressure / 2e4;
  leak = 1e-13 * pressure * (1 + 1e6 * leak);
  flows[1] = flows[2] + 1e6 * leak;

  guardedLog(small) + 0.01 * small = -2 + time;
  positive ^ 2 + positive = 2 + y;
  force = spring(stretch);
  force + 0.1 * stretch = {4 * sin(2 * time), y};
  der(y) + 0.3 * der(y) ^ 3 = -y;
  u + w = 2 + time;
algorithm
  w := 0;
  for i in 1:3 loop
    w := w + atan(u / i);
  end for;
  annotation(experiment(StopTime = 1));
end Loops;
