"""Time, events, caps, snapshots and long calls of an instance."""

import math
import os
import pickle
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import om2rt
from om2rt._solver_list import SOLVERS

OWN = [name for name, solver in SOLVERS.items() if not solver.plugin]

pytestmark = pytest.mark.filterwarnings("ignore:.*p is:om2rt.ModelWarning")


def bits(model, sim):
    return {name: repr(sim[name]) for name in model.variables}


# Time


@pytest.mark.parametrize("solver", ["euler", "dassl"])
@pytest.mark.parametrize(("start", "step"), [(0, 0.1), (0.3, 1e-3), (-7.7, 1 / 3), (1e6, 0.007)])
def test_step_i_ends_at_start_plus_i_steps(crowd, solver, start, step):
    parameters = {"period": 0.3, "speed": 1}
    sim = crowd.instantiate(solver=solver, start=start, step=step, parameters=parameters)
    for i in range(1, 1001):
        sim.step()
        assert sim.time == start + i * step
    sim.advance(1000 * step)
    assert sim.time == start + 2000 * step


@pytest.mark.parametrize("solver", [name for name in OWN if SOLVERS[name].fixed_step])
def test_a_state_that_decays_ends_at_zero_and_not_among_the_subnormal_numbers(lag, solver):
    sim = lag.instantiate(solver=solver, step=0.05)
    sim.advance(250)
    assert 1e-250 < sim["x"] < 1e-200  # about exp(-500)
    sim.advance(250)
    assert sim["x"] == 0


def test_advance_takes_a_whole_number_of_steps(lag):
    sim = lag.instantiate(solver="euler", step="1ms")
    for duration in (0.1 + 0.2, "200ms", 1, 0, np.float32(0.5), 2.001 - 2):
        sim.advance(duration)
    assert sim.statistics["steps"] == 2001
    for duration, message in [
        (0.0015, "1.5 steps"),
        (1e-7, "whole number"),
        (-1, "cannot go back"),
        (1e300, r"2\^46"),
        (math.nan, "must be a time"),
        (None, "must be a time"),
    ]:
        with pytest.raises(om2rt.Error, match=message):
            sim.advance(duration)
    assert sim.statistics["steps"] == 2001


def test_euler_is_the_textbook_recurrence_with_one_evaluation_a_step(lag):
    h, x = 2**-6, 1.0
    sim = lag.instantiate(solver="euler", step=h)
    for i in range(100):
        sim["u"] = u = math.cos(i)
        sim.step()
        x += h * ((u - x) / 0.5)
        assert sim["y"] == pytest.approx(2 * x + u, rel=1e-14, abs=1e-15)
    assert sim.statistics["evaluations"] == 100


@pytest.mark.parametrize("solver", OWN)
def test_single_steps_long_calls_and_reads_give_the_same_bits(everything, solver):
    read, unread = (everything.instantiate(solver=solver, step=0.004) for _ in range(2))
    size = len(read._states()[0]) // 8
    for u in (0.0, 0.5, -1.0):
        read["u"] = unread["u"] = u
        unread.advance(0.4)
        for _ in range(100):
            read["y"], read["unused"], read._jacobian(np.empty((size, size)))
            read.step()
    assert bits(everything, read) == bits(everything, unread)


# Events


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("solver", ["euler", "rk4", "dassl"])
def test_events_crowded_into_a_step(crowd, solver):
    sim = crowd.instantiate(solver=solver, step=0.1, parameters={"speed": 903, "period": 1e-4})
    sim.step()
    assert (sim["hits"], sim["ticks"]) == (90, 1001)
    assert (sim["x"], sim["area"]) == pytest.approx((0.8, 1), abs=1e-4)


def test_the_cap_on_events_is_counted_and_reported_once(crowd):
    sim = crowd.instantiate(solver="rk4", step=0.01, parameters={"speed": 1030}, max_events=4)
    with pytest.warns(om2rt.ModelWarning, match="more than 4 state events") as warnings:
        sim.step()
        assert (sim["hits"], sim.statistics["events_cut"]) == (3, 1)  # a bounce is two events
        sim.advance(0.2)
    assert len(warnings) == 1
    assert warnings[0].filename == __file__
    assert sim.statistics["events_cut"] > 1


@pytest.mark.filterwarnings("ignore:.*cut short")
@pytest.mark.parametrize("cap", [0, 3, None])
def test_chattering_cannot_stall_a_fixed_step(crowd, cap):
    sim = crowd.instantiate(solver="rk4", step=1e-3, parameters={"push": 1}, max_events=cap)
    for _ in range(30):
        before = sim.statistics["events"]
        sim.step()
        assert sim.statistics["events"] - before <= (250 if cap is None else cap) + 1
    assert sim.statistics["events_cut"] >= 10
    assert abs(sim["s"]) <= 1.01e-3


def test_chattering_under_a_variable_step_is_named(crowd):
    with pytest.raises(om2rt.Error, match=r"chatters at time 0\.0105"):
        crowd.instantiate(step=0.1, parameters={"push": 1}).step()


