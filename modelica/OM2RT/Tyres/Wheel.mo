within OM2RT.Tyres;
model Wheel "A tyre and the inertia that spins with it, on a carrier that does not spin"
  extends Icons.Name;
  parameter Units.Inertia J(min=0) = 1.7 "Inertia about the axis";
  parameter Boolean startsRolling = false "Whether spin starts so that the tyre does not slip"
    annotation (Evaluate=true);
  input Units.Position r[3] "The wheel's centre, in the world's axes";
  input Units.Velocity v[3] "Its velocity";
  input Units.Ratio axis[3] "Unit vector along the axle, to the left";
  input Units.AngularVelocity w[3] "Angular velocity of the carrier";
  output Units.Force f[3] "Force on the carrier, in the world's axes";
  output Units.Torque t[3] "Torque on the carrier about the wheel's centre";
  Units.Angle angle(start=0, stateSelect=StateSelect.prefer) "Of the wheel against the carrier";
  Units.AngularVelocity spin(start=0, stateSelect=StateSelect.prefer)
    "Its rate; positive when rolling forward";
  Interfaces.RotationalFlange flange "The hub, for a shaft and a brake"
    annotation (Placement(transformation(extent={{-110,-10},{-90,10}})));
  replaceable MagicFormula tyre constrainedby PartialTyre(r=r, v=v, axis=axis, w=w, spin=spin)
    "The tyre";
initial equation
  if startsRolling then
    tyre.slipVelocity[1] = 0;
  end if;
equation
  flange.phi = angle;
  der(angle) = spin;
  J*der(spin) = flange.tau + tyre.t*axis;
  f = tyre.f;
  t = tyre.t - J*spin*cross(w, axis);
  annotation (
    Icon(graphics={
      Rectangle(extent={{-100,8},{-30,-8}}, fillColor={190,190,190}, fillPattern=FillPattern.Solid),
      Rectangle(extent={{-30,90},{30,-80}}, fillColor={50,50,50}, fillPattern=FillPattern.Solid,
        radius=15),
      Rectangle(extent={{-100,-80},{100,-95}}, fillColor={150,150,150},
        fillPattern=FillPattern.Solid)}),
    Documentation(info="<html><pre>J*der(spin) = flange.tau + tyre.t*axis
t = tyre.t - J*spin*cross(w, axis)</pre>
<p>The carrier gets the tyre's whole torque, which holds the reaction of the drive and the brake,
and the gyroscopic moment. Count the wheel's mass and inertia to the carrier. The reaction to
speeding the wheel itself up is left out, which keeps the balance of energy and spares an algebraic
loop.</p></html>"));
end Wheel;
