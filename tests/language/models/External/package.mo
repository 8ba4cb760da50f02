package External "External C. The tests compile Resources/Source into the two libraries."
  function cubeRoot "From the C library, under its own name"
    input Real x;
    output Real y;
  external "C" y = cbrt(x) annotation(Include = "#include <math.h>");
  end cubeRoot;

  function split "From the default include folder"
    input Real x;
    output Integer whole;
    output Real fraction;
    output Boolean negative;
  external "C" whole = split(x, fraction, negative) annotation(Include = "#include \"kinds.h\"");
  end split;

  function rowSums
    input Real A[:, :];
    input Integer weights[size(A, 2)];
    input Boolean used[size(A, 1)];
    output Real sums[size(A, 1)];
    output Integer signs[size(A, 1)];
  external "C" row_sums(A, size(A, 1), size(A, 2), weights, used, sums, signs)
    annotation(Include = "#include \"kinds.h\"");
  end rowSums;

  record Sample
    Real value;
    Integer count;
  end Sample;

  function advanced
    input Sample before;
    output Sample after;
  external "C" advance(before, after) annotation(Include = "#include \"kinds.h\"");
  end advanced;

  function advancedValue
    input Real x;
    input Integer n;
    output Real y;
  protected
    Sample after = advanced(Sample(x, n));
  algorithm
    y := after.value + after.count;
  end advancedValue;

  function repeated "Its result is from ModelicaAllocateString"
    input String text;
    input Integer times;
    output String y;
  external "C" y = repeated(text, times) annotation(Include = "#include \"kinds.h\"");
  end repeated;

  function swapped
    input String texts[2];
    output String y[2];
  external "C" swapped(texts, y) annotation(Include = "#include \"kinds.h\"");
  end swapped;

  function lengths
    input String texts[:];
    output Integer y;
  external "C" y = lengths(texts, size(texts, 1)) annotation(Include = "#include \"kinds.h\"");
  end lengths;

  function checkedRoot "From a shared library in a folder of its own. It can fail."
    input Real x;
    output Real y;
  external "C" y = checked_root(x) annotation(
    Include = "#include \"checked.h\"",
    IncludeDirectory = "modelica://External/Resources/Headers",
    Library = "checked",
    LibraryDirectory = "modelica://External/Resources/Shared");
  end checkedRoot;

  class Polynomial "From a static library in the default folder"
    extends ExternalObject;

    function constructor
      input String name;
      input Real coefficients[:];
      output Polynomial p;
    external "C" p = polynomial_new(name, coefficients, size(coefficients, 1))
      annotation(Library = "polynomial");
    end constructor;

    function destructor
      input Polynomial p;
    external "C" polynomial_free(p) annotation(Library = "polynomial");
    end destructor;
  end Polynomial;

  function evaluate
    input Polynomial p;
    input Real x;
    output Real y;
  external "C" y = polynomial_value(p, x) annotation(Library = "polynomial");
  end evaluate;

  model Calls
    parameter Real slope = 2;
    parameter Real threshold = -1;
    Polynomial line = Polynomial("line", {slope, 1});
    Polynomial bowl = Polynomial("bowl", {1, 0, -slope});
    Integer n(start = 1, fixed = true);
    Real x(start = 0.5, fixed = true);
    Real root = cubeRoot(x + 1) + checkedRoot(x - threshold);
    Real crossing(start = 2) "An external object inside a loop";
    Real stepped(start = 9) "ModelicaError makes the solver step back";
    Integer whole(start = 0, fixed = true);
    discrete Real fraction(start = 0, fixed = true);
    Boolean negative(start = false, fixed = true);
    discrete Real sums[2](each start = 0, each fixed = true);
    Integer signs[2](each start = 0, each fixed = true);
    Real fromRecord = advancedValue(x, n);
    Integer letters = lengths(swapped({repeated("ab", n), "xyz"}));
  equation
    der(x) = evaluate(line, -x) + time;
    evaluate(bowl, crossing) = x;
    checkedRoot(stepped) = 0.5 + time;
    when sample(0.22, 0.22) then
      n = pre(n) + 1;
      (whole, fraction, negative) = split(7.3 * (time - 0.5));
      (sums, signs) = rowSums([1, x, 3; -4, 5, time], {n, -1, 2}, {true, n > 2});
    end when;
    annotation(experiment(StopTime = 1));
  end Calls;
end External;
