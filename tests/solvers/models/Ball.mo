model Ball "Dropped from one metre"
  parameter Real g = 9.81;
  parameter Real e = 0.8;
  Real h(start = 1, fixed = true);
  Real v(start = 0, fixed = true);
  discrete Real impact(start = 0, fixed = true) "Time of the latest one";
  Integer impacts(start = 0, fixed = true);
equation
  der(h) = v;
  der(v) = -g;
  when h < 0 then
    reinit(v, -e*pre(v));
    impact = time;
    impacts = pre(impacts) + 1;
  end when;
end Ball;
