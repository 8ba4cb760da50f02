package Maps "Models on the external functions of the standard library's tables and noise"
  class TimeTable
    extends ExternalObject;
    function constructor
      input String file;
      input Real cells[:, :];
      input Real start;
      input Integer smoothness;
      input Integer extrapolation;
      input Integer columns[:] = {2};
      output TimeTable table;
    external "C" table = ModelicaStandardTables_CombiTimeTable_init3(file, "NoName", cells,
      size(cells, 1), size(cells, 2), start, columns, size(columns, 1), smoothness, extrapolation,
      start, 1, 0, ";", 1) annotation(Library = "ModelicaStandardTables");
    end constructor;
    function destructor
      input TimeTable table;
    external "C" ModelicaStandardTables_CombiTimeTable_close(table);
    end destructor;
  end TimeTable;

  function nextEvent
    input TimeTable table;
    input Real t;
    output Real next;
  external "C" next = ModelicaStandardTables_CombiTimeTable_nextTimeEvent(table, t);
  end nextEvent;

  function timeValue
    input TimeTable table;
    input Real t;
    input Real next;
    input Real previous;
    output Real y;
  external "C" y = ModelicaStandardTables_CombiTimeTable_getValue(table, 1, t, next, previous);
  end timeValue;

  class Curve
    extends ExternalObject;
    function constructor
      input String file;
      input String name;
      input Real cells[:, :];
      input Integer extrapolation;
      input Integer columns[:] = {2};
      output Curve table;
    external "C" table = ModelicaStandardTables_CombiTable1D_init3(file, name, cells,
      size(cells, 1), size(cells, 2), columns, size(columns, 1), 1, extrapolation, 0, ",", 0);
    end constructor;
    function destructor
      input Curve table;
    external "C" ModelicaStandardTables_CombiTable1D_close(table);
    end destructor;
  end Curve;

  function curveValue
    input Curve table;
    input Real u;
    output Real y;
  external "C" y = ModelicaStandardTables_CombiTable1D_getValue(table, 1, u);
    annotation(derivative = curveSlope);
  end curveValue;

  function curveSlope
    input Curve table;
    input Real u;
    input Real der_u;
    output Real der_y;
  external "C" der_y = ModelicaStandardTables_CombiTable1D_getDerValue(table, 1, u, der_u);
  end curveSlope;

  function curveEnd
    input Curve table;
    output Real u;
  external "C" u = ModelicaStandardTables_CombiTable1D_maximumAbscissa(table);
  end curveEnd;

  class Surface
    extends ExternalObject;
    function constructor
      input Real cells[:, :];
      output Surface table;
    external "C" table = ModelicaStandardTables_CombiTable2D_init3("NoName", "NoName", cells,
      size(cells, 1), size(cells, 2), 2, 2, 0, ",", 0);
    end constructor;
    function destructor
      input Surface table;
    external "C" ModelicaStandardTables_CombiTable2D_close(table);
    end destructor;
  end Surface;

  function surfaceValue
    input Surface table;
    input Real u1;
    input Real u2;
    output Real y;
  external "C" y = ModelicaStandardTables_CombiTable2D_getValue(table, u1, u2);
  end surfaceValue;

  function draw
    input Integer before[4];
    output Real y;
    output Integer after[4];
  external "C" ModelicaRandom_xorshift128plus(before, after, y);
  end draw;

  impure function seedImpure
    input Integer state[33];
    input Integer id;
  external "C" ModelicaRandom_setInternalState_xorshift1024star(state, size(state, 1), id);
  end seedImpure;

  impure function startImpure
    input Integer seed;
    output Integer id = 7;
  algorithm
    seedImpure({seed + k for k in 0:32}, id);
  end startImpure;

  impure function drawImpure
    input Integer id;
    output Real y;
  external "C" y = ModelicaRandom_impureRandom_xorshift1024star(id);
  end drawImpure;

  impure function readLine
    input String file;
    input Integer number;
    output String line;
    output Boolean atEnd;
  external "C" line = ModelicaInternal_readLine(file, number, atEnd)
    annotation(Library = "ModelicaExternalC");
  end readLine;

  block Source "A time table and the integral of its output"
    parameter String file = "NoName";
    parameter Real cells[:, 2] = fill(0, 0, 2);
    parameter Real start = 0;
    parameter Integer smoothness = 1;
    parameter Integer extrapolation = 1;
    parameter TimeTable table = TimeTable(file, cells, start, smoothness, extrapolation);
    discrete Real next(start = 0, fixed = true);
    Real y = timeValue(table, time, next, pre(next));
    Real area(start = 0, fixed = true);
  equation
    when {time >= pre(next), initial()} then
      next = nextEvent(table, time);
    end when;
    der(area) = y;
  end Source;

  model Rig "Tables in the model, and noise"
    parameter Real height = 2;
    parameter Real knee = 1;
    parameter Real points[3, 2] = [0, 0; knee, height; 10, height];
    parameter Curve curve = Curve("NoName", "NoName", points, 4);
    parameter Surface surface = Surface([0, 0, 1, 2; 0, 0, 1, 4; 1, 1, 2, 5; 2, 4, 5, 8]);
    parameter Integer id(fixed = false);
    Source pulses(cells = [0, 1; 0.013, 0; 0.1, 0], start = 0.205, smoothness = 3, extrapolation = 3);
    Source gate(cells = [0, 0; knee, 0; knee, 1; knee + 0.013, 1; knee + 0.013, 0; knee + 1, 0]);
    Real y = curveValue(curve, time);
    Real slope = der(y);
    Real bowl = surfaceValue(surface, time, 0.5) "time^2 + 1/4";
    Real x(start = 0, fixed = true);
    discrete Real pureNoise(start = 0, fixed = true);
    discrete Real impureNoise(start = 0, fixed = true);
    Integer state[4](start = {1, 2, 3, 4}, each fixed = true);
  initial equation
    id = startImpure(1);
  equation
    der(x) = y + pulses.y + pureNoise + impureNoise - x;
    when sample(0.05, 0.1) then
      (pureNoise, state) = draw(pre(state));
      impureNoise = drawImpure(id);
    end when;
  end Rig;

  model Files "Tables from files"
    parameter String gainFile = OpenModelica.Scripting.uriToFilename("modelica://Maps/Resources/gain.txt");
    parameter Curve curve = Curve(gainFile, "gain", fill(0, 0, 2), 1);
    parameter Real last = curveEnd(curve);
    parameter String uri = "modelica://Maps/Resources/" "omc cannot resolve a tunable one";
    parameter String name = "gain.txt";
    parameter Curve named = Curve(OpenModelica.Scripting.uriToFilename(uri + name), "gain", fill(0, 0, 2), 1);
    parameter Real namedLast = curveEnd(named);
    parameter String heading(fixed = false);
    Source demand(file = OpenModelica.Scripting.uriToFilename("modelica://Maps/Resources/demand.csv"));
    Real y = curveValue(curve, demand.y);
  initial algorithm
    heading := readLine(demand.file, 1);
  end Files;
end Maps;
