within Site;
model Bucket "Digs the pile, holds what it has cut, and spills it when it is tipped"
  outer Pile pile;
  outer Truck truck;
  parameter U.Length width = 2.9 "Of the cutting edge";
  parameter U.Position lip[3] = {1.4, 0, -0.42} "The middle of the edge. x is along the floor.";
  parameter U.Mass capacity = 5400 "Heaped, when it is rolled back";
  parameter U.Mass startPayload = 0 "At the start";
  parameter U.Angle fullAt = 25*U.deg "From this pitch on it holds all";
  parameter U.Fraction levelShare = 0.7 "What it holds with its floor level";
  parameter U.Time spillTime = 0.35 "In which the excess runs out";
  parameter U.Ratio weightFactor = 1.6 "Of the weight's term in the digging resistance";
  parameter U.Pressure cohesion = 1e4 "The resistance for each area of the cut";
  parameter U.Length deepest = 1.5 "Gravel above this depth no longer bears on the edge";
  parameter U.Velocity creep = 0.2 "The speed of the edge below which the resistance fades";
  input U.Position r[3] "The bucket's pin";
  input U.Ratio R[3, 3] "From the bucket's axes to the world's";
  input U.Velocity v[3] "Of the pin";
  input U.AngularVelocity w[3] "Of the bucket";
  U.Force f[3] = hull.f + digging "On the bucket, in the world's axes";
  U.Torque t[3] = hull.t + cross(R*lip, digging) "About the pin";

  Real payload(unit="kg", start=startPayload, fixed=true, nominal=1000) "What it holds";
  Real spilled(unit="kg", start=0, fixed=true, nominal=1000) "What has fallen beside pile and truck";
  U.Position edge[3] = r + R*lip "The middle of the cutting edge";
  U.Length depth = min(deepest, max(0, surface - max(0, edge[3]))) "Of the edge in the pile";
  U.Force resistance = width*depth*(weightFactor*pile.density*U.g*depth + cohesion)
    "To cutting along the floor";
  U.MassFlowRate filling = pile.density*width*depth*(max(0, u[1]) + max(0, u[3])/2)*max(0, 1 - (
    payload/capacity)^4) "What the edge cuts off, until the bucket is full";
  U.MassFlowRate spilling = max(0, payload - holds)/spillTime "What runs over the edge";
  U.MassFlowRate fromPile = filling - overPile*spilling "What the pile loses";
  U.MassFlowRate toTruck = overTruck*spilling "What the truck gains";
  Hull hull(
    points=[lip[1], width/2, lip[3]; lip[1], -width/2, lip[3]; 0.4, width/2, lip[3]; 0.4, -width/2,
      lip[3]; 0.7, 0, 0.85],
    sink={100, 100, 0.45, 0.45, 0.3}, r=r, R=R, v=v, w=w) "The edge's ends, the heel and the top";
protected
  U.Length surface = pile.height - pile.slope*sqrt((edge[1] - pile.centre[1])^2 + (edge[2] -
    pile.centre[2])^2 + 1e-6) "The pile's height at the edge, and below zero outside it";
  U.Velocity u[3] = (v + cross(w, R*lip))*R "Of the edge, in the bucket's axes";
  U.Force digging[3] = -resistance/sqrt(u*u + creep^2)*(R*{max(0, u[1]), 0.3*u[2], 0.5*u[3]})
    "It comes out backward freely";
  // A gram stays in, or the payload would decay into numbers that are slow to compute with.
  U.Mass holds = 1e-3 + capacity*(levelShare*ramp(1 + R[3, 1]/sin(pile.repose)) + (1 - levelShare)*
    ramp(R[3, 1]/sin(fullAt))) "Nothing, once the floor is as steep as the pile";
  U.Ratio overTruck = ramp(0.5 + 2*(truck.length/2 - abs((edge[1:2] - truck.centre)*truck.ahead)))*
    ramp(0.5 + 4*(truck.width/2 - abs((edge[1:2] - truck.centre)*truck.left))) "A share";
  U.Ratio overPile = (1 - overTruck)*ramp(1 + surface) "A share";

  function ramp "Limit to the range from 0 to 1"
    input Real x;
    output Real y;
  algorithm
    y := min(1, max(0, x));
    annotation (Inline=true);
  end ramp;
equation
  der(payload) = filling - spilling;
  der(spilled) = (1 - overTruck - overPile)*spilling;
end Bucket;
