within OM2RT.Drivetrain;
model TorqueConverter "A hydrodynamic converter, with or without a lock-up clutch"
  extends Icons.Shaft;
  parameter Units.ShaftSpeed wStall = 2300*Units.rpm "Speed of the pump with the turbine held";
  parameter Units.Torque tauStall = 185 "Torque that the pump then takes";
  parameter Units.Ratio stallRatio(min=1) = 2 "Torque of the turbine over that of the pump, then";
  parameter Boolean lockUp = false "Whether it has a lock-up clutch" annotation (Evaluate=true);
  parameter Units.Torque tauLock(min=0) = 2*tauStall "Torque at which that clutch slips";
  parameter Units.Inertia J(min=0) = 0.04 "Inertia on the turbine's shaft, which sizes its grip";
  input Units.Ratio lock = 0 "Closes the lock-up clutch, from 0 to 1" annotation (Dialog);
  Units.ShaftSpeed wPump = der(flange_a.phi) "Speed of the pump";
  Units.ShaftSpeed wTurbine = der(flange_b.phi) "Speed of the turbine";
  Units.Ratio speedRatio = wTurbine/max(wPump, 1e-3) "Turbine over pump";
  Units.Torque tauPump "Torque that the oil takes from the pump";
  Units.Torque tauTurbine "Torque that the oil gives to the turbine";
  Interfaces.RotationalFlange flange_a "Pump, on the engine's side"
    annotation (Placement(transformation(extent={{-110,-10},{-90,10}})));
  Interfaces.RotationalFlange flange_b "Turbine"
    annotation (Placement(transformation(extent={{90,-10},{110,10}})));
  Tables.Table1D capacity(table=[0, 1; 0.4, 0.97; 0.6, 0.9; 0.75, 0.77; 0.85, 0.6; 0.93, 0.33; 1, 0])
    "Torque of the pump over that at stall, at equal speed of the pump, by speed ratio";
  Tables.Table1D torqueRatio(u=speedRatio, table=[0, stallRatio; 0.85, 1])
    "Torque of the turbine over that of the pump, by speed ratio";
protected
  Units.ShaftSpeed faster = max(max(abs(wPump), abs(wTurbine)), 1e-3) "Speed of the driving wheel";
  Internal.Grip clutch(present=lockUp, J=J, w=wPump - wTurbine, limit=tauLock*min(max(lock, 0), 1))
    "Lock-up clutch";
equation
  capacity.u = 1 - abs(wPump - wTurbine)/faster;
  tauPump = noEvent(if wPump >= wTurbine then 1 else -1)*tauStall*(faster/wStall)^2*capacity.y;
  tauTurbine = tauPump + (torqueRatio.y - 1)*max(tauPump, 0);
  flange_a.tau = tauPump + clutch.tau;
  flange_b.tau = -tauTurbine - clutch.tau;
  annotation (Icon(graphics={
    Ellipse(extent={{-55,80},{55,-80}}, fillColor={255,255,255}, fillPattern=FillPattern.Solid),
    Line(points={{-8,78},{-8,-78}}), Line(points={{8,78},{8,-78}})}),
    Documentation(info="<html>
<p>tauPump = tauStall (wPump/wStall)<sup>2</sup> capacity(speedRatio), and tauTurbine =
torqueRatio(speedRatio) tauPump.</p>
<p>When the turbine is the faster, the two change places and the torque ratio is 1. A turbine that
turns backwards has the values of stall. The capacity must be zero at a speed ratio of 1. It has no
inertia, so each side needs one: those of Engine and Gearbox will do.</p>
</html>"));
end TorqueConverter;
