model EventClocks "Clocks that tick on a condition or at a changing interval, and solver clocks"
  Real angle(start = 0.1, fixed = true);
  Clock crossing = Clock(sin(angle) < 0, 0.1);
  Integer turns(start = 0);
  Real moment(start = 0) = sample(time, crossing);
  Real duration(start = 0) = interval(moment);
  Real everyOther(start = 0) = subSample(moment, 2);
  Real seen = hold(moment);

  Real span(start = 0.07);
  Real stamp(start = 0);
  Integer counter(start = 2);
  Real counted(start = 0);

  Clock euler = Clock(Clock(0.09), "ExplicitEuler");
  Real explicit(start = 1);

  Clock seventh = Clock(1, 7);
  Real coarse(start = 0) = sample(angle, seventh);
  Real late(start = -1) = shiftSample(coarse, 3, 2);
  Real earlier(start = -1) = backSample(late, 1);
  Real latest(start = 0) = noClock(coarse) + superSample(coarse, 2);
equation
  der(angle) = 15 + 10 * time;
  when crossing then
    turns = previous(turns) + 1;
  end when;

  when Clock(span) then
    span = previous(span) + 0.023;
    stamp = sample(time);
  end when;
  when Clock(counter, 53) then
    counter = previous(counter) + 1;
    counted = sample(time);
  end when;

  der(explicit) = -2 * explicit + sample(time, euler);
  annotation(experiment(StopTime = 1.05));
end EventClocks;
