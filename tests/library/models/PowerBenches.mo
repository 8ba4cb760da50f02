package PowerBenches "A test bench for each part of Mechanics, Drivetrain and Hydraulics"
  import OM2RT.Drivetrain.*;
  import OM2RT.Hydraulics.*;
  import OM2RT.Mechanics.*;
  import OM2RT.Units.bar;
  import OM2RT.Units.lpm;

  model Foreign "Loads with connectors that are declared as the standard library's are"
    connector Turning
      Real phi(final quantity="Angle", final unit="rad");
      flow Real tau(final quantity="Torque", final unit="N.m");
    end Turning;
    connector Sliding
      Real s(final quantity="Length", final unit="m");
      flow Real f(final quantity="Force", final unit="N");
    end Sliding;
    Turning shaft(tau=-1);
    Sliding rod(f=-1);
  end Foreign;

  model Basics
    Fixed wall;
    Shaft shaft(stiffness=50, damping=0.5);
    Gear gear(ratio=2);
    Inertia wheel(J=2, w(fixed=true));
    TorqueSource motor(tau=9);
    Mass mass(m=4, s(fixed=true), v(fixed=true));
    ForceSource push(f=7);
    Foreign foreign;
  equation
    connect(wall.flange, shaft.flange_b);
    connect(shaft.flange_a, gear.flange_a);
    connect(gear.flange_b, wheel.flange_a);
    connect(motor.flange, wheel.flange_b);
    connect(foreign.shaft, wheel.flange_b);
    connect(push.flange, mass.flange_a);
    connect(foreign.rod, mass.flange_b);
  end Basics;

  model Engines
    parameter Real throttle = 1;
    Engine measured(throttle=throttle, w_start=200);
    SpeedSource dynamometer(w=200 + 50*time);
    Engine idling(throttle=0), racing(throttle=1), governed(throttle=0.5, governed=true);
    TorqueSource load[2](each tau=-40);
  equation
    connect(measured.flange, dynamometer.flange);
    connect(idling.flange, load[1].flange);
    connect(governed.flange, load[2].flange);
  end Engines;

  model Couplings
    parameter Real wPump = 200, wTurbine = 0;
    SpeedSource pump(w=wPump), turbine(w=wTurbine);
    TorqueConverter converter(wStall=200, tauStall=100);
    TorqueConverter locking(wStall=200, tauStall=100, lockUp=true, lock=time - 3);
    Inertia behind(J=0.04, w(start=100, fixed=true));
    TorqueSource load(tau=-60);
    Inertia fast(J=0.2, w(start=300, fixed=true)), slow(J=0.6, w(fixed=true));
    Clutch clutch(u=0.5, tauMax=60, J=0.15);
    SpeedSource ramp(w=100*time);
    CentrifugalClutch centrifugal(wEngage=100, wFull=300, tauMax=80);
    Fixed wall;
    Inertia rolling(w(start=50, fixed=true)), parked(w(fixed=true)), dragged(w(fixed=true));
    Brake brake[3](each tauMax=200, each u=0.25);
    TorqueSource slope[3](tau={-10, 49, -51});
  equation
    connect(pump.flange, converter.flange_a);
    connect(converter.flange_b, turbine.flange);
    connect(pump.flange, locking.flange_a);
    connect(locking.flange_b, behind.flange_a);
    connect(load.flange, behind.flange_b);
    connect(fast.flange_b, clutch.flange_a);
    connect(clutch.flange_b, slow.flange_a);
    connect(ramp.flange, centrifugal.flange_a);
    connect(centrifugal.flange_b, wall.flange);
    connect(brake.flange, slope.flange);
    connect(brake[1].flange, rolling.flange_a);
    connect(brake[2].flange, parked.flange_a);
    connect(brake[3].flange, dragged.flange_a);
  end Couplings;

  model Gears
    parameter Real pedal = 0, w0 = 0;
    parameter Integer direction = 1;
    TorqueSource motor(tau=20);
    Gearbox gearbox(ratios={3, 2}, reverseRatios={4}, J=0.1, JLoad=2, efficiency=0.9, shiftTime=0.2,
      gear=if time < 1 then 1 elseif time < 3 then 7 elseif time < 4 then 0 else -1);
    Inertia load(J=2, w(start=200, fixed=true));
    ShiftLogic logic(ratios={3, 2, 1}, wUp={300, 600}, wDown={120, 400}, dwell=0.1,
      direction=direction, throttle=pedal, w=w0 + 120*(3 - abs(time - 3)));
  equation
    connect(motor.flange, gearbox.flange_a);
    connect(gearbox.flange_b, load.flange_a);
  end Gears;

  model Axle "A differential between a light and a heavy wheel"
    TorqueSource motor(tau=10);
    Differential differential(ratio=4);
    Inertia light(J=1, w(fixed=true)), heavy(J=3, w(fixed=true));
  equation
    connect(motor.flange, differential.flange_a);
    connect(differential.left, light.flange_a);
    connect(differential.right, heavy.flange_a);
  end Axle;

  model Dividers
    Axle open, limited(differential(limitedSlip=true, preload=2, lockFactor=0.2)),
      locked(differential(limitedSlip=true, lock=1));
    TorqueSource motor(tau=10);
    TransferCase transfer(ratio=2, frontShare=0.3);
    Inertia front(w(fixed=true)), rear(w(fixed=true));
  equation
    connect(motor.flange, transfer.flange_a);
    connect(transfer.front, front.flange_a);
    connect(transfer.rear, rear.flange_a);
  end Dividers;

  model Valves "Each lies between the pressure high.p and the tank"
    parameter Real u = 0.6;
    Tank high(p=50*bar), low, a(p=30*bar), b(p=10*bar);
    Orifice orifice(dpLaminar=0.1*bar);
    CheckValve check;
    ReliefValve relief;
    ProportionalValve valve(u=u, overlap=0.2, damping=0.5, qReturnB=50*lpm, dpLaminar=0.1*bar),
      compensated(u=u, overlap=0.2, loadCheck=true, compensated=true);
  equation
    connect(high.port, orifice.port_a);
    connect(high.port, check.port_a);
    connect(high.port, relief.port_a);
    connect(high.port, valve.P);
    connect(high.port, compensated.P);
    connect(low.port, orifice.port_b);
    connect(low.port, check.port_b);
    connect(low.port, relief.port_b);
    connect(low.port, valve.T);
    connect(low.port, compensated.T);
    connect(a.port, valve.A);
    connect(a.port, compensated.A);
    connect(b.port, valve.B);
    connect(b.port, compensated.B);
  end Valves;

  model Stores "Pumps that move a known volume in and out"
    SpeedSource shaft(w=20*OM2RT.Units.pi);
    Tank tank, high(p=100*bar);
    Pump pump(fraction=0.5), motor(fraction=-0.5);
    Pump dosing(displacement=10e-6, leakage=0, fraction=if time < 1 then -1 else 1);
    Volume volume(V=20e-3);
    Pump charging(displacement=50e-6, leakage=0, fraction=if time < 2 then 1 else -1);
    Volume line(p_start=50*bar);
    Accumulator accumulator;
  equation
    connect(shaft.flange, pump.flange);
    connect(shaft.flange, motor.flange);
    connect(shaft.flange, dosing.flange);
    connect(shaft.flange, charging.flange);
    connect(tank.port, pump.port_a);
    connect(tank.port, motor.port_a);
    connect(tank.port, dosing.port_a);
    connect(tank.port, charging.port_a);
    connect(high.port, pump.port_b);
    connect(high.port, motor.port_b);
    connect(dosing.port_b, volume.port);
    connect(charging.port_b, line.port);
    connect(line.port, accumulator.port);
  end Stores;

  model Rams
    parameter Real force = 0;
    Anchor ground(s=1);
    Cylinder spring(length=0.7, friction=0, loadFriction=0, damping=0, air=0, p_start={75, 100}*bar);
    Mass bouncing(m=1000, s(start=1.95, fixed=true), v(start=0.01, fixed=true));
    Tank supply(p=10*bar), tank;
    Piston piston(count=2, friction=1000, loadFriction=0.05, damping=1e5, leakage=1e-11);
    Mass pushed(m=1000, s(start=1.1, fixed=true), v(fixed=true));
    ForceSource load(f=force);
  equation
    connect(ground.flange, spring.flange_a);
    connect(spring.flange_b, bouncing.flange_a);
    connect(ground.flange, piston.flange_a);
    connect(piston.flange_b, pushed.flange_a);
    connect(load.flange, pushed.flange_b);
    connect(supply.port, piston.A);
    connect(tank.port, piston.B);
  end Rams;

  model All
    Basics basics;
    Engines engines;
    Couplings couplings;
    Gears gears;
    Dividers dividers;
    Valves valves;
    Stores stores;
    Rams rams;
  end All;
end PowerBenches;
