within OM2RT.Mechanics;
model Shaft "A shaft that twists, with damping"
  extends Icons.Shaft;
  parameter Units.RotationalStiffness stiffness(min=0) = 1e4 "Torque per twist";
  parameter Units.RotationalDamping damping(min=0) = 10 "Torque per speed of twisting";
  Units.Angle twist(start=0, fixed=true, nominal=0.01) "How far flange_a is ahead of flange_b";
  Units.Torque tau "Torque that it passes on";
  Interfaces.RotationalFlange flange_a "One end"
    annotation (Placement(transformation(extent={{-110,-10},{-90,10}})));
  Interfaces.RotationalFlange flange_b "The other end"
    annotation (Placement(transformation(extent={{90,-10},{110,10}})));
equation
  der(twist) = der(flange_a.phi) - der(flange_b.phi);
  tau = stiffness*twist + damping*der(twist);
  flange_a.tau = tau;
  flange_b.tau = -tau;
  annotation (Icon(graphics={
    Line(points={{-70,0},{-55,40},{-25,-40},{0,40},{25,-40},{55,40},{70,0}})}),
    Documentation(info="<html>
<p>tau = stiffness twist + damping dtwist/dt. The twist is a state of its own, so it stays
accurate however far the shaft has turned.</p>
</html>"));
end Shaft;
