model Ram "A valve feeds a ram through a short line, whose little oil makes it very stiff"
  function orifice "Flow over that at 35 bar; laminar below 1 bar"
    input Real drop;
    output Real q = drop/sqrt(35e5*sqrt(drop^2 + 1e10));
  algorithm
  end orifice;

  parameter Real bulk = 1.4e9;
  parameter Real area = 1e-3;
  Real line(start = 0, fixed = true) "Pressure in a cubic centimetre";
  Real chamber(start = 0, fixed = true) "Pressure";
  Real x(start = 0, fixed = true);
  Real v(start = 0, fixed = true);
  Real opening = if time < 0.4 then sin(10*time)^2 else sin(4)^2*exp(20*(0.4 - time));
  Real supply = 4e-4*opening*orifice(100e5 - line);
  Real feed = 6e-4*orifice(line - chamber);
equation
  der(line) = bulk/1e-6*(supply - feed);
  der(chamber) = bulk/(5e-4 + area*x)*(feed - 1e-4*orifice(chamber) - area*v);
  der(x) = v;
  50*der(v) = area*chamber - 3000*v - 5e4*x;
end Ram;
