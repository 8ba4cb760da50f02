within OM2RT.Hydraulics;
model ProportionalValve "A directional valve with four ports and three positions"
  extends Icons.Name;
  parameter Units.VolumeFlowRate qNominal(min=0) = 100*Units.lpm
    "Flow from P to A or B, fully open, at dpNominal over that edge";
  parameter Units.VolumeFlowRate qReturnA(min=0) = qNominal "The same from A to T";
  parameter Units.VolumeFlowRate qReturnB(min=0) = qNominal "The same from B to T";
  parameter Units.Pressure dpNominal(min=1) = 10*Units.bar "A drop of pressure over one edge";
  parameter Units.Pressure dpLaminar(min=1) = 2*Units.bar "Drop below which the flow is laminar";
  parameter Units.Ratio overlap(min=-0.9, max=0.9) = 0.05
    "Share of the spool's travel before an edge opens; if negative, the centre is open";
  parameter Units.Frequency frequency(min=0) = 10 "Natural frequency of the spool";
  parameter Units.Ratio damping(min=0) = 0.9 "Damping ratio of the spool";
  parameter Boolean loadCheck = false "Whether a check valve keeps oil from flowing back to P"
    annotation (Evaluate=true);
  parameter Boolean compensated = false "Whether the drop from P is held to dpNominal at most"
    annotation (Evaluate=true);
  Interfaces.RealInput u(unit="1") "From -1 to 1; above zero, P feeds A and B drains"
    annotation (Placement(transformation(extent={{-120,-10},{-100,10}})));
  Interfaces.RealOutput pLoad(unit="Pa", displayUnit="bar")
    "Pressure of the port that is fed, for a LoadSensingPump"
    annotation (Placement(transformation(extent={{100,-10},{120,10}})));
  Units.Ratio spool(start=0, fixed=true) "Position of the spool";
  Interfaces.HydraulicPort P "From the pump"
    annotation (Placement(transformation(extent={{-50,-110},{-30,-90}})));
  Interfaces.HydraulicPort T "To the tank"
    annotation (Placement(transformation(extent={{30,-110},{50,-90}})));
  Interfaces.HydraulicPort A "To the load"
    annotation (Placement(transformation(extent={{-50,90},{-30,110}})));
  Interfaces.HydraulicPort B "To the load's other side"
    annotation (Placement(transformation(extent={{30,90},{50,110}})));
protected
  parameter Units.AngularFrequency omega = 2*Units.pi*frequency "Of the spool";
  Units.Rate speed(start=0, fixed=true, nominal=10) "Of the spool";
  Units.Ratio open[2] = {min(max((k*spool - overlap)/(1 - overlap), 0), 1) for k in {1, -1}}
    "Of the edges that feed A, and of those that feed B";
  Units.Pressure drop[2] "Over the edges from P to A and to B";
  Units.VolumeFlowRate feed[2] "From P to A and to B";
  Units.VolumeFlowRate drain[2] "From A and from B to T";
equation
  der(spool) = speed;
  der(speed) = omega*(omega*(min(max(u, -1), 1) - spool) - 2*damping*speed);
  for i in 1:2 loop
    drop[i] = Internal.inlet(P.p - (if i == 1 then A.p else B.p), loadCheck, compensated, dpNominal);
    feed[i] = qNominal/Internal.root(dpNominal, dpLaminar)*open[i]*Internal.root(drop[i], dpLaminar);
  end for;
  drain = {qReturnA*open[2]*Internal.root(A.p - T.p, dpLaminar),
    qReturnB*open[1]*Internal.root(B.p - T.p, dpLaminar)}/Internal.root(dpNominal, dpLaminar);
  P.q = sum(feed);
  T.q = -sum(drain);
  A.q = drain[1] - feed[1];
  B.q = drain[2] - feed[2];
  pLoad = T.p + min(abs(spool)/max(overlap, 0.01), 1)*(noEvent(if spool > 0 then A.p else B.p) - T.p);
  annotation (Icon(graphics={
    Line(points={{-40,100},{-40,70},{-12,70},{-12,-70},{-40,-70},{-40,-100}}, color={190,50,30}),
    Line(points={{40,100},{40,70},{12,70},{12,-70},{40,-70},{40,-100}}, color={190,50,30}),
    Rectangle(extent={{-90,35},{90,-35}}, fillColor={255,255,255}, fillPattern=FillPattern.Solid),
    Rectangle(extent={{-30,35},{30,-35}}), Line(points={{-72,-35},{-72,35},{-48,35},{-48,-35}}),
    Line(points={{48,-35},{72,35},{48,35},{72,-35}})}),
    Documentation(info="<html>
<p>The spool follows u as a system of second order. Beyond the overlap, two of its four edges
open evenly, and each passes oil as an Orifice does. Within the overlap it is tight, and pLoad goes
from the tank's pressure to the load's.</p>
</html>"));
end ProportionalValve;
