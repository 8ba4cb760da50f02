"""An FMU that omc exports, against the exact solution."""

import ctypes
import math
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from probe_fmus import pack

import om2rt
from om2rt._build import cmake
from om2rt._toolchain.omc import find_omc

# Arrays in a function come from a pool that all instances share, and ModelicaError jumps by a key.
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
  output Real total = added(z, 20 + samples);
  output Real guarded = checked(u);
  function added
    input Real x;
    input Integer n;
    output Real y;
  protected
    Real parts[n] = fill(x, n);
  algorithm
    for i in 1:20 loop
      parts := parts + fill(1, n);
    end for;
    y := sum(parts) / n;
  end added;
  function checked
    input Real u;
    output Real y;
    external "C" y = checked(u) annotation(Include = "void ModelicaError(const char *);
      static double checked(double u) { if (u < -9) ModelicaError(\\"Too low\\"); return u; }");
  end checked;
equation
  assert(z < 50, "z is too large");
  when z > 5 and u < 100 then
    terminate("Enough");
  end when;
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

    def unoptimised(what, source, target, values, progress, build=cmake.build):
        build(what, source, target, values | {"CMAKE_C_FLAGS_RELEASE": "-O0"}, progress)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cmake, "build", unoptimised)  # which compiles much sooner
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


def test_outputs_follow_the_states_and_inputs_in_a_linearisation(fmu):
    linear = om2rt.load(fmu).instantiate().linearize(outputs=["y", "total"])
    assert linear.D[:, 0] == pytest.approx([4, 0], abs=1e-8)
    assert linear.C[:, linear.states.index("z")] == pytest.approx([0, 1], abs=1e-8)


@pytest.mark.parametrize("interface", ["me", "cs"])
def test_terminate_ends_the_run_and_an_assertion_gives_its_reason(fmu, interface, capfd):
    model = om2rt.load(fmu, interface=interface)
    result = model.simulate(inputs={"u": 10}, step=1e-3)
    assert (result.terminated, result.time[-1]) == ("Enough", pytest.approx(math.log(2), abs=2e-3))
    with pytest.raises(om2rt.SimulationError, match="z is too large"):
        model.simulate(inputs={"u": 500})
    assert capfd.readouterr() == ("", "")


def test_instances_work_and_fail_in_other_threads_than_their_own(fmu):
    model = om2rt.load(fmu)
    sims = [model.instantiate(solver="rk4", step=2e-4, inputs={"u": 1}) for _ in range(3)]

    def work(sim):
        sim.advance(1)
        total = sim["total"]
        with pytest.raises(om2rt.Error, match="Too low"):
            sim["u"] = -10
            sim.advance(0.1)
        return total

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(work, sims)) == pytest.approx([21 - math.exp(-1)] * 3)


def test_resets_do_not_use_up_the_keys_of_threads(fmu):
    sim, key, libc = om2rt.load(fmu).instantiate(), ctypes.c_uint(), ctypes.CDLL(None)
    for _ in range(1100):
        sim.reset()
    assert libc.pthread_key_create(ctypes.byref(key), None) == 0
    libc.pthread_key_delete(key)
