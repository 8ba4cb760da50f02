model Delays "delay of smooth and of jumping signals"
  parameter Real lag = 0.3;
  Real wave = sin(3 * time) + 1;
  Real late = delay(wave, lag);
  Real later = delay(late, 0.25);
  Real varying = delay(wave, 0.2 + 0.1 * sin(2 * time), 0.4);
  Real x(start = 1, fixed = true) "A delay differential equation";
  Real step = if time > 0.213 then 2 else 1;
  Real echo = delay(step, 0.4);
  Real area(start = 0, fixed = true);
equation
  der(x) = -2 * delay(x, 0.5);
  der(area) = echo;
  annotation(experiment(StopTime = 2, Interval = 0.002));
end Delays;
