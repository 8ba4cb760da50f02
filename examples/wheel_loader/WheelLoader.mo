model WheelLoader "A wheel loader of 21 t with a Z-bar linkage, between a pile and a truck"
  extends machine(carried=shovel.payload);
  import OM2RT.Hydraulics;
  import U = OM2RT.Units;

  input U.Ratio throttle(start=0, min=0, max=1) "Sets the engine's speed";
  input U.Ratio brake(start=0, min=0, max=1) "The brake pedal";
  input U.Ratio steering(start=0, min=-1, max=1) "The frame follows this lever; 1 is full left";
  input U.Ratio lift(start=0, min=-1, max=1) "The lever that raises the arm";
  input U.Ratio tilt(start=0, min=-1, max=1) "The lever that rolls the bucket back";
  input Integer direction(start=0, min=-1, max=1) "1 forward, 0 neutral, -1 reverse";

  output U.Velocity speed = rearVelocity[1] "Of the rear axle, forward";
  output U.Angle heading = ride.q[4] "Of the rear frame";
  output U.AngularVelocity yawRate = rearSpin[3] "Of the rear frame";
  output U.Angle roll = ride.q[6] "Of the rear frame";
  output U.ShaftSpeed engineSpeed = powertrain.engine.w "Of the crankshaft";
  output U.Ratio engineLoad = powertrain.engine.load "From 0 to 1";
  output Integer gear = powertrain.logic.gear "Below zero in reverse";
  output U.Torque steeringTorque = -feel*(pSteer[1] - pSteer[2])/steeringPump.pMax
    "On the lever, to the left";
  output U.Acceleration specificForce[3] = headAcceleration + U.g*rearBody_R[3, :]
    "At the driver's head, in the cab's axes";
  output U.AngularVelocity angularVelocity[3] = rearSpin "In the cab's axes";
  output U.Position bucketHeight = shovel.edge[3] "Of the cutting edge";
  output U.Angle bucketAngle = asin(max(-1, min(1, bucketBody_R[3, 1])))
    "Of its floor; above zero it is rolled back";
  output Real payload(unit="kg") = shovel.payload "In the bucket";
  output Real truckLoad(unit="kg") = truck.load "In the truck";
  output U.Length depth = shovel.depth "Of the cutting edge in the pile";
  output U.Force onTruck = shovel.hull.onTruck + frontHull.onTruck + rearHull.onTruck
    "How hard the machine presses against the truck";
  output U.Pressure pLift[2] = liftCylinder.p "On the piston's side and on the rod's";
  output U.Pressure pTilt[2] = tiltCylinder.p "On the piston's side and on the rod's";
  output U.Pressure pSteer[2] = steeringLine.p "In the lines that steer left and right";
  output U.Pressure pumpPressure = workLine.p "Of the working hydraulics";
  output U.Force liftStop = liftCylinder.fStop "Of the end stops; above zero at the top";
  output U.Force steeringStop = steeringCylinder[2].fStop - steeringCylinder[1].fStop
    "Of the end stops; above zero at full left";
  U.Ratio fill = max(0, payload - 1)/shovel.capacity "How full the bucket looks";
  U.Angle wheelAngle[4] = wheel.angle "For the scene";

  parameter U.Angle fullLock = 39*U.deg "What the steering lever asks for at its end";
  parameter U.Velocity lockSpeed = 3.5 "Above it the lever asks for less, lest the machine tip over";
  parameter U.Angle steeringBand = 9*U.deg "The lag behind the lever that opens the valve fully";
  parameter U.Torque feel = 5 "On the steering lever, at the pump's full pressure";

  inner OM2RT.Roads.Road road;
  inner Site.Pile pile(taken=shovel.fromPile);
  inner Site.Truck truck(received=shovel.toTruck);
  Site.Bucket shovel(r=bucketBody_r, R=bucketBody_R, v=bucketBody_v, w=bucketBody_w);
  Site.Hull frontHull(points=[2.4, 1.3, 0; 2.4, -1.3, 0],
    r=frontBody_r, R=frontBody_R, v=frontBody_v, w=frontBody_w) "Ahead of the tyres";
  Site.Hull rearHull(points=[-4.1, 1.2, 0.1; -4.1, -1.2, 0.1; -0.7, 0.8, 2.6; -0.7, -0.8, 2.6],
    r=rearBody_r, R=rearBody_R, v=rearBody_v, w=rearBody_w) "The counterweight and the roof";

  Powertrain powertrain(throttle=throttle, brake=brake, direction=direction);
  OM2RT.Tyres.Wheel wheel[4](
    r={frontLeft_r, frontRight_r, rearLeft_r, rearRight_r},
    v={frontLeft_v, frontRight_v, rearLeft_v, rearRight_v},
    w={frontLeft_w, frontRight_w, rearLeft_w, rearRight_w},
    axis={frontLeft_R[:, 2], frontRight_R[:, 2], rearLeft_R[:, 2], rearRight_R[:, 2]},
    each J=powertrain.wheelInertia, each angle(fixed=true), each spin(fixed=true),
    each tyre(data=tyres));
  parameter OM2RT.Tyres.Data.Loader tyres(radius=0.8, stiffness=1.5e6, damping=3e4, nominalLoad=6e4);

  // The working hydraulics
  Hydraulics.Tank tank;
  Hydraulics.LoadSensingPump workPump(displacement=150e-6, pMax=260*U.bar, tauMax=520,
    pLoad=max(liftValve.valve.pLoad, tiltValve.valve.pLoad));
  Hydraulics.Volume workLine(V=15e-3, p_start=20*U.bar);
  Section liftValve(flowRate=230*U.lpm, returns={150, 200}*U.lpm, pRelief=320*U.bar, lever=lift);
  Section tiltValve(flowRate=200*U.lpm, returns={130, 180}*U.lpm, pRelief=280*U.bar, lever=tilt);
  Hydraulics.Cylinder liftCylinder(count=2, bore=0.15, rod=0.09, length=1.495, stroke=0.75, m=2e4,
    friction=1750, damping=1.2e5, deadVolume={9e-3, 8e-3}, p_start={51.5, 0}*U.bar, v=liftRam.v);
  Hydraulics.Cylinder tiltCylinder(bore=0.18, rod=0.1, length=1.4, stroke=0.8, m=5000,
    friction=1250, damping=8e4, deadVolume={7e-3, 7e-3}, p_start={14.6, 0}*U.bar, v=tiltRam.v);

  // The steering. Each line joins one cylinder's piston side with the other's rod side.
  Hydraulics.LoadSensingPump steeringPump(displacement=100e-6, pMax=210*U.bar,
    pLoad=steeringValve.valve.pLoad);
  Hydraulics.Volume supplyLine(V=6e-3, p_start=20*U.bar);
  Section steeringValve(flowRate=130*U.lpm, returns={70, 70}*U.lpm, pRelief=260*U.bar,
    lever=(fullLock/max(1, (speed/lockSpeed)^2)*steering - articulation.q)/steeringBand,
    valve(frequency=6));
  Hydraulics.Piston steeringCylinder[2](each bore=0.1, each rod=0.05, each length=1.035,
    each stroke=0.46, each m=2e4, each damping=1.5e5, v={steerLeft.v, steerRight.v});
  Hydraulics.Volume steeringLine[2](each V=3e-3, swept={
    steeringCylinder[2].volumeA + steeringCylinder[1].volumeB,
    steeringCylinder[1].volumeA + steeringCylinder[2].volumeB});
