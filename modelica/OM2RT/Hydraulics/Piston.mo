within OM2RT.Hydraulics;
model Piston "A cylinder without oil of its own, for chambers that share a Volume"
  extends Internal.Piston;
equation
  A.q = qA;
  B.q = qB;
  annotation (
    Documentation(info="<html>
<p>f = areaA p[1] - areaB p[2] - fFriction - fStop. It takes the flow areaA v at A and gives
areaB v at B, beside the leakage.</p>
<p>The seals stick as Drivetrain.Brake does, up to friction + loadFriction times the oil's force,
and add damping v. An end stop is a spring with a damper that never pulls, and whose force begins
at zero.</p>
</html>"));
end Piston;
