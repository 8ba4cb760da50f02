within Site;
model Truck "A parked tipper. It is a box that reaches from the ground to the rim of its body."
  parameter U.Position centre[2] = {4.4, 7.4} "Of its body, in x and y";
  parameter U.Angle heading = 150*U.deg "Where its cab points";
  parameter U.Length length = 5.6 "Of its body";
  parameter U.Length width = 2.7 "Of its body";
  parameter U.Length height = 2.2 "Of the rim";
  parameter U.Length cab = 2.4 "How far it reaches ahead of the body";
  final parameter U.Ratio ahead[2] = {cos(heading), sin(heading)} "Its x axis";
  final parameter U.Ratio left[2] = {-sin(heading), cos(heading)} "Its y axis";
  input U.MassFlowRate received "What falls into it";
  Real load(unit="kg", start=0, fixed=true, nominal=1000) "What it holds";
equation
  der(load) = received;
end Truck;