def test_time_events_without_end_are_named(crowd):
    with pytest.raises(om2rt.Error, match="time events pile up"):
        crowd.instantiate(solver="rk4", step=0.1, parameters={"period": 1e-12}).step()


def test_the_cap_on_event_iterations(crowd):
    def passes(depth, **cap):
        sim = crowd.instantiate(solver="rk4", step=1, parameters={"depth": depth}, **cap)
        sim.step()
        return sim["passes"]

    assert passes(90) == 90
    assert passes(500, max_event_iterations=510) == 500
    for depth, cap in [(500, None), (20, 10)]:
        with pytest.raises(om2rt.Error, match=r"t = 0\.5"):
            passes(depth, max_event_iterations=cap)


def test_the_cap_on_newton_iterations(lag):
    settings = {"solver": "implicit-euler", "step": 0.5, "tolerance": 1e-10}
    free = lag.instantiate(**settings, max_newton_iterations=50)
    free.advance(2)
    assert free.statistics["newton_iterations"] > 4
    assert free.statistics["newton_cut"] == 0
    capped = lag.instantiate(**settings, max_newton_iterations=1)
    with pytest.warns(om2rt.ModelWarning, match="Newton iteration had not converged"):
        capped.advance(2)
    assert capped.statistics["newton_iterations"] == 4
    assert capped.statistics["newton_cut"] > 0


def test_the_options_of_implicit_solvers_reach_them(lag, rig):
    def statistics(model, **settings):
        sim = model.instantiate(step=0.01, **settings)
        sim.advance(1)
        return sim.statistics

    for every, count in [(1, 100), (10, 10), ("once", 1)]:
        assert statistics(lag, solver="rosenbrock", jacobian_every=every)["jacobians"] == count
    for patterns, count in [("minus", 1), (["ramps", "x", "same"], 3), ([], 0)]:
        assert statistics(rig, solver="mixed", fast_states=patterns)["fast_states"] == count


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"solver": "rk44"}, "Did you mean rk4"),
        ({"step": 0}, "step must be positive"),
        ({"step": "1 parsec"}, "step must be a time"),
        ({"start": 1e18, "step": 1e-3}, "lost in the rounding"),
        ({"tolerance": 0}, "tolerance must be"),
        ({"tolerance": "tight"}, "tolerance must be"),
        ({"max_events": -1}, "between 0 and"),
        ({"max_events": 2.5}, "whole number"),
        ({"max_event_iterations": 0}, "between 1 and"),
        ({"max_event": 1}, "Did you mean max_events"),
        ({"stop": 1}, "keyword of `simulate`"),
        ({"solver": "rk4", "jacobian_every": 2}, "rk4 has no use for jacobian_every.*rosenbrock"),
        ({"solver": "rosenbrock", "jacobian_every": "never"}, 'or "once"'),
        ({"solver": "mixed", "fast_states": "y"}, "No state matches y"),
        ({"parameters": ["T", 1]}, "must map names to values"),
    ],
)
def test_bad_settings(lag, settings, message):
    with pytest.raises(om2rt.Error, match=message):
        lag.instantiate(**settings)


@pytest.mark.parametrize("solver", ["rk4", "dassl"])
def test_terminate_ends_a_step_early_until_a_restore(crowd, solver):
    sim = crowd.instantiate(solver=solver, step=0.1, parameters={"stopAt": 0.25})
    running = sim.snapshot()
    for _ in range(2):
        assert (sim.terminated, sim["atEnd"]) == (None, False)
        sim.advance(1)
        assert (sim.time, sim.terminated, sim["atEnd"]) == (pytest.approx(0.25), "enough", True)
        ended = sim.snapshot()
        for call in (sim.step, lambda: sim.update({"x": 0})):
            with pytest.raises(om2rt.Error, match=r"ended at time 0\.25.*enough"):
                call()
        sim.restore(running)
        sim.step()
    sim.restore(ended)
    with pytest.raises(om2rt.Error, match="enough"):
        sim.step()


@pytest.mark.parametrize("solver", ["euler", "rk4"])
def test_an_unstable_solver_is_named_and_the_instance_survives(lag, solver):
    sim = lag.instantiate(solver=solver, step=0.1, parameters={"T": 1e-3})
    with pytest.raises(om2rt.Error, match="a stiff solver"):
        for _ in range(1000):
            sim.step()
    assert math.isfinite(sim["x"])
    with pytest.raises(om2rt.Error, match="failed at time"):
        sim.step()
    sim.reset({"T": 1})
    sim.advance(1)
    assert sim["x"] == pytest.approx(math.exp(-1), rel=0.06)


def test_a_full_arena_is_an_error(everything):
    with pytest.raises(om2rt.Error, match="larger `arena`"):
        everything.instantiate(solver="rk4", arena=0).advance(1)


# Snapshots


