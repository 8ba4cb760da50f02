model Arrays "Functions on arrays whose sizes are known only when they run"
  function matrixOf
    input Integer rows, columns;
    input Real x;
    output Real A[rows, columns];
  algorithm
    for i in 1:rows, j in 1:columns loop
      A[i, j] := sin(i * x + j * j) + (if i == j then 2 else 0);
    end for;
  end matrixOf;

  function digest "One number that depends on each element and its place"
    input Real A[:, :];
    output Real y = 1000 * size(A, 1) + 100 * size(A, 2);
  algorithm
    y := y / 1e4 + sum(A[i, j] * (i + 0.37 * j) for i in 1:size(A, 1), j in 1:size(A, 2));
  end digest;

  function weigh
    input Real v[:];
    output Real y = size(v, 1);
  algorithm
    for i in 1:size(v, 1) loop
      y := y + i * v[i];
    end for;
  end weigh;

  function arithmetic
    input Integer n;
    input Real x;
    output Real y[16];
  protected
    Real A[n, n + 1] = matrixOf(n, n + 1, x);
    Real B[n + 1, n] = matrixOf(n + 1, n, 2 * x);
    Real v[n] = A[:, 1];
    Real w[n] = B[2, :];
  algorithm
    y[1] := digest(A * B);
    y[2] := weigh(B * v);
    y[3] := weigh(v * A[:, 2:end]) "omc gets this right only for a square matrix";
    y[4] := v * w;
    y[5] := digest(A + transpose(B) * x - A / 3);
    y[6] := weigh(v .* w);
    y[7] := weigh(v ./ (w .+ 4));
    y[8] := weigh(x .- v);
    y[9] := weigh(2 ./ (v .+ 4));
    y[10] := weigh((v .+ 2) .^ x);
    y[11] := digest(-A);
    y[12] := sum(A) + product(v);
    y[13] := min(A) + 3 * max(B);
    y[14] := digest(diagonal(v) + identity(n));
    y[15] := max(v[i] * w[i] for i in 1:n) + min(abs(e) for e in v) + product(1 + e for e in w);
    y[16] := weigh(cross(A[1, 1:3], B[1:3, 1])) + digest(skew(A[2, 1:3]));
  end arithmetic;

  function shapes
    input Integer n;
    input Real x;
    output Real y[12];
  protected
    Real A[n, n] = matrixOf(n, n, x);
    Real C[n, n];
    Real T[2, n, 3];
    Real v[n] = A[n, :];
    Integer order[n] = n:-1:1;
  algorithm
    y[1] := digest(A[2:end, 1:2:end]);
    y[2] := weigh(v[order]);
    y[3] := digest(cat(1, A, A[1:1, :]));
    y[4] := digest(cat(2, A, fill(x, n, 2), zeros(n, 1)));
    y[5] := digest([A, v]);
    C := A;
    C[1, :] := 2 * v;
    C[2:n, 2] := v[1:n - 1];
    y[6] := digest(C);
    C[order, {2, 1}] := A[:, 1:2];
    y[7] := digest(C);
    for k in 1:2 loop
      T[k, :, :] := matrixOf(n, 3, k * x);
    end for;
    y[8] := digest(T[:, n, :]) + digest(T[2, :, :]) + T[1, 2, 3];
    y[9] := weigh({v[i] ^ 2 for i in 1:n});
    y[10] := weigh(0.25:0.5:n) + weigh(linspace(0, x, n));
    y[11] := weigh(v[2:1]) + sum(v[n:1]) + ndims(T) + weigh(size(T));
    v[2:n] := v[1:n - 1];
    y[12] := weigh(v);
  end shapes;

  function primes "Its result grows as it goes"
    input Integer limit;
    output Integer found[:];
  protected
    Boolean crossed[limit] = fill(false, limit);
  algorithm
    found := fill(0, 0);
    for i in 2:limit loop
      if not crossed[i] then
        found := cat(1, found, {i});
        for j in 2 * i:i:limit loop
          crossed[j] := true;
        end for;
      end if;
    end for;
  end primes;

  function integers
    input Integer n;
    output Integer y[6];
  protected
    Integer p[:] = primes(5 * n);
    Integer M[n, n] = identity(n);
    Boolean odd[n] = {mod(i, 2) == 1 for i in 1:n};
    Boolean big[n] = {i > 2 for i in 1:n};
    Boolean chosen[n];
  algorithm
    M[1, :] := p[1:n];
    chosen := odd and not big or big and not odd;
    y[1] := sum(p) + size(p, 1);
    y[2] := max(p) - min(-p) + product(p[1:2]);
    y[3] := sum(M * M) + sum(M * p[1:n]);
    y[4] := p * p + sum(2 * p - p .* p);
    y[5] := sum(if chosen[i] then i * i else 0 for i in 1:n);
    y[6] := 0;
    for e in p loop
      y[6] := 2 * y[6] + e;
    end for;
  end integers;

  function sorted "Two array results"
    input Real v[:];
    output Real s[size(v, 1)] = v;
    output Integer from[size(v, 1)] = 1:size(v, 1);
  algorithm
    for i in 2:size(v, 1) loop
      for j in i:-1:2 loop
        if s[j - 1] <= s[j] then
          break;
        end if;
        s[{j - 1, j}] := s[{j, j - 1}];
        from[{j - 1, j}] := from[{j, j - 1}];
      end for;
    end for;
  end sorted;

  parameter Real table[2, 3] = [1, 2, 3; 4, 5, 6];
  Integer n(start = 3, fixed = true);
  Real x(start = 0.2, fixed = true);
  Real sums[16] = arithmetic(n, x);
  Real cuts[12] = shapes(n, x);
  Integer counts[6] = integers(n);
  discrete Real ranked[4](each start = 0, each fixed = true);
  Integer places[4](each start = 1, each fixed = true);
  Real picked = table[1 + mod(n, 2), 1 + mod(n, 3)] + cuts[n] "Subscripts that change";
equation
  der(x) = 1 + 0.01 * digest(table * matrixOf(3, 2, x));
  when sample(0.21, 0.21) then
    n = pre(n) + 1;
    (ranked, places) = sorted({sin(7 * x), cos(3 * x), x - 1, 0.1});
  end when;
  annotation(experiment(StopTime = 1));
end Arrays;
