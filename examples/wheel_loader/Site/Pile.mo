within Site;
model Pile "A cone of gravel, which keeps its shape as it grows and shrinks"
  parameter U.Position centre[2] = {12.5, 0} "Of its foot, in x and y";
  parameter U.Length startHeight = 3.5 "At the start";
  parameter U.Angle repose = 35*U.deg "The slope of its side";
  parameter U.Density density = 1700 "Of the loose gravel";
  final parameter U.Ratio slope = tan(repose) "Rise over run";
  final parameter U.Mass startMass = density*U.pi/3*startHeight^3/slope^2 "At the start";
  input U.MassFlowRate taken "What leaves it";
  Real lost(unit="kg", start=0, fixed=true, nominal=1000) "Since the start";
  U.Length height = startHeight*max(1e-9, 1 - lost/startMass)^(1/3) "Of its tip";
equation
  der(lost) = taken;
end Pile;
