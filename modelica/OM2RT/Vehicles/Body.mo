within OM2RT.Vehicles;
model Body "A rigid body with six degrees of freedom"
  extends Icons.Name;
  parameter Units.Mass m = 1000 "Mass";
  parameter Units.Inertia Ixx = 400 "Roll inertia, about the centre of mass";
  parameter Units.Inertia Iyy = 1500 "Pitch inertia";
  parameter Units.Inertia Izz = 1700 "Yaw inertia";
  parameter Units.Inertia Ixz = 0 "That entry of the inertia tensor";
  parameter Units.Position r_start[3] = {0, 0, 0.5} "Where the centre of mass starts";
  parameter Units.Angle angles_start[3] = zeros(3) "Roll, pitch and yaw at the start";
  parameter Units.Velocity v_start[3] = zeros(3) "Velocity at the start, in the body's axes";
  parameter Units.AngularVelocity w_start[3] = zeros(3) "Angular velocity at the start, likewise";
  parameter Units.Position sensor[3] = zeros(3) "Where specificForce is taken, in the body's axes";
  Mount mount "For all parts" annotation (Placement(transformation(extent={{-10,-50},{10,-30}})));
  Units.Position r[3](start=r_start, each fixed=true, each stateSelect=StateSelect.prefer)
    "Centre of mass, in the world";
  Units.Ratio q[4](start=Internal.quaternion(angles_start), each fixed=true)
    "Attitude, as the quaternion w, x, y, z";
  Units.Velocity v[3](start=v_start, each fixed=true, each stateSelect=StateSelect.prefer)
    "Velocity of the centre of mass, in the body's axes";
  Units.AngularVelocity w[3](start=w_start, each fixed=true, each stateSelect=StateSelect.prefer)
    "Angular velocity, in the body's axes";
  Units.Ratio R[3, 3] "The body's axes, as columns in the world's";
  Units.Angle roll = atan2(R[3, 2], R[3, 3]) "Positive with the left side up";
  Units.Angle pitch = atan2(-R[3, 1], sqrt(R[1, 1]^2 + R[2, 1]^2)) "Positive with the nose down";
  Units.Angle yaw = atan2(R[2, 1], R[1, 1]) "Positive to the left, within half a turn";
  Units.Acceleration specificForce[3] = mount.a + cross(mount.alpha, sensor) + cross(w, cross(w, sensor))
    "Acceleration less gravity at the sensor, in the body's axes";
protected
  Units.Ratio n = q*q "Square of the quaternion's length";
  Units.Ratio k = 2/n "Makes R a rotation whatever that length is";
  Units.AngularMomentum h[3] = {Ixx*w[1] + Ixz*w[3], Iyy*w[2], Ixz*w[1] + Izz*w[3]} "Angular momentum";
equation
  R = {{1 - k*(q[3]^2 + q[4]^2), k*(q[2]*q[3] - q[1]*q[4]), k*(q[2]*q[4] + q[1]*q[3])},
    {k*(q[2]*q[3] + q[1]*q[4]), 1 - k*(q[2]^2 + q[4]^2), k*(q[3]*q[4] - q[1]*q[2])},
    {k*(q[2]*q[4] - q[1]*q[3]), k*(q[3]*q[4] + q[1]*q[2]), 1 - k*(q[2]^2 + q[3]^2)}};
  der(r) = R*v;
  der(q[1]) = -0.5*(q[2:4]*w) + (1 - n)*q[1];
  der(q[2:4]) = 0.5*(q[1]*w + cross(q[2:4], w)) + (1 - n)*q[2:4];
  der(v) = mount.a - cross(w, v) - Units.g*R[3, :];
  der(w) = mount.alpha;
  m*mount.a = mount.f;
  {{Ixx, 0, Ixz}, {0, Iyy, 0}, {Ixz, 0, Izz}}*mount.alpha + cross(w, h) = mount.t;
  mount.r = r;
  mount.R = R;
  mount.v = v;
  mount.w = w;
  annotation (
    Icon(graphics={Polygon(points={{-100,-40},{100,-40},{100,0},{50,10},{20,50},{-50,50},{-70,10},{-100,5}},
      fillColor={120,160,220}, fillPattern=FillPattern.Solid)}),
    Documentation(info="<html><p>Newton's and Euler's equations in the body's axes:
<code>m (der(v) + w &times; v - g) = f</code> and <code>I der(w) + w &times; I w = t</code>. The
attitude is a quaternion, whose length returns to one by itself, so every attitude is regular. Roll,
pitch and yaw are only read from it.</p></html>"));
end Body;
