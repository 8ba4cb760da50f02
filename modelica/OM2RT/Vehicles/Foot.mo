within OM2RT.Vehicles;
connector Foot "A part's side of a rigid joint with a body"
  input Units.Position r[3] "The body's centre of mass, in the world";
  input Units.Ratio R[3, 3] "The body's axes, as columns in the world's";
  input Units.Velocity v[3] "Velocity of the centre of mass, in the body's axes";
  input Units.AngularVelocity w[3] "Angular velocity, in the body's axes";
  Units.Acceleration a[3] "Acceleration of the centre of mass less gravity, in the body's axes";
  Units.AngularAcceleration alpha[3] "Angular acceleration, in the body's axes";
  flow Units.Force f[3] "Force on the component, in the body's axes";
  flow Units.Torque t[3] "Torque on the component, about the body's centre of mass";
  annotation (Icon(graphics={Polygon(points={{0,100},{100,0},{0,-100},{-100,0}},
    fillColor={255,255,255}, fillPattern=FillPattern.Solid)}));
end Foot;
