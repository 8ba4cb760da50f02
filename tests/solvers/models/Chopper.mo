model Chopper "A switch and an ideal diode that feed a battery through a coil"
  parameter Real period = 1e-3;
  parameter Real Ron = 1e-5;
  parameter Real Goff = 1e-5;
  parameter Real L = 1e-3;
  Boolean closed(start = false, fixed = true);
  Boolean blocking(start = true);
  Real i(start = 0, fixed = true) "Through the coil";
  Real charge(start = 0, fixed = true);
  Real v "Across the diode, in reverse";
  Real s "Position on the diode's curve";
  Real switchCurrent, diodeCurrent;
equation
  when sample(0, period/2) then
    closed = not pre(closed);
  end when;
  switchCurrent = (10 - v)*(if closed then 1/Ron else Goff);
  blocking = s < 0;
  -v = s*(if blocking then 1 else Ron);
  diodeCurrent = s*(if blocking then Goff else 1);
  i = switchCurrent + diodeCurrent;
  L*der(i) = v - 8;
  der(charge) = i;
end Chopper;
