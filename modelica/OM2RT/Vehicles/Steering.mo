within OM2RT.Vehicles;
model Steering "A power-assisted rack and pinion, with the torque at the driver's hands"
  extends Icons.Name;
  parameter Units.LengthPerAngle pinion = 0.008 "Travel of the rack for each radian";
  parameter Units.RotationalStiffness stiffness = 100 "Of the column and its torsion bar";
  parameter Units.Mass m = 100 "The rack, with the wheels' inertia about their kingpins";
  parameter Units.Damping damping = 12000 "Of the rack";
  parameter Units.Distance stroke = 0.075 "Travel to either end stop";
  parameter Units.Stiffness stopStiffness = 3e7 "Of an end stop";
  parameter Units.Ratio boost(min=0) = 4 "The servo's force over the driver's, at rest";
  parameter Units.Velocity fade = 30 "The speed at which the boost has halved";
  input Units.Angle angle "Of the steering wheel, positive to the left";
  input Units.Velocity speed = 0 "Of the vehicle";
  Interfaces.TranslationalFlange rack "To the corners"
    annotation (Placement(transformation(extent={{90,-70},{110,-50}})));
  Units.Position s(start=0, fixed=true, nominal=0.01, stateSelect=StateSelect.prefer) "Travel of the rack";
  Units.Velocity v(start=0, fixed=true, nominal=0.1, stateSelect=StateSelect.prefer) "Its speed";
  Units.Torque torque = stiffness*(s/pinion - angle) "On the driver's hands, positive to the left";
equation
  rack.s = s;
  der(s) = v;
  m*der(v) = rack.f - (1 + boost/(1 + (speed/fade)^2))*torque/pinion - damping*v
    - stopStiffness*(max(s - stroke, 0) + min(s + stroke, 0));
  annotation (
    Icon(graphics={
      Ellipse(extent={{-45,90},{45,0}}, lineThickness=1.5), Line(points={{0,45},{0,-60}}, thickness=1),
      Rectangle(extent={{-90,-52},{90,-68}}, fillColor={190,190,190}, fillPattern=FillPattern.Solid)}),
    Documentation(info="<html><p>The column is a spring, <code>torque = stiffness (s/pinion -
angle)</code>. The servo adds <code>boost/(1 + (speed/fade)^2)</code> times the column's force to the
rack. So in a steady turn the driver feels the tyres' aligning moment, less the servo's share. The
torque is what a force-feedback wheel should apply.</p></html>"));
end Steering;
