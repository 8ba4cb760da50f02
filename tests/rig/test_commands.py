"""Tuning, swapping, rewinding and stopping a rig."""

import itertools
import json
import math
import os
import signal
import time

import numpy as np
import pytest

from om2rt import Error, read_recording
from om2rt._rig.timing import Histogram
from om2rt._solver_list import SOLVERS

LAG = '<model name="a" source="Lag.mo" {}><set name="u" value="1"/></model>'
SLEEPER = """
#include <time.h>
#include "om2rt/module.h"
static om2rt_status step(om2rt_module_data *d) {
  if (d->time > 0.025 && d->time < 0.035) nanosleep(&(struct timespec){0, 300000000}, 0);
  return OM2RT_OK;
}
static const om2rt_module_type type = {OM2RT_MODULE_VERSION, sizeof type, .step = step};
const om2rt_module_type *om2rt_module_entry(void) { return &type; }
"""


def test_a_write_takes_effect_before_the_next_read_and_step(bench):
    rig = bench.open(
        LAG.format("") + '<model name="b" source="Gain.mo"/><connect from="a.gap" to="b.u"/>'
    )
    rig.write({"a.k": 3, "a.u": "2000 mV", "b.k": 10})
    assert rig["b.y"] == 60
    rig.advance(10)
    assert rig["a.y"] == pytest.approx(6 * (1 - math.exp(-1)), rel=1e-6)
    rig.write({"a.y": 2})
    assert (rig["a.square"], rig["b.y"]) == (4, 40)


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"b.u": 1}, "wired to a.y"),
        ({"a.gap": 1}, "the model computes it"),
        ({"a.y0": 1}, "Give it to a reset"),
        ({"a.k": math.nan}, "finite number"),
        ({"a.k": [1, 2]}, "one value"),
        ({"a.kk": 1}, "Did you mean k"),
        ({"a.u": 5, "a.limit": -1}, "y is over the limit"),
    ],
)
def test_a_refused_write_changes_nothing(bench, values, words):
    rig = bench.open(
        LAG.format("") + '<model name="b" source="Gain.mo"/><connect from="a.y" to="b.u"/>'
    )
    with pytest.raises(Error, match=words):
        rig.write(values)
    assert rig.advance(10).phase == "paused"
    assert rig["b.y"] == pytest.approx(1 - math.exp(-1), rel=1e-6)


def test_a_reset_keeps_what_was_tuned_and_takes_start_values(bench):
    rig = bench.open(LAG.format(""))
    rig.write({"a.k": 2, "a.u": 3, "a.y": 9})
    rig.advance(7)
    rig.reset({"a.y0": 0.5})
    assert (rig.status().time, rig["a.y"], rig["a.gap"]) == (0, 0.5, 5.5)
    with pytest.raises(Error, match="over the limit"):
        rig.reset({"a.y0": 2e9})
    assert (rig.status().phase, rig["a.y"]) == ("paused", 0.5)


@pytest.mark.parametrize("solver", SOLVERS)
def test_a_solver_takes_over_where_the_other_was(bench, solver):
    rig = bench.open(LAG.format('solver="euler" step="1ms"'))
    rig.write({"a.k": 2})
    rig.advance(5)
    reached = 2 * (1 - 0.99**50)
    rig.set_solver("a", solver)
    assert rig["a.y"] == pytest.approx(reached, rel=1e-12)
    rig.advance(5)
    factor = {"euler": 0.99**50, "mixed": 0.99**50, "implicit-euler": 1.01**-50}.get(solver)
    assert 2 - rig["a.y"] == pytest.approx((2 - reached) * (factor or math.exp(-0.5)), rel=2e-4)


@pytest.mark.parametrize("attributes", ["", 'step="30ms" thread="t"'])
def test_what_follows_a_rewind_has_the_same_bits(bench, attributes):
    rig = bench.open(
        '<source name="s" shape="sine"/>'
        '<connect from="s.y" to="a.u" delay="true" between="extrapolate"/>'
        + LAG.format(f'solver="am3" {attributes}')
    )

    def course():
        return [rig.advance(1) and rig["a.y"] for _ in range(12)]

    rig.advance(10)
    saved = rig.snapshot()
    first = course()
    rig.write({"a.T": 1, "s.frequency": 7})
    rig.set_solver("a", "euler")
    rig.reset()
    rig.rewind(saved)
    assert (rig.status().time, rig.solvers, rig.given) == (0.1, {"a": "am3"}, {})
    assert course() == first and len(set(first)) > 3
    with pytest.raises(Error, match="no snapshot 9"):
        rig.rewind(9)


@pytest.mark.parametrize("thread", ["", 'thread="t"'])
def test_a_failure_names_its_module_and_a_reset_mends_it(bench, thread):
    rig = bench.open(LAG.format(f'step="50ms" {thread}') + '<set name="a.limit" value="0.5"/>')
    status = rig.advance(100)
    assert (status.phase, status.time) == ("failed", pytest.approx(0.1))
    assert "The module a has failed" in status.message and "over the limit" in status.message
    with pytest.raises(Error, match="The run is over"):
        rig.run()
    rig.reset({"a.limit": 5})
    assert rig.advance(100).phase == "paused"


def test_terminate_is_a_normal_end(bench, cli):
    ran = cli("run", "Lag.mo", "--headless", "--fast", "--set", "finish=0.25", "-o", "r.csv")
    assert "The module Lag has ended the run: Enough" in ran.out
    assert np.loadtxt(bench.folder / "r.csv", delimiter=",", skiprows=1)[-1, 0] in (0.25, 0.251)


