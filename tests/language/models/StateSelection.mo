model StateSelection "Constraints that no fixed choice of states can follow"
  model Pendulum "Swings over the top, so each coordinate fails as a state in turn"
    parameter Real length = 0.5;
    Real x(start = length), y(start = 0, fixed = true);
    Real vx, vy(start = -4, fixed = true);
    Real force;
  equation
    der(x) = vx;
    der(y) = vy;
    der(vx) = -force * x;
    der(vy) = -force * y - 9.81;
    x ^ 2 + y ^ 2 = length ^ 2;
  end Pendulum;

  model Attitude "A unit quaternion: three states out of four candidates"
    Real q[4](start = {0, 0, 0, 1}, fixed = {true, true, true, false});
    Real w[3] = {3, 2 * cos(time), 1};
  equation
    w = 2 * [q[4], q[3], -q[2], -q[1]; -q[3], q[4], q[1], -q[2]; q[2], -q[1], q[4], -q[3]] * der(q);
    q * q = 1;
  end Attitude;

  model Geared "Index reduction alone, with a preferred state"
    Real slow(stateSelect = StateSelect.prefer, start = 0.1, fixed = true), fast;
    Real w(stateSelect = StateSelect.always, start = 0, fixed = true), wFast;
    Real torque;
  equation
    fast = 3 * slow + 0.1 * sin(slow);
    der(slow) = w;
    der(fast) = wFast;
    der(w) = 3 * torque - slow;
    0.1 * der(wFast) = 1 - torque;
  end Geared;

  Pendulum pendulum;
  Attitude attitude;
  Geared geared;
  annotation(experiment(StopTime = 2));
end StateSelection;
