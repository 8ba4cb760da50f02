within OM2RT.Hydraulics;
model CheckValve "Lets oil pass from port_a to port_b only"
  extends Internal.Poppet(pOpen=0.3*Units.bar, pRise=2*Units.bar);
  annotation (Icon(graphics={Line(points={{10,45},{-35,0},{10,-45}}),
    Ellipse(extent={{-22,30},{38,-30}}, fillColor={255,255,255}, fillPattern=FillPattern.Solid)}),
    Documentation(info="<html>
<p>It opens evenly from pOpen to pOpen + pRise, and q = opening qNominal
sqrt(dp/(pOpen + pRise)). It is tight when shut.</p>
</html>"));
end CheckValve;
