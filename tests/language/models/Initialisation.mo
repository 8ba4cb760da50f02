model Initialisation "Initial equations, bound and free parameters, and homotopy"
  function saturate
    input Real u;
    output Real y = u / sqrt(1 + u ^ 2);
  end saturate;

  parameter Real inflow = 2;
  parameter Real opening = inflow / 4;
  parameter Real gains[3] = {opening * i for i in 1:3};
  parameter Real mass(fixed = false, start = 1) "Found from the wanted acceleration";
  parameter Real weight = 9.81 * mass;
  parameter Integer pieces(fixed = false);
  parameter Boolean heavy = mass > 1;

  Real level(start = 1, min = 0) "Starts in a steady state";
  Real v(start = 2 * opening, fixed = true);
  Real lag[3];
  Real root(start = -3) "Three roots: only the homotopy leads to the largest";
  Real command(start = 50) "Newton's method alone would stall where the limiter is flat";
  Real integrator;
  Real diode(start = 0) "Newton's first step overshoots by far";
  Real a, b "One more initial equation than needed, but a consistent one";
  discrete Real memory;
  Integer count;
initial equation
  der(level) = 0;
  der(v) = -1;
  der(lag) = zeros(3);
  der(integrator) = 0;
  a = 1;
  b = 2;
  a + b = 3;
  pre(memory) = level / 2;
initial algorithm
  pieces := 0;
  while 2 ^ pieces < 20 * inflow loop
    pieces := pieces + 1;
  end while;
  count := pieces;
equation
  der(level) = inflow * (1 + time) - opening * sqrt(level);
  mass * der(v) = -3 * v ^ 3 - (if heavy then time * weight / 100 else 0);
  der(lag) = gains .* cat(1, {level}, lag[1:2]) - lag;
  0 = homotopy(root ^ 3 - 4 * root + 0.5 * time, root - 3);
  der(integrator) = 0.6 + 0.1 * time - homotopy(saturate(command), command);
  command = 4 * integrator + 0.1 * sin(command);
  1e-12 * (exp(diode / 0.04) - 1) = (5 + time - diode) / 100;
  der(a) = -b;
  der(b) = a;
  when sample(0.3, 0.3) then
    memory = pre(memory) + 1;
    count = pre(count) + 1;
  end when;
  annotation(experiment(StopTime = 1));
end Initialisation;
