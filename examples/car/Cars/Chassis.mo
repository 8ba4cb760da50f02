within Cars;
package Chassis "Body, suspension, steering and tyres"
  partial model Partial "What every chassis has. The wheels are front left, front right, rear left and rear right."
    parameter Data data "The vehicle";
    parameter Units.Position start[2] "Where the centre of mass starts, heading along x";
    parameter Units.Velocity v0 "Speed at the start";
    final parameter Units.Length wheelbase = sum(data.toAxle) "Between the axles";
    final parameter Units.Mass m = data.sprungMass + 2*data.unsprungMass "Of the whole";
    final parameter Units.Force onSprings[2] = data.sprungMass*Units.g/(2*wheelbase)
      *{data.toAxle[2], data.toAxle[1]} "Load of each spring at rest";
    final parameter Units.Force onTyres[2] = onSprings .+ data.unsprungMass*Units.g/2 "Load of each tyre at rest";
    final parameter Units.Length hubHeight[2] = data.radius .- onTyres/data.tyreStiffness "At rest";
    final parameter Units.Position origin[3] = {(data.toAxle[1] - data.toAxle[2])/2, 0, -data.centreHeight}
      "The ground midway between the axles, in the body's axes";
    final parameter Units.Position home[2, 3] = [{data.toAxle[1], -data.toAxle[2]}, data.track/2,
      hubHeight .- data.centreHeight] "The centres of the left wheels at rest, in the body's axes";
    input Units.Angle wheelAngle "Of the steering wheel";
    OM2RT.Interfaces.RotationalFlange wheel[4] "For shafts and brakes";
    Units.Position r[3] "The body's centre of mass";
    Units.Ratio q[4] "Its attitude, as a quaternion";
    Units.Ratio forward[2] "Its x axis, in the world's x and y";
    Units.Velocity velocity[2] "In the world's x and y";
    Units.Velocity speed "Along its x axis";
    Units.Angle roll "Positive with the left side up";
    Units.AngularVelocity w[3] "Angular velocity, in its axes";
    Units.AngularVelocity yawRate "About the vertical";
    Units.Acceleration specificForce[3] "At the driver's eye";
    Units.Torque steeringTorque "On the driver's hands";
    Units.Velocity slip[4] "Speed of each tread on the road, forward";
    Units.Ratio sliding "From 0 while all tyres grip, to 1";
    Units.Position hub[4, 3] "The wheels' centres, in the body's axes";
    Units.Angle steer[4] "Of each wheel, to the left";
    Units.Angle lean[4] "Of each wheel in the body, to the right";
    Units.Angle turned[4] = wheel.phi "How far each wheel has rolled";
  end Partial;

  model Detailed "Fifteen degrees of freedom: the body's six, travel and spin of four wheels, and the rack"
    extends Partial;
    import OM2RT.Vehicles;
    replaceable model Tyre = OM2RT.Tyres.MagicFormula(data(Dy2=-data.loadSensitivity))
      constrainedby OM2RT.Tyres.PartialTyre(
      data(radius=data.radius, stiffness=data.tyreStiffness, nominalLoad=m*Units.g/4,
        Kgamma=data.camberStiffness, trail=data.pneumaticTrail, relaxationY=data.relaxation)) "All four tyres";
    Vehicles.Body body(m=data.sprungMass, Ixx=data.rollInertia, Iyy=data.pitchInertia,
      Izz=data.yawInertia - data.unsprungMass*(data.toAxle*data.toAxle + data.track*data.track/4),
      r_start={start[1], start[2], data.centreHeight}, v_start={v0, 0, 0}, sensor=origin + data.eye);
    Vehicles.Axle front(redeclare model Tyre = Tyre, steered=true, position=home[1, :],
      m=data.unsprungMass/2, J=data.wheelInertia, preload=onSprings[1], stiffness=data.spring[1],
      bumpDamping=data.damper[1], antiRoll=data.antiRoll[1], kinematics(travel=travel, rack=rack,
        toe={{data.toeGain[1]*z - angles[j] for j in 1:3} for z in travel},
        camber={{data.camberGain[1]*z + data.caster*angles[j] for j in 1:3} for z in travel},
        track={{outward[1]*z + (hubHeight[1]*data.caster - data.trail)*angles[j] for j in 1:3} for z in travel},
        wheelbase={{data.wheelbaseGain[1]*z for j in 1:3} for z in travel}));
    Vehicles.Axle rear(redeclare model Tyre = Tyre, position=home[2, :],
      m=data.unsprungMass/2, J=data.wheelInertia, preload=onSprings[2], stiffness=data.spring[2],
      bumpDamping=data.damper[2], antiRoll=data.antiRoll[2], kinematics(travel=travel,
        toe=[data.toeGain[2]*travel], camber=[data.camberGain[2]*travel], track=[outward[2]*travel],
        wheelbase=[data.wheelbaseGain[2]*travel]));
    Vehicles.Steering steering(pinion=arm/data.steeringRatio, angle=wheelAngle, speed=speed);
    Vehicles.Aerodynamics air(area=0.85*data.width*data.height,
      drag=data.dragArea/(0.85*data.width*data.height), centre={0.3, 0, 0.1});
    Vehicles.Hull hull(centre=origin + {0, 0, data.height/2 + 0.15},
      sides={0.8*data.length, data.width, data.height - 0.3});
  protected
    constant Units.Position travel[3] = {-0.1, 0, 0.1} "Rows of the kinematics' tables";
    constant Units.Position rack[3] = {-0.075, 0, 0.075} "Their columns";
    constant Units.Length arm = 0.125 "Travel of the rack for each radian of the wheels";
    parameter Units.Angle angles[3] = rack/arm + data.ackermann*data.track[1]/(2*wheelbase)*(rack/arm).^2
      "Of the left wheel, in each column";
    parameter Units.Ratio outward[2] = 2*data.rollCentre./data.track + hubHeight.*data.camberGain
      "Shift of a wheel's centre with travel, which puts the roll centre at its height";
  equation
    connect(body.mount, front.foot);
    connect(body.mount, rear.foot);
    connect(body.mount, air.foot);
    connect(body.mount, hull.foot);
    connect(steering.rack, front.rack);
    connect(front.flange, wheel[1:2]);
    connect(rear.flange, wheel[3:4]);
    r = body.r;
    q = body.q;
    forward = body.R[1:2, 1];
    velocity = body.R[1:2, :]*body.v;
    speed = body.v[1];
    roll = body.roll;
    w = body.w;
    yawRate = body.R[3, :]*body.w;
    specificForce = body.specificForce;
    steeringTorque = steering.torque;
    slip = {front.leftWheel.tyre.slipVelocity[1], front.rightWheel.tyre.slipVelocity[1],
      rear.leftWheel.tyre.slipVelocity[1], rear.rightWheel.tyre.slipVelocity[1]};
    sliding = max({front.leftWheel.tyre.sliding, front.rightWheel.tyre.sliding,
      rear.leftWheel.tyre.sliding, rear.rightWheel.tyre.sliding});
    hub = {front.left.p, front.right.p, rear.left.p, rear.right.p};
    steer = {front.left.steer, front.right.steer, rear.left.steer, rear.right.steer};
    lean = {front.left.lean, front.right.lean, rear.left.lean, rear.right.lean};
  end Detailed;

  model Reduced "Four degrees of freedom: a single track on a level road, with a body that rolls"
    extends Partial;
    parameter Units.PerAngle frontStiffness = 20 "Cornering stiffness per load, with the axle's compliance";
    parameter Units.PerAngle rearStiffness = 22 "The same at the rear";
    parameter Units.Ratio friction = 1 "Largest force per load";
    parameter Units.Length relaxation = 0.4 "Way in which a side force builds up";
    parameter Real rollGradient(unit="rad.s2/m") = 0.012 "Roll per lateral acceleration";
    parameter Units.AngularFrequency rollFrequency = 14 "Of the body on its springs";
    parameter Units.Ratio rollDamping = 0.7 "Its damping ratio";
    Units.Angle yaw(start=0, fixed=true) "To the left";
    Units.Velocity sideways(start=0, fixed=true) "Velocity of the centre of mass, to the left";
    Units.Ratio mu[2](each start=0, each fixed=true) "Side force per load, of each axle";
  protected
    parameter Units.Length radius = sum(hubHeight)/2 "Of rolling";
    Units.Angle delta = max(-0.6, min(0.6, wheelAngle/data.steeringRatio)) "Of the front wheels";
    Units.Angle angle(start=0, fixed=true) "Of all wheels";
    Units.AngularVelocity rollRate(start=0, fixed=true) "Rate of roll";
    Units.Velocity across[2] = {data.toAxle[1], -data.toAxle[2]}*yawRate .+ sideways
      .+ data.centreHeight*rollRate "Of each axle, to the left";
    Units.Ratio demand[2] = -{frontStiffness*(across[1]*cos(delta) - speed*sin(delta)), rearStiffness*across[2]}
      /(friction*noEvent(max(abs(speed), 3))) "Side force per load, as a share of friction, if it had no limit";
    Units.Force fy[2] = 2*onTyres.*mu "Side force of each axle";
    Units.Force fx = max(-friction*m*Units.g, min(friction*m*Units.g, sum(wheel.tau)/radius)) - fy[1]*sin(delta)
      - 0.6*data.dragArea*speed*noEvent(abs(speed)) - 0.012*m*Units.g*max(-1, min(1, 10*speed)) "Force along";
    Units.Acceleration ay = (fy[1]*cos(delta) + fy[2])/m "To the left";
  initial equation
    r[1:2] = start;
    speed = v0;
    yawRate = 0;
    roll = 0;
  equation
    der(r[1:2]) = velocity;
    der(yaw) = yawRate;
    der(roll) = rollRate;
    der(angle) = speed/radius;
    der(mu) = (friction*tanh(demand) - mu)*noEvent(max(abs(speed), 10))/relaxation;
    der(speed) = specificForce[1] + yawRate*sideways;
    der(sideways) = ay - yawRate*speed;
    data.yawInertia*der(yawRate) = data.toAxle[1]*fy[1]*cos(delta) - data.toAxle[2]*fy[2];
    der(rollRate) = rollFrequency^2*(rollGradient*ay - roll) - 2*rollDamping*rollFrequency*rollRate;
    wheel.phi = fill(angle, 4);
    r[3] = data.centreHeight;
    q = {cos(yaw/2)*cos(roll/2), cos(yaw/2)*sin(roll/2), sin(yaw/2)*sin(roll/2), sin(yaw/2)*cos(roll/2)};
    forward = {cos(yaw), sin(yaw)};
    velocity = speed*forward + sideways*{-forward[2], forward[1]};
    w = {rollRate, yawRate*sin(roll), yawRate*cos(roll)};
    specificForce = {fx/(m + 4*data.wheelInertia/radius^2), ay*cos(roll) + Units.g*sin(roll),
      Units.g*cos(roll) - ay*sin(roll)};
    steeringTorque = -(data.trail + data.pneumaticTrail)*fy[1]/(4*data.steeringRatio);
    slip = zeros(4);
    sliding = max(0, min(1, (sqrt(demand*demand) - 1)/3));
    for i in 1:2 loop
      hub[2*i - 1, :] = home[i, :] - {0, 0, roll*home[i, 2]};
      hub[2*i, :] = home[i, :].*{1, -1, 1} + {0, 0, roll*home[i, 2]};
    end for;
    steer = {delta, delta, 0, 0};
    lean = fill(-roll, 4);
  end Reduced;
end Chassis;
