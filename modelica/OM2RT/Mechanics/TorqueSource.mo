within OM2RT.Mechanics;
model TorqueSource "Drives a shaft with a given torque"
  extends Icons.Box;
  Interfaces.RealInput tau(unit="N.m") "Torque, which speeds the shaft up"
    annotation (Placement(transformation(extent={{-120,-10},{-100,10}})));
  Interfaces.RotationalFlange flange "The shaft"
    annotation (Placement(transformation(extent={{90,-10},{110,10}})));
equation
  flange.tau = -tau;
  annotation (Icon(graphics={Text(extent={{-70,50},{70,-50}}, textString="tau")}),
    Documentation(info="<html>
<p>The torque tau acts on what is connected. The reaction goes to the ground.</p>
</html>"));
end TorqueSource;
