"""The true values, wherever omc's own simulation is wrong or coarse and so is no reference."""

from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import brentq

import om2rt

MODELS = Path(__file__).parent / "models"
each_path = pytest.mark.parametrize("optimise", [True, False], ids=["optimised", "plain"])
each_solver = pytest.mark.parametrize("solver", ["rk4", "dassl"])

MATRICES = """model Matrices
  function grid
    input Integer rows, columns;
    output Real A[rows, columns] = {{i + 10 * j for j in 1:columns} for i in 1:rows};
  end grid;

  function weigh
    input Real v[:];
    output Real y = sum(i * v[i] for i in 1:size(v, 1));
  end weigh;

  function fromTheLeft
    input Integer rows, columns;
    output Real y;
  protected
    Real v[rows] = 1:rows;
  algorithm
    y := weigh(v * grid(rows, columns));
  end fromTheLeft;

  function mirrored
    input Real A[3, 3];
    output Real S[3, 3];
  algorithm
    S := symmetric(A);
    annotation(Inline = false);
  end mirrored;

  input Integer rows(start = 1), columns(start = 1);
  Real y = fromTheLeft(rows, columns);
  Real S[3, 3] = mirrored([1, 2, rows; 4, 5, 6; 7, 8, 9]);
end Matrices;
"""

REUSED = """model Reused "Events on values that the algorithm goes on to overwrite"
  Real x(start = 0, fixed = true), wrapped, stepped;
  Integer n = if time < 0.5 then 100 else 20;
  Integer rest, halvings;
equation
  der(x) = 1;
algorithm
  wrapped := x ^ 2;
  if wrapped > 0.31 then
    wrapped := wrapped - 0.31;
  end if;
  wrapped := 0.1 * wrapped;
algorithm
  stepped := x;
  stepped := floor(3.1 * stepped);
  stepped := 0.01 * stepped;
algorithm
  rest := n;
  halvings := 0;
  while rest > 1 loop
    rest := div(rest, 2);
    halvings := halvings + 1;
  end while;
end Reused;
"""


def events(result):
    return result.time[1:][np.diff(result.time) == 0]


def between_events(result):
    return ~np.isin(result.time, events(result))


@each_path
def test_products_with_oblong_matrices_and_symmetric(build_text, optimise):
    sim = build_text(MATRICES, "Matrices", optimise=optimise).instantiate()
    for rows, columns in ((2, 5), (5, 2)):
        sim.update({"rows": rows, "columns": columns})
        i, j = np.arange(1, rows + 1), np.arange(1, columns + 1)
        assert sim["y"] == i @ np.add.outer(i, 10 * j) @ j
        assert sim["S"].tolist() == [[1, 2, rows], [2, 5, 6], [rows, 6, 9]]


@each_path
@each_solver
def test_an_algorithm_has_its_events_where_it_meets_them(build_text, optimise, solver):
    result = build_text(REUSED, optimise=optimise).simulate(solver=solver, tolerance=1e-9)
    assert events(result) == pytest.approx(sorted([0.31**0.5, 0.5, *np.arange(1, 4) / 3.1]))
    rows = between_events(result)
    t = result.time[rows]
    assert result["wrapped"][rows] == pytest.approx(0.1 * (t**2 - 0.31 * (t**2 > 0.31)))
    assert result["stepped"][rows] == pytest.approx(0.01 * np.floor(3.1 * t))
    assert list(result["halvings"][rows]) == list(np.where(t < 0.5, 6, 4))


SELECTOR = """model Selector
  input Integer place(start = 1);
  input Boolean on(start = true);
  parameter Real table[2] = {5, 7};
  Real picked = row[place], negated = -row[place], listed = table[place], chosen = pair[on];
  Real row[2] = {time, 2 + sin(time)}, pair[Boolean] = {-time, 3};
  type Gear = enumeration(low, high);
  Boolean late = time > 1.5;
  Gear gear = if late then Gear.high else Gear.low;
  Real ratios[Gear] = {time, 3 * time}, timed = pair[late], geared = ratios[gear];
  Real area(start = 0, fixed = true);
equation
  der(area) = row[place];
end Selector;
"""


