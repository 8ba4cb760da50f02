model Lorenz "Lorenz's model of convection, which is chaotic with these parameters"
  parameter Real sigma = 10 "Prandtl number";
  parameter Real rho = 28 "Rayleigh number, relative to the onset of convection";
  parameter Real beta = 8 / 3 "Shape of the cell";

  output Real x(start = 1, fixed = true) "Rate of convection";
  output Real y(start = 1, fixed = true) "Horizontal difference in temperature";
  output Real z(start = 1, fixed = true) "Distortion of the vertical temperature profile";
equation
  der(x) = sigma * (y - x);
  der(y) = x * (rho - z) - y;
  der(z) = x * y - beta * z;

  annotation(experiment(StopTime = 50, Interval = 0.01, Tolerance = 1e-8));
end Lorenz;
