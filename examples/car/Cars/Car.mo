within Cars;
model Car "The detailed car, with front-wheel drive, an automatic gearbox and a driver who can take over"
  import OM2RT.Drivetrain;
  parameter Data data "The vehicle";
  parameter Units.Position start[2] = {0, -2} "Where it starts, on the circuit's straight";
  parameter Units.Velocity v0 = 0 "Speed at the start";
  parameter Boolean tractionControl = true "Whether the throttle closes as a wheel spins";

  input Units.Fraction accelerator(start=0) "Pedal";
  input Units.Fraction brake(start=0) "Pedal";
  input Units.Fraction handbrake(start=0) "Lever";
  input Integer direction(min=-1, max=1, start=1) "Reverse, neutral or drive";
  input Units.Angle steeringWheel(min=-10, max=10, start=0) "Its angle to the left";
  input Units.Ratio steering(min=-1, max=1, start=0)
    "Adds to that a share of what the speed allows, for keys and sticks";
  input Boolean followsRoad(start=false) "Whether the driver steers";
  input Boolean holdsSpeed(start=false) "Whether the driver works the pedals";
  input Units.Length targetOffset(start=-2) "The driver's line, to the left of the road's middle";
  input Units.Velocity targetSpeed(start=15) "The driver's speed";

  output Units.Velocity speed = chassis.speed "Negative in reverse";
  output Units.AngularVelocity yawRate = chassis.yawRate "To the left";
  output Units.Angle roll = chassis.roll "Positive with the left side up";
  output Units.Position x = chassis.r[1] "Of the centre of mass";
  output Units.Position y = chassis.r[2] "Of the centre of mass";
  output Units.Angle yaw = atan2(chassis.forward[2], chassis.forward[1]) "To the left";
  output Units.Length offset = driver.offset "To the left of the road's middle";
  output Units.ShaftSpeed engineSpeed = engine.w "Of the crankshaft";
  output Units.Ratio engineLoad = engine.load "From 0 to 1";
  output Integer gear = shifter.gear "Negative in reverse";
  output Units.Torque steeringTorque = chassis.steeringTorque "On the driver's hands, to the left";
  output Units.Ratio sliding = chassis.sliding "From 0 while all tyres grip, to 1";
  output Units.Acceleration specificForce[3] = chassis.specificForce "At the driver's eye";
  output Units.AngularVelocity angularVelocity[3] = chassis.w "In the body's axes";
  Units.Angle wheelAngle(start=0, fixed=true) "Where the hands have turned the steering wheel";

  inner OM2RT.Roads.Road road(patches=[0, 1, 0, 1, 1]);
  replaceable Chassis.Detailed chassis constrainedby Chassis.Partial(data=data, start=start, v0=v0,
    wheelAngle=wheelAngle);
  replaceable Drivelines.Front driveline constrainedby Drivelines.Partial(data=data);
  Drivetrain.Engine engine(wMax=data.engineLimit, w_start=max(800*Units.rpm, 12*v0),
    fullLoad=[data.engineLimit*{0.1, 0.3, 0.62, 0.88, 1.05}, data.engineTorque*{0.6, 0.87, 1, 0.9, 0.7}],
    throttle=throttle*(if tractionControl then max(0, min(1, 1.5 + 8*min(slip))) else 1));
  Drivetrain.TorqueConverter converter(tauStall=0.9*data.engineTorque);
  Drivetrain.Gearbox gearbox(JLoad=2*data.wheelInertia/data.axleRatio^2, tauMax=2.5*data.engineTorque,
    gear=shifter.gear);
  Drivetrain.ShiftLogic shifter(wUp={230, 0.88*data.engineLimit}, wDown={115, 0.55*data.engineLimit},
    wReversal=25, direction=direction, throttle=throttle, w=gearbox.wOut);
  Brakes brakes(data=data, tauMax=1.3*chassis.m*Units.g*data.radius, handbrake=handbrake, slip=slip,
    pedal=max({brake, if holdsSpeed then driver.brake else 0, hold}));
  OM2RT.Drivers.Driver driver(closed=true, s_start=start[1] + 60, wheelbase=chassis.wheelbase,
    understeer=0.001, r=chassis.r[1:2], v=chassis.velocity, forward=chassis.forward, yawRate=yawRate,
    targetSpeed=targetSpeed, targetOffset=targetOffset,
    points=[-60, 0; 0, 0; 60, 0; 120, 0; 180, 0; 240, 0; 300, 0; 360, 4; 412, 30; 430, 85; 400, 134;
      342, 146; 286, 126; 228, 120; 176, 148; 134, 190; 78, 204; 24, 182; -22, 146; -80, 134; -134, 112;
      -150, 58; -118, 10]);
protected
  Units.Ratio throttle = max(accelerator, if holdsSpeed then driver.throttle else 0) "That is asked for";
  Units.Ratio hold = 0.3*(1 - min(1, 20*throttle))*max(0, 1 - 4*speed^2) "Keeps it from creeping off";
  Units.Ratio slip[4] = chassis.slip*speed/max(speed^2, 4*noEvent(abs(speed)) + 1e-3)
    "Of each wheel: 1 when locked, negative when it spins, and fading below 4 m/s";
  Units.Angle allowed = min(0.6, 9*(chassis.wheelbase/(speed^2 + 1) + 0.0008))
    "The steer that gives about 8 m/s2";
  Units.Angle aim = steeringWheel + data.steeringRatio*(steering*allowed + (if followsRoad then driver.steer else 0))
    "Where the hands turn to";
equation
  der(wheelAngle) = max(-15, min(15, (aim - wheelAngle)/0.004));
  connect(engine.flange, converter.flange_a);
  connect(converter.flange_b, gearbox.flange_a);
  connect(gearbox.flange_b, driveline.shaft);
  connect(driveline.wheel, chassis.wheel);
  connect(brakes.wheel, chassis.wheel);
  annotation (experiment(StopTime=10, Interval=0.01));
end Car;
