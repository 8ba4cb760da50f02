"""OM2RT.Tyres against analysis, and against the Magic Formula of commonroad-vehicle-models."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from vehiclemodels.parameters_vehicle2 import parameters_vehicle2
from vehiclemodels.utils import tire_model

import om2rt

G, RADIUS, STIFFNESS = 9.81, 0.344, 158294.14
DX, DY, KX, KY = 1.1739, 1.0489, 22.303, 21.92
LAWS = ("magic", "weighted", "table", "bike")
seeded = settings(max_examples=40)


@pytest.fixture(scope="module")
def benches():
    return om2rt.build(Path(__file__).parent / "models" / "TyreBenches.mo")


@pytest.fixture(scope="module")
def stand(benches):
    """Return a function that moves the tyres in some way for some time."""
    sim = benches.instantiate(solver="rk2", step=1e-3)
    rest = sim.snapshot()

    def move(time=0.6, load=3000, kappa=0, **inputs):
        sim.restore(rest)
        z = inputs.setdefault("z", RADIUS - load / STIFFNESS)
        vx = inputs.setdefault("vx", 20)
        inputs.setdefault("spin", (vx + kappa * abs(vx)) / z)
        for name, value in inputs.items():
            sim[name] = value
        sim.advance(time)
        return sim

    return move


def forces(sim, tyre):
    return np.array([sim[f"{tyre}.f{axis}"] for axis in "xyz"])


def cart(benches, solver="rk2", **parameters):
    own = {f"cart.{name}": value for name, value in parameters.items()}
    step = {} if solver == "dassl" else {"step": 1e-3}
    return benches.instantiate(solver=solver, parameters=own, **step)


@pytest.fixture(scope="module")
def published():
    """The package's tyre without what makes it lopsided."""
    tyre = parameters_vehicle2().tire
    for name in ("p_hx1", "p_vx1", "r_hx1", "r_hy1", "r_by3", "r_vy1", "r_vy3"):
        setattr(tyre, name, 0)
    return tyre


@pytest.mark.parametrize("slip", [-1, -0.3, -0.1, -0.01, 0.002, 0.05, 0.15, 0.8])
def test_pure_slip_gives_the_published_curves(stand, published, slip):
    along = tire_model.formula_longitudinal(-slip, 0, 3000, published)
    assert forces(stand(kappa=slip), "magic") == approx([along, 0, 3000], abs=1e-6)
    across = tire_model.formula_lateral(slip, 0, 3000, published)[0]
    sim = stand(vy=20 * slip)
    assert forces(sim, "magic") == approx([0, across, 3000], abs=1e-6)
    assert sim["magic.alpha"] == approx(np.arctan(slip))


@pytest.mark.parametrize(("kappa", "side"), [(0.03, 0.02), (-0.1, 0.08), (0.2, -0.15), (-1, 0.1)])
def test_weighted_slips_combine_as_published(stand, published, kappa, side):
    along = tire_model.formula_longitudinal(-kappa, 0, 3000, published)
    across, mu = tire_model.formula_lateral(side, 0, 3000, published)
    expected = [
        tire_model.formula_longitudinal_comb(-kappa, side, along, published),
        tire_model.formula_lateral_comb(-kappa, side, 0, mu, 3000, across, published),
    ]
    sim = stand(kappa=kappa, vy=20 * side)
    assert forces(sim, "weighted")[:2] == approx(expected, abs=1e-6)
    assert forces(sim, "magic")[:2] == approx(expected, abs=0.15 * 3000)


def test_the_camber_stiffness_is_the_published_one(stand, published):
    at = [tire_model.formula_lateral(0, lean, 1, published)[0] for lean in (1e-3, 2e-3)]
    sim = stand(lean=0.01, spin=20 * np.cos(0.01) / 0.325, z=0.325)
    assert sim["magic.fy"] / sim["magic.fz"] / 0.01 == approx(np.diff(at)[0] / 1e-3, rel=0.01)


def test_a_table_gives_its_points_and_lines_between_them(stand):
    assert forces(stand(kappa=-0.1), "table") == approx([-3390, 0, 3000])
    assert forces(stand(vy=1, load=4500), "table") == approx([0, -3490, 4500], abs=1e-6)
    both = stand(kappa=0.06, vy=-20 * 0.08, load=6000)  # which together are a slip of 0.1
    assert forces(both, "table")[:2] == approx([0.6 * 6440, 0.8 * 5800])


