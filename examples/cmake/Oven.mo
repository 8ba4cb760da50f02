model Oven "A heated mass that loses heat to its surroundings"
  parameter Real C(unit = "J/K", min = 0) = 2000 "Heat capacity";
  parameter Real G(unit = "W/K", min = 0) = 4 "Conductance to the surroundings";
  parameter Real ambient(unit = "K", displayUnit = "degC") = 293.15 "Temperature around it";

  input Real power(unit = "W", start = 1000, min = 0, max = 2000) "Heating power";
  output Real T(unit = "K", displayUnit = "degC", start = ambient, fixed = true) "Temperature";
equation
  C * der(T) = power - G * (T - ambient);

  annotation(experiment(StopTime = 1000, Interval = 20));
end Oven;
