within OM2RT.Vehicles;
package Internal "What the parts are made of"
  partial model Suspension "The parameters of a corner"
    parameter Kinematics kinematics "How the left wheel moves";
    parameter Units.Mass m = 35 "Unsprung mass of a corner";
    parameter Units.Force preload = 2500 "The spring's force without travel";
    parameter Units.Stiffness stiffness = 25000 "Of the spring, at the wheel";
    parameter Units.Damping bumpDamping = 1500 "While the wheel rises";
    parameter Units.Damping reboundDamping = bumpDamping "While the wheel drops";
    parameter Units.Distance bumpTravel = 0.09 "Up to the bump stop";
    parameter Units.Distance reboundTravel = 0.1 "Down to the rebound stop";
    parameter Units.Stiffness stopStiffness = 3e5 "Of either stop";
    parameter Units.PerVelocity stopDamping = 0.2 "Relative rise of a stop's force with the speed of impact";
  end Suspension;

  function quaternion "The quaternion of roll, pitch and yaw"
    input Real angles[3];
    output Real q[4];
  protected
    Real c[3] = {cos(angles[i]/2) for i in 1:3};
    Real s[3] = {sin(angles[i]/2) for i in 1:3};
  algorithm
    q := {c[1]*c[2]*c[3] + s[1]*s[2]*s[3], s[1]*c[2]*c[3] - c[1]*s[2]*s[3],
      c[1]*s[2]*c[3] + s[1]*c[2]*s[3], c[1]*c[2]*s[3] - s[1]*s[2]*c[3]};
  end quaternion;

  function fit "The matrix that takes values at x to the n coefficients of their least-squares polynomial"
    input Real x[:];
    input Integer n;
    output Real A[n, size(x, 1)];
  protected
    Real Q[n, size(x, 1)] "Orthonormal polynomials, at x";
    Real C[n, n] = identity(n) "Their coefficients";
    Real d;
  algorithm
    for i in 2:size(x, 1) loop
      assert(x[i] > x[i - 1], "The travel and the rack of a Kinematics must rise from each point to the next.");
    end for;
    Q[1, :] := ones(size(x, 1));
    for i in 2:n loop
      Q[i, :] := Q[i - 1, :].*x;
    end for;
    for i in 1:n loop
      for j in 1:i - 1 loop
        d := Q[i, :]*Q[j, :];
        Q[i, :] := Q[i, :] - d*Q[j, :];
        C[i, :] := C[i, :] - d*C[j, :];
      end for;
      d := sqrt(Q[i, :]*Q[i, :]);
      Q[i, :] := Q[i, :]/d;
      C[i, :] := C[i, :]/d;
    end for;
    A := transpose(C)*Q;
  end fit;

  function surface "The sum of C[i, j] x^(i - 1) y^(j - 1), and its slopes along x and y"
    input Real C[:, :];
    input Real x, y;
    output Real f[3];
  protected
    Real row, slope;
  algorithm
    f := zeros(3);
    for i in size(C, 1):-1:1 loop
      row := 0;
      slope := 0;
      for j in size(C, 2):-1:1 loop
        slope := slope*y + row;
        row := row*y + C[i, j];
      end for;
      f[2] := f[2]*x + f[1];
      f[1] := f[1]*x + row;
      f[3] := f[3]*x + slope;
    end for;
  end surface;
end Internal;
