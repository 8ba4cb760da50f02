within OM2RT.Hydraulics;
model Accumulator "A gas-charged accumulator behind its inlet"
  extends Icons.Name;
  parameter Units.Volume V(min=1e-9) = 4e-3 "Volume of the gas when there is no oil";
  parameter Units.Pressure precharge(min=0) = 50*Units.bar "Pressure of the gas then";
  parameter Units.Ratio exponent(min=1) = 1.4 "Polytropic: 1 for slow changes, 1.4 for fast ones";
  parameter Units.VolumeFlowRate qNominal(min=0) = 100*Units.lpm "Flow of the inlet at dpNominal";
  parameter Units.Pressure dpNominal(min=1) = 10*Units.bar "A drop of pressure over the inlet";
  parameter Units.Pressure dpLaminar(min=1) = 2*Units.bar "Drop below which the flow is laminar";
  parameter Units.Pressure p_start = precharge "Pressure at the start; up to precharge it is empty";
  Units.Volume oil(nominal=V, fixed=true,
    start=V*(1 - ((precharge + Units.bar)/(max(p_start, precharge) + Units.bar))^(1/exponent)))
    "Volume of the oil";
  Units.Pressure p "Pressure of the gas";
  Interfaces.HydraulicPort port "Inlet"
    annotation (Placement(transformation(extent={{-10,-110},{10,-90}})));
protected
  Units.VolumeFlowRate free "Flow if the poppet is open";
equation
  p = (precharge + Units.bar)*(V/max(V - oil, 0.01*V))^exponent - Units.bar;
  free = qNominal/Internal.root(dpNominal, dpLaminar)*Internal.root(port.p - p, dpLaminar);
  port.q = max(free, 0) + min(free, 0)*min(max(oil/(0.02*V), 0), 1);
  der(oil) = port.q;
  annotation (Icon(graphics={Line(points={{0,-100},{0,-70}}, color={190,50,30}),
    Rectangle(extent={{-40,80},{40,-70}}, radius=40, fillColor={255,255,255}, fillPattern=FillPattern.Solid),
    Line(points={{-40,0},{40,0}}), Polygon(points={{-12,45},{12,45},{0,22}})}),
    Documentation(info="<html>
<p>(p + 1 bar) (V - oil)<sup>exponent</sup> is constant. The inlet is an Orifice, so the port
can be on a Volume or a Cylinder. A poppet shuts the way out over the last 2% of V.</p>
</html>"));
end Accumulator;
