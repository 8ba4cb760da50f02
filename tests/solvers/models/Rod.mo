model Rod "Cools from its slowest mode"
  constant Integer n = 40;
  constant Real pi = 3.141592653589793;
  Real T[n](start = {sin(pi*i/(n + 1)) for i in 1:n}, each fixed = true);
equation
  der(T[1]) = (n + 1)^2*(T[2] - 2*T[1]);
  for i in 2:n - 1 loop
    der(T[i]) = (n + 1)^2*(T[i - 1] - 2*T[i] + T[i + 1]);
  end for;
  der(T[n]) = (n + 1)^2*(T[n - 1] - 2*T[n]);
end Rod;
