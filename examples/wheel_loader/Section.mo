model Section "A section of the valve block: a spool, and for each port a relief and a refill valve"
  import OM2RT.Hydraulics;
  import OM2RT.Interfaces.HydraulicPort;
  import U = OM2RT.Units;

  parameter U.VolumeFlowRate flowRate "To either port, at full lever";
  parameter U.VolumeFlowRate returns[2] = {flowRate, flowRate} "From A and from B, at 10 bar";
  parameter U.Pressure pRelief "At which a load opens a port to the tank";
  input U.Ratio lever "From -1 to 1. Above zero it feeds A.";
  HydraulicPort P "From the pump";
  HydraulicPort A "To the cylinder";
  HydraulicPort B "To its other side";

  Hydraulics.ProportionalValve valve(
    qNominal=flowRate, qReturnA=returns[1], qReturnB=returns[2], dpLaminar=5*U.bar, overlap=0.02,
    frequency=2.5, damping=1, loadCheck=true, compensated=true, u=lever);
  Hydraulics.ReliefValve relief[2](each pOpen=pRelief, each pRise=40*U.bar, each qNominal=flowRate);
  Hydraulics.CheckValve refill[2](each pOpen=0.1*U.bar, each pRise=0.5*U.bar, each qNominal=flowRate);
  Hydraulics.Tank tank;
equation
  connect(valve.P, P);
  connect(valve.T, tank.port);
  connect(valve.A, A);
  connect(valve.B, B);
  connect(relief[1].port_a, A);
  connect(relief[2].port_a, B);
  connect(refill[1].port_b, A);
  connect(refill[2].port_b, B);
  for i in 1:2 loop
    connect(relief[i].port_b, tank.port);
    connect(refill[i].port_a, tank.port);
  end for;
end Section;
