within OM2RT.Drivetrain;
model Clutch "A friction clutch that sticks without creep"
  extends Internal.Clutch(closed=u);
  Interfaces.RealInput u(unit="1") "From 0, open, to 1, closed"
    annotation (Placement(transformation(extent={{-10,-120},{10,-100}}, rotation=90)));
  annotation (
    Documentation(info="<html>
<p>It slips at the torque u tauMax, and below that it sticks as Brake does.</p>
</html>"));
end Clutch;
