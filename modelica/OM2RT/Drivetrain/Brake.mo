within OM2RT.Drivetrain;
model Brake "A friction brake that holds at rest, without creep"
  extends Icons.Name;
  parameter Units.Torque tauMax(min=0) = 2000 "Torque when fully applied";
  parameter Units.Inertia J(min=0) = 1 "Inertia of the wheel alone, which sizes its grip";
  Interfaces.RealInput u(unit="1") "From 0, released, to 1"
    annotation (Placement(transformation(extent={{-10,-120},{10,-100}}, rotation=90)));
  input Units.AngularVelocity w = der(flange.phi) "Speed of the disc" annotation (Dialog);
  Units.Torque tau = grip.tau "Torque against the motion";
  Interfaces.RotationalFlange flange "The disc"
    annotation (Placement(transformation(extent={{-110,-10},{-90,10}})));
protected
  Internal.Grip grip(J=J, w=w, limit=tauMax*min(max(u, 0), 1)) "Friction";
equation
  flange.tau = tau;
  annotation (Icon(graphics={
    Rectangle(extent={{-100,8},{0,-8}}, fillColor={190,190,190}, fillPattern=FillPattern.Solid),
    Rectangle(extent={{-10,80},{10,-80}}, fillColor={190,190,190}, fillPattern=FillPattern.Solid),
    Rectangle(extent={{-35,-40},{-15,-80}}, fillPattern=FillPattern.Solid),
    Rectangle(extent={{15,-40},{35,-80}}, fillPattern=FillPattern.Solid)}),
    Documentation(info="<html>
<p>A stiff spring with a damper, in series with a slider that gives way at u tauMax:
tau = min(max(held + d w, -u tauMax), u tauMax), and dheld/dt = (tau - held) c/d.</p>
<p>Below that torque it twists by tau/c and then stands still. It has no events. With d = 400/s J
and c = 200/s d, it is stable at a step of 1 ms for a wheel of half that inertia or more.</p>
</html>"));
end Brake;
