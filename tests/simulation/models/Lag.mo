model Lag "A smooth plant, whose input needs no event"
  parameter Real T = 0.5;
  input Real u(start = 0);
  input Real supply(start = 1);
  Real x(start = 1, fixed = true);
  Real z(start = 0, fixed = true);
  output Real y = 2*x + u;
  Real inverse = 1/(u - 7);
equation
  der(x) = (u - x)/T;
  der(z) = sqrt(supply)*x^2;
end Lag;
