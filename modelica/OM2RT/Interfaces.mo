within OM2RT;
package Interfaces "Connectors"
  connector RealInput = input Real "A signal that goes in" annotation (
    Icon(graphics={Polygon(points={{-100,100},{100,0},{-100,-100}}, lineColor={20,60,120},
      fillColor={20,60,120}, fillPattern=FillPattern.Solid)}));
  connector RealOutput = output Real "A signal that comes out" annotation (
    Icon(graphics={Polygon(points={{-100,100},{100,0},{-100,-100}}, lineColor={20,60,120},
      fillColor={255,255,255}, fillPattern=FillPattern.Solid)}));
end Interfaces;
