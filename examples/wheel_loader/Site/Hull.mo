within Site;
model Hull "Points of a body that the ground, the pile and the truck push back"
  outer Pile pile;
  outer Truck truck;
  parameter U.Position points[:, 3] "In the body's axes";
  parameter U.Length sink[size(points, 1)] = zeros(size(points, 1))
    "How deep each goes into the pile before it is pushed back";
  parameter U.Stiffness stiffness = 2e6 "Of a point against the ground and the truck";
  parameter U.Stiffness pileStiffness = 3e5 "Of a point against the pile";
  parameter U.PerVelocity damping = 1 "The share by which a force grows with the speed of approach";
  parameter U.Ratio friction = 0.5 "Of steel on the ground";
  parameter U.Velocity creep = 0.15 "The speed of sliding below which friction fades";
  input U.Position r[3] "The body's origin";
  input U.Ratio R[3, 3] "From the body's axes to the world's";
  input U.Velocity v[3] "Of the origin";
  input U.AngularVelocity w[3] "Of the body";
  U.Force f[3] = sum(own[i, :] for i in 1:n) "On the body, in the world's axes";
  U.Torque t[3] = sum(cross(arm[i, :], own[i, :]) for i in 1:n) "About the origin";
  U.Force onGround = sum(bears) "The part of the weight that rests on these points";
  U.Force onTruck = sum(bumps) "How hard they press against the truck";
protected
  constant U.Length edge = 0.4 "The radius of the truck's edges";
  parameter Integer n = size(points, 1) "Number of points";
  U.Position arm[n, 3] = points*transpose(R) "From the origin to each, in the world's axes";
  U.Force own[n, 3] "On each";
  U.Force bears[n] "From the ground";
  U.Force bumps[n] "From the truck";

  function contact "The force on a point p that moves at u"
    input Real p[3], u[3], k, kPile, damping, friction, creep;
    input Real tip[3], slope "The pile";
    input Real middle[2], ahead[2], core[3] "The truck is all that lies within `edge` of this box";
    output Real f[3] = zeros(3), ground = 0, truck = 0;
  protected
    Real away[3], x, y, gap;
  algorithm
    if p[3] < 0 then
      ground := -k*p[3]*max(0, 1 - damping*u[3]);
      x := friction/sqrt(u[1]*u[1] + u[2]*u[2] + creep*creep);
      f := ground*{-x*u[1], -x*u[2], 1};
    end if;

    // The pile pushes level, so that the machine does not climb it.
    away := {p[1] - tip[1], p[2] - tip[2], 0};
    gap := sqrt(away*away + 1e-6);
    x := tip[3] - slope*gap - p[3];
    if x > 0 then
      f := f + kPile*x/gap*max(0, 1 - damping*(u*away)/gap)*away;
    end if;

    x := (p[1:2] - middle)*ahead;
    y := (p[1:2] - middle)*{-ahead[2], ahead[1]};
    x := x - min(core[1], max(-core[1], x));
    y := y - min(core[2], max(-core[2], y));
    away := {x*ahead[1] - y*ahead[2], x*ahead[2] + y*ahead[1], max(0, p[3] - core[3])};
    if away*away < edge*edge then
      gap := sqrt(away*away);
      away := away*(1/max(gap, 0.01));
      truck := k*(edge - gap)*max(0, 1 - damping*(u*away));
      f := f + truck*away;
    end if;
  end contact;
equation
  for i in 1:n loop
    (own[i, :], bears[i], bumps[i]) = contact(
      r + arm[i, :], v + cross(w, arm[i, :]), stiffness, pileStiffness, damping, friction, creep,
      {pile.centre[1], pile.centre[2], pile.height - sink[i]}, pile.slope,
      truck.centre + truck.cab/2*truck.ahead, truck.ahead,
      {(truck.length + truck.cab)/2 - edge, truck.width/2 - edge, truck.height - edge});
  end for;
end Hull;
