within OM2RT.Hydraulics;
model Volume "Compressible oil in a line or a chamber, which can cavitate"
  extends Icons.Name;
  parameter Units.Volume V(min=1e-9) = 5e-3 "Volume";
  extends Internal.Oil;
  parameter Units.Pressure p_start(min=-0.999e5) = 0 "Pressure at the start";
  input Units.Volume swept = 0 "Further volume, in the chambers of Pistons on this line"
    annotation (Dialog);
  Units.Pressure p "Pressure";
  Units.Volume excess(nominal=1e-3*V, stateSelect=StateSelect.prefer)
    "Oil beyond what it holds at zero pressure; if negative, the size of the cavity";
  Interfaces.HydraulicPort port "Any number of lines can meet here"
    annotation (Placement(transformation(extent={{-10,-10},{10,10}})));
protected
  Units.Pressure b = bulkModulus*(excess/(V + swept) - air) + Units.bar
    "Absolute pressure if the air took no room";
initial equation
  excess = (V + swept)*p_start*(1/bulkModulus + air/(p_start + Units.bar));
equation
  der(excess) = port.q;
  p = (b + sqrt(b^2 + 4*air*bulkModulus*Units.bar))/2 - Units.bar;
  port.p = p;
  annotation (Icon(graphics={
    Ellipse(extent={{-60,60},{60,-60}}, fillColor={250,215,200}, fillPattern=FillPattern.Solid)}),
    Documentation(info="<html>
<p>dexcess/dt = q, and excess/(V + swept) = p/bulkModulus + air p/(p + 1 bar).</p>
<p>The second term is that of air bubbles. They soften the oil at low pressure, and grow without
bound towards a vacuum. So the pressure never falls below -1 bar, and a cavity must be filled
again before it rises.</p>
</html>"));
end Volume;
