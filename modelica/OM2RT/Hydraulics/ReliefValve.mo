within OM2RT.Hydraulics;
model ReliefValve "Limits the pressure of port_a above port_b"
  extends Internal.Poppet(pOpen=250*Units.bar, pRise=20*Units.bar);
  annotation (Icon(graphics={
    Rectangle(extent={{-45,45},{45,-45}}, fillColor={255,255,255}, fillPattern=FillPattern.Solid),
    Line(points={{-35,-20},{35,-20},{18,-10},{18,-30},{35,-20}}),
    Line(points={{0,45},{-15,55},{15,68},{-15,81},{0,90}})}),
    Documentation(info="<html>
<p>It opens evenly from pOpen to pOpen + pRise, and q = opening qNominal
sqrt(dp/(pOpen + pRise)). It is tight when shut.</p>
</html>"));
end ReliefValve;
