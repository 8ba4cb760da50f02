within OM2RT.Hydraulics;
model Pump "A pump or a motor, of fixed or given displacement"
  extends Internal.Pump(final stroke=min(max(fraction, -1), 1));
  input Units.Ratio fraction = 1 "Share of the displacement, from -1 to 1" annotation (Dialog);
  annotation (
    Documentation(info="<html>
<p>With D = fraction displacement/(2 pi), q = D w - leakage dp, and tau = D dp + (1/efficiency
- 1) |D dp| against the motion. That loss fades below 10 rad/s. Oil that is pressed through it makes
it a motor.</p>
</html>"));
end Pump;
