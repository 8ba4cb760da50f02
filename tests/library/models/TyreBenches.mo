model TyreBenches "Tyres, a road, paths and drivers"
  import OM2RT.{Drivers, Roads, Tyres};
  inner Roads.Road road(patches=[1000, 1100, 0, 4, 0.3; 1050, 1060, -1, 1, 0.6]);

  // A test stand that moves each tyre as it is told. The velocities are in the wheel's heading.
  input Real x(start=0), y(start=0), z(start=0.32), vx(start=0), vy(start=0), vz(start=0);
  input Real spin(start=0), lean(start=0), yaw(start=0), w[3](each start=0);
  Real r[3] = {x, y, z};
  Real v[3] = {vx*cos(yaw) - vy*sin(yaw), vx*sin(yaw) + vy*cos(yaw), vz};
  Real axis[3] = {-sin(yaw)*cos(lean), cos(yaw)*cos(lean), sin(lean)};
  Tyres.MagicFormula magic(r=r, v=v, axis=axis, w=w, spin=spin, overturning=true);
  Tyres.MagicFormula weighted(r=r, v=v, axis=axis, w=w, spin=spin, weighted=true);
  Tyres.Tabulated table(r=r, v=v, axis=axis, w=w, spin=spin);
  Tyres.MagicFormula bike(r=r, v=v, axis=axis, w=w + spin*axis,
    data=Tyres.Data.MotorcycleFront(twisting=0.02));
  Roads.Probe probe(x=x, y=y);

  model Cart "A mass on one wheel, which a stiff brake can hold"
    parameter Real m = 275, speed = 0, pull[2] = {0, 0}, torque = 0, hold = 0;
    Real r[3](start={0, 0, 0.344 - m*9.81/158294.14}, each fixed=true);
    Real v[3](start={speed, 0, 0}, each fixed=true);
    Tyres.Wheel wheel(r=r, v=v, axis={0, 1, 0}, w={0, 0, 0}, startsRolling=true,
      angle(fixed=true), tyre(data(damping=1500)));
    Shaft shaft(tau=torque - hold*(4e5*wheel.angle + 600*wheel.spin));
  equation
    connect(shaft.flange, wheel.flange);
    der(r) = v;
    m*der(v) = wheel.f + m*9.81*{pull[1], pull[2], -1};
  end Cart;
  model Shaft
    input Real tau;
    OM2RT.Interfaces.RotationalFlange flange;
  equation
    flange.tau = -tau;
  end Shaft;
  Cart cart;
  Tyres.Wheel top(r={0, 0, 1}, v={0, 0, 0}, axis={0, 1, 0}, w={0, 0, 2}, angle(fixed=true),
    spin(start=50, fixed=true), redeclare Tyres.MagicFormula tyre(data=Tyres.Data.Loader()));

  // Paths, and a single-track vehicle whose wheels do not slip.
  input Real s(start=0), targetSpeed(start=0), targetOffset(start=0);
  constant Real ring[25, 2] = {30*{sin(i*acos(-1)/12), 1 - cos(i*acos(-1)/12)} for i in 0:24};
  Roads.Path circle(points=ring, closed=true, s=s);
  Roads.Path open(points=[0, 0; 3, 4; 3, 4; 9, 12], s=s);
  Roads.PathTracker eight(closed=true, preview=5,
    points={{40*sin(i*acos(-1)/32), 20*sin(i*acos(-1)/16)} for i in 0:63},
    r={40*sin(time/4), 20*sin(time/2)}, v={10*cos(time/4), 10*cos(time/2)});
  Real place[2](start={0, 1}, each fixed=true), heading(start=0, fixed=true);
  Real speed(start=0, fixed=true);
  Drivers.Driver driver(points=ring, closed=true, r=place, v=der(place), yawRate=der(heading),
    forward={cos(heading), sin(heading)}, targetSpeed=targetSpeed, targetOffset=targetOffset);
equation
  der(place) = speed*{cos(heading), sin(heading)};
  der(heading) = speed*tan(driver.steer)/2.6;
  der(speed) = noEvent(sign(targetSpeed))*3*driver.throttle - 8*driver.brake*tanh(10*speed)
    - 0.02*speed;
end TyreBenches;
