within OM2RT.Drivers;
model Driver "Follows a path and a speed, with steering, throttle and brake"
  extends Steering;
  input Units.Velocity targetSpeed "The speed to hold; negative with a reverse gear";
  output Units.Ratio throttle = pedals.throttle "From 0 to 1";
  output Units.Ratio brake = pedals.brake "From 0 to 1";
  Pedals pedals(speed=speed, targetSpeed=targetSpeed) "The feet";
  annotation (
    Icon(graphics={Ellipse(extent={{-20,20},{20,-20}}, fillColor={190,50,30},
      fillPattern=FillPattern.Solid)}),
    Documentation(info="<html><p>Steering and Pedals together. For a speed that depends on the
place, give <code>targetSpeed</code> a table of the station <code>s</code>.</p></html>"));
end Driver;
