"""The graph's algebra, against Python's own arithmetic and NumPy."""

import math
import operator
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from om2rt._translate import linear
from om2rt._translate.derivative import gradients
from om2rt._translate.graph import ARITHMETIC, PARAMETER, STATE, Graph, ordered
from om2rt._translate.maths import MATHS
from om2rt._translate.regroup import regroup

POINT = {"x": 0.7316, "y": -1.2871, "p": 2.3449, "q": -0.6113}
BINARY = {"add": operator.add, "sub": operator.sub, "mul": operator.mul, "div": operator.truediv}
SMOOTH = ("sin", "cos", "atan", "tanh", "exp", "sqrt", "log")

formulas = st.recursive(
    st.sampled_from([*POINT, *POINT, 0.0, 1.0, -1.0, 2.0, -0.3]),
    lambda inner: st.one_of(
        st.tuples(st.sampled_from([*BINARY, "mul", "atan2"]), inner, inner),
        st.tuples(st.sampled_from(["neg", *SMOOTH]), inner),
        st.tuples(st.just("pow"), inner, st.sampled_from([-2.0, 0.25, 1.5, 1.75, 3.0, 0.3])),
    ),
    max_leaves=12,
)


def directly(formula, point):
    """Evaluate with Python alone, and only where that is well conditioned."""
    if not isinstance(formula, tuple):
        return point.get(formula, formula)
    name, *operands = formula
    values = [directly(operand, point) for operand in operands]
    assume(name not in ("sqrt", "log", "pow") or values[0] > 1e-2)
    assume(name not in ("div", "atan2") or abs(values[1]) > 1e-2)
    assume(name != "atan2" or abs(values[0]) > 1e-2)
    assume(max(map(abs, values)) < 50)
    return (BINARY.get(name) or getattr(operator if name == "neg" else math, name))(*values)


def leaf(g, name):
    return g.given(name, "real", STATE if name in "xy" else PARAMETER)


def built(g, formula):
    if not isinstance(formula, tuple):
        return leaf(g, formula) if formula in POINT else g.const(formula)
    name, *operands = formula
    nodes = [built(g, operand) for operand in operands]
    return getattr(g, name)(*nodes) if name in (*BINARY, "neg") else g.maths(name, *nodes)


def evaluated(roots, point):
    functions = {**ARITHMETIC, "neg": operator.neg, "not": operator.not_}
    functions["select"] = lambda condition, a, b: a if condition else b
    values = {}
    for node in ordered(roots):
        if node.op in ("const", "given"):
            values[node] = node.value if node.op == "const" else point[node.value]
        else:
            function = MATHS[node.value].value if node.op == "maths" else functions[node.op]
            values[node] = function(*(values[arg] for arg in node.args))
    return [values[root] for root in roots]


def facts_of(g):
    return SimpleNamespace(g=g, without=(), names={}, labels={})


@given(formulas)
def test_folding_and_regrouping_keep_the_value(formula):
    expected, g = directly(formula, POINT), Graph()
    node = built(g, formula)
    found = evaluated([node, *regroup(facts_of(g), [node], PARAMETER)], POINT)
    assert found == pytest.approx([expected] * 2, rel=1e-9, abs=1e-9)


@given(formulas)
def test_gradients_are_the_central_differences(formula):
    g, step = Graph(), 1e-6
    expected = [
        np.subtract(*(directly(formula, POINT | {name: POINT[name] + h}) for h in (step, -step)))
        / (2 * step)
        for name in "xy"
    ]
    size = abs(directly(formula, POINT))
    (gradient,), _ = gradients(g, [built(g, formula)], [leaf(g, "x"), leaf(g, "y")])
    found = evaluated([gradient.get(i, g.zero) for i in (0, 1)], POINT)
    assert found == pytest.approx(expected, rel=1e-4, abs=1e-6 * (1 + size))


def test_regrouping_leaves_one_multiplication_in_the_step():
    g = Graph()
    node = built(g, ("div", ("mul", "p", ("div", ("mul", "q", "x"), "p")), "q"))
    (result,) = regroup(facts_of(g), [node], PARAMETER)
    assert [n.op for n in ordered([result]) if n.rate == STATE] == ["given", "mul"]


@pytest.mark.parametrize(
    ("formula", "affine"),
    [
        (("add", ("mul", ("sin", "p"), "x"), ("div", "y", "q")), True),
        (("mul", "x", "y"), False),
        (("fabs", "x"), False),
        (("add", "x", ("floor", "y")), False),
    ],
)
def test_only_what_is_affine_is_called_so(formula, affine):
    g = Graph()
    assert gradients(g, [built(g, formula)], [leaf(g, "x"), leaf(g, "y")])[1] == affine


@given(st.integers(1, 30), st.integers(0, 2**32))
def test_an_unrolled_elimination_solves_a_sparse_system(n, seed):
    random, g = np.random.default_rng(seed), Graph()
    matrix = random.uniform(-1, 1, (n, n)) * (random.random((n, n)) < 3 / n)
    matrix[random.permutation(n), np.arange(n)] = random.choice([-3, 4], n)
    right = random.uniform(-1, 1, n)
    assume(np.linalg.cond(matrix) < 1e3)
    point = {f"a{i},{j}": matrix[i, j] for i, j in zip(*matrix.nonzero(), strict=True)}
    rows = [
        {j: g.given(f"a{i},{j}", "real", STATE) for j in matrix[i].nonzero()[0].tolist()}
        for i in range(n)
    ]
    sound, values = linear.unrolled(
        g, rows, [g.const(float(b)) for b in right], lambda node: evaluated([node], point)
    )
    assert evaluated([sound], point) == [True]
    assert evaluated(values, point) == pytest.approx(np.linalg.solve(matrix, right), abs=1e-8)
