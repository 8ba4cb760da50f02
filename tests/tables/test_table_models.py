"""Tables and noise in built models keep the promises of an instance."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from pytest import approx

import om2rt

HERE = Path(__file__).parent
MAPS = HERE / "models" / "Maps"
NAMES = ("x", "y", "bowl", "pulses.area", "gate.area", "pureNoise", "impureNoise")


@pytest.fixture(scope="module")
def rig():
    return om2rt.build(MAPS, "Maps.Rig")


@pytest.fixture(scope="module")
def moved(tmp_path_factory):
    """A module with table files, away from where it was built, and with its source gone."""
    place = tmp_path_factory.mktemp("tables")
    source = shutil.copytree(MAPS, place / "my source" / "Maps")
    subprocess.run(
        [sys.executable, "-m", "om2rt", "build", source, "Maps.Files", "-o", place / "built"],
        check=True,
    )
    shutil.rmtree(source.parent)
    return om2rt.load((place / "built").rename(place / "moved ü"))


def start(model, **options):
    return model.instantiate(**{"solver": "rk4", "step": 0.02, **options})


def values(sim):
    return [sim[name] for name in NAMES]


def after(sim, duration):
    sim.advance(duration)
    return values(sim)


@pytest.mark.parametrize("solver", ["euler", "rk4", "dassl", "cvode"])
def test_values_and_pulses_shorter_than_a_step(rig, solver):
    sim = start(rig, solver=solver)
    sim.advance(0.6)
    assert [sim["y"], sim["slope"], sim["bowl"]] == approx([1.2, 2, 0.61])
    sim.advance(4.4)
    assert [sim["y"], sim["slope"]] == [2, 0]
    assert [sim["pulses.area"], sim["gate.area"]] == approx([48 * 0.013, 0.013], rel=1e-5)


def test_noise_follows_the_standard_librarys_sequences(rig):
    sim = start(rig)
    assert after(sim, 0.1)[-2:] == [0.5039062821310871, 0.6036899444833346]
    assert after(sim, 0.1)[-2:] == [0.5156251248568117, 0.7822684359222472]


def test_two_instances_do_not_meet_and_reading_changes_nothing(rig):
    alone = after(start(rig), 2)
    one, other = start(rig), start(rig, parameters={"height": 5})
    for _ in range(100):
        after(one, 0.02)
        after(other, 0.04)
    assert values(one) == alone
    assert other["y"] == 5


def test_snapshots_and_reset(rig):
    sim = start(rig)
    sim.advance(0.5)
    saved, ahead = sim.snapshot(), after(sim, 2)
    for target in (sim, start(rig)):
        target.restore(saved)
        assert after(target, 2) == ahead
    sim.reset()
    assert after(sim, 2.5) == ahead


def test_a_table_follows_its_parameters_and_a_snapshot_takes_them_back(rig):
    sim = start(rig)
    sim.advance(0.5)
    saved, ahead = sim.snapshot(), after(sim, 2)
    sim.restore(saved)
    sim["height"] = 6
    assert [sim["y"], sim["slope"]] == approx([3, 6])
    changed = after(sim, 2)
    assert changed[1] == 6
    assert changed[3:] == ahead[3:]  # the other tables and the noise go on as they were
    sim.restore(saved)
    assert after(sim, 2) == ahead


@pytest.mark.parametrize(
    ("now", "knee", "pulses"), [(0.2, 0.505, 1), (0.2, 3.005, 1), (3, 4.005, 2)]
)
def test_the_events_of_a_time_table_move_with_its_parameters(rig, now, knee, pulses):
    sim = start(rig)
    sim.advance(now)
    sim["knee"] = knee
    sim.advance(5)
    assert sim["gate.area"] == approx(0.013 * pulses)


def test_a_value_that_spoils_a_table_is_refused_and_changes_nothing(rig):
    sim = start(rig)
    sim.advance(0.5)
    with pytest.raises(om2rt.Error, match="row 3 has 10 after 11"):
        sim["knee"] = 11
    assert after(sim, 2) == after(start(rig), 2.5)


def test_leaving_a_closed_table_ends_the_run(rig):
    with pytest.raises(om2rt.Error, match="outside the table, which goes from 0 to 10"):
        start(rig).advance(11)


COUNT = """
import ctypes, sys, om2rt
count = ctypes.c_long.in_dll(ctypes.CDLL(sys.argv[1]), "allocations")
sim = om2rt.load(sys.argv[2]).instantiate(solver="rk4", step=1e-3)

def cost(action, *arguments):
    before = count.value
    action(*arguments)
    return count.value - before

sim.advance(0.001)
print(cost(sim.advance, 0.001), cost(sim.advance, 9.0), cost(sim.__setitem__, "height", 3))
"""


def test_steps_allocate_nothing(rig, tmp_path):
    counter = tmp_path / "counter.so"
    subprocess.run(
        ["cc", "-shared", "-fPIC", "-o", counter, HERE / "count_allocations.c"], check=True
    )
    output = subprocess.check_output(
        [sys.executable, "-c", COUNT, counter, rig.path],
        env={**os.environ, "LD_PRELOAD": str(counter)},
    )
    one_step, many_steps, new_table = map(int, output.split())
    assert many_steps <= one_step < new_table


def test_a_moved_module_finds_its_files(moved):
    sim = start(moved)
    sim.advance(0.1)
    assert [sim["last"], sim["heading"]] == [4, "time;demand"]
    assert [sim["demand.y"], sim["y"]] == approx([0.4, 1.8])
    sim.advance(0.9)
    assert [sim["demand.area"], sim["y"]] == approx([0.125 + 1.5, 2])


def test_another_file_can_be_named_at_run_time(moved, tmp_path, monkeypatch):
    (tmp_path / "other.txt").write_text("#1\ndouble gain(2,2)\n0 0 8 16\n")
    monkeypatch.chdir(tmp_path)
    sim = start(moved)
    sim.advance(1)
    sim["gainFile"] = "other.txt"
    assert [sim["last"], sim["y"]] == [8, 4]
    with pytest.raises(om2rt.Error, match=r'table file "none\.txt": No such file'):
        start(moved, parameters={"gainFile": "none.txt"})


def test_a_uri_that_depends_on_parameters_is_resolved_in_the_module(moved, tmp_path):
    assert start(moved)["namedLast"] == 4
    with pytest.raises(om2rt.Error, match=r'no copy of "modelica://Maps/Resources/none\.txt"'):
        start(moved, parameters={"name": "none.txt"})
    (tmp_path / "my table.txt").write_text("#1\ndouble gain(2,2)\n0 0 8 16\n")
    for uri, name in (
        (f"{tmp_path.as_uri()}/", "my%20table.txt"),
        (f"{tmp_path}/", "my table.txt"),
    ):
        assert start(moved, parameters={"uri": uri, "name": name})["namedLast"] == 8
