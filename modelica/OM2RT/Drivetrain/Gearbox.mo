within OM2RT.Drivetrain;
model Gearbox "Forward gears, neutral and reverse, which can be changed under load"
  extends Icons.Shaft;
  parameter Units.Ratio ratios[:] = {3.5, 2.1, 1.4, 1, 0.8} "Input over output speed in each gear";
  parameter Units.Ratio reverseRatios[:] = {3.2} "The same in reverse, as positive numbers";
  parameter Units.Fraction efficiency = 0.96 "Of the gears";
  parameter Units.Inertia J(min=0) = 0.04 "Of the input shaft and what turns with it";
  parameter Units.Inertia JLoad(min=0) = 0.2
    "At the output with the wheels in the air: theirs, over the square of the axle's ratio";
  parameter Units.Torque tauMax(min=0) = 600 "Torque at the input at which a gear slips";
  parameter Units.Time shiftTime(min=0.001) = 0.5 "Time in which a new gear builds up that grip";
  Interfaces.IntegerInput gear "1 and up is forward, 0 neutral, -1 and down reverse"
    annotation (Placement(transformation(extent={{-10,-120},{10,-100}}, rotation=90)));
  Units.Ratio ratio "Of the present gear: zero in neutral, negative in reverse";
  Units.ShaftSpeed wIn(stateSelect=StateSelect.prefer) "Speed of the input";
  Units.ShaftSpeed wOut = der(flange_b.phi) "Speed of the output";
  Units.Torque tauOut "Torque at the output";
  Interfaces.RotationalFlange flange_a(phi(start=0, fixed=true)) "Input"
    annotation (Placement(transformation(extent={{-110,-10},{-90,10}})));
  Interfaces.RotationalFlange flange_b "Output"
    annotation (Placement(transformation(extent={{90,-10},{110,10}})));
protected
  discrete Units.Time shifted "When the gear last changed";
  Internal.Grip clutch(J=J*JLoad/(JLoad + J*ratio^2), rate=200, w=wIn - ratio*wOut,
    limit=if gear == 0 then 0 else tauMax*min((time - shifted)/shiftTime, 1)) "Holds the gear";
initial equation
  shifted = time - shiftTime;
  pre(gear) = gear;
  wIn = ratio*wOut;
equation
  ratio = sum(if min(gear, size(ratios, 1)) == i then ratios[i] else 0 for i in 1:size(ratios, 1))
    - sum(if min(-gear, size(reverseRatios, 1)) == i then reverseRatios[i] else 0
      for i in 1:size(reverseRatios, 1));
  when change(gear) then
    shifted = time;
  end when;
  wIn = der(flange_a.phi);
  J*der(wIn) = flange_a.tau - clutch.tau;
  tauOut = ratio*clutch.tau - (1 - efficiency)*abs(ratio*clutch.tau)*min(max(wOut/10, -1), 1);
  flange_b.tau = -tauOut;
  annotation (Icon(graphics={
    Rectangle(extent={{-70,80},{70,-80}}, fillColor={255,255,255}, fillPattern=FillPattern.Solid),
    Line(points={{-40,50},{-40,-50}}), Line(points={{0,50},{0,-50}}),
    Line(points={{-40,0},{40,0},{40,50}})}),
    Documentation(info="<html>
<p>The input shaft has the inertia J. A friction element, as in Brake, holds its speed at ratio
times that of the output. At a change of gear its grip rises from zero to tauMax in shiftTime, and
it slips until the speeds agree. No speed jumps. A gear beyond the last counts as the last.</p>
<p>The share 1 - efficiency of the output's torque is lost, against the motion. That loss fades
below 10 rad/s. The input starts at the speed that suits the gear, so put a clutch, a converter or
a Shaft between it and an engine.</p>
</html>"));
end Gearbox;
