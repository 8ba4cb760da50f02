model Controller "A PI controller of speed"
  parameter Real gain(unit = "V.s/rad") = 0.2;
  parameter Real Ti(unit = "s") = 0.1;
  input Real demand(unit = "rad/s"), speed(unit = "rad/s");
  output Real voltage(unit = "V") = gain * (demand - speed) + integral;
  Real integral(unit = "V", start = 0, fixed = true);
equation
  Ti * der(integral) = gain * (demand - speed);
end Controller;
