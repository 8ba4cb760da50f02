"""Spectra and Lyapunov exponents, against analysis and the literature."""

import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import om2rt
from om2rt._analysis.spectra import spectra

LORENZ = Path(__file__).parents[2] / "examples" / "studies" / "Lorenz.mo"
TONES = """
model Tones
  output Real y(unit = "m") = 5 + 2 * sin(6.283185307179586 * 3.33 * time)
    + 0.25 * sin(6.283185307179586 * 20 * time) + (if time < 1 then 40 else 0);
  discrete Integer ticks(start = 0, fixed = true) "Its events add rows off the grid";
equation
  when sample(0.0003, 0.0377) then
    ticks = pre(ticks) + 1;
  end when;
  annotation(experiment(StopTime = 11, Interval = 0.005));
end Tones;
"""
PEAKS = [pytest.approx(peak, rel=1e-3) for peak in ((3.33, 2), (20, 0.25))]


def test_the_exponent_of_lorenz(cli):
    found = cli("lyapunov", LORENZ, "--json", "--plot", "exponent.svg").json
    assert found["exponent"] == pytest.approx(0.906, rel=0.03)
    assert abs(found["exponent"] - 0.906) < 4 * found["standard_error"] < 0.03
    assert f"{found['exponent']:.4g}" in (cli.folder / "exponent.svg").read_text()


@pytest.mark.parametrize(
    ("rho", "expected"),
    [(0.5, (-11 + math.sqrt(101)) / 2), (350, 0)],  # at rest, and on a limit cycle
)
def test_exponents_without_chaos(rho, expected):
    model = om2rt.build(LORENZ)
    found = om2rt.lyapunov_exponent(model, stop=400, solver="rk4", parameters={"rho": rho})
    assert found.exponent == pytest.approx(expected, abs=0.01)


def test_the_hopf_bifurcation_of_lorenz():
    start = {"x": 8, "y": 8, "z": 27}
    locus = om2rt.root_locus(om2rt.build(LORENZ), "rho", [20, 30], trim=True, parameters=start)
    assert [crossing.value for crossing in locus.crossings] == pytest.approx([470 / 19], abs=1e-8)


def test_peaks_of_a_run_with_events(build_text):
    found = build_text(TONES).simulate().spectrum("y", skip=1.1)
    assert [(peak.frequency, peak.amplitude) for peak in found.peaks["y"]] == PEAKS
    assert found.frequency[-1] == pytest.approx(100)
    assert found.density["y"].sum() * found.frequency[1] == pytest.approx(
        (4 + 0.25**2) / 2, rel=1e-3
    )
    with pytest.raises(om2rt.Error, match="no continuous states"):
        om2rt.lyapunov_exponent(build_text(TONES))


def test_the_command_takes_a_model_or_its_result(cli, build_text):
    model = build_text(TONES)
    model.simulate().save(cli.folder / "run.mat")
    model.simulate().save(cli.folder / "run.csv")
    for source in (model.path, "run.mat", "run.csv"):
        found = cli("spectrum", source, "--record", "y", "--skip", "1100ms", "--json").json
        assert [tuple(peak.values()) for peak in found["signals"]["y"]["peaks"]] == PEAKS
    cli("spectrum", "run.csv", "--resolution", 1, "-o", "lines.csv", "--plot", "lines.svg")
    assert (cli.folder / "lines.csv").read_text().splitlines()[2].startswith("1")
    assert "allow a resolution" in cli("spectrum", "run.csv", "--resolution", 0.01, status=1).err


def test_white_noise_has_a_flat_density():
    time, noise = np.arange(100_000) / 500, np.random.default_rng(1).normal(0, 3, 100_000)
    density = spectra({"y": (time, noise)}, {}, 0, 5).density["y"]
    assert density[2:-1] == pytest.approx(9 / 250, rel=0.1)


@given(st.floats(2, 40), st.floats(1e-6, 1e6), st.floats(0, 6))
def test_a_peak_between_two_lines(hertz, amplitude, phase):
    time = 100 + np.arange(1001) / 100
    wave = amplitude * np.sin(math.tau * hertz * time + phase)
    (peak,) = spectra({"y": (time, wave)}, {}, 0, None).peaks["y"]
    assert (peak.frequency, peak.amplitude) == pytest.approx((hertz, amplitude), rel=1e-3)
