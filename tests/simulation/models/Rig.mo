model Rig "Inputs and parameters of every type and shape, with aliases"
  type Mode = enumeration(Off, Slow, Fast);
  parameter Real k = 2 "Gain";
  parameter Real twice = 2*k;
  parameter Real x0 = 1;
  parameter Real folded = 3 annotation(Evaluate = true);
  final parameter Real locked = 7;
  parameter Real offset(fixed = false);
  parameter Integer n = 2;
  parameter Real A[2, 3] = {{1, 2, 3}, {4, 5, 6}};
  parameter Integer count = 1;
  parameter Boolean flag = false;
  parameter Mode preset = Mode.Slow;
  parameter String label = "rig";

  input Real u(start = 0);
  input Real v[3](each start = 0);
  input Real M[2, 2](each start = 0);
  input Integer gear(start = 1);
  input Integer gears[2](each start = 0);
  input Boolean on(start = false);
  input Boolean flags[2](each start = false);
  input Mode mode(start = Mode.Off);
  input String note(start = "none");

  Real x(start = x0, fixed = true, unit = "m") "x0 and the integral of k*u";
  Real ramps[n](each start = 0, each fixed = true) "i*time";
  Real same = x;
  Real minus = -x;
  Real pulled = -u;
  Boolean off = not on;
  output Real y = twice*u + offset;
  output Real w[2] = A*v;
  output Real cross = M[1, 2] - 2*M[2, 1];
  output Real picked = if flags[2] then gears[1] else gears[2];
  output Real rate = if mode == Mode.Fast then 10*gear elseif mode == Mode.Slow then gear else 0;
  output Real settings = noEvent(if flag then -1 else 1)*(count + 10*Integer(preset))*folded;
  output String caption = label + ": " + note;
  output Integer presses(start = 0, fixed = true) "Rising edges of on";
  output Integer alone(start = 0, fixed = true) "Times that only the first flag came to be set";
  output Integer peaks(start = 0, fixed = true) "Times that u rose above 1";
protected
  Real hidden = 3*x + time;
initial equation
  offset = k*x - 2;
equation
  der(x) = k*u;
  der(ramps) = 1:n;
  assert(gear <> 13, "no such gear");
  when on then
    presses = pre(presses) + 1;
  end when;
  when flags[1] and not flags[2] then
    alone = pre(alone) + 1;
  end when;
  when u > 1 then
    peaks = pre(peaks) + 1;
  end when;
  annotation(experiment(StopTime = 2, Interval = 0.1, Tolerance = 1e-8));
end Rig;
