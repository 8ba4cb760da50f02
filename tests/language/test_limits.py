"""What docs/language.md promises of errors, memory and text, with values from analysis."""

from pathlib import Path

import pytest

import om2rt

MODELS = Path(__file__).parent / "models"

TROUBLE = """model Trouble
  function element
    input Integer i;
    output Real y;
  protected
    Real v[3] = {1, 2, 3};
  algorithm
    y := v[i];
  end element;

  function ramp
    input Integer n;
    output Real v[n] = {i for i in 1:n};
  end ramp;

  function fitted
    input Integer n;
    output Real y;
  protected
    Real v[div(n, n) + 2];
  algorithm
    v := ramp(n);
    y := sum(v);
  end fitted;

  function total
    input Integer n;
    output Real y = sum(ramp(n));
  end total;

  function deep
    input Integer n;
    output Real y;
  algorithm
    y := if n == 0 then 0 else sqrt(1 + deep(n - 1));
  end deep;

  function relaxed "Each turn makes new arrays, far more in all than the arena holds"
    input Integer turns, n;
    output Real y;
  protected
    Real v[n] = ramp(n);
    Integer k = 0;
  algorithm
    for i in 1:turns loop
      v := 0.5 * v + ramp(n);
    end for;
    while k < turns loop
      v := 0.5 * v + 2 * ramp(n);
      k := k + 1;
    end while;
    y := v[n];
  end relaxed;

  function rest "Small enough to be inlined"
    input Integer n;
    output Integer y = mod(7, n);
  algorithm
    annotation(Inline = false);
  end rest;

  function stars
    input Integer n;
    output String text = "";
  algorithm
    for i in 1:n loop
      text := text + "*";
    end for;
  end stars;

  input Integer subscript(start = 1), place(start = 1), length(start = 3), count(start = 1);
  input Integer depth(start = 0), turns(start = 0), width(start = 0), divisor(start = 1);
  Real row[2] = {time, 2};
  output Real y[6] = {
    element(subscript), row[place], fitted(length), total(count), deep(depth),
    relaxed(turns, 150 + width)};
  output Integer left = rest(divisor);
  output String bar = stars(width);
end Trouble;
"""


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("subscript", 4, r"y\[1\].*subscript 4 is outside 1 to 3"),
        ("place", 3, r"y\[2\].*subscript 3 is outside 1 to 2"),
        ("place", 0, r"y\[2\].*subscript 0 is outside 1 to 2"),
        ("length", 4, r"sizes \[3\] and \[4\] do not match"),
        ("length", 0, r"Model\.mo:\d+.*[Dd]ivision by zero"),
        ("divisor", 0, r"left.*Model\.mo:\d+.*[Dd]ivision by zero"),
        ("count", -1, "negative size -1"),
        ("count", 10**8, "larger `arena`"),
        ("depth", -1, "recurs"),
        ("width", 5000, "bar.*at most 1023 bytes"),
    ],
)
def test_a_fault_in_a_function_is_an_error_with_its_cause(build_text, name, value, message):
    model = build_text(TROUBLE, "Trouble")
    with pytest.raises(om2rt.Error, match=message):
        sim = model.instantiate(solver="rk4", step=0.1, inputs={name: value})
        sim["y"], sim["left"], sim["bar"]


def test_a_larger_arena_holds_larger_arrays(build_text):
    n = 3_000_000
    sim = build_text(TROUBLE, "Trouble").instantiate(inputs={"count": n}, arena=2**27)
    assert sim["y[4]"] == n * (n + 1) / 2


def test_deep_recursion_and_long_loops_fit_the_default_arena(build_text):
    sim = build_text(TROUBLE, "Trouble").instantiate(inputs={"depth": 500, "turns": 50_000})
    assert sim["y[5]"] == pytest.approx((1 + 5**0.5) / 2)
    assert sim["y[6]"] == pytest.approx(600)


def test_strings_are_read_as_text_and_are_part_of_a_snapshot():
    sim = om2rt.build(MODELS / "Strings.mo").instantiate(solver="rk4", step=0.01)
    assert sim["label"] == 'speed in m/s² "%d" \\ ??/ */'
    sim.advance(0.2)
    with pytest.warns(om2rt.ModelWarning, match="text_digest"):
        saved = sim.snapshot()
    sim.advance(0.2)
    assert (sim["log"], sim["state"]) == ("2;3;4;", "not forward")
    sim.restore(saved)
    assert (sim["log"], sim["state"]) == ("2;", "forward in low")


def test_a_warning_comes_once_and_terminate_keeps_its_message():
    with pytest.warns(om2rt.ModelWarning, match=r"Ending\.mo:9.*y has reached 0\.5") as caught:
        result = om2rt.build(MODELS / "Ending.mo").simulate()
    assert len(caught) == 1
    assert "the limit is reached" in result.terminated
    assert result.time[-1] == pytest.approx(0.35**0.5, abs=1e-7)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            """Real x(start = 1, fixed = true); equation der(x) = -x;
            annotation(__OpenModelica_commandLineOptions = "--daeMode");""",
            "--daeMode.*Take that flag out",
        ),
        (
            "Real y; algorithm y := 0; for i in 1:3 loop y := y + floor(i * time); end for;",
            r"index of a `for`.*noEvent",
        ),
    ],
    ids=["dae-mode", "event-in-a-loop"],
)
def test_what_cannot_be_run_is_refused_with_a_way_out(build_text, text, message):
    with pytest.raises(om2rt.Error, match=message):
        build_text(f"model M {text} end M;")
