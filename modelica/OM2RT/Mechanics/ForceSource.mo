within OM2RT.Mechanics;
model ForceSource "Pushes a rod with a given force"
  extends Icons.Box;
  Interfaces.RealInput f(unit="N") "Force, which speeds the rod up"
    annotation (Placement(transformation(extent={{-120,-10},{-100,10}})));
  Interfaces.TranslationalFlange flange "The rod"
    annotation (Placement(transformation(extent={{90,-10},{110,10}})));
equation
  flange.f = -f;
  annotation (Icon(graphics={Text(extent={{-70,50},{70,-50}}, textString="f")}),
    Documentation(info="<html>
<p>The force f acts on what is connected. The reaction goes to the ground.</p>
</html>"));
end ForceSource;
