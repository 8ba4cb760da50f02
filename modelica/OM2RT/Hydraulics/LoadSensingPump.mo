within OM2RT.Hydraulics;
model LoadSensingPump "A variable pump that holds its pressure a margin above the load's"
  extends Internal.Pump;
  parameter Units.Pressure margin = 20*Units.bar "Pressure above the load's";
  parameter Units.Pressure pMax = 240*Units.bar "Pressure at which it cuts off";
  parameter Units.Torque tauMax(min=0) = displacement*pMax/(2*Units.pi)
    "Torque, before losses, to which it limits its displacement";
  parameter Units.Pressure band(min=1) = 30*Units.bar "Shortfall that gives full stroke at once";
  parameter Units.Time lag(min=0.002) = 0.05 "Of the sensing line, and of the control's integral";
  Interfaces.RealInput pLoad(unit="Pa", displayUnit="bar")
    "Highest pressure of the loads; give pMax for a constant pressure"
    annotation (Placement(transformation(extent={{100,-10},{120,10}}, rotation=180)));
protected
  Units.Pressure sensed(start=0, fixed=true) "Load pressure after the lag";
  Units.Ratio trim(start=0, fixed=true) "Integral part of the stroke";
equation
  der(sensed) = (pLoad - sensed)/lag;
  stroke = min(max(trim + (min(sensed + margin, pMax) - port_b.p)/band, -0.1),
    min(1, 2*Units.pi*tauMax/(displacement*max(dp, 1))));
  der(trim) = (stroke - trim)/lag;
  annotation (Icon(graphics={Line(points={{-65,-65},{70,70},{48,62},{62,48},{70,70}})}),
    Documentation(info="<html>
<p>A Pump whose stroke comes from a PI control of the outlet's pressure, towards
min(pLoad + margin, pMax). The stroke is limited by tauMax, and can go a tenth over centre to let a
closed line down.</p>
</html>"));
end LoadSensingPump;
