model Ending "A model without states that warns, and ends itself"
  parameter Real limit = 0.6;
  input Real offset(start = 0.25);
  output Real y = time ^ 2 + offset;
  Real negated = -y;
  Boolean high = y > 0.4;
  Boolean low = not high;
equation
  assert(y < 0.5, "y has reached " + String(y, significantDigits = 2), AssertionLevel.warning);
  assert(y < 2, "y is far too large");
  when y > limit then
    terminate("the limit is reached");
  end when;
  annotation(experiment(StopTime = 2));
end Ending;
