model Link "A small module, of which several are wired into a ring"
  parameter Real drive = 1;
  input Real u;
  output Real y(start = 0, fixed = true);
equation
  der(y) = drive - y - 0.5 * u;
end Link;
