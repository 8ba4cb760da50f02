model Kinds "Each kind of variable that an FMU has to describe: <&>"
  type Gear = enumeration(low, high, reverse);
  parameter Real k(unit = "1/s", min = 0) = 2 "Decay";
  parameter Real x0 = 1 "Shapes only the start";
  parameter Real twice = 2*k;
  parameter Real half = x0/2;
  parameter Real A[2, 2] = [-1, 2; -3, -4];
  parameter Integer count = 3;
  parameter Boolean on = true;
  parameter String label = "a < b";
  parameter Gear startGear = Gear.high;
  parameter Real T0(unit = "K", displayUnit = "degC") = 300;
  input Real u(unit = "Pa", displayUnit = "bar", start = 2);
  input Real f[2];
  input Integer n(start = 1);
  input Boolean enable;
  input Gear gear;
  Real x(start = x0, fixed = true);
  Real z[2](start = {1, 0}, each fixed = true);
  Real same = x;
  Real opposite = -x;
  output Real direct = k*u;
  output Real ofState = x^2;
  output Real ofTime = sin(time);
  output Integer product = n*count;
  output Boolean both = enable and on;
  output String text = label + "!";
  output Gear chosen = if enable then gear else startGear;
  output Real held(start = 0, fixed = true);
  Integer ticks(start = 0, fixed = true);
  Integer crossings(start = 0, fixed = true);
protected
  Real inside = 3*x + 1;
equation
  der(x) = -k*x + 0*inside;
  der(z) = A*z + f;
  when sample(0.25, 0.25) then
    held = u;
    ticks = pre(ticks) + 1;
  end when;
  when x < 0.5 then
    crossings = pre(crossings) + 1;
  end when;
  assert(u < 1e6, "the pressure is 100% too high, #1");
  annotation(experiment(StopTime = 1, Interval = 0.01));
end Kinds;
