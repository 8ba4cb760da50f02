import os
from pathlib import Path

import pytest
from pool_tasks import behave

from om2rt._analysis.outcomes import Job, Journal, Outcome
from om2rt._analysis.pool import run_jobs


@pytest.fixture
def run(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent), prepend=os.pathsep)

    def run(names, limit):
        jobs = [Job(name, None, "", [], "", {}, False) for name in names]
        return {outcome.name: outcome for outcome in run_jobs(behave, jobs, 1, limit)}

    return run


def test_a_crash_costs_one_example_and_a_sound_worker_is_kept(run):
    outcomes = run(["first", "raises", "dies", "second", "third"], 600)
    assert (outcomes["dies"].verdict, outcomes["dies"].stage) == ("crashed", "simulate")
    assert "last words" in outcomes["dies"].message
    assert "KeyError" in outcomes["raises"].message
    assert outcomes["first"].message != outcomes["second"].message == outcomes["third"].message


def test_a_hang_is_stopped(run):
    (outcome,) = run(["hangs"], 1).values()
    assert outcome.verdict == "timeout" and "--timeout" in outcome.message


def test_the_journal_passes_over_a_line_that_was_cut_and_a_changed_example(tmp_path):
    path = tmp_path / "journal"
    journal = Journal(path, {"a": "1", "b": "1", "c": "1"})
    for name in "abc":
        journal.add(Outcome(name, "match", "compare"))
    path.write_text(path.read_text()[:-20])
    assert list(Journal(path, {"a": "1", "b": "2", "c": "1"}).start(resume=True)) == ["a"]
    assert Journal(path, {"a": "1"}).start(resume=False) == {}
