model Clocks "Periodic clocks, those derived from them, and a discretised state"
  parameter Real period = 0.11;
  Real x(start = 0, fixed = true) "A plant under sampled PI control";
  Clock control = Clock(period);
  Real measured = sample(x, control);
  Real sum(start = 0);
  Real command(start = 0.5);

  Clock base = Clock(1, 8);
  Integer ticks(start = 0);
  Real ramp = sample(time, base);
  Real third = subSample(ramp, 3);
  Real twice = superSample(ramp, 2);
  Real shifted = shiftSample(ramp, 2, 3);
  Integer fastTicks(start = 0);
  Real spans[2] = {hold(slowSpan), hold(fastSpan)};
  Real slowSpan(start = 0) = interval(third);
  Real fastSpan(start = 0) = interval(twice);
  Boolean first(start = false) = firstTick(ramp);
  Real blend(start = 0);
  Real history[3](each start = -1);
equation
  der(x) = hold(command) - x;
  sum = previous(sum) + interval() * (1 - measured);
  command = 2 * (1 - measured) + 3 * sum;

  when base then
    ticks = previous(ticks) + 1;
    history = cat(1, {ramp}, previous(history[1:2]));
  end when;
  when Clock() then
    fastTicks = previous(fastTicks) + 1;
    blend = twice + superSample(third, 6) + fastTicks;
  end when;
  annotation(experiment(StopTime = 1.05));
end Clocks;
