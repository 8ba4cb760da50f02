model VehicleBenches "A bench for each component of OM2RT.Vehicles"
  import OM2RT.Vehicles;

  model Stand "A body whose motion is given"
    parameter Real v[3] = zeros(3);
    parameter Real R[3, 3] = identity(3);
    Vehicles.Mount mount;
  equation
    mount.r = {0, 0, 0.5};
    mount.R = R;
    mount.v = v;
    mount.w = zeros(3);
    mount.a = {0, 0, 9.81};
    mount.alpha = zeros(3);
  end Stand;

  inner OM2RT.Roads.Road road;

  Vehicles.Body top(m=10, Ixx=1, Iyy=2, Izz=3, Ixz=0.2, v_start={1, 0, 5}, w_start={0.01, 4, 0},
    sensor={1, 0, 0});

  // Falls freely with a wheel that swings on a straight, slanting path.
  Vehicles.Body capsule(m=100, Ixx=20, Iyy=30, Izz=40, w_start={1, 2, -1});
  Vehicles.Corner floating(f=zeros(3), t=zeros(3), preload=0, stiffness=0, bumpDamping=0,
    bumpTravel=0.02, reboundTravel=0.02, stopStiffness=2e4, stopDamping=0,
    kinematics(travel={-1, 1}, track=[-0.3; 0.3], wheelbase=[0.2; -0.2]));

  // A swing arm of 0.5 m, steered by a lever of 0.15 m, with its contact 0.04 m behind the kingpin.
  constant Real zs[7] = -0.15:0.05:0.15;
  constant Real ss[5] = -0.08:0.04:0.08;
  parameter Real load[3] = {0, 0, 9.81*35 + 2500};
  parameter Real angle = 0;
  OM2RT.Mechanics.Anchor held;
  Stand stand;
  Vehicles.Corner arm(left=false, f=load, t=zeros(3), bumpDamping=200, kinematics(travel=zs, rack=ss,
    toe={{0.1*z - asin(s/0.15) for s in ss} for z in zs},
    camber={{-asin(z/0.5) for s in ss} for z in zs},
    track={{sqrt(0.25 - z^2) - 0.5 - 0.04*s/0.15 for s in ss} for z in zs}));
  Vehicles.Steering steering(angle=angle, speed=30);

  Stand tunnel(v={20, 0, 0}, R={{0, -1, 0}, {1, 0, 0}, {0, 0, 1}});
  Vehicles.Aerodynamics air(wind={15, 0, 0}, lift=0.2, centre={0.5, 0, 0.1});

  Vehicles.Body wreck(r_start={0, 0, 0.56}, angles_start={OM2RT.Units.pi, 0, 0}, v_start={20, 0, 0});
  Vehicles.Hull hull;

  parameter Real twist = 0;
  Stand lift(R={{1, 0, 0}, {0, cos(twist), -sin(twist)}, {0, sin(twist), cos(twist)}});
  Vehicles.Axle axle(position={0, 0.7, -0.2}, antiRoll=9800, redeclare model Tyre =
    OM2RT.Tyres.MagicFormula(data=OM2RT.Tyres.Data.Car(radius=0.32, stiffness=2e5)));
equation
  connect(capsule.mount, floating.foot);
  connect(held.flange, floating.rack);
  connect(stand.mount, arm.foot);
  connect(steering.rack, arm.rack);
  connect(tunnel.mount, air.foot);
  connect(wreck.mount, hull.foot);
  connect(lift.mount, axle.foot);
end VehicleBenches;
