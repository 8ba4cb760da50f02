within OM2RT.Tyres;
package Internal "What the tyres are made of"
  block Characteristic "A table of force over slip and load, with its peak and its first slope"
    extends Tables.Table2D(extrapolation2=Tables.Extrapolation.linear,
      u1=relativeSlip*peakSlip, u2=load);
    parameter Units.Ratio peakSlip;
    input Units.Ratio relativeSlip;
    input Units.Force load;
    output Units.Force peak = gain*Tables.Internal.lookUp(points, 2, data, Integer(method),
      Integer(extrapolation), Integer(extrapolation2), 0, 0, (peakSlip - shift)/stretch,
      (load - shift2)/stretch2) + offset;
    output Units.Force slope = gain/stretch*Tables.Internal.lookUp(points, 2, data,
      Integer(method), Integer(extrapolation), Integer(extrapolation2), 1, 0, -shift/stretch,
      (load - shift2)/stretch2);
  end Characteristic;
end Internal;
