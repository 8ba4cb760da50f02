package Hushed
  function numberIn
    input String path;
    output Real number;
    external "C" number = number_in(path) annotation(Include = "#include \"reader.c\"");
  end numberIn;

  function halved "With a variable that it never reads"
    input Real x;
    output Real y = x;
  protected
    Real before;
  algorithm
    while y > 1 loop
      before := y;
      y := y/2;
    end while;
  end halved;

  record Bus
    Real level;
    Real pair[2];
    Integer count;
  end Bus;

  partial model Ports
    output Bus bus "With \"quotes\", and a comma";
  end Ports;

  model Gauge
    extends Ports;
    parameter String file = OpenModelica.Scripting.uriToFilename("modelica://Hushed/Resources/first.txt");
    parameter String folder = "modelica://Hushed/Resources/";
    parameter String name = "second.txt";
    parameter Real first = numberIn(file);
    parameter Real second = numberIn(OpenModelica.Scripting.uriToFilename(folder + name));
    parameter Real u0 = 3;
    input Real u(start = u0);
    output Real y = 2*u;
    Real sameY = y;
    Real sameFirst = first;
    Bus inside(level = time, pair = {1, 2}, count = 1);
    Real saw(start = 0, fixed = true);
    Real ramp(start = 0, fixed = true);
  equation
    der(saw) = u0;
    der(ramp) = halved(saw);
    when saw > 1 then
      reinit(saw, 0);
    end when;
    bus = Bus(ramp, {first, second}, 7);
  end Gauge;
end Hushed;
