model Subscripts "Subscripts that change, on variables of every kind"
  type Level = enumeration(low, middle, high);

  record Polynomial
    parameter Integer n;
    Real c[n];
  end Polynomial;

  function evaluate
    input Polynomial p;
    input Real x;
    output Real y = 0;
  algorithm
    for i in 1:p.n loop
      y := y * x + p.c[i];
    end for;
  end evaluate;

  function total
    input Real v[:];
    output Real y = sum(v) + size(v, 1);
  algorithm
    annotation(Inline = false);
  end total;

  constant Real table[Level, 2] = [1, 2; 3, 4; 5, 6];
  parameter Integer grid[2, 2] = [1, 2; 3, 4];
  parameter Polynomial p(n = 3, c = {1, 2, 3});
  input Real u[2](start = {1, 2});
  Real x[2, 2](each start = 1, each fixed = true);
  Real none[0];
  Integer i(start = 1, fixed = true), j(start = 1, fixed = true);
  Level level = Level(i + j - 1);
  Real aliases[2] = {time, -x[1, 1]};
  Boolean below[2] = {x[1, 1] < 0.7, x[2, 2] < 0.5};
  Real column[2] = x[:, j];
  discrete Real row[2](each start = 0, each fixed = true);
  discrete Real previously(start = 0, fixed = true);
  Real picks[6] = {
    x[i, j] + sum(x[i, :]), der(x[j, i]), aliases[i], if below[i] then u[j] else grid[j, i],
    table[level, j], total(none) + evaluate(p, x[j, j])};
equation
  der(x) = -grid .* x;
  when sample(0.1, 0.2) then
    i = 3 - pre(i);
    j = if pre(i) == 1 then 3 - pre(j) else pre(j);
    row = x[i, :];
    previously = pre(row[2]);
  end when;
  annotation(experiment(StopTime = 1));
end Subscripts;
