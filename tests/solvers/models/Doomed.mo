model Doomed "With growth = 1 it escapes at time 1. With drain = 1 it runs dry then."
  parameter Real growth = 0;
  parameter Real drain = 0;
  Real calm(start = 1, fixed = true);
  Real runaway(start = 1, fixed = true);
  Real level(start = 1, fixed = true);
  Real spilt(start = 0, fixed = true);
equation
  der(calm) = -calm;
  der(runaway) = growth*runaway^2;
  der(level) = -drain;
  der(spilt) = sqrt(level);
end Doomed;
