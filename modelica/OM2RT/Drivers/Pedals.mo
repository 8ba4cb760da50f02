within OM2RT.Drivers;
model Pedals "Holds a speed with throttle and brake"
  extends Icons.Box;
  parameter Units.PerVelocity gain(min=0) = 0.5 "Throttle per missing speed";
  parameter Units.Time resetTime(min=0) = 2 "Time in which a lasting error doubles that";
  parameter Units.Ratio brakeGain(min=0) = 0.5 "Travel of the brake, per that of the throttle";
  parameter Units.Fraction hold = 0.3 "The brake that keeps it at rest";
  input Units.Velocity speed "The vehicle's speed, negative in reverse";
  input Units.Velocity targetSpeed "The speed to hold; negative with a reverse gear";
  output Units.Ratio throttle "From 0 to 1";
  output Units.Ratio brake "From 0 to 1";
protected
  constant Units.Velocity rest = 0.1 "A target below this means to stand still";
  Units.Ratio going = noEvent(min(1, abs(targetSpeed)/rest)) "0 to stand still, 1 to drive";
  Units.Velocity missing = noEvent(if targetSpeed < 0 then speed - targetSpeed
    else targetSpeed - speed) "Speed that lacks, in the target's direction";
  Units.Ratio trim(start=0, fixed=true) "The integral part";
  Units.Ratio demand = max(-1/brakeGain, min(1, gain*missing + trim)) "Throttle, or less brake";
equation
  der(trim) = (going*demand - trim)/resetTime;
  throttle = going*max(0, demand);
  brake = going*brakeGain*max(0, -demand)
    + (1 - going)*noEvent(min(1, hold + brakeGain*gain*abs(speed)));
  annotation (
    Icon(graphics={
      Rectangle(extent={{-70,20},{-10,-30}}, fillColor={110,110,110}, fillPattern=FillPattern.Solid),
      Rectangle(extent={{25,60},{60,-60}}, fillColor={110,110,110}, fillPattern=FillPattern.Solid)}),
    Documentation(info="<html><p>A PI controller, <code>gain*(1 + 1/(resetTime*s))</code>, whose
integral follows the limited output and so does not wind up. What is positive goes to the throttle,
and what is negative to the brake. At a target of zero it brakes with at least <code>hold</code>. It
does not choose the gear.</p></html>"));
end Pedals;