def test_a_view_keeps_the_peaks_between_its_rows(bench):
    rig = bench.open(
        '<source name="s" shape="noise"/><recorder file="all.csv"/>', 'step="1ms" stop="20"'
    )
    view = rig.watch([rig.plan.scalar("s.y")], 50, 16)  # which is full long before the end
    rig.advance(10_000)
    rows = view.drain()
    rig.advance(10_000)
    rig.close()
    rows = np.frombuffer(rows + view.drain()).reshape(-1, 4)
    every = np.loadtxt(bench.folder / "all.csv", delimiter=",", skiprows=1)
    assert len(rows) == 32
    for before, row in itertools.pairwise(rows):
        part = every[(every[:, 0] > before[0]) & (every[:, 0] <= row[0]), 1]
        assert (row[1], row[2], row[3]) == (min(*part, row[1]), max(*part, row[2]), part[-1])
    assert rows[:, 2].max() == every[every[:, 0] <= rows[-1, 0], 1].max()


def test_the_clock_never_runs_ahead_and_the_report_has_its_figures(bench, cli):
    began = time.monotonic()
    cli("run", "Lag.mo", "--headless", "--stop", "0.5", "--speed", "0.25", "--report", "r.json")
    assert time.monotonic() - began > 2
    report = json.loads((bench.folder / "r.json").read_text())
    assert (report["step"], report["steps"], report["state"]) == (1e-3, 500, "ended")
    assert report["real_time_factor"] > 0 and 0 <= report["overruns"] <= 500
    for figures in (report["step_time_us"], report["lateness_us"]):
        assert 0 < figures["median"] <= figures["p99"] <= figures["max"]


@pytest.mark.parametrize("policy", ["catch-up", "slip", "stop"])
def test_the_policy_on_overrun(bench, policy):
    bench.write("sleeper.c", SLEEPER)
    body = f'<clock on-overrun="{policy}" priority="0"/><c-module name="s" source="sleeper.c"/>'
    rig = bench.open(body, speed=1)
    began = time.monotonic()
    status = rig.advance(30)
    if policy == "stop":
        assert status.phase == "failed" and "after its deadline" in status.message
    elif policy == "slip":  # The time that was lost stays lost.
        assert time.monotonic() - began > 0.3 + 0.26 and status.overruns >= 1
    else:  # Each step is late, since the deadlines have not moved.
        assert status.overruns >= 27


def test_a_slow_clock_does_not_hold_up_a_pause_or_the_end(bench):
    rig = bench.open(LAG.format('solver="dassl"'), 'step="1h"', speed=1)
    rig.run()
    rig.pause()
    rig.run()
    rig.close()
    assert rig.status().phase == "ended" and rig.status().cycle <= 2


def test_what_the_system_refuses_is_said(bench, monkeypatch):
    def refuse(*arguments):
        raise PermissionError

    cpu = min(os.sched_getaffinity(0))
    body = f'<clock cpu="{cpu}" lock-memory="false"/><thread name="t" cpu="4095"/>' + LAG.format(
        'thread="t"'
    )
    monkeypatch.setattr(os, "sched_setscheduler", refuse)
    rig = bench.open(body, speed=1)
    assert os.sched_getaffinity(rig._host.thread_ids()[0]) == {cpu}
    assert (rig.report()["priority"], rig.report()["cpu"]) == (0, cpu)
    priority, processor = rig.granted.refusals
    assert "priority is not permitted" in priority and "processor 4095" in processor


def test_ctrl_c_ends_an_endless_run_in_order(bench, cli):
    bench.config(LAG.format("") + '<recorder file="r.om2rec"/>')
    process = cli.start("run", "rig.xml", "--headless")
    while not (bench.folder / "r.om2rec").exists() or "has 0" in cli("recording", "r.om2rec").out:
        assert process.poll() is None
    process.send_signal(signal.SIGINT)
    assert "Wrote r.om2rec" in cli.finish(process, 0).out
    assert "no end" not in cli("recording", "r.om2rec").out


def test_a_histograms_quantiles_are_within_a_bin():
    times = np.random.default_rng(0).lognormal(10, 2, 5000).astype(np.int64)
    shifts = np.maximum(np.log2(np.maximum(times, 1)).astype(int) - 6, 0)
    bins = np.bincount(64 * shifts + (times >> shifts), minlength=2560)
    histogram = Histogram(times.sum(), times.max(), bins)
    for share in (0.01, 0.5, 0.99, 1):
        exact = np.quantile(times, share, method="inverted_cdf")
        assert histogram.quantile(share) == pytest.approx(exact, rel=1 / 128)


def test_a_change_of_speed_does_not_skip_the_wait(bench):
    rig = bench.open(LAG.format('solver="dassl"'), 'step="1h"', speed=1)
    rig.run()
    for speed in (2, 0.5, 1, 3):
        rig.set_speed(speed)
    assert rig.status().time == 0


def test_a_tolerance_on_the_command_line_beats_the_config_and_is_replayed(bench, cli):
    config = bench.config(LAG.format('tolerance="0.01"'), 'step="50ms" stop="0.5"')
    errors = []
    for words in ([], ["--tolerance=1e-10"]):
        cli("run", config, "--headless", "--fast", "--solver=dassl", "-o", "a.om2rec", *words)
        run = read_recording(bench.folder / "a.om2rec")
        errors.append(abs(run["a.y"] - (1 - np.exp(-run.time / 0.1))).max())
    assert errors[1] < 1e-8 and errors[0] > 1e-4
    cli("replay", "a.om2rec")
