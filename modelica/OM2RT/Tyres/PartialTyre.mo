within OM2RT.Tyres;
partial model PartialTyre "A tyre on the road, without the law of its steady forces"
  extends Icons.Name;
  replaceable parameter Data.Common data constrainedby Data.Common "Its figures";
  parameter Boolean aligning = true "Whether it has aligning and twisting moments"
    annotation (Evaluate=true);
  parameter Boolean overturning = false "Whether it has an overturning moment"
    annotation (Evaluate=true);
  parameter Units.Velocity lowSpeed(min=0) = 0.5 "Below this it turns into a damped spring";
  parameter Units.Rate fastest(min=0) = 800 "Limit to the rate of relaxation; under 1/step";

  input Units.Position r[3] "The wheel's centre, in the world's axes";
  input Units.Velocity v[3] "Its velocity";
  input Units.Ratio axis[3] "Unit vector along the axle, to the left";
  input Units.AngularVelocity w[3] "Angular velocity of the wheel, or of its carrier";
  input Units.AngularVelocity spin = 0 "Adds to w about the axis; positive when rolling forward";
  output Units.Force f[3] "Force on the wheel, in the world's axes";
  output Units.Torque t[3] "Torque on the wheel about its centre";

  Units.Force fx "Force along the road, forward";
  Units.Force fy "Force along the road, to the left";
  Units.Force fz "Load";
  Units.Torque mx "Overturning moment";
  Units.Torque my "Moment of rolling resistance, about the axis";
  Units.Torque mz "Aligning and twisting moment, about the road's normal";
  Units.Ratio kappa "Slip along; positive when driving forward, and -1 when locked";
  Units.Angle alpha "Slip angle; positive when it slides to the left";
  Units.Angle camber "Lean against the road; positive to the right";
  Units.Length deflection "How far it is pressed in; negative in the air";
  Units.Length loadedRadius "From the axis to the contact";
  Units.Velocity speed "Speed of the contact, forward";
  Units.Velocity slipVelocity[2] "Velocity of the tread on the road, forward and to the left";
  Units.Ratio sliding "From 0 while it grips to 1 when it slides, as for its sound";
  Units.Ratio mu[2](each start=0, each fixed=true, each stateSelect=StateSelect.always)
    "The carcass's elastic force per load, along and across";
  Roads.Probe ground(x=r[1], y=r[2]) "The road under the wheel";
protected
  // A law gives the next four from slip, sine, fz and ground.friction.
  Units.Ratio steady[2] "Steady force per load, along and across";
  Units.Ratio peak[2] "The largest that it can be";
  Units.Ratio slope[2] "Its slope over the slip, at none";
  Units.Ratio reach "How far it goes, as a multiple of the ellipse of the peaks";

  Units.Ratio slip[2] "Slip in the direction of the force, camber included";
  Units.Ratio scaled[2] "Slip, in units of that at which the tangent reaches the peak";
  Units.Ratio scaled2 "The square of its size";
  Units.Ratio n[3] = ground.normal "The road's normal";
  Units.Ratio sine "Sine of the camber";
  Units.Ratio cosine "Cosine of the camber";
  Units.Ratio secant "One over that";
  Units.Ratio ex[3] "Forward along the road";
  Units.Ratio ey[3] "To the left along the road";
  Units.Length height "Of the centre above the road";
  Units.Length aside "Of the contact to the left of the centre";
  Units.AngularVelocity wx "Rate of camber";
  Units.Velocity rolling "Speed of the tread about the centre";
  Units.Force elastic "The spring's part of the load";
  Units.Velocity reference "The speed that slip is a share of";
  Units.PerVelocity perSpeed "One over that";
  Units.Ratio perPeak[2] "One over the peak";
  Units.Ratio heading "1 forward, -1 in reverse, and between them at low speed";
  Units.Ratio release "0 while the tread sticks to one spot, and 1 while it is renewed";
  Units.Velocity renewal "Speed at which rolling and sliding renew the tread";
  Units.Rate rate[2] "Of relaxation";
  Units.Rate change[2] "Of mu";
  Units.Force wanted[2] "The carcass's force, with its damping";
  Real demand2(unit="N2") "The square of the load that this force needs";
  Units.Ratio share "What friction lets through of that force";
