model Mixed "Systems with both real and discrete unknowns"
  model Diode
    Real v, i;
    Boolean off(start = true);
    Real s(start = 0);
  equation
    off = s < 0;
    v = s * (if off then 1 else 1e-3);
    i = s * (if off then 1e-4 else 1);
  end Diode;

  model Bridge "A rectifier that charges a capacitor"
    Diode d[4];
    Real source = 10 * sin(9 * time + 0.2);
    Real a, b, current;
    Real u(start = 1, fixed = true);
  equation
    a - b = source - 0.5 * current;
    d.v = {a - u, b - u, -a, -b};
    current = d[1].i - d[3].i;
    -current = d[2].i - d[4].i;
    0.05 * der(u) = d[1].i + d[2].i - u / 8;
  end Bridge;

  model Block "A block that sticks and slips"
    type Mode = enumeration(backward, stuck, forward);
    parameter Real limit = 1;
    Mode mode(start = Mode.stuck, fixed = true);
    Boolean forward(start = false, fixed = true), backward(start = false, fixed = true);
    Real push = 2 * sin(4 * time);
    Real v(start = 0, fixed = true);
    Real a, friction, s;
  equation
    der(v) = a;
    a = push - friction;
    forward = pre(mode) == Mode.stuck and s > limit;
    backward = pre(mode) == Mode.stuck and s < -limit;
    a = if pre(mode) == Mode.forward or forward then s - limit
      elseif pre(mode) == Mode.backward or backward then s + limit else 0;
    friction = if pre(mode) == Mode.forward or forward then limit
      elseif pre(mode) == Mode.backward or backward then -limit else s;
    mode = if (pre(mode) == Mode.forward or forward) and v > 0 then Mode.forward
      elseif (pre(mode) == Mode.backward or backward) and v < 0 then Mode.backward else Mode.stuck;
  end Block;

  Bridge bridge;
  Block body;
  Real limited, error "A limiter inside a loop";
equation
  error = 3 * sin(5 * time) - 0.5 * limited;
  limited = if error > 1 then 1 elseif error < -1 then -1 else error;
  annotation(experiment(StopTime = 2));
end Mixed;