def test_a_table_takes_its_points_from_a_config(benches):
    points = [[0, 0, 0], [0, 4000, 0], [0.15, 0, 0], [0.15, 4000, 2000]]
    sim = benches.extend(tables={"table.lateral": points}).instantiate(solver="rk2", step=1e-3)
    sim["vx"], sim["vy"], sim["spin"] = 20, 1.5, 20 / 0.32
    sim.advance(0.6)
    assert sim["table.fy"] / sim["table.fz"] == approx(-0.25)


def test_friction_lowers_the_peak_and_leaves_the_stiffness(stand):
    ice = {"x": 1010, "y": 2}
    peak = max(stand(0.2, kappa=k, **ice)["magic.fx"] for k in np.linspace(0.03, 0.06, 16))
    assert peak == approx(0.3 * DX * 3000, rel=1e-3)
    assert stand(kappa=0.3 * 0.15, **ice)["table.fx"] == approx(0.3 * 3520)
    sim = stand(kappa=1e-5, **ice)
    assert [sim["magic.fx"], sim["table.fx"]] == approx([KX * 0.03, 1280 / 0.02 * 1e-5], rel=1e-4)


@pytest.mark.parametrize("speed", [25, 50, -25])
def test_forces_build_up_over_the_relaxation_lengths(stand, speed):
    sim = stand(0.4 / abs(speed), vx=speed, vy=1e-4 * abs(speed), kappa=1e-4)
    shares = forces(sim, "magic")[:2] / (3000 * 1e-4 * np.array([KX, -KY]))
    assert shares == approx(1 - np.exp([-0.4 / 0.25, -1]), rel=0.01)


@pytest.mark.parametrize("way", [1, -1])
def test_the_moments(stand, way):
    sim = stand(vx=20 * way, vy=0.02)
    fy, height = sim["magic.fy"], RADIUS - 3000 / STIFFNESS
    assert sim["magic.mz"] == approx(-way * 0.025 * fy, rel=1e-3)
    overturning, rolling = 1.64307e-5 * fy * 3000, -way * 0.012 * 3000 * height
    assert sim["magic.t"] == approx([overturning + height * fy, rolling, sim["magic.mz"]])
    assert sim["magic.sliding"] == 0
    sim = stand(vx=20 * way, vy=10)
    assert abs(sim["magic.mz"]) < 0.01 * 0.025 * 3000
    assert sim["magic.sliding"] == 1


@pytest.mark.parametrize("lean", [0.05, -0.8])
def test_a_crowned_tyre_leans(stand, lean):
    z = 0.06 + 0.276 * np.cos(lean) - 0.01
    arm = np.array([0, 0.276 * np.sin(lean), -z])  # straight under the crown's centre
    axis = np.array([0, np.cos(lean), np.sin(lean)])
    sim = stand(z=z, lean=lean, spin=-20 / np.cross(axis, arm)[0])
    thrust = -1300 * 1.15 * np.sin(1.3 * np.arctan(1.121 * np.sin(lean) / (1.3 * 1.15)))
    assert sim["bike.f"] == approx([0, thrust, 1300], abs=1e-6)
    assert sim["bike.camber"] == approx(lean)
    own = sim["bike.my"] * axis + [0, 0, sim["bike.mz"]]
    assert sim["bike.t"] == approx(np.cross(arm, sim["bike.f"]) + own)
    assert sim["bike.mz"] == approx(-0.02 * np.sin(lean) * 1300, rel=0.25 if lean < 0 else 0.01)


def test_the_load_never_pulls_and_sets_in_without_a_jump(stand):
    assert stand(0, z=0.324, vz=-1)["magic.fz"] == approx(0.02 * STIFFNESS + 150)
    assert stand(0, z=0.343, vz=5)["magic.fz"] == 0
    assert stand(0, z=RADIUS - 1e-9, vz=-5)["magic.fz"] < 1e-3
    sim = stand(z=0.4, kappa=1, vy=3)
    assert not np.any([sim[f"{tyre}.{load}"] for tyre in LAWS for load in "ft"])
    assert sim["magic.sliding"] == 0


def some(largest):
    return st.one_of(st.just(0.0), st.floats(-largest, largest), st.floats(-0.3, 0.3))


