model Algorithms "Algorithm sections of a model, which work on its variables in place"
  function swapped
    input Real a, b;
    output Real c = b, d = a;
  algorithm
    annotation(Inline = false);
  end swapped;

  parameter Real weights[4] = {0.4, 0.3, 0.2, 0.1};
  Real x(start = 0.3, fixed = true);
  Integer n(start = 1, fixed = true);
  Real grid[2, 3], row[3], a, b, total;
  Real partly(start = 7) "Its start value holds wherever nothing assigns to it";
  Integer doublings, found;
  discrete Real window[4](each start = 0, each fixed = true);
  discrete Real mean(start = 0, fixed = true);
  Integer stage(start = 0, fixed = true);
  Boolean above[3];
  Real steps;
equation
  der(x) = 1 + 0.1 * sin(total) - 0.2 * mean + 0.01 * steps;
algorithm
  for i in 1:2, j in 1:3 loop
    grid[i, j] := sin(i * x + j);
  end for;
  grid[1, :] := 2 * grid[2, :];
  row := grid[1 + mod(n, 2), :];
  (a, b) := swapped(row[1], x);
  total := 0;
  for i in 1:n loop
    total := total + weights[1 + mod(i, 4)] * a - b / i;
  end for;
  if n == 3 then
    partly := x;
  end if;
algorithm
  doublings := 0;
  found := 1;
  while found < 100 * n loop
    found := 2 * found;
    doublings := doublings + 1;
    if doublings > 8 then
      break;
    end if;
  end while;
algorithm
  when sample(0.11, 0.17) then
    n := pre(n) + 1;
    window[2:4] := pre(window[1:3]);
    window[1] := x;
    mean := weights * window;
  end when;
algorithm
  when x > 0.9 then
    stage := 10 * stage + 2;
  elsewhen {x > 0.5, time > 0.8} then
    stage := 10 * stage + 1;
  end when;
algorithm
  steps := 0;
  for i in 1:3 loop
    above[i] := x > 0.37 * i;
    steps := steps + (if above[i] then i else 0);
  end for;
  annotation(experiment(StopTime = 1));
end Algorithms;
