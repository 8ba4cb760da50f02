model Everything "A little of all that keeps state or needs memory"
  class Table
    extends ExternalObject;
    function constructor
      input Real cells[:, :];
      input Integer columns[:];
      output Table table;
    external "C" table = ModelicaStandardTables_CombiTable1D_init2("NoName", "NoName", cells,
      size(cells, 1), size(cells, 2), columns, size(columns, 1), 2, 3, 0);
    end constructor;
    function destructor
      input Table table;
    external "C" ModelicaStandardTables_CombiTable1D_close(table);
    end destructor;
  end Table;
  function lookUp
    input Table table;
    input Real u;
    output Real y;
  external "C" y = ModelicaStandardTables_CombiTable1D_getValue(table, 1, u);
  end lookUp;
  function draw
    input Integer state[2];
    output Real r;
    output Integer next[2];
  external "C" ModelicaRandom_xorshift64star(state, next, r);
  end draw;
  function blur "With arrays whose size is known only at run time"
    input Real a;
    input Integer n;
    output Real m;
  protected
    Real square[n, n] = identity(n)*a;
    Real both[:] = cat(1, square*linspace(0, 1, n), {a, 1});
  algorithm
    m := sum(both[2:end])/n;
    annotation(Inline = false);
  end blur;

  parameter Real k = 1;
  input Real u(start = 0);
  Table table = Table([0, 0; 1, k; 2, -1; 3, 0], {2});

  Real p(start = 1, fixed = true), q(start = 0, fixed = true) "A driven oscillator";
  Real root(start = 1), a(start = 0.5), b(start = 0.5) "Of nonlinear loops";
  Real c, d, e "Of a linear loop";
  Real x(start = 0.3, fixed = true), v(start = 2, fixed = true) "A puck between walls";
  Real px(start = 1), py(start = 0, fixed = true), vx, vy(start = 0, fixed = true), rod
    "A pendulum, whose states are chosen as it swings";
  Real diode, current, along "An ideal diode";
  Real late = delay(p, 0.3);
  Real outflow, backflow;
  output Real y = root + a + c + late + outflow + current + px;
  Real unused(start = 1) "Of a loop that only a read solves";
  discrete Real noise(start = 0, fixed = true);
  Integer seed[2](start = {12345, 67890}, each fixed = true);
  Integer ticks(start = 0, fixed = true);
  Boolean blocked(start = true);
  String status(start = "", fixed = true);
  Real clocked(start = 0);
equation
  der(p) = q;
  der(q) = -k*root - 0.2*q + u + 0.1*(late + noise + c + a + outflow + current + hold(clocked))
    + 0.3*lookUp(table, time) + 0.01*blur(p, 3 + mod(ticks, 4));
  root^3 + root = p;
  a^3 + a + sin(b)/2 = q;
  b^3 + b - cos(a)/2 = p;
  (3 + sin(p))*c + d + e = q;
  c + (3 + cos(p))*d - e = p;
  c - d + (4 + sin(q))*e = 1;
  unused^3 + unused = y;
  (backflow, outflow) = spatialDistribution(q, 0, time, true, {0, 1}, {0, 0});

  blocked = along < 0;
  diode = if blocked then along else 0;
  current = if blocked then 0 else along;
  q = diode + 2*current;

  der(px) = vx;
  der(py) = vy;
  der(vx) = -rod*px;
  der(vy) = -rod*py - 9.81;
  px^2 + py^2 = 1;

  der(x) = v;
  der(v) = 0;
  when {x > 1, x < 0} then
    reinit(v, -pre(v));
    status = "hit at " + String(time) + " after " + String(ticks) + " ticks";
  end when;
  when sample(0.013, 0.07) then
    ticks = pre(ticks) + 1;
    (noise, seed) = draw(pre(seed));
  end when;
  when Clock(1, 20) then
    clocked = 0.5*previous(clocked) + 0.1*sample(q);
  end when;
  assert(p < 0.9 or time < 0.01, "p is " + String(p), AssertionLevel.warning);
end Everything;
