"""The quarter car's modes, frequency response, covariance and best damping, against analysis."""

import math
from pathlib import Path

import control
import numpy as np
import pytest
from matplotlib.axes import Axes
from scipy import io, signal

import om2rt

SOURCE = Path(__file__).parents[2] / "examples" / "studies" / "QuarterCar.mo"
BODY, WHEEL, K, D, TYRE = 400, 40, 2e4, 1500, 2e5
TOTAL = BODY + WHEEL
POLYNOMIAL = [BODY * WHEEL, TOTAL * D, TOTAL * K + BODY * TYRE, D * TYRE, K * TYRE]
ROAD = 1e-3
MOST_COMFORT = K * math.sqrt(TOTAL / TYRE)


def variances(d):
    """The integrals of the squared transfer functions from the road's rate."""
    load = TOTAL**3 * K**2 - 2 * BODY * WHEEL * TOTAL * K * TYRE + BODY**2 * WHEEL * TYRE**2
    return {
        "aBody": ROAD * (TOTAL * K**2 + TYRE * d**2) / (2 * d * BODY**2),
        "travel": ROAD * TOTAL / (2 * d),
        "load": ROAD * (load + TOTAL**2 * TYRE * d**2) / (2 * d * BODY**2),
    }


@pytest.fixture(scope="module")
def car():
    return om2rt.build(SOURCE)


@pytest.fixture(scope="module")
def linear(car):
    return car.instantiate().linearize()


def test_states_that_are_not_named_are_held(car, cli):
    """With the wheel held, the body swings on its spring alone."""
    body = car.instantiate().linearize(states=["vB*", "travel"], outputs="aBody")
    assert body.states == ["travel", "vBody"]
    assert pytest.approx(np.array([[K, -D]]) / BODY) == body.C
    assert np.poly(body.eigenvalues) == pytest.approx([1, D / BODY, K / BODY])
    locus = om2rt.root_locus(car, "d", [0, 100], states=body.states)
    assert locus.eigenvalues.real.sum(axis=1) == pytest.approx([0, -100 / BODY], abs=1e-9)
    found = cli("linearize", SOURCE, "--states", "vBody", "--vary", "d=400,800", "--json").json
    assert [point["modes"][0]["real"] for point in found["locus"]] == pytest.approx([-1, -2])
    with pytest.raises(om2rt.Error, match=r"No state matches vBdy\. Did you mean vBody"):
        car.instantiate().linearize(states="vBdy")


def test_the_plot_of_a_locus_can_leave_out_fast_modes(car, cli, monkeypatch, tmp_path):
    drawn = []
    monkeypatch.setattr(Axes, "scatter", spying(Axes.scatter, drawn))
    om2rt.root_locus(car, "d", [D]).plot(tmp_path / "locus.svg", slower_than=10)
    bounce = max(np.roots(POLYNOMIAL).real)
    assert drawn[0][np.isfinite(drawn[0])] == pytest.approx([bounce, bounce])
    words = ["linearize", SOURCE, "--slower-than", "1"]
    assert "Add --vary and --plot" in cli(*words, status=2).err
    assert "No mode decays" in cli(*words, "--vary", "d=1500,2000", "--plot", "a.svg", status=1).err


def spying(scatter, drawn):
    def spy(axes, x, *more, **options):
        drawn.append(x)
        return scatter(axes, x, *more, **options)

    return spy


def test_modes(linear):
    roots = sorted((root for root in np.roots(POLYNOMIAL) if root.imag > 0), key=abs)
    assert [mode.eigenvalue for mode in linear.modes] == pytest.approx(roots, rel=1e-10)
    bounce, hop = linear.modes
    assert bounce.frequency == pytest.approx(abs(roots[0]) / math.tau)
    assert hop.damping == pytest.approx(-roots[1].real / abs(roots[1]))
    assert (set(bounce.states), set(hop.states)) == ({"vBody", "travel"}, {"vWheel", "squash"})


def test_frequency_response_also_in_scipy_and_control(linear):
    hertz = np.geomspace(0.1, 50, 7)
    s, row = 1j * math.tau * hertz, linear.outputs.index("aBody")
    expected = s * TYRE * (D * s + K) / np.polyval(POLYNOMIAL, s)
    assert linear.response(hertz)[:, row, 0] == pytest.approx(expected, rel=1e-9)
    system = linear.to_control()
    assert system["aBody", "vRoad"](s) == pytest.approx(expected, rel=1e-9)
    assert control.isctime(system) and system.state_labels == linear.states