equation
  {frontLeft_f, frontRight_f, rearLeft_f, rearRight_f} = wheel.f;
  {frontLeft_t, frontRight_t, rearLeft_t, rearRight_t} = wheel.t;
  {rearBody_f, frontBody_f, bucketBody_f} = {rearHull.f, frontHull.f, shovel.f};
  {rearBody_t, frontBody_t, bucketBody_t} = {rearHull.t, frontHull.t, shovel.t};
  connect(powertrain.hubs, wheel.flange);

  connect(powertrain.pumps, workPump.flange);
  connect(tank.port, workPump.port_a);
  connect(workPump.port_b, workLine.port);
  connect(workLine.port, liftValve.P);
  connect(workLine.port, tiltValve.P);
  connect(liftValve.A, liftCylinder.A);
  connect(liftValve.B, liftCylinder.B);
  connect(tiltValve.A, tiltCylinder.A);
  connect(tiltValve.B, tiltCylinder.B);
  connect(liftCylinder.flange_a, liftRam.support);
  connect(liftCylinder.flange_b, liftRam.flange);
  connect(tiltCylinder.flange_a, tiltRam.support);
  connect(tiltCylinder.flange_b, tiltRam.flange);

  connect(powertrain.pumps, steeringPump.flange);
  connect(tank.port, steeringPump.port_a);
  connect(steeringPump.port_b, supplyLine.port);
  connect(supplyLine.port, steeringValve.P);
  connect(steeringValve.A, steeringLine[1].port);
  connect(steeringValve.B, steeringLine[2].port);
  for i in 1:2 loop
    connect(steeringLine[i].port, steeringCylinder[3 - i].A);
    connect(steeringLine[i].port, steeringCylinder[i].B);
  end for;
  connect(steeringCylinder[1].flange_a, steerLeft.support);
  connect(steeringCylinder[1].flange_b, steerLeft.flange);
  connect(steeringCylinder[2].flange_a, steerRight.support);
  connect(steeringCylinder[2].flange_b, steerRight.flange);
  annotation (experiment(StopTime=10));
end WheelLoader;
