model Transport "spatialDistribution, in either direction"
  Real x(start = 0, fixed = true);
  Real speed = 1 + 0.3 * sin(2 * time);
  Real left, right;
  Real back(start = 0, fixed = true);
  Real backLeft, backRight;
  Real collected(start = 0, fixed = true);
equation
  der(x) = speed;
  (left, right) = spatialDistribution(sin(2 * time), 0, x, true, {0, 0.5, 1}, {0, 1, 0.5});
  der(back) = -0.8;
  (backLeft, backRight) = spatialDistribution(0, 1 + time, back, false, {0, 1}, {3, 1});
  der(collected) = right;
  annotation(experiment(StopTime = 2, Interval = 0.0002));
end Transport;
