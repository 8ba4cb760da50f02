"""The examples, held against what physics says of them."""

import math
from pathlib import Path

import DyMat
import numpy as np
import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def simulate(cli):
    def simulate(name, *words):
        cli("simulate", EXAMPLES / f"{name}.mo", *words, "-o", "r.mat")
        mat = DyMat.DyMatFile(str(cli.folder / "r.mat"))
        return {"time": mat.abscissa(2, True), **{name: mat[name] for name in mat.names()}}

    return simulate


def at(result, name, time):
    return np.interp(time, result["time"], result[name])


def test_each_example_has_a_test():
    for path in EXAMPLES.glob("*.mo"):
        assert f'simulate("{path.stem}"' in Path(__file__).read_text()


@pytest.mark.parametrize("solver", ["dassl", "rk4"])
def test_the_ball_bounces_at_the_times_of_free_fall(simulate, solver):
    result = simulate("BouncingBall", "--solver", solver)
    fall = math.sqrt(2 / 9.81)
    count = math.ceil(math.log(0.1 / (9.81 * fall), 0.7))
    expected = fall * (2 * np.cumsum(0.7 ** np.arange(count)) - 1)
    assert result["time"][1:][np.diff(result["impacts"]) > 0] == pytest.approx(expected, abs=1e-3)
    assert (result["flying"][-1], result["v"][-1]) == (0, 0)


def test_the_pendulum_keeps_its_energy(simulate):
    result = simulate("DoublePendulum")
    at_rest = -9.81 * (1.5 * 0.6 * math.cos(1.2) + 0.5 * 0.4)
    assert result["energy"] == pytest.approx(at_rest, rel=1e-4)
    assert np.ptp(result["x"]) > 1


def test_the_quarter_car_comes_to_rest_on_the_kerb(simulate):
    result = simulate("studies/QuarterCar", "--stop", "8")
    assert result["load"][0] == pytest.approx(2e5 * 0.02)
    climbed = np.sum((result["vBody"][1:] + result["vBody"][:-1]) / 2 * np.diff(result["time"]))
    assert climbed == pytest.approx(0.02, rel=1e-3)


def test_convection_settles_below_the_onset_of_chaos(simulate):
    result = simulate("studies/Lorenz", "--set", "rho=10")
    assert (abs(result["x"][-1]), result["z"][-1]) == pytest.approx((math.sqrt(24), 9))


def test_the_motor_follows_its_table(simulate):
    result = simulate("MotorControl", "--input", EXAMPLES / "MotorControl.csv")
    for time, rpm, load in ((0.39, 3000, 0), (1, 1000, 0.3)):
        speed = rpm * math.pi / 30
        assert at(result, "w", time) == pytest.approx(speed, rel=5e-3)
        assert at(result, "i", time) == pytest.approx((load + 1e-4 * speed) / 0.05, abs=0.05)
    assert result["v"].max() == 24


def test_the_cylinder_settles_where_the_forces_balance(simulate):
    result = simulate("HydraulicCylinder")
    x, push = result["x"][-1], result["pA"][-1] - result["pB"][-1]
    assert x == pytest.approx(0.3, abs=2e-3)
    assert 1.2e-3 * push == pytest.approx(5e4 * (x - 0.2), rel=1e-2)


def test_the_cylinder_is_stiff_in_its_inlet_and_holds_a_millisecond(cli):
    advice = cli("advise", EXAMPLES / "HydraulicCylinder.mo", "--step", "1ms", "--json").json
    fastest, recommended = advice["modes"][0], advice["recommended"]
    # The filter gives bulk / gallery * filter, and the open valve adds a little.
    assert fastest["real"] == pytest.approx(-1.4e9 / 5e-6 * 1e-9, rel=0.1)
    assert [state["name"] for state in fastest["states"]] == ["pInlet"]
    assert "stiff at this step because of pInlet" in recommended["advice"]
    assert (recommended["solver"], recommended["step"]) == ("rosenbrock", 0.001)
    assert recommended["error"] < 0.01
