model Connectors "Flow, stream and expandable connectors, inner and outer, and redeclaration"
  connector Port
    Real p;
    flow Real m;
    stream Real h;
  end Port;

  connector Signal = Real;


  expandable connector Bus
  end Bus;

  model Ambient
    parameter Real p = 1;
  end Ambient;

  model Reservoir
    parameter Real h = 1, swing = 0, phase = 0;
    outer Ambient ambient;
    Port port;
  equation
    port.p = ambient.p + swing * sin(6 * time + phase);
    port.h = h;
  end Reservoir;

  model Pipe
    replaceable function law = linear;
    Port a, b;
    Real carried = actualStream(a.h);
  equation
    a.m = law(a.p - b.p);
    a.m + b.m = 0;
    a.h = inStream(b.h);
    b.h = inStream(a.h);
  end Pipe;

  function linear
    input Real dp;
    output Real m = dp;
  end linear;

  function cubic
    input Real dp;
    output Real m = dp + dp ^ 3;
  end cubic;

  model Tank
    parameter Boolean sensed = true;
    Port port;
    Real mass(start = 1, fixed = true), h(start = 2, fixed = true);
    output Signal level = mass if sensed;
  equation
    port.p = mass;
    port.h = h;
    der(mass) = port.m;
    der(mass * h) = port.m * actualStream(port.h);
  end Tank;

  inner Ambient ambient(p = 1.2);
  Reservoir sources[2](h = {1, 5}, swing = {0.5, 0.8}, phase = {0.3, 2});
  Pipe pipes[2], feed(redeclare function law = cubic);
  Tank tank;
  Bus bus;
equation
  connect(sources.port, pipes.a);
  connect(pipes[1].b, feed.a);
  connect(pipes[2].b, feed.a);
  connect(feed.b, tank.port);
  connect(tank.level, bus.level);
  annotation(experiment(StopTime = 1));
end Connectors;
