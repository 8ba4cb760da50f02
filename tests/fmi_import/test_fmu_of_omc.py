"""An FMU that omc exports, against the exact solution."""

import math
import subprocess

import pytest
from probe_fmus import pack

import om2rt
from om2rt._export.fmu import export_fmu
from om2rt._toolchain.omc import find_omc

MODEL = """
model Mixed
  parameter Real k = 2;
  parameter Real twice = 2 * k;
  input Real u;
  input Boolean on;
  output Real y = twice * u + (if on then 10 else 0);
  output Boolean big = u > 1;
  output Integer samples(start = 0, fixed = true);
  Real h(start = 1, fixed = true);
  Real v(start = 0, fixed = true);
  Real z(start = 0, fixed = true);
equation
  der(h) = v;
  der(v) = -2;
  der(z) = u - z;
  when h < 0 then
    reinit(v, -0.5 * pre(v));
  end when;
  when sample(0, 0.25) then
    samples = pre(samples) + 1;
  end when;
end Mixed;
"""


@pytest.fixture(scope="module")
def fmu(tmp_path_factory):
    """omc writes an FMU with sources. om2rt compiles them once, for both interfaces."""
    folder = tmp_path_factory.mktemp("omc")
    (folder / "Mixed.mo").write_text(MODEL)
    (folder / "export.mos").write_text(
        'loadFile("Mixed.mo"); setCommandLineOptions("--fmuRuntimeDepends=none");'
        'translateModelFMU(Mixed, version="2.0", fmuType="me_cs"); getErrorString();'
    )
    subprocess.run([find_omc().executable, "export.mos"], cwd=folder, check=True)

    def packed(source, name):
        found = (path for path in source.rglob("*") if path.is_file())
        return pack(folder / name, {str(p.relative_to(source)): p.read_bytes() for p in found})

    compiled = om2rt.load(packed(next(folder.glob("*.fmutmp")), "sources.fmu"))
    return packed(compiled.path / "fmu", "binary.fmu")


@pytest.mark.parametrize(
    ("interface", "settings", "error"),
    [
        ("me", {"tolerance": 1e-9}, 1e-6),
        ("me", {"solver": "rk4"}, 1e-9),
        ("cs", {"step": 1e-4}, 1e-3),
    ],
)
def test_it_gives_the_exact_solution(fmu, interface, settings, error):
    inputs = {"u": ([0, 1, 1], [2, 2, 0]), "on": ([0, 0.6], [False, True])}
    model = om2rt.load(fmu, interface=interface)
    result = model.simulate(stop=1.6, interval=0.1, inputs=inputs, parameters={"k": 3}, **settings)
    expected = [0.6 - 0.36, 2 * (1 - math.exp(-1)) * math.exp(-0.6), 10, 7, 6, False]
    last = [result[name][-1] for name in ("h", "z", "y", "samples", "twice", "big")]
    assert last == pytest.approx(expected, abs=error)
    assert (result["y"][0], result["big"][0]) == (12, True)


def test_a_written_input_causes_its_event_at_once(fmu):
    first, second = (om2rt.load(fmu).instantiate(solver="rk4", step=0.01) for _ in range(2))
    first.advance(0.1)
    first["u"] = 2
    assert (first["big"], first["y"], second["big"]) == (True, 8, False)


def test_om2rts_own_export_comes_back_with_the_native_results(build_text, tmp_path):
    native = build_text(MODEL)
    settings = {"stop": 1.6, "solver": "rk4", "step": 0.01, "inputs": {"u": 2, "on": True}}
    expected = native.simulate(**settings)
    export_fmu(native, tmp_path / "own.fmu", version=3, solver="rk4", step=0.01)
    for interface in ("me", "cs"):
        model = om2rt.load(tmp_path / "own.fmu", interface=interface)
        result = model.simulate(**settings)
        for name in ("h", "z", "y", "samples", "big"):
            assert result[name][-1] == pytest.approx(expected[name][-1], abs=1e-9), name
