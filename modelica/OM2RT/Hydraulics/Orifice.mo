within OM2RT.Hydraulics;
model Orifice "A sharp-edged restriction"
  extends Internal.TwoPort;
  parameter Units.VolumeFlowRate qNominal(min=0) = 60*Units.lpm "Flow at dpNominal";
  parameter Units.Pressure dpNominal(min=1) = 10*Units.bar "A drop of pressure";
  parameter Units.Pressure dpLaminar(min=1) = 2*Units.bar "Drop below which the flow is laminar";
  input Units.Ratio opening = 1 "Share of its area that is open" annotation (Dialog);
equation
  q = max(opening, 0)*qNominal/Internal.root(dpNominal, dpLaminar)*Internal.root(dp, dpLaminar);
  annotation (Icon(graphics={Line(points={{-50,45},{0,12},{50,45}}, smooth=Smooth.Bezier),
    Line(points={{-50,-45},{0,-12},{50,-45}}, smooth=Smooth.Bezier)}),
    Documentation(info="<html>
<p>q is proportional to dp/(dp<sup>2</sup> + dpLaminar<sup>2</sup>)<sup>1/4</sup>. That is the
square root of a large drop, and a straight line through zero.</p>
</html>"));
end Orifice;
