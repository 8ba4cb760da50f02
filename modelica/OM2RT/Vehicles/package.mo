within OM2RT;
package Vehicles "Body, suspension, steering and aerodynamics of a road vehicle"
  annotation (Documentation(info="<html><p>A <code>Body</code> has one <code>mount</code>, to which
any number of parts connect their <code>foot</code>. The axes are those of ISO 8855: x forward, y
left and z up.</p></html>"));
end Vehicles;
