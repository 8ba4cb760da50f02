model HydraulicCylinder "A valve-controlled cylinder that positions a mass; the oil makes it stiff"
  function orifice "Flow through an orifice, laminar at small pressure drops"
    input Real dp(unit = "Pa") "Pressure drop";
    input Real dpNominal(unit = "Pa") "Pressure drop at which the flow is about 1";
    input Real dpLaminar(unit = "Pa") "Pressure drop below which the flow is laminar";
    output Real q(unit = "1") "Flow over the nominal flow";
  algorithm
    q := dp / sqrt(dpNominal * sqrt(dp ^ 2 + dpLaminar ^ 2));
  end orifice;

  parameter Real pSupply(unit = "Pa", displayUnit = "bar", min = 0) = 160e5 "Supply pressure";
  parameter Real bulk(unit = "Pa", min = 0) = 1.4e9 "Bulk modulus of the oil";
  parameter Real qNominal(unit = "m3/s", min = 0) = 4e-4 "Flow of the open valve at dpNominal";
  parameter Real dpNominal(unit = "Pa", min = 0) = 35e5 "Nominal pressure drop over one edge";
  parameter Real dpLaminar(unit = "Pa", min = 0) = 1e5 "Pressure drop of the laminar range";
  parameter Real gallery(unit = "m3", min = 0) = 5e-6 "Oil between the filter and the valve";
  parameter Real filter(unit = "m3/(s.Pa)", min = 0) = 1e-9 "Conductance of the supply's filter";
  parameter Real tValve(unit = "s", min = 0) = 0.005 "Time constant of the spool";
  parameter Real area(unit = "m2", min = 0) = 1.2e-3 "Area of each side of the piston";
  parameter Real stroke(unit = "m", min = 0) = 0.4 "Stroke";
  parameter Real deadVolume(unit = "m3", min = 0) = 2e-5 "Oil in each line";
  parameter Real leakage(unit = "m3/(s.Pa)", min = 0) = 2e-12 "Leakage across the piston";
  parameter Real m(unit = "kg", min = 0) = 50 "Moving mass";
  parameter Real d(unit = "N.s/m", min = 0) = 8000 "Viscous friction";
  parameter Real c(unit = "N/m", min = 0) = 5e4 "Stiffness of the load, relaxed at mid-stroke";
  parameter Real gain(unit = "1/m") = 20 "Valve opening for each metre of position error";

  input Real xRef(unit = "m", start = 0.3, min = 0.02, max = 0.38) "Demanded position";

  output Real x(unit = "m", start = 0.2, fixed = true, nominal = 0.1) "Position of the piston";
  output Real v(unit = "m/s", start = 0, fixed = true) "Velocity of the piston";
  output Real pA(unit = "Pa", displayUnit = "bar", start = pSupply / 2, fixed = true,
    nominal = 1e7) "Pressure that pushes the piston out";
  output Real pB(unit = "Pa", displayUnit = "bar", start = pSupply / 2, fixed = true,
    nominal = 1e7) "Pressure that pushes the piston in";
  Real pInlet(unit = "Pa", displayUnit = "bar", start = pSupply, fixed = true, nominal = 1e7)
    "Pressure at the valve's inlet";
  Real spool(unit = "1", start = 0, fixed = true) "Valve opening, from -1 to 1";
  Real qInlet(unit = "m3/s") "Flow into the valve";
  Real qA(unit = "m3/s") "Flow from the valve into chamber A";
  Real qB(unit = "m3/s") "Flow from the valve into chamber B";
equation
  tValve * der(spool) = max(-1, min(1, gain * (xRef - x))) - spool;

  // A positive opening joins A to the inlet and B to the tank, and a negative one the reverse.
  qA = qNominal * (max(spool, 0) * orifice(pInlet - pA, dpNominal, dpLaminar)
    + min(spool, 0) * orifice(pA, dpNominal, dpLaminar));
  qB = -qNominal * (max(spool, 0) * orifice(pB, dpNominal, dpLaminar)
    + min(spool, 0) * orifice(pInlet - pB, dpNominal, dpLaminar));
  qInlet = noEvent(if spool > 0 then qA else qB);

  // So little oil gives a time constant of a few microseconds.
  der(pInlet) = bulk / gallery * (filter * (pSupply - pInlet) - qInlet);
  der(pA) = bulk / (deadVolume + area * x) * (qA - area * v - leakage * (pA - pB));
  der(pB) = bulk / (deadVolume + area * (stroke - x)) * (qB + area * v + leakage * (pA - pB));
  der(x) = v;
  m * der(v) = area * (pA - pB) - d * v - c * (x - stroke / 2);

  annotation(experiment(StopTime = 1, Interval = 0.0005, Tolerance = 1e-6));
end HydraulicCylinder;