def test_scipy_repeats_the_run(car, linear):
    result = car.simulate(tolerance=1e-10)
    start = [linear.operating_point[name] for name in linear.states]
    _, outputs, _ = signal.lsim(linear.to_scipy(), None, result.time, start)
    assert outputs[:, linear.outputs.index("aBody")] == pytest.approx(result["aBody"], abs=1e-6)


def test_covariance(linear):
    covariance = linear.covariance({"vRoad": ROAD})
    found = dict(zip(linear.outputs, np.diag(covariance.outputs), strict=True))
    assert found == pytest.approx(variances(D), rel=1e-9)
    assert covariance.deviations["squash"] == pytest.approx(math.sqrt(variances(D)["load"]) / TYRE)


def test_best_damping_by_a_fit(cli):
    """By Parseval's theorem, the energy after a kerb is in proportion to the variance on a road."""
    words = ["--vary", "d=100:4000", "--minimize", "integral(aBody^2)", "--stop", 15]
    found = cli("fit", SOURCE, *words, "--json", "--plot", "best.svg").json
    assert found["parameters"] == {"d": pytest.approx(MOST_COMFORT, rel=1e-3)}
    energy = 0.02**2 * variances(MOST_COMFORT)["aBody"] / ROAD
    assert found["objective"] == pytest.approx(energy, rel=1e-3)
    assert "d [N.s/m]" in (cli.folder / "best.svg").read_text()


def test_best_damping_by_the_covariance_over_a_locus(cli):
    words = ["--vary", "d=900:980:81", "--noise", f"vRoad={ROAD}", "--json", "-o", "locus.csv"]
    found = cli("linearize", SOURCE, *words, "--plot", "locus.svg").json
    best = min(found["locus"], key=lambda point: point["deviations"]["aBody"])
    assert (best["value"], found["crossings"]) == (round(MOST_COMFORT), [])
    table = np.genfromtxt(cli.folder / "locus.csv", delimiter=",", names=True)
    assert table["deviationload"] ** 2 == pytest.approx(variances(table["d"])["load"])
    assert "standard deviation" in (cli.folder / "locus.svg").read_text()


def test_the_command_gives_matrices_with_names(cli, linear):
    found = cli("linearize", SOURCE, "--noise", f"vRoad={ROAD}", "--json", "-o", "car.mat").json
    saved = io.loadmat(cli.folder / "car.mat", simplify_cells=True)
    for key in "ABCD":
        assert found[key] == getattr(linear, key).tolist()
    assert saved["A"].tolist() == found["A"] and list(saved["states"]) == found["states"]
    assert [mode["frequency"] for mode in found["modes"]] == [m.frequency for m in linear.modes]
    assert found["covariance"]["deviations"]["travel"] ** 2 == pytest.approx(variances(D)["travel"])


def test_the_command_for_people(cli):
    words = ["--to", "aBody", "--noise", "vRoad=1e-3", "--plot", "bode.svg", "-o", "car.npz"]
    shown = cli("linearize", SOURCE, *words).out
    assert "1.0846   23.14%" in shown and "der(vWheel)" in shown
    picture = (cli.folder / "bode.svg").read_text()
    assert "From vRoad" in picture and ">0.1<" in picture and "mathdefault" not in picture
    assert np.load(cli.folder / "car.npz")["outputs"].tolist() == ["aBody"]


def test_the_example_data_give_back_their_parameters(car):
    found = om2rt.fit(car, {"d": (100, 4000), "k": (1e4, 5e4)}, data=SOURCE.with_name("kerb.csv"))
    for name, value in (("d", 1100), ("k", 23000)):
        assert 0.95 * value < found.intervals[name][0] < value < found.intervals[name][1]


def test_notebooks_and_pandas(car, linear):
    result = car.simulate()
    frame = result.to_pandas()
    assert frame.index.name == "time" and frame.attrs["units"]["load"] == "N"
    assert frame["load"].tolist() == result["load"].tolist() and frame["d"].iloc[-1] == D
    for thing in (result, linear.covariance({"vRoad": 1})):
        assert thing._repr_png_().startswith(b"\x89PNG")
    assert car.simulate(record=[])._repr_png_() is None
