within OM2RT.Tyres;
model MagicFormula "A tyre whose steady forces follow Pacejka's Magic Formula"
  extends PartialTyre(redeclare parameter Data.MagicFormula data);
  parameter Boolean weighted = false
    "Combine slips by the weights rBx1 to rEy1, in place of the friction ellipse"
    annotation (Evaluate=true);
protected
  function bend "The angle of the Magic Formula, over its shape factor"
    input Units.Ratio x "Slip, times the stiffness factor";
    input Units.Ratio E "Curvature factor";
    output Units.Angle y "Angle";
  algorithm
    y := atan(x - E*(x - atan(x)));
    annotation (Inline=true);
  end bend;

  Units.Ratio extra = min(fz/data.nominalLoad - 1, 2) "Relative load";
  Units.Ratio total = sqrt(scaled2 + 1e-20) "Size of the scaled slip";
  Units.Ratio at[2] = if weighted then scaled else {total, total} "Where each curve is read";
  Units.Ratio curve[2] = {sin(data.Cx1*bend(at[1]/data.Cx1, data.Ex1)),
    sin(data.Cy1*bend(at[2]/data.Cy1, data.Ey1))} "Share of the peak";
equation
  peak = {max(1e-3, ground.friction*(data.Dx1 + data.Dx2*extra)),
    max(1e-3, ground.friction*(data.Dy1 + data.Dy2*extra)*(1 - data.Dy3*sine^2))};
  slope = {data.Kx1, max(0.1*data.Ky1, data.Ky1 + data.Ky2*extra)};
  if weighted then
    steady = peak .* curve .* {
      max(0, cos(data.rCx1*bend(data.rBx1*slip[2]/sqrt(1 + (data.rBx2*slip[1])^2), data.rEx1))),
      max(0, cos(data.rCy1*bend(data.rBy1*slip[1]/sqrt(1 + (data.rBy2*slip[2])^2), data.rEy1)))};
    reach = sqrt(2);
  else
    steady = slope .* slip .* curve*(1/total);
    reach = 1;
  end if;
  annotation (
    Icon(graphics={Line(points={{-35,-20},{-20,25},{0,28},{35,15}}, color={190,50,30},
      smooth=Smooth.Bezier)}),
    Documentation(info="<html><p>In pure slip <code>s</code> the force per load is</p>
<pre>D*sin(C*atan(B*s - E*(B*s - atan(B*s))))    with B = K/(C*D)</pre>
<p>The road's friction multiplies <code>D</code>, and leaves the stiffness <code>K</code>. In
combined slip both curves are read at the size of the vector of <code>K*s/D</code>, and the force
takes that vector's direction, so it stays within the friction ellipse. With <code>weighted</code>,
each pure force is instead multiplied by a cosine of the other slip, which takes twice the
work.</p></html>"));
end MagicFormula;
