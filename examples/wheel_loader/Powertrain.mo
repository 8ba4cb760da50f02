model Powertrain "Diesel, converter and automatic gearbox, with both axles driven and braked"
  import OM2RT.Drivetrain;
  import U = OM2RT.Units;

  parameter U.Ratio ratios[4] = {4, 2.1, 1.2, 0.8} "Of the gearbox; reverse has the first three";
  parameter U.Ratio axleRatio = 22 "Of a differential and its hub gears";
  parameter U.Inertia wheelInertia = 250 "Of one wheel";
  input U.Ratio throttle "From 0 to 1";
  input U.Ratio brake "From 0 to 1";
  input Integer direction "1 forward, 0 neutral, -1 reverse";
  OM2RT.Interfaces.RotationalFlange pumps "The crankshaft";
  OM2RT.Interfaces.RotationalFlange hubs[4] "Front left and right, then rear left and right";

  Drivetrain.Engine engine(
    fullLoad=[60, 750; 100, 1150; 140, 1300; 190, 1100; 230, 850], J=3, wIdle=800*U.rpm,
    wMax=2200*U.rpm, lag=0.1, governed=true, throttle=throttle);
  Drivetrain.TorqueConverter converter(wStall=2000*U.rpm, tauStall=650, stallRatio=2.3);
  Drivetrain.ShiftLogic logic(
    ratios=ratios, reverseGears=3, wUp={1100, 1650}*U.rpm, wDown={450, 750}*U.rpm, wReversal=70,
    direction=direction, throttle=throttle, w=gearbox.wOut);
  Drivetrain.Gearbox gearbox(
    ratios=ratios, reverseRatios=ratios[1:3], J=0.6, JLoad=4*wheelInertia/axleRatio^2, tauMax=1800,
    shiftTime=1, gear=logic.gear);
  Drivetrain.TransferCase transfer(limitedSlip=true, preload=600, lockFactor=0.6,
    J=2*wheelInertia/axleRatio^2);
  Drivetrain.Differential axles[2](each ratio=axleRatio, each limitedSlip=true, each lockFactor=0.3,
    each J=wheelInertia);
  Drivetrain.Brake brakes[4](each tauMax=36e3, each J=wheelInertia, each u=brake);
equation
  connect(engine.flange, pumps);
  connect(engine.flange, converter.flange_a);
  connect(converter.flange_b, gearbox.flange_a);
  connect(gearbox.flange_b, transfer.flange_a);
  connect(transfer.front, axles[1].flange_a);
  connect(transfer.rear, axles[2].flange_a);
  for i in 1:2 loop
    connect(axles[i].left, hubs[2*i - 1]);
    connect(axles[i].right, hubs[2*i]);
  end for;
  connect(brakes.flange, hubs);
end Powertrain;