equation
  sine = axis*n;
  cosine = sqrt(max(1 - sine^2, 1e-6));
  secant = 1/cosine;
  ex = cross(axis, n)*secant;
  ey = (axis - sine*n)*secant;
  height = (r[3] - ground.height)*n[3];
  aside = (data.radius - data.crownRadius)*sine;
  deflection = data.crownRadius + (data.radius - data.crownRadius)*cosine - height;
  loadedRadius = height*cosine + aside*sine;
  camber = atan2(sine, cosine);

  wx = w*ex;
  rolling = (spin + w*axis)*loadedRadius;
  slipVelocity = {v*ex - spin*loadedRadius - (w*ey)*height - (w*n)*aside, v*ey + wx*height};
  speed = slipVelocity[1] + rolling;

  elastic = data.stiffness*max(deflection, 0);
  fz = elastic + max(-elastic, min(elastic, -data.damping*(v*n + wx*aside)));

  reference = noEvent(max(abs(speed), lowSpeed));
  perSpeed = 1/reference;
  heading = speed*perSpeed;
  kappa = -slipVelocity[1]*perSpeed;
  alpha = atan(slipVelocity[2]*perSpeed);
  slip = {kappa, -slipVelocity[2]*perSpeed - noEvent(abs(heading))*sine*data.Kgamma/slope[2]};
  perPeak = {1/peak[1], 1/peak[2]};
  scaled = slip .* slope .* perPeak;
  scaled2 = scaled*scaled;

  release = noEvent(min(1, max(max(abs(heading), slipVelocity*slipVelocity/lowSpeed^2),
    5*((mu[1]*perPeak[1])^2 + (mu[2]*perPeak[2])^2 - 0.8))));
  renewal = reference*sqrt(1 + scaled2);
  rate = {min(fastest, renewal/data.relaxationX), min(fastest, renewal/data.relaxationY)};
  change = rate .* (steady - release*mu);
  der(mu) = change;

  wanted = fz*mu + min(fz, 2*data.nominalLoad)*{
    data.dampingX*max(0, 1 - data.dampingX*rate[1])*change[1],
    data.dampingY*max(0, 1 - reference/(5*lowSpeed))*change[2]};
  demand2 = (wanted[1]*perPeak[1])^2 + (wanted[2]*perPeak[2])^2;
  share = noEvent(if demand2 > (reach*fz)^2 then reach*fz/sqrt(demand2) else 1);
  {fx, fy} = share*wanted;

  mx = if overturning then data.lateralCompliance*fy*fz else 0;
  my = -data.rollingResistance*fz*loadedRadius*max(-1, min(1, 5*rolling/lowSpeed));
  mz = if aligning then -heading*(data.trail*(fy + noEvent(abs(heading))*data.Kgamma*sine*fz)
    /(1 + scaled2) + data.twisting*sine*fz) else 0;
  f = fx*ex + fy*ey + fz*n;
  t = (mx + aside*fz + height*fy)*ex - height*fx*ey + (mz - aside*fx)*n + my*axis;
  sliding = max(0, min(1, (sqrt(scaled2) - 1)/3))*min(1, 5*fz/data.nominalLoad);
  annotation (
    Icon(graphics={
      Ellipse(extent={{-85,90},{85,-80}}, fillColor={50,50,50}, fillPattern=FillPattern.Solid),
      Ellipse(extent={{-50,55},{50,-45}}, fillColor={220,220,220}, fillPattern=FillPattern.Solid),
      Rectangle(extent={{-100,-75},{100,-95}}, fillColor={150,150,150},
        fillPattern=FillPattern.Solid)}),
    Documentation(info="<html><p>The tyre is a torus that touches the tangent plane of the road
under its centre. Its load is <code>stiffness*deflection</code> and a damper's force, which is at
most as large, so that it never pulls and sets in without a jump.</p>
<p>A law gives the steady force per load from the slip. Camber counts as a side slip of
<code>Kgamma*sin(camber)/slope</code>. The force follows with</p>
<pre>der(mu) = max(|speed|, lowSpeed)*sqrt(1 + scaled^2)/relaxation*(steady - release*mu)</pre>
<p>Here <code>release</code> is 1 above <code>lowSpeed</code>. At standstill it is 0 up to nine
tenths of the peak force, so the tyre is then a spring of <code>fz*slope/relaxation</code>, which
does not creep. The aligning moment is <code>-trail/(1 + scaled^2)</code> times the force from
side slip. There are no events.</p></html>"));
end PartialTyre;
