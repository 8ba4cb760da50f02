within OM2RT.Vehicles;
model Corner "A wheel carrier on tabulated kinematics, with spring, damper and bump stops"
  extends Internal.Suspension;
  extends Icons.Name;
  parameter Boolean left = true "False mirrors the kinematics" annotation (Evaluate=true);
  parameter Units.Position position[3] = {1.2, 0.7, -0.25} "The wheel's centre without travel, in the body's axes";
  Foot foot "To the body" annotation (Placement(transformation(extent={{-10,90},{10,110}})));
  Interfaces.TranslationalFlange rack "To the steering"
    annotation (Placement(transformation(extent={{90,10},{110,30}})));
  Interfaces.TranslationalFlange bar "The travel, for an anti-roll bar or another spring"
    annotation (Placement(transformation(extent={{90,-50},{110,-30}})));
  input Units.Force f[3] "Force of the wheel on its carrier, in the world's axes";
  input Units.Torque t[3] "Torque of the wheel on its carrier, about its centre";
  Units.Position z(start=0, fixed=true, nominal=0.1, stateSelect=StateSelect.prefer) "Travel, positive upward";
  Units.Velocity vz(start=0, fixed=true, stateSelect=StateSelect.prefer) "Its rate";
  Units.Force spring "Force of spring, damper and stops, which pushes the wheel down";
  Units.Angle steer = -side*toe[1] "Angle of the wheel to the left";
  Units.Angle lean = -side*camber[1] "Angle of the wheel about its heading, positive with its top to the right";
  Units.Position p[3] = position + {wheelbase[1], side*track[1], z} "The wheel's centre, in the body's axes";
  Units.Position r[3] = foot.r + foot.R*p "The wheel's centre, in the world";
  Units.Velocity v[3] = foot.R*(foot.v + cross(foot.w, p) + vp) "Its velocity, in the world's axes";
  Units.Ratio axis[3] = foot.R*{-sin(steer)*cos(lean), cos(steer)*cos(lean), sin(lean)}
    "The wheel's axis, to the left, in the world's axes";
  Units.AngularVelocity w[3] = foot.R*(foot.w + wz*vz + ws*vs) "Of the carrier, in the world's axes";
protected
  parameter Integer side = if left then 1 else -1 "Sign of outward" annotation (Evaluate=true);
  parameter Integer nz = min(size(kinematics.travel, 1), 5) "Terms of the polynomials in travel";
  parameter Integer ns = min(size(kinematics.rack, 1), 5) "Terms in the rack's travel";
  parameter Units.Ratio Az[nz, size(kinematics.travel, 1)] = Internal.fit(kinematics.travel, nz)
    "From a column of a table to its coefficients" annotation (Evaluate=true);
  parameter Units.Ratio As[size(kinematics.rack, 1), ns] = transpose(Internal.fit(kinematics.rack, ns))
    "From a row of a table to its coefficients" annotation (Evaluate=true);
  Units.Ratio toe[3] = Internal.surface(Az*kinematics.toe*As, z, side*rack.s) "Toe, and its two slopes";
  Units.Ratio camber[3] = Internal.surface(Az*kinematics.camber*As, z, side*rack.s) "Camber, likewise";
  Units.Ratio track[3] = Internal.surface(Az*kinematics.track*As, z, side*rack.s) "Outward shift, likewise";
  Units.Ratio wheelbase[3] = Internal.surface(Az*kinematics.wheelbase*As, z, side*rack.s) "Forward shift, likewise";
  Units.Velocity vs = der(rack.s) "Speed of the rack";
  Units.Ratio pz[3] = {wheelbase[2], side*track[2], 1} "Motion of the wheel's centre with travel";
  Units.Ratio ps[3] = {side*wheelbase[3], track[3], 0} "The same with the rack";
  Units.AnglePerLength wz[3] = -side*{camber[2]*cos(steer), camber[2]*sin(steer), toe[2]}
    "Turning of the carrier with travel";
  Units.AnglePerLength ws[3] = -{camber[3]*cos(steer), camber[3]*sin(steer), toe[3]} "The same with the rack";
  Units.Velocity vp[3] = pz*vz + ps*vs "Velocity of the wheel's centre within the body";
  Units.Force F0[3] = f*foot.R - m*cross(foot.w, cross(foot.w, p) + 2*vp) "The part of F that needs no acceleration";
  Units.Force F[3] "The wheel's force less the unsprung mass's inertia, in the body's axes";
  Units.Force Fh[3] "The same if the travel did not accelerate";
  Units.Torque T[3] = t*foot.R "The wheel's torque, in the body's axes";
  Units.Force Q = T*wz + bar.f - spring "What acts along the travel, but for F";
equation
  bar.s = z;
  der(z) = vz;
  spring = max(0, preload + stiffness*z) + reboundDamping*min(vz, 0) + bumpDamping*max(vz, 0)
    + stopStiffness*(max(z - bumpTravel, 0)*max(0, 1 + stopDamping*vz)
      + min(z + reboundTravel, 0)*max(0, 1 - stopDamping*vz));
  Fh = F0 - m*(foot.a + cross(foot.alpha, p));
  der(vz) = (Fh*pz + Q)/(m*(pz*pz));
  F = Fh - m*der(vz)*pz;
  rack.f = -(F*ps + T*ws);
  foot.f = -F;
  foot.t = -(cross(p, F) + T);
  annotation (
    Icon(graphics={
      Rectangle(extent={{-95,30},{-55,-90}}, fillColor={60,60,60}, fillPattern=FillPattern.Solid, radius=10),
      Line(points={{-55,-40},{90,-40}}, thickness=1), Line(points={{-55,-10},{90,20}}),
      Line(points={{0,90},{0,65},{20,55},{-20,35},{20,15},{-20,-5},{0,-15},{0,-40}})}),
    Documentation(info="<html><p>Each table becomes a polynomial in travel and rack, of up to the
fourth degree in each. It goes through up to five points, and is the least-squares fit of more.</p>
<p>The forces follow from virtual work, with the slopes of those polynomials: <code>F dp/dz + T
dangle/dz + bar.f = spring</code>, and likewise for the rack. Roll centre, anti-dive and the steering's
trail are therefore in the tables. The unsprung mass is a point at the wheel's centre. Its acceleration
leaves out the curvature of its path, and what the rack adds.</p></html>"));
end Corner;
