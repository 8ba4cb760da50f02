within OM2RT;
package Interfaces "Connectors"
  connector RealInput = input Real "A signal that goes in" annotation (
    Icon(graphics={Polygon(points={{-100,100},{100,0},{-100,-100}}, lineColor={20,60,120},
      fillColor={20,60,120}, fillPattern=FillPattern.Solid)}));
  connector RealOutput = output Real "A signal that comes out" annotation (
    Icon(graphics={Polygon(points={{-100,100},{100,0},{-100,-100}}, lineColor={20,60,120},
      fillColor={255,255,255}, fillPattern=FillPattern.Solid)}));
  connector BooleanInput = input Boolean "A switch's signal that goes in" annotation (
    Icon(graphics={Polygon(points={{-100,100},{100,0},{-100,-100}}, lineColor={160,40,140},
      fillColor={160,40,140}, fillPattern=FillPattern.Solid)}));
  connector BooleanOutput = output Boolean "A switch's signal that comes out" annotation (
    Icon(graphics={Polygon(points={{-100,100},{100,0},{-100,-100}}, lineColor={160,40,140},
      fillColor={255,255,255}, fillPattern=FillPattern.Solid)}));
  connector IntegerInput = input Integer "A whole number that goes in" annotation (
    Icon(graphics={Polygon(points={{-100,100},{100,0},{-100,-100}}, lineColor={220,120,20},
      fillColor={220,120,20}, fillPattern=FillPattern.Solid)}));
  connector IntegerOutput = output Integer "A whole number that comes out" annotation (
    Icon(graphics={Polygon(points={{-100,100},{100,0},{-100,-100}}, lineColor={220,120,20},
      fillColor={255,255,255}, fillPattern=FillPattern.Solid)}));

  connector RotationalFlange "The end of a shaft"
    Units.Angle phi "Angle";
    flow Units.Torque tau "Torque on the component";
    annotation (Icon(graphics={Ellipse(extent={{-100,100},{100,-100}}, fillColor={110,110,110},
      fillPattern=FillPattern.Solid)}));
  end RotationalFlange;

  connector TranslationalFlange "The end of a rod"
    Units.Position s "Position";
    flow Units.Force f "Force on the component";
    annotation (Icon(graphics={Rectangle(extent={{-100,100},{100,-100}}, lineColor={30,120,60},
      fillColor={30,120,60}, fillPattern=FillPattern.Solid)}));
  end TranslationalFlange;

  connector HydraulicPort "The end of an oil line"
    Units.Pressure p "Pressure above that of the air";
    flow Units.VolumeFlowRate q "Flow into the component";
    annotation (Icon(graphics={Ellipse(extent={{-100,100},{100,-100}}, lineColor={190,50,30},
      fillColor={190,50,30}, fillPattern=FillPattern.Solid)}));
  end HydraulicPort;
end Interfaces;
