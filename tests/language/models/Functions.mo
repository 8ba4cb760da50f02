model Functions "Functions as arguments, recursion, and control flow"
  partial function Curve
    input Real x;
    output Real y;
  end Curve;

  partial function Field
    input Real x[:];
    input Integer turn;
    output Real y;
  end Field;

  record Shape
    Real height;
    Integer order;
  end Shape;

  function square
    extends Curve;
  algorithm
    y := x * x;
  end square;

  function wave
    extends Curve;
    input Real frequency;
    input Integer harmonic;
    input Boolean inverted;
  algorithm
    y := (if inverted then -1 else 1) * sin(harmonic * frequency * x);
  end wave;

  function polynomial
    extends Curve;
    input Real coefficients[:];
    input Shape shape;
  algorithm
    y := 0;
    for c in coefficients loop
      y := y * x + c;
    end for;
    y := shape.height * y + shape.order;
  end polynomial;

  function simpson "Recursive, and passes its function on"
    input Curve f;
    input Real a, b;
    input Integer depth = 3;
    output Real area;
  algorithm
    if depth == 0 then
      area := (b - a) / 6 * (f(a) + 4 * f((a + b) / 2) + f(b));
    else
      area := simpson(f, a, (a + b) / 2, depth - 1) + simpson(f, (a + b) / 2, b, depth - 1);
    end if;
  end simpson;

  function slice "A function argument that itself takes one"
    extends Curve;
    input Real frequency;
  algorithm
    y := simpson(function wave(frequency = frequency, harmonic = 1, inverted = false), 0, x, 1);
  end slice;

  function pick
    extends Field;
  algorithm
    y := x[mod(turn, size(x, 1)) + 1];
  end pick;

  function thrice
    input Field f;
    input Real x[3];
    output Real y[3];
  algorithm
    for i in 1:3 loop
      y[i] := f(i * x, i);
    end for;
  end thrice;

  function fibonacci
    input Integer n;
    output Integer y;
  algorithm
    y := if n < 2 then n else fibonacci(n - 1) + fibonacci(n - 2);
  end fibonacci;

  function euclid "omc turns its tail call into a jump"
    input Integer a, b;
    output Integer y;
  algorithm
    y := if b == 0 then a else euclid(b, mod(a, b));
  end euclid;

  function isEven
    input Integer n;
    output Boolean y;
  algorithm
    y := if n == 0 then true else not isEvenToo(n - 1);
  end isEven;

  function isEvenToo
    input Integer n;
    output Boolean y;
  algorithm
    y := n == 0 or not isEven(n - 1);
  end isEvenToo;

  function total "Recursion over slices"
    input Real v[:];
    output Real y;
  algorithm
    y := if size(v, 1) == 0 then 0 else v[1] + 0.5 * total(v[2:end]);
  end total;

  function heron "Several results, a default, and every way out of a loop"
    input Real x;
    input Real tolerance = 1e-14;
    output Real root = x;
    output Boolean negative = x < 0;
    output Real residual = 0;
  algorithm
    if negative then
      root := 0;
      return;
    end if;
    while true loop
      residual := root * root - x;
      if abs(residual) < tolerance then
        break;
      end if;
      root := root - residual / (2 * root);
    end while;
    residual := residual + x;
  end heron;

  function lift
    input Real x;
    output Real y;
  algorithm
    y := exp(x) + x;
    annotation(derivative = liftRate, Inline = false);
  end lift;

  function liftRate
    input Real x, dx;
    output Real dy;
  algorithm
    dy := (exp(x) + 1) * dx;
  end liftRate;

  function series "omc differentiates this one itself"
    input Real x;
    output Real y = 0;
  algorithm
    for k in 1:4 loop
      y := y + x ^ k / k;
    end for;
  end series;

  Integer n(start = 3, fixed = true);
  Real x(start = 0.5, fixed = true);
  Real areas[4] = {
    simpson(square, 0, x),
    simpson(function wave(frequency = x, harmonic = n, inverted = n > 4), 0, 1),
    simpson(function polynomial(coefficients = {1, x, 2}, shape = Shape(x, n)), 0, 1, depth = 1),
    simpson(function slice(frequency = x), 0, 2, 1)};
  Real turned[3] = thrice(pick, {x, 2, time});
  Integer numbers[2] = {fibonacci(2 * n), euclid(12 * n, 90)};
  Boolean even = isEven(n);
  Real folded = total({x, 1, time, 3});
  Real root, residual;
  Real onlyFirst = heron(x + 1);
  Real lifted = lift(x), liftedRate = der(lifted);
  Real summed = series(x), summedRate = der(summed);
equation
  der(x) = 1 - areas[1];
  (root, , residual) = heron(if n == 4 then -1 else x);
  when sample(0.23, 0.23) then
    n = pre(n) + 1;
  end when;
  annotation(experiment(StopTime = 1));
end Functions;
