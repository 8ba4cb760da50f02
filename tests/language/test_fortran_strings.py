"""FORTRAN may write to a String that it is given, as LAPACK's expert drivers do."""

MODEL = """
model Scaled
  function equilibrate
    input Real A[1, 2];
    output Real y[1, 2] = A;
  protected
    Integer one = 1, two = 2;
    Real rows[1] = {0.5}, columns[2] = {2, 3};
    Real ratio = 0.01, largest = 1;
    String done = "?";
  external "FORTRAN 77" dlaqge(one, two, y, one, rows, columns, ratio, ratio, largest, done)
    annotation(Library = "lapack");
  end equilibrate;
  function widened "omc passes the constant by its address"
    input Real A[:, :];
    output Real y[:, :];
  algorithm
    y := cat(2, A, [7.0]);
  end widened;
  function both
    input Real a;
    input Integer n;
    output Real y;
  algorithm
    y := sum(equilibrate(widened(fill(a, 1, n))));
  end both;
  parameter Integer n = 1;
  Real y = both(time, n);
end Scaled;
"""


def test_lapack_scales_rows_and_columns_and_says_so_in_a_string(build_text):
    assert build_text(MODEL).simulate(stop=2)["y"][-1] == 0.5 * (2 * 2 + 7 * 3)
