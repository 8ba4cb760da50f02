model Smooth "Nonlinear and dependent on time: x = 1/(1 + t^2), p = cos(t)"
  Real x(start = 1, fixed = true);
  Real p(start = 1, fixed = true);
  Real q(start = 0, fixed = true);
equation
  der(x) = -2*time*x^2;
  der(p) = q;
  der(q) = -p;
end Smooth;
