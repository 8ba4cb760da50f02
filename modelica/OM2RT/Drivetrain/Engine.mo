within OM2RT.Drivetrain;
model Engine "A combustion engine from its torque map, with idle control and a rev limit"
  extends Icons.Name;
  parameter Real fullLoad[:, 2](each unit="") = [80, 130; 200, 180; 420, 200; 600, 175; 700, 140]
    "Rows of speed in rad/s, rising, and torque in N.m at full throttle";
  parameter Units.Torque drag[2] = {0.08, 0.25}*max(fullLoad[:, 2])
    "Braking torque with the throttle shut, at wIdle and at wMax";
  parameter Units.Inertia J(min=0) = 0.2 "Of the crankshaft and the flywheel";
  parameter Units.ShaftSpeed wIdle = 800*Units.rpm "Idling speed";
  parameter Units.ShaftSpeed wMax = 6500*Units.rpm "Speed at which all fuel is cut";
  parameter Units.ShaftSpeed w_start = wIdle "Speed at the start";
  parameter Units.Time lag(min=0.002) = 0.05 "Time constant from throttle to torque";
  parameter Boolean governed = false
    "Whether the throttle sets a speed from wIdle to wMax, as in a working machine"
    annotation (Evaluate=true);
  Interfaces.RealInput throttle(unit="1") "From 0 to 1"
    annotation (Placement(transformation(extent={{-120,-10},{-100,10}})));
  Units.ShaftSpeed w(start=w_start, fixed=true, stateSelect=StateSelect.prefer) "Speed";
  Units.Torque tau "Torque on the crankshaft, less the drag";
  Units.Power power = tau*w "Power of that torque";
  Units.Ratio load "The throttle that takes effect, from 0 to 1";
  Interfaces.RotationalFlange flange(phi(start=0, fixed=true)) "Crankshaft"
    annotation (Placement(transformation(extent={{90,-10},{110,10}})));
  Tables.Table2D map(u1=w, u2=load, table=[0, 0, 1; fullLoad[:, 1],
    {-drag[1] - (drag[2] - drag[1])*(fullLoad[i, 1] - wIdle)/(wMax - wIdle)
      for i in 1:size(fullLoad, 1)}, fullLoad[:, 2]]) "Torque over speed and load";
protected
  parameter Units.AngularVelocity band = 2*lag*max(fullLoad[:, 2])/J
    "Shortfall of speed that opens the throttle fully";
  Units.Ratio pedal = min(max(throttle, 0), 1) "Throttle within its range";
  Units.Ratio governor "Throttle that the speed control asks for";
  Units.Ratio trim(start=0.1, fixed=true) "Integral part of that";
  Units.Ratio charge(start=0.1, fixed=true) "Throttle after the lag";
equation
  assert(wMax > wIdle, "wMax must be above wIdle.");
  governor = min(max(trim + (wIdle + (if governed then pedal*(wMax - wIdle) else 0) - w)/band, 0), 1);
  der(trim) = (governor - trim)/(8*lag);
  der(charge) = ((if governed then governor else max(pedal, governor)) - charge)/lag;
  load = min(charge, max((wMax - w)/(0.03*wMax), 0));
  tau = map.y;
  w = der(flange.phi);
  J*der(w) = tau + flange.tau;
  annotation (Icon(graphics={
    Polygon(points={{-80,-60},{-80,30},{-55,30},{-55,65},{45,65},{45,30},{70,30},{70,8},{100,8},
      {100,-8},{70,-8},{70,-60}}, fillColor={190,190,190}, fillPattern=FillPattern.Solid),
    Line(points={{-30,65},{-30,10}}), Line(points={{-5,65},{-5,10}}), Line(points={{20,65},{20,10}})}),
    Documentation(info="<html>
<p>J dw/dt = map(w, load) + flange.tau. The map goes straight from -drag at no load to
fullLoad, unless a config gives it other points.</p>
<p>The load follows the larger of the throttle and a PI control of the idling speed, with a lag. It
is cut over the last 3% below wMax. The engine does not stall: below the map's first speed it keeps
that torque.</p>
</html>"));
end Engine;
