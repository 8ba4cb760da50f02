within OM2RT;
package Icons "Frames for icons, which a class extends and then draws on"
  partial class Name "Only the component's name, above the icon"
    annotation (Icon(graphics={
      Text(extent={{-150,145},{150,105}}, textString="%name", textColor={20,60,120})}));
  end Name;

  partial class Box "A white box with the component's name"
    extends Name;
    annotation (Icon(graphics={Rectangle(extent={{-100,100},{100,-100}}, lineColor={20,60,120},
      fillColor={255,255,255}, fillPattern=FillPattern.Solid, radius=10)}));
  end Box;

  partial class Shaft "A shaft from left to right, with the component's name"
    extends Name;
    annotation (Icon(graphics={Rectangle(extent={{-100,8},{100,-8}}, fillColor={190,190,190},
      fillPattern=FillPattern.Solid)}));
  end Shaft;

  partial class Line "An oil line from left to right, with the component's name"
    extends Name;
    annotation (Icon(graphics={Line(points={{-100,0},{100,0}}, color={190,50,30})}));
  end Line;

  partial class Data "A sheet of figures, for a record"
    annotation (Icon(graphics={
      Rectangle(extent={{-80,90},{80,-90}}, fillColor={255,245,200}, fillPattern=FillPattern.Solid),
      Line(points={{-55,45},{55,45}}), Line(points={{-55,0},{55,0}}),
      Line(points={{-55,-45},{55,-45}})}));
  end Data;
end Icons;
