package Machines "Whole drivetrains and circuits, as users put them together"
  import OM2RT.Drivetrain;
  import OM2RT.Hydraulics;
  import OM2RT.Mechanics;
  import OM2RT.Units.bar;
  import OM2RT.Units.lpm;

  model Wheel "A wheel with a brake, on a tyre that is a saturating damper"
    input Real v, mu, pedal;
    Real f = mu*3500*min(max((0.3*inertia.w - v)/0.5, -1), 1);
    Mechanics.Inertia inertia(J=1.7);
    Mechanics.TorqueSource road(tau=-0.3*f);
    Drivetrain.Brake brake(J=1.7, tauMax=900, u=pedal);
    OM2RT.Interfaces.RotationalFlange flange;
  equation
    connect(flange, inertia.flange_a);
    connect(road.flange, inertia.flange_b);
    connect(brake.flange, inertia.flange_b);
  end Wheel;

  partial model Car
    input Real throttle, pedal, mu;
    input Integer direction;
    parameter Real v_start = 0;
    Real v(start=v_start, fixed=true);
    Drivetrain.Engine engine(throttle=throttle);
    Drivetrain.TorqueConverter converter(lockUp=true, lock=(v - 20)/2);
    Drivetrain.Gearbox gearbox(gear=logic.gear);
    Drivetrain.ShiftLogic logic(direction=direction, throttle=throttle, w=gearbox.wOut);
    Drivetrain.Differential front;
    Wheel wheel[4](each v=v, each mu=mu, each pedal=pedal,
      each inertia(phi(fixed=true), w(start=v_start/0.3, fixed=true)));
  equation
    1400*der(v) = sum(wheel.f) - 0.4*v*abs(v);
    connect(engine.flange, converter.flange_a);
    connect(converter.flange_b, gearbox.flange_a);
    connect(front.left, wheel[1].flange);
    connect(front.right, wheel[2].flange);
  end Car;

  model FrontDrive
    extends Car;
  equation
    connect(gearbox.flange_b, front.flange_a);
  end FrontDrive;

  model AllDrive
    extends Car;
    Drivetrain.TransferCase transfer(limitedSlip=true, lockFactor=0.3);
    Drivetrain.Differential rear(limitedSlip=true, preload=50, J=1.7);
  equation
    connect(gearbox.flange_b, transfer.flange_a);
    connect(transfer.front, front.flange_a);
    connect(transfer.rear, rear.flange_a);
    connect(rear.left, wheel[3].flange);
    connect(rear.right, wheel[4].flange);
  end AllDrive;

  model Hoist "A diesel, a load-sensing pump and a cylinder that lifts five tonnes"
    input Real lever;
    Drivetrain.Engine engine(governed=true, throttle=0.2);
    Hydraulics.LoadSensingPump pump(pLoad=valve.pLoad, tauMax=120);
    Hydraulics.Tank tank;
    Hydraulics.Volume line;
    Hydraulics.ReliefValve relief;
    Hydraulics.CheckValve refill;
    Hydraulics.ProportionalValve valve(u=lever, qNominal=60*lpm, loadCheck=true, compensated=true);
    Hydraulics.Cylinder cylinder(m=5000, deadVolume={3e-3, 3e-3}, p_start={62.45*bar, 0});
    Mechanics.Anchor ground;
    Mechanics.Mass load(m=5000, s(start=0.1, fixed=true), v(fixed=true));
    Mechanics.ForceSource weight(f=-5000*9.81);
  equation
    connect(engine.flange, pump.flange);
    connect(tank.port, pump.port_a);
    connect(pump.port_b, line.port);
    connect(line.port, relief.port_a);
    connect(relief.port_b, tank.port);
    connect(line.port, valve.P);
    connect(valve.T, tank.port);
    connect(valve.A, cylinder.A);
    connect(valve.B, cylinder.B);
    connect(tank.port, refill.port_a);
    connect(refill.port_b, cylinder.B);
    connect(ground.flange, cylinder.flange_a);
    connect(cylinder.flange_b, load.flange_a);
    connect(weight.flange, load.flange_b);
  end Hoist;

  model All
    input Real throttle(start=0), pedal(start=0), lever(start=0), mu(start=1);
    input Integer direction(start=1);
    FrontDrive two(throttle=throttle, pedal=pedal, mu=mu, direction=direction);
    AllDrive four(throttle=throttle, pedal=pedal, mu=mu, direction=direction);
    Hoist hoist(lever=lever);
  end All;
end Machines;
