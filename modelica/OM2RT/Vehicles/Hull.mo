within OM2RT.Vehicles;
model Hull "A box that meets the road when the vehicle lies on its side or its roof"
  extends Icons.Name;
  parameter Units.Position centre[3] = zeros(3) "Middle of the box, in the body's axes";
  parameter Units.Length sides[3] = {4, 1.7, 1.2} "Length, width and height";
  parameter Units.Stiffness stiffness = 3e5 "Against the road";
  parameter Units.PerVelocity damping = 0.5 "Relative rise of the force with the speed of impact";
  parameter Units.Ratio friction(min=0) = 0.5 "On a road whose friction is 1";
  Foot foot "To the body" annotation (Placement(transformation(extent={{-10,90},{10,110}})));
  Units.Length depth "How far the box is in the road; negative above it";
  Units.Force fn "Normal force";
protected
  constant Units.Ratio bulge = 0.05 "The tilt within which the contact crosses a face";
  constant Units.Velocity creep = 0.2 "The speed of sliding below which friction fades";
  Roads.Probe ground(x=foot.r[1], y=foot.r[2]) "The road below the body";
  Units.Ratio n[3] = ground.normal*foot.R "The road's normal, in the body's axes";
  Units.Ratio e[3] = {sqrt(n[i]^2 + bulge^2) for i in 1:3} "Its magnitudes, rounded off";
  Units.Position p[3] = centre - 0.5*sides.*n./e "The box's lowest point";
  Units.Velocity v[3] = foot.v + cross(foot.w, p) "Its velocity";
  Units.Velocity vt[3] = v - (v*n)*n "The part of that along the road";
equation
  depth = 0.5*sides*(e .- bulge) - centre*n - (foot.r[3] - ground.height)*ground.normal[3];
  fn = stiffness*max(depth, 0)*max(0, 1 - damping*(v*n));
  foot.f = -fn*(n - friction*ground.friction/sqrt(vt*vt + creep^2)*vt);
  foot.t = cross(p, foot.f);
  annotation (
    Icon(graphics={
      Polygon(points={{-20,-70},{85,0},{35,75},{-70,5}}, fillColor={120,160,220}, fillPattern=FillPattern.Solid),
      Line(points={{-100,-70},{100,-70}}, thickness=1)}),
    Documentation(info="<html><p>The faces bulge a little, so the box touches at one point, which
moves smoothly. The normal force is <code>stiffness depth (1 + damping der(depth))</code>, and never
pulls. The road counts as the plane below the centre of mass.</p></html>"));
end Hull;
