model Cruise "The van of examples/procedure, with the controller of formula_cost.py in Modelica"
  Van van(pedal = min(1, max(0, wish)), brake = 0);
  parameter Real target = 22, kp = 0.8, ki = kp/2;
  Real wish = kp*(target - van.measured) + ki*integral;
  Real integral(start=0, fixed=true);
  Real s = van.s;
equation
  der(integral) = target - van.measured + (van.pedal - wish)/kp;
end Cruise;