@each_path
def test_inputs_booleans_and_enumerations_can_be_subscripts(build_text, optimise):
    sim = build_text(SELECTOR, optimise=optimise).instantiate(solver="rk4", step=0.01)
    names = ("picked", "negated", "listed", "chosen", "timed", "geared", "area")
    sim.advance(1)
    assert [sim[name] for name in names] == pytest.approx([1, -1, 5, 3, -1, 1, 0.5])
    sim.update({"place": 2, "on": False})
    sim.advance(1)
    second, area = 2 + np.sin(2), 2.5 + np.cos(1) - np.cos(2)
    assert [sim[name] for name in names] == pytest.approx([second, -second, 7, -2, 3, 6, area])


def test_a_sample_is_false_again_within_its_event():
    result = om2rt.build(MODELS / "Jumps.mo").simulate()
    assert not result["edges.tick"].any()
    rows = between_events(result)
    assert list(result["edges.counts[2]"][rows]) == list(1 + np.floor(4 * result.time[rows]))


def test_the_interval_of_a_sub_clock_is_right_from_its_first_tick():
    result = om2rt.build(MODELS / "Clocks.mo").simulate()
    assert result["spans"] == pytest.approx(np.tile([3 / 8, 1 / 16], (len(result.time), 1)))


def test_previous_holds_from_one_tick_to_the_next():
    result = om2rt.build(MODELS / "Clocks.mo").simulate(record=["ticks", "previous(ticks)"])
    rows = between_events(result)
    assert list(result["previous(ticks)"][rows]) == list(np.floor(8 * result.time[rows]))


@each_solver
def test_delayed_signals_and_both_sides_of_a_delayed_jump(solver):
    result = om2rt.build(MODELS / "Delays.mo").simulate(solver=solver, tolerance=1e-9)
    t = result.time
    for name, lag in (("late", 0.3), ("later", 0.55), ("varying", 0.2 + 0.1 * np.sin(2 * t))):
        assert result[name] == pytest.approx(np.sin(3 * np.maximum(t - lag, 0)) + 1, abs=1e-6)
    assert list(result["echo"][np.isclose(t, 0.613)]) == [1, 2]


@each_solver
def test_a_block_breaks_away_within_the_band_of_its_relation(solver):
    result = om2rt.build(MODELS / "Mixed.mo").simulate(solver=solver, tolerance=1e-9, stop=0.2)
    due = np.pi / 24  # 2 sin(4 t) = 1
    assert result.time[np.argmax(result["body.forward"])] == pytest.approx(due, abs=1e-9)
    in_band = np.sqrt(2 * 1e-10 / (8 * np.cos(4 * due)))
    assert due < result.time[np.argmax(result["body.mode"] == 3)] < due + 1.01 * in_band


@each_solver
def test_what_leaves_a_pipe_is_what_entered_one_length_before(solver):
    result = om2rt.build(MODELS / "Transport.mo").simulate(solver=solver, tolerance=1e-9)

    def moved(t):
        return t + 0.15 * (1 - np.cos(2 * t))

    def leaving(t):
        if moved(t) < 1:
            return np.interp(1 - moved(t), [0, 0.5, 1], [0, 1, 0.5])
        return np.sin(2 * brentq(lambda entry: moved(t) - moved(entry) - 1, 0, t))

    t = result.time
    assert result["left"] == pytest.approx(np.sin(2 * t))
    assert result["right"][::37] == pytest.approx([*map(leaving, t[::37])], abs=1e-6)
    assert result["backLeft"] == pytest.approx(np.where(t < 1.25, 3 - 1.6 * t, t - 0.25), abs=1e-6)
