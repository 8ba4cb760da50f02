within OM2RT.Tyres;
model Tabulated "A tyre whose steady forces come from tables over slip and load"
  extends PartialTyre(redeclare parameter Data.Table data);
  Internal.Characteristic longitudinal(table=data.longitudinal, peakSlip=data.peakSlipX,
    relativeSlip=total, load=load) "Force along, over slip and load";
  Internal.Characteristic lateral(table=data.lateral, peakSlip=data.peakSlipY,
    relativeSlip=total, load=load) "Force across, over slip and load";
protected
  Units.Force load = max(fz, 0.01*data.nominalLoad) "The load at which the tables are read";
  Units.PerForce perLoad = 1/load "One over that";
  Units.Ratio grip = max(1e-3, ground.friction) "The road's friction";
  Units.Ratio relative[2] = {slip[1]/data.peakSlipX, slip[2]/data.peakSlipY}
    "Slip, as a multiple of that at the peak";
  Units.Ratio total = sqrt(relative*relative + 1e-20)/grip "Its size, on this road";
equation
  peak = {max(1e-3, grip*longitudinal.peak*perLoad), max(1e-3, grip*lateral.peak*perLoad)};
  slope = {max(1e-3, longitudinal.slope*perLoad), max(1e-3, lateral.slope*perLoad)};
  steady = relative .* {longitudinal.y, lateral.y}*(perLoad/total);
  reach = 1;
  annotation (
    Icon(graphics={Line(points={{-30,5},{30,5}}), Line(points={{-30,-15},{30,-15}}),
      Line(points={{-30,25},{30,25}}), Line(points={{-10,35},{-10,-25}})}),
    Documentation(info="<html><p>Each table gives the force in pure slip, for slips from zero on.
In combined slip both are read at the same multiple of their <code>peakSlip</code>, which is the
size of the vector of <code>slip/peakSlip</code>, and the force takes that vector's direction. The
road's friction stretches the curves along both axes, so the stiffness stays.</p></html>"));
end Tabulated;
