within OM2RT.Drivetrain;
block ShiftLogic "Chooses the gear of an automatic gearbox"
  extends Icons.Box;
  parameter Units.Ratio ratios[:] = {3.5, 2.1, 1.4, 1, 0.8} "Those of the gearbox";
  parameter Integer reverseGears(min=1) = 1 "How many of the gears it also has in reverse";
  parameter Units.ShaftSpeed wUp[2] = {2200, 5900}*Units.rpm
    "Speed of the gearbox's input above which it shifts up, at no and at full throttle";
  parameter Units.ShaftSpeed wDown[2] = {1100, 3800}*Units.rpm "Below which it shifts down";
  parameter Units.Time dwell(min=0.001) = 1 "Least time from shift to shift";
  parameter Units.ShaftSpeed wReversal = wUp[1]/ratios[1]
    "Speed of the output above which a change of direction waits in neutral";
  Interfaces.IntegerInput direction "1 forward, 0 neutral, -1 reverse"
    annotation (Placement(transformation(extent={{-120,50},{-100,70}})));
  Interfaces.RealInput throttle(unit="1") "From 0 to 1"
    annotation (Placement(transformation(extent={{-120,-10},{-100,10}})));
  Interfaces.RealInput w(unit="rad/s") "Speed of the gearbox's output"
    annotation (Placement(transformation(extent={{-120,-70},{-100,-50}})));
  Interfaces.IntegerOutput gear "For the gearbox"
    annotation (Placement(transformation(extent={{100,-10},{120,10}})));
protected
  parameter Integer n = size(ratios, 1) "Number of gears";
  Units.Ratio pedal = min(max(throttle, 0), 1) "Throttle within its range";
  Units.ShaftSpeed high = wUp[1] + (wUp[2] - wUp[1])*pedal "Present speed for shifting up";
  Units.ShaftSpeed low = wDown[1] + (wDown[2] - wDown[1])*pedal "Present speed for shifting down";
  Integer stage(start=1) "The gear that suits the speed";
  Integer sense "The direction that is engaged";
  discrete Units.Time ready "When the next shift may come";
  Boolean up "Whether it is time to shift up";
  Boolean down "Whether it is time to shift down";
initial equation
  pre(stage) = 1 + sum(if i < n and noEvent(abs(w)*ratios[i] > high) then 1 else 0 for i in 1:n);
  pre(sense) = 0;
  pre(ready) = time;
  pre(up) = false;
  pre(down) = false;
equation
  up = time > pre(ready) and pre(stage) < n and abs(w)*ratios[max(pre(stage), 1)] > high;
  down = time > pre(ready) and pre(stage) > 1 and abs(w) < min(low/ratios[max(pre(stage), 1)],
    0.85*high/ratios[max(pre(stage) - 1, 1)]);
  when {up, down} then
    stage = pre(stage) + (if up then 1 else -1);
    ready = time + dwell;
  end when;
  sense = if sign(direction) == pre(sense) or sign(direction)*w > -wReversal then sign(direction)
    else 0;
  gear = if sense < 0 then -min(stage, reverseGears) else sense*stage;
  annotation (Icon(graphics={
    Line(points={{-70,-60},{-30,-60},{-30,-20},{10,-20},{10,20},{45,20},{45,60},{75,60}})}),
    Documentation(info="<html>
<p>It shifts up when the output's speed times the gear's ratio passes wUp, and down when that
falls below wDown. Both go straight from their first to their second value with the throttle. It
does not shift down if the lower gear would run above 85% of wUp, so it cannot hunt. It starts in
the gear that suits the speed.</p>
</html>"));
end ShiftLogic;
