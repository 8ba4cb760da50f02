model Singular "Linear systems that have many solutions, always or for a while"
  model Closed "Two ideal switches side by side: only the sum of their currents is known"
    parameter Real resistance[2] = {0, 0};
    Real total;
    Real drop;
  protected
    Real current[2];
  equation
    drop = resistance[1] * current[1];
    drop = resistance[2] * current[2];
    total = sum(current);
    total = 1 + time - drop;
  end Closed;

  model Twice "The same equation twice, until it changes"
    Real k = if time < 0.47 then 2 + time else 5;
    Real weighted = (1 + time) * x + (2 + time) * y;
    Real filtered(start = 0, fixed = true);
  protected
    Real x, y;
  equation
    (1 + time) * x + (2 + time) * y = cos(time);
    (2 + 2 * time) * x + 2 * k * y = 2 * cos(time);
    der(filtered) = weighted - filtered;
  end Twice;

  Closed closed;
  Twice twice;
  annotation(experiment(StopTime = 1));
end Singular;
