within OM2RT.Vehicles;
model AntiRollBar "A spring against the difference in travel of two wheels"
  extends Icons.Name;
  parameter Units.RotationalStiffness stiffness = 10000 "What it adds to the axle's roll stiffness";
  parameter Units.Length track(min=0.01) = 1.5 "Distance between the wheels";
  Interfaces.TranslationalFlange left "Travel of the left wheel"
    annotation (Placement(transformation(extent={{-110,-10},{-90,10}})));
  Interfaces.TranslationalFlange right "Travel of the right wheel"
    annotation (Placement(transformation(extent={{90,-10},{110,10}})));
equation
  left.f = stiffness/track^2*(left.s - right.s);
  right.f = -left.f;
  annotation (
    Icon(graphics={Line(points={{-90,0},{-70,50},{70,50},{90,0}}, thickness=1.5)}),
    Documentation(info="<html><p><code>left.f = -right.f = stiffness (left.s -
right.s)/track^2</code></p></html>"));
end AntiRollBar;
