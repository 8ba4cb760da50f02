within OM2RT.Hydraulics;
model Tank "Oil at a constant pressure"
  extends Icons.Name;
  parameter Units.Pressure p = 0 "Pressure; a high one makes it an ideal supply";
  Interfaces.HydraulicPort port "Takes or gives any flow"
    annotation (Placement(transformation(extent={{-10,90},{10,110}})));
equation
  port.p = p;
  annotation (Icon(graphics={Line(points={{-60,20},{-60,-50},{60,-50},{60,20}}),
    Line(points={{0,100},{0,-30}}, color={190,50,30})}),
    Documentation(info="<html>
<p>The port has the pressure p, whatever the flow.</p>
</html>"));
end Tank;
