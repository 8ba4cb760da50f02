model Motorcycle "A motorcycle with a rider who balances it, steered by hand or along a circuit"
  import OM2RT.{Drivers, Drivetrain, Roads, Tyres, Units};
  extends chassis(barTorque = balance*rider.barTorque + push, footTorque = balance*rider.footTorque);

  parameter Units.Fraction balance = 1 "0 leaves the machine to itself";
  parameter Real drag(unit = "N.s2/m2", min = 0) = 0.377 "Air drag over the square of the speed";
  parameter Units.Position circuit[:, 2] = [0, 0; 20, 0; 40, 0; 65, 1.2; 90, -1.2; 115, 1.2;
    140, -1.2; 165, 0; 190, 0; 210, 0.6; 232.5, 6; 249, 22.5; 255, 45; 249, 67.5; 232.5, 84;
    210, 89.5; 180, 91; 150, 98; 125, 114; 100, 130; 70, 137; 35, 138; 0, 138; -30, 137;
    -64.5, 128.8; -89.8, 103.5; -99, 69; -89.8, 34.5; -64.5, 9.2; -40, 1.5; -20, 0]
    "The line that the rider follows: a slalom, then bends";

  input Real throttle(unit = "1", start = 0, min = 0, max = 1) "Twist grip";
  input Real brake(unit = "1", start = 0, min = 0, max = 1) "Lever and pedal together";
  input Real steering(unit = "1", start = 0, min = -1, max = 1)
    "The wanted turn to the left, as a share of the tightest at this speed";
  input Boolean follow(start = false) "The rider steers along the circuit";
  input Boolean cruise(start = false) "The rider works throttle and brake to hold targetSpeed";
  input Units.Velocity targetSpeed(start = 14, min = 0, max = 60) "The speed to hold";
  input Units.Torque push(start = 0, min = -100, max = 100) "A further torque on the handlebar";

  output Units.Velocity speed = heading*ride.v[1:2] "Forward";
  output Units.AngularVelocity yawRate = ride.v[4] "Of the heading, to the left";
  output Units.Angle roll = ride.q[5] "To the right";
  output Units.Angle steer = column.q "To the left";
  output Units.ShaftSpeed engineSpeed = engine.w "Of the crankshaft";
  output Units.Torque steeringTorque = barTorque "On the handlebar, to the left";
  output Units.Acceleration specificForce[3](start = {0, 0, Units.g}, each fixed = true)
    "At the rider's head, in the frame's axes";
  output Units.Position station = line.s "The way along the circuit";
  output Units.Length offset = line.offset "To the left of the circuit's line";
  Units.Ratio braking "The brake that takes effect";

  inner Roads.Road road;
  Roads.PathTracker line(points = circuit, closed = true, r = ride.q[1:2], v = ride.v[1:2],
    preview = rider.reaction*speed);
  Drivers.Pedals pedals(speed = speed, targetSpeed = if cruise then targetSpeed else 0, gain = 0.3);
  Rider rider(speed = sqrt(ride.v[1:2]*ride.v[1:2] + 1e-12), yawRate = yawRate, roll = roll,
    sideSpeed = {-heading[2], heading[1]}*ride.v[1:2], rollRate = ride.v[5], steer = steer,
    steerRate = column.v, load = front.tyre.fz,
    curvature = if follow then toLine else steering*rider.tightest);

  // Each radius is Sharp's, and what the static load presses in. The rear J has his flywheel's.
  Tyres.Wheel front(J = 0.58, startsRolling = true, angle(fixed = true),
    tyre(data = Tyres.Data.MotorcycleFront(radius = 0.336 + 1219.9/130e3)),
    r = frontAxle_r, v = frontAxle_v, axis = frontAxle_R[:, 2], w = frontAxle_w);
  Tyres.Wheel rear(J = 0.65 + 0.41, startsRolling = true, angle(fixed = true),
    tyre(data = Tyres.Data.MotorcycleRear(radius = 0.321 + 1584.7/140e3)),
    r = rearAxle_r, v = rearAxle_v, axis = rearAxle_R[:, 2], w = rearAxle_w);
  Drivetrain.Brake frontBrake(tauMax = 620, J = front.J,
    u = braking*gripping(front.tyre.slipVelocity[1], speed));
  Drivetrain.Brake rearBrake(tauMax = 170, J = rear.J,
    u = braking*gripping(rear.tyre.slipVelocity[1], speed));

  Drivetrain.Engine engine(fullLoad = [100, 35; 300, 58; 500, 66; 700, 70; 850, 68; 1000, 55],
    drag = {3, 12}, J = 0.025, wIdle = 1200*Units.rpm, wMax = 9500*Units.rpm,
    w_start = max(engine.wIdle, startSpeed/0.321*ratios[end]), flange(phi(start = 0, fixed = true)),
    throttle = opening*gripping(-rear.tyre.slipVelocity[1], speed));
  Drivetrain.CentrifugalClutch clutch(wEngage = 1600*Units.rpm, wFull = 3400*Units.rpm,
    tauMax = 90, J = 0.005);
  Drivetrain.Gearbox gearbox(ratios = ratios, J = 0.006, JLoad = rear.J, tauMax = 95,
    shiftTime = 0.2, gear = shifts.gear, flange_a(phi(start = 0, fixed = true)));
  Drivetrain.ShiftLogic shifts(ratios = ratios, wUp = {4000, 8800}*Units.rpm,
    wDown = {2500, 5500}*Units.rpm, dwell = 0.6, direction = 1, throttle = wanted, w = gearbox.wOut);

