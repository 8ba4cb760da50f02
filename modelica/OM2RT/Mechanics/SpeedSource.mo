within OM2RT.Mechanics;
model SpeedSource "Turns a shaft at a given speed"
  extends Icons.Box;
  Interfaces.RealInput w(unit="rad/s") "Speed"
    annotation (Placement(transformation(extent={{-120,-10},{-100,10}})));
  Units.Torque tau "Torque that it takes";
  Interfaces.RotationalFlange flange "The shaft"
    annotation (Placement(transformation(extent={{90,-10},{110,10}})));
equation
  der(flange.phi) = w;
  flange.tau = -tau;
  annotation (Icon(graphics={Text(extent={{-70,50},{70,-50}}, textString="w")}),
    Documentation(info="<html>
<p>dphi/dt = w. With an inertia on the same shaft, w must be an expression that can be
differentiated.</p>
</html>"));
end SpeedSource;
