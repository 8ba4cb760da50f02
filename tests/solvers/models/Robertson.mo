model Robertson "Three reactions whose rates span nine powers of ten"
  Real a(start = 1, fixed = true);
  Real b(start = 0, fixed = true, nominal = 1e-5);
  Real c(start = 0, fixed = true);
equation
  der(a) = 1e4*b*c - 0.04*a;
  der(b) = 0.04*a - 1e4*b*c - 3e7*b^2;
  der(c) = 3e7*b^2;
end Robertson;