motions = st.fixed_dictionaries(
    {"vx": some(70), "vy": some(30), "spin": some(300), "z": st.floats(0.28, 0.335)}
)


@seeded
@given(motions, st.sampled_from([0.002, 0.03, 0.5]), some(1.57), some(20), some(3))
def test_forces_are_finite_and_within_the_friction_ellipse(stand, motion, time, lean, rate, vz):
    sim = stand(time, **motion, lean=lean, w=[rate, -rate, rate], vz=vz)
    assert np.isfinite([sim[f"{tyre}.{load}"] for tyre in LAWS for load in "ft"]).all()
    for tyre, peaks in (("magic", (DX, DY)), ("bike", (1.2, 1.15))):
        *along, load = forces(sim, tyre)
        assert np.hypot(*np.divide(along, peaks)) <= load * (1 + 1e-9)


@seeded
@given(motions)
def test_a_steady_tyre_never_gives_energy(stand, motion):
    sim = stand(**motion)
    for tyre in LAWS:
        power = sim[f"{tyre}.f"] @ sim["v"] + sim[f"{tyre}.t"][1] * motion["spin"]
        assert power <= 1e-6


@seeded
@given(motions, some(0.5), st.floats(-3, 3))
def test_it_is_the_same_mirrored_reversed_and_turned(stand, motion, lean, yaw):
    def loads(**changes):
        sim = stand(0.05, **motion | {"lean": lean} | changes)
        return np.array([[*forces(sim, tyre), sim[f"{tyre}.mz"]] for tyre in LAWS])

    plain = approx(loads(), abs=1e-5)
    assert loads(vy=-motion["vy"], lean=-lean) * [1, -1, 1, -1] == plain
    assert loads(vx=-motion["vx"], spin=-motion["spin"]) * [-1, 1, 1, -1] == plain
    assert loads(yaw=yaw) == plain


@pytest.mark.parametrize("solver", ["rk2", "rk4"])
@pytest.mark.parametrize("mass", [275, 1200])
def test_a_braked_wheel_holds_on_a_slope_like_a_spring(benches, solver, mass):
    sim = cart(benches, solver, hold=1, pull=[0.3, 0.2], m=mass)
    sim.advance(4)
    place = sim["cart.r"]
    give = 0.3 * mass * G * place[2] ** 2 / 4e5  # of the brake
    assert place[:2] == approx([0.3 * 0.25 / KX + give, 0.2 * 0.4 / KY], rel=0.25)
    sim.advance(4)
    assert sim["cart.r"] == approx(place, abs=1e-5)
    assert sim["cart.v"] == approx([0, 0, 0], abs=1e-6)


def test_it_slides_down_a_slope_that_is_too_steep(benches):
    sim = cart(benches, hold=1, pull=[0, 1.2])
    sim.advance(2)
    assert sim["cart.v"][1] > (1.2 - DY) * G * 2


def test_after_a_locked_stop_it_springs_back_no_more_than_its_carcass_gave(benches):
    own = {"cart.hold": 1, "cart.speed": 10}
    run = benches.simulate(stop=4, solver="rk2", step=1e-3, parameters=own, record="cart.r*")
    way = run["cart.r[1]"]
    locked = DX * np.sin(1.6411 * np.arctan(11.58 - 0.46403 * (11.58 - np.arctan(11.58))))
    assert way.max() == approx(10**2 / (2 * locked * G), rel=0.01)
    assert way.max() - way[-1] < 0.02
    assert np.ptp(way[run.time > 3]) < 1e-5


@pytest.mark.parametrize("solver", ["rk2", "dassl"])
def test_a_driven_wheel_goes_through_standstill_into_reverse(benches, solver):
    sim = cart(benches, solver, torque=-300, speed=5)
    radius = RADIUS - 275 * G / STIFFNESS
    mass = 275 + 1.7 / radius**2
    slowing, backing = ((300 / radius + way * 0.012 * 275 * G) / mass for way in (1, -1))
    sim.advance(4)
    assert sim["cart.v"][0] == approx(-backing * (4 - 5 / slowing), rel=2e-3)


def test_a_turning_carrier_feels_the_gyroscopic_moment(stand):
    assert stand(0.1)["top.t"] == approx([1.7 * 50 * 2, 0, 0])
