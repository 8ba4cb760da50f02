model Rounding "The functions that generate events, on both sides of zero"
  function quietly "The same operations without events"
    input Real x;
    input Integer n;
    output Real y[8];
  algorithm
    y := {mod(x, 7), rem(x, -7), div(x, 7), floor(x / 9) + ceil(x / 9),
      mod(n, -3), rem(n, 3), div(n, -2), abs(n) + sign(n) + min(n, 1) + max(n, -1)};
  end quietly;

  parameter Real pitch = 0.7;
  Real x(start = -2.55, fixed = true);
  Real down = floor(x);
  Real up = ceil(1.3 * x);
  Integer whole = integer(2 * x + 0.3);
  Real quotient = div(x, pitch);
  Real saw = mod(x, pitch);
  Real backwards = mod(x, -0.9);
  Real remainder = rem(x, 0.8);
  Real phase = mod(time, 0.33);
  Integer wrapped = mod(whole, 3);
  Integer halved = div(whole, 2);
  Real area(start = 0, fixed = true);
  Real quiet[8] = quietly(whole * 3.1, whole);
  Real powers[5] = {x ^ 2, x ^ 5, (x + 3) ^ (-2), (x + 3) ^ pitch, x ^ (2 * abs(halved))};
  Real curves[6] = {atan2(x, 1.5), asin(x / 5), acos(x / 5), log10(x + 3), tanh(x), sinh(x) / cosh(x + 1)};
equation
  der(x) = 5 * cos(1.2 * time);
  der(area) = saw + down;
  annotation(experiment(StopTime = 2));
end Rounding;
