model Van "A van on a straight road"
  parameter Real m(unit="kg") = 1800 "Mass";
  parameter Real drag(unit="kg/m") = 0.6 "Air drag over the square of the speed";
  parameter Real mu = 0.9 "Friction between the tyres and the road";
  input Real pedal(min=0, max=1, start=0) "Accelerator";
  input Real brake(min=0, max=1, start=0) "Share of the road's friction that the brakes use";
  output Real v(unit="m/s", start=0, fixed=true) "Speed";
  Real s(unit="m", start=0, fixed=true) "Distance";
  Real measured(unit="m/s") = v "What the speed sensor says";
  OM2RT.Tables.Table1D traction(table=[0, 4000; 50, 1000], u=v) "Force at full pedal, over speed";
equation
  der(s) = v;
  m*der(v) = pedal*traction.y - drag*v*abs(v) - brake*mu*m*9.81*tanh(v/0.1);
end Van;
