"""Linear models, against derivatives taken by hand."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import om2rt
from om2rt._analysis.differences import jacobian
from om2rt._analysis.eigenvalues import eigenvalues_of

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
AWKWARD = """
model Awkward
  parameter Real k = 3;
  parameter Real stiffness = 2 * k;
  input Real u(start = 0.4);
  input Boolean on(start = true);
  Real angle(start = 1000.3, fixed = true), w(start = 0, fixed = true);
  Real p(start = 2e7, fixed = true), slip(start = 0, fixed = true), h(start = 0, fixed = true);
  Real z(start = 1) "From a nonlinear loop";
  Real back = -w;
  Real side = noEvent(if slip > 0 then 1 else 0);
  output Real y = z * u + cos(angle);
equation
  z + exp(z) = 2 + w + u;
  der(angle) = w;
  der(w) = -stiffness * sin(angle) + z + (if on then u ^ 2 else 0);
  der(p) = 1e9 * (u - 1e-4 * sqrt(p));
  der(slip) = -tanh(slip / 1e-5) + noEvent(max(abs(w) - 1e-3, 0) * sign(w));
  der(h) = 2 * h + h ^ 2 * sqrt(h) ^ 4;
end Awkward;
"""


@pytest.fixture(scope="module")
def awkward(build_text):
    return build_text(AWKWARD)


def test_matrices_of_a_badly_scaled_model(awkward):
    sim = awkward.instantiate()
    linear = sim.linearize()
    assert (linear.inputs, linear.outputs) == (["u"], ["y"])
    z, at = sim["z"], linear.states.index
    dz = 1 / (1 + math.exp(z))
    a, b, c = np.zeros((5, 5)), np.zeros((5, 1)), np.zeros((1, 5))
    a[at("angle"), at("w")] = 1
    a[at("w"), [at("angle"), at("w")]] = -6 * math.cos(1000.3), dz
    a[at("p"), at("p")] = -0.5e5 / math.sqrt(2e7)
    a[at("slip"), at("slip")] = -1e5
    a[at("h"), at("h")] = 2  # at the edge of the domain
    b[[at("w"), at("p")], 0] = dz + 0.8, 1e9
    c[0, [at("angle"), at("w")]] = -math.sin(1000.3), 0.4 * dz
    for got, expected in [(linear.A, a), (linear.B, b), (linear.C, c), (linear.D, z + 0.4 * dz)]:
        np.testing.assert_allclose(got, expected, rtol=1e-9, atol=1e-12)
    assert linear.operating_point["y"] == pytest.approx(sim["y"])


def test_parameters_as_inputs_and_any_variable_as_output(awkward):
    linear = awkward.instantiate().linearize("k", ["back", "stiffness"])
    w = linear.states.index("w")
    assert linear.B[w, 0] == pytest.approx(-2 * math.sin(1000.3), rel=1e-11)
    assert (linear.C[0, w], linear.D[1, 0]) == pytest.approx((-1, 2), rel=1e-12)


@pytest.mark.parametrize("solver", ["rk4", "dassl"])
def test_linearising_changes_no_later_result(awkward, solver):
    plain, probed = (awkward.instantiate(solver=solver, step=1e-5) for _ in range(2))
    for _ in range(5):
        probed.linearize(["u", "k"], ["z", "y", "der(*)"])
        for sim in (plain, probed):
            sim.advance(1e-3)
        assert [probed[name] for name in "wzpyk"] == [plain[name] for name in "wzpyk"]
    assert probed.statistics == plain.statistics


@pytest.mark.parametrize(
    ("inputs", "outputs", "message"),
    [
        ("w", None, "only an input can"),
        ("on", None, "not a Real"),
        ("stiffness", None, "cannot be set"),
        (None, "angel", "Did you mean angle"),
        (None, 3, "takes patterns"),
    ],
)
def test_refusals(awkward, inputs, outputs, message):
    with pytest.raises(om2rt.Error, match=message):
        awkward.instantiate().linearize(inputs, outputs)


def test_a_jump_gives_a_warning(awkward):
    with pytest.warns(UserWarning, match="side is not smooth in slip"):
        awkward.instantiate().linearize(outputs="side")


@given(st.integers(0, 2**32), st.integers(1, 4))
def test_a_chain_of_zero_eigenvalues_is_not_scattered(seed, length):
    random = np.random.default_rng(seed)
    others = [-0.01, 2, -30]
    a = np.diag([0.0] * length + others) + np.diag([1.0] * (length - 1) + [0] * 3, 1)
    basis = np.linalg.qr(random.normal(size=a.shape))[0] * 10 ** random.uniform(-1, 1, (len(a), 1))
    a = basis @ a @ np.linalg.inv(basis) * (1 + 1e-13 * random.normal(size=a.shape))
    assert eigenvalues_of(a) == pytest.approx([0] * length + others, rel=1e-6, abs=0)


def test_a_slow_mode_beside_a_fast_one_is_not_taken_for_zero():
    a = np.array([[-1e9, 1e9, 0], [1e-3, -2e-3, 0], [0, 1, 0]])
    assert eigenvalues_of(a) == pytest.approx([0, -1e-3, -1e9], rel=1e-3, abs=0)


@given(st.floats(-3, 3), st.floats(-5, 2), st.floats(-2, 2))
def test_differences_find_the_scale_of_a_function(place, exponent, offset):
    width = 10**exponent
    point = np.array([place * width])
    slopes, _ = jacobian(lambda x: offset + np.arctan(x / width), point, np.ones(1))
    assert slopes[0, 0] == pytest.approx(1 / width / (1 + place**2), rel=1e-9)