@pytest.mark.parametrize("solver", OWN)
def test_a_restore_is_exact_here_and_in_another_instance(everything, solver):
    settings = {"solver": solver, "step": 0.004}
    sim = everything.instantiate(**settings, parameters={"k": 1.5})
    sim.advance(0.5)
    saved = pickle.loads(pickle.dumps(sim.snapshot()))

    def go_on(sim):
        assert sim.time == saved.time
        sim.advance(0.3)
        sim["u"] = 1
        sim.advance(0.7)
        return bits(everything, sim), sim.statistics

    expected = go_on(sim)
    sim["k"] = 3
    sim.advance(0.1)
    for each in (sim, everything.instantiate(**settings), sim):
        each.restore(saved)
        assert go_on(each) == expected


@pytest.mark.parametrize("solver", ["cvode", "ida"])
def test_a_restore_under_sundials_is_within_the_tolerance(everything, solver):
    sim = everything.instantiate(solver=solver, step=0.01, tolerance=1e-9)
    sim.advance(0.5)
    saved = sim.snapshot()
    ends = []
    for _ in range(3):
        sim.advance(1)
        ends.append([sim[name] for name in ("p", "q", "x", "px", "late", "ticks", "noise")])
        sim.restore(saved)
    assert ends[1] == pytest.approx(ends[0], abs=1e-6)
    assert ends[2] == ends[1]


def test_a_snapshot_holds_the_place_in_a_table(lag):
    sim = lag.instantiate(solver="rk4", step=0.1, inputs={"u": ([0, 1, 1, 2], [0, 1, 5, 6])})
    sim.advance(0.5)
    saved = sim.snapshot()
    sim.advance(1)
    later = sim["u"], sim["x"]
    sim.restore(saved)
    assert sim["u"] == 0.5
    sim.advance(1)
    assert (sim["u"], sim["x"]) == later
    for _ in range(2):
        with pytest.raises(om2rt.Error, match="follows a table"):
            sim["u"] = 1.0


def test_a_snapshot_that_does_not_suit_is_refused(lag, rig):
    sim = lag.instantiate(solver="rk4", step=0.1)
    for snapshot, message in [
        (lag.instantiate(solver="rk4", step=0.2).snapshot(), r"step \(0.2, not 0.1\)"),
        (lag.instantiate(solver="euler", step=0.1).snapshot(), "solver"),
        (rig.instantiate(solver="rk4", step=0.1).snapshot(), r"model \(Rig, not Lag\)"),
        (b"bytes", "what snapshot"),
    ]:
        with pytest.raises(om2rt.Error, match=message):
            sim.restore(snapshot)
    with pytest.raises(om2rt.Error, match="another module"):
        sim._load(sim._save()[:-1])


# Threads and long calls


@pytest.mark.parametrize("solver", ["rk4", "cvode"])
def test_64_instances_on_8_python_threads(everything, solver):
    def run(number):
        sim = everything.instantiate(solver=solver, step=0.01, parameters={"k": 1 + number / 64})
        for i in range(3):
            sim["u"] = i
            sim.advance(0.1)
        return bits(everything, sim)

    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(run, range(64)))
    assert together == list(map(run, range(64)))
    assert len({values["p"] for values in together}) == 64


@pytest.mark.parametrize("solver", ["euler", "dassl"])
def test_a_long_call_lets_other_threads_run_and_stops_at_ctrl_c(crowd, solver):
    settings = {"solver": solver, "step": 1e-3, "parameters": {"speed": 100, "period": 0.0007}}
    sim = crowd.instantiate(**settings)
    refusals = []

    def interrupt():
        while not refusals:
            try:
                sim["x"]
            except om2rt.Error as error:
                refusals.append(str(error))
        os.kill(os.getpid(), signal.SIGINT)

    sim["x"]
    other = threading.Thread(target=interrupt)
    other.start()
    with pytest.raises(KeyboardInterrupt):
        sim.advance(1e9)
    other.join()
    assert "busy in another call" in refusals[0]

    sim.step()
    unbroken = crowd.instantiate(**settings)
    unbroken.advance(sim.time)
    assert bits(crowd, sim) == bits(crowd, unbroken)


# What the analysis asks for


def test_the_jacobian_at_the_current_point(lag):
    sim = lag.instantiate(solver="rk4", step=0.1, inputs={"supply": 9})
    sim.advance(0.3)
    matrix = np.empty((2, 2))
    sim._jacobian(matrix)
    assert lag._module.state_names == ("x", "z")
    assert matrix == pytest.approx(np.array([[-2, 0], [6 * sim["x"], 0]]), rel=1e-9)
    assert np.frombuffer(sim._states()[0]).tolist() == [sim["x"], sim["z"]]


def test_timed_steps_count_their_events_and_stop_at_the_end(crowd):
    sim = crowd.instantiate(solver="rk4", step=0.01, parameters={"speed": 200, "stopAt": 0.026})
    records = np.zeros((5, 2), dtype=np.int64)
    assert sim._timed_steps(5, records) == 3
    assert records[:, 1].tolist() == [4, 4, 3, 0, 0]  # two for a bounce, and one for the end
    assert (records[:3, 0] > 0).all()
