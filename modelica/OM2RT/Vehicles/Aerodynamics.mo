within OM2RT.Vehicles;
model Aerodynamics "Drag, side force and lift, with wind"
  extends Icons.Name;
  parameter Units.Area area(min=0) = 2 "Frontal area";
  parameter Units.Ratio drag(min=0) = 0.35 "Drag coefficient";
  parameter Units.PerAngle side(min=0) = 1.8 "Side force coefficient for each radian of the air's angle";
  parameter Units.Ratio lift = 0 "Lift coefficient; negative for downforce";
  parameter Units.Position centre[3] = zeros(3) "Centre of pressure, in the body's axes";
  parameter Units.Density rho = 1.2 "Density of the air";
  input Units.Velocity wind[3] = zeros(3) "Velocity of the air, in the world's axes";
  Foot foot "To the body" annotation (Placement(transformation(extent={{-10,-110},{10,-90}})));
  Units.Velocity u[3] = foot.v + cross(foot.w, centre) - wind*foot.R
    "Velocity through the air, in the body's axes";
  Units.Velocity airspeed = sqrt(u*u + 1e-12) "Its magnitude";
  Units.Force f[3] = 0.5*rho*area*{-drag*airspeed*u[1], -side*airspeed*u[2], lift*u[1]^2}
    "Force on the body, in its axes";
equation
  foot.f = -f;
  foot.t = cross(centre, foot.f);
  annotation (
    Icon(graphics={
      Line(points={{-90,0},{-40,0},{0,40},{50,10},{90,10}}, color={20,60,120}, smooth=Smooth.Bezier),
      Line(points={{-90,35},{-45,35},{0,70},{50,45},{90,45}}, color={20,60,120}, smooth=Smooth.Bezier),
      Ellipse(extent={{-50,10},{60,-60}}, fillColor={120,160,220}, fillPattern=FillPattern.Solid)}),
    Documentation(info="<html><p><code>f = rho area/2 {-drag |u| u[1], -side |u| u[2], lift
u[1]^2}</code> acts at the centre of pressure. One that lies ahead of the centre of mass turns the
vehicle away from a side wind.</p></html>"));
end Aerodynamics;
