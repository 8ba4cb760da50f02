model Lapack "FORTRAN routines, which take matrices by columns"
  function solve
    input Real A[:, size(A, 1)];
    input Real B[size(A, 1), :];
    output Real X[size(A, 1), size(B, 2)] = B;
    output Integer pivots[size(A, 1)];
    output Integer info;
  protected
    Real factors[size(A, 1), size(A, 1)] = A;
    Integer n = size(A, 1);
    Integer columns = size(B, 2);
  external "FORTRAN 77" dgesv(n, columns, factors, n, pivots, X, n, info) annotation(Library = "lapack");
  end solve;

  function eigenvalues
    input Real A[:, size(A, 1)];
    output Real values[size(A, 1)];
    output Integer info;
  protected
    Real copy[size(A, 1), size(A, 1)] = A;
    Integer n = size(A, 1);
    Integer room = 10 * size(A, 1);
    Real work[10 * size(A, 1)];
  external "FORTRAN 77" dsyev("N", "U", n, copy, n, values, work, room, info) annotation(Library = "lapack");
  end eigenvalues;

  function norm
    input Real v[:];
    output Real y;
  protected
    Integer stride = 1;
  external "FORTRAN 77" y = dnrm2(size(v, 1), v, stride) annotation(Library = "blas");
  end norm;

  Real x(start = 0, fixed = true);
  Real A[3, 3] = [1, 2 + x, 0; 5, 1, time; 0.5, -4, 3];
  Real X[3, 2] = solve(A, [1, 0; x, 1; 2, time]);
  Real values[3] = eigenvalues(A + transpose(A));
  Integer pivots[3](each start = 0, each fixed = true);
  Integer info(start = -1, fixed = true);
  discrete Real sampled[3, 1](each start = 0, each fixed = true);
equation
  der(x) = norm(X[:, 1]);
  when sample(0.3, 0.3) then
    (sampled, pivots, info) = solve(A, [1; 2; 3]);
  end when;
  annotation(experiment(StopTime = 1));
end Lapack;
