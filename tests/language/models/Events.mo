model Events "when, reinit, pre, sample, initial, terminal, and the operators around them"
  parameter Real restitution = 0.8;
  parameter Real period = 0.25;

  Real height(start = 1, fixed = true);
  Real speed(start = 0, fixed = true);
  Integer bounces(start = 0, fixed = true);

  Real temperature(start = 18, fixed = true);
  Boolean heating(start = true, fixed = true);
  Integer switches(start = 0, fixed = true);
  discrete Real switchedOn(start = -1, fixed = true);

  discrete Real held(start = 0, fixed = true);
  discrete Real integral(start = 0, fixed = true);
  Integer slow(start = 0, fixed = true) "Ticks together with every third tick of the other";
  Integer either(start = 0, fixed = true);

  Boolean chain[3](each start = false, each fixed = true) "Needs a pass for each link";
  Integer priority(start = 0, fixed = true);
  discrete Real first;
  discrete Real last(start = 0, fixed = true);
  discrete Real queue[3](each start = 0, each fixed = true);
  Integer next(start = 1, fixed = true);
  discrete Real alarm(start = 0.3, fixed = true) "A time event that schedules its successor";

  Real wave = sin(5 * time + 0.1);
  Real staged;
  Real kink = smooth(0, noEvent(if wave > 0 then wave else 0.2 * wave));
  Real bent = semiLinear(wave, 2, 3) + abs(wave) + sign(wave) * wave + max(wave, 0.3);
equation
  der(height) = speed;
  der(speed) = -9.81;
  when height < 0 then
    reinit(speed, -restitution * pre(speed));
    bounces = pre(bounces) + 1;
  end when;

  der(temperature) = (if heating then 30 else 10) - temperature;
  heating = temperature < 19 or pre(heating) and temperature < 21;
  when change(heating) then
    switches = pre(switches) + 1;
  end when;
  when edge(heating) then
    switchedOn = time;
  end when;

  when sample(0, period) then
    held = temperature;
    integral = pre(integral) + period * held;
  end when;
  when sample(period, 3 * period) then
    slow = pre(slow) + 1;
  end when;
  when {wave > 0.5, wave < -0.5, sample(0.1, 1)} then
    either = pre(either) + 1;
  end when;

  chain[1] = time > 0.61;
  chain[2:3] = pre(chain[1:2]);
  when chain[3] then
    priority = 3;
  elsewhen chain[1] then
    priority = 1;
  elsewhen time > 0.61 or time > 0.2 then
    priority = 2;
  end when;

  when initial() then
    first = temperature + 1;
  end when;
  when terminal() then
    last = temperature;
  end when;
  when time >= pre(alarm) then
    alarm = pre(alarm) * 1.7;
  end when;

  if time < 0.5 then
    staged = time;
  elseif heating then
    staged = 2 * height;
  else
    staged = -1;
  end if;
algorithm
  when sample(0.05, 0.3) then
    queue[next] := wave;
    next := if next == 3 then 1 else next + 1;
  end when;
  annotation(experiment(StopTime = 2));
end Events;