protected
  function gripping "What is left of a brake or a throttle that makes a wheel slip"
    input Units.Velocity slip, speed;
    output Units.Ratio share;
  algorithm
    share := min(1, max(0, 1.6 - 8*slip/max(speed, 6)));
  end gripping;

  parameter Units.Ratio ratios[6] = {10.5, 8.4, 7.1, 6.2, 5.6, 5.2} "From crankshaft to wheel";
  Units.Ratio heading[2] = {cos(ride.q[4]), sin(ride.q[4])} "Forward, on the ground";
  Units.Ratio reserve = 1 - 0.7*min(1, (roll^2 + 5*(rider.lean - roll)^2)/rider.maxLean^2)
    "The grip that is left in a turn, or while leaning into one";
  Units.Ratio wanted = min(1, max(0, if cruise then pedals.throttle else throttle)) "Throttle";
  Units.Ratio opening = wanted*reserve*(1 - rider.fallen) "What the rider gives of it";

  Units.Length sight = 3 + 2*rider.speed "The way within which the rider regains the line";
  Units.Velocity course[2] = ride.v[1:2] + 0.1*heading "Which way it moves, or points at rest";
  Units.Angle bearing = atan2(line.direction[1]*course[2] - line.direction[2]*course[1],
    line.direction*course) "Of that against the line";
  Units.Curvature toLine = line.curvatureAhead - 3/sight*(bearing + atan(line.offset/sight));

  Roads.Probe ground(x = fairing_r[1], y = fairing_r[2]);
  Units.Force scraping = noEvent(if abs(roll) < 0.8 then 0
    else max(0, 5e4*(0.34 + ground.height - fairing_r[3]))*max(0, 1 - fairing_v[3]/2))
    "The ground's force on a fallen machine, whose bulk is taken for a ball";

equation
  connect(engine.flange, clutch.flange_a);
  connect(clutch.flange_b, gearbox.flange_a);
  connect(gearbox.flange_b, rear.flange);
  connect(rearBrake.flange, rear.flange);
  connect(frontBrake.flange, front.flange);

  // Without throttle, the rider brings the last of a stop about, and holds the machine.
  braking = max(reserve*min(1, if cruise then pedals.brake else brake),
    max(rider.fallen, 0.3*min(1, max(0, 2 - 2*rider.speed))*max(0, 1 - 50*wanted)));

  // With this lag, reading the outputs does not cost one more solution of the mechanism.
  der(specificForce) = (headAcceleration + Units.g*frame.R[3, :] - specificForce)/0.003;

  frontAxle_f = front.f;
  frontAxle_t = front.t;
  rearAxle_f = rear.f;
  rearAxle_t = rear.t;
  fairing_f = {0, 0, scraping}
    - (drag*rider.speed + 0.5*scraping/max(rider.speed, 0.3))*{fairing_v[1], fairing_v[2], 0};
  fairing_t = {0, 0, 0};
  annotation(experiment(StopTime = 10, Interval = 0.01));
end Motorcycle;
