"""The LU factorisation and the Jacobian that the implicit solvers share."""

import ctypes as c

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from solver_table import Indices, Reals, indices, make_problem, reals

seeded = settings(derandomize=True, deadline=None, max_examples=60)


class Lu(c.Structure):
    _fields_ = [("n", c.c_size_t), ("a", Reals), ("index", Indices)]


def solve(library, matrix, b, row_weight=None):
    """Returns the solution, or the singular column, and the multiplications."""
    n = len(b)
    library.om2rt_lu_index_count.restype = c.c_size_t
    library.om2rt_lu_factor.restype = c.c_ssize_t
    by_column, x, work = np.array(matrix, float).T.copy(), np.array(b, float), c.c_double()
    lu = Lu(n, reals(by_column), indices([0] * library.om2rt_lu_index_count(c.c_size_t(n))))
    weight = np.ones(n) if row_weight is None else np.array(row_weight, float)
    singular = library.om2rt_lu_factor(c.byref(lu), reals(weight), c.byref(work))
    if singular >= 0:
        return singular, work.value
    library.om2rt_lu_solve(c.byref(lu), reals(x))
    return x, work.value


def jacobian(library, f, x, **options):
    x = np.array(x, float)
    n, dx = len(x), np.array(f(0, x), float)
    problem = make_problem(f, n, **options)
    values, scratch, matrix = np.zeros(n * n), np.zeros(2 * n), np.full((n, n), np.nan)
    zero, one, p = c.c_double(0), c.c_double(1), c.byref(problem)
    library.om2rt_jacobian(p, zero, reals(x), reals(dx), zero, reals(values), reals(scratch))
    library.om2rt_jacobian_expand(p, reals(values), zero, one, reals(matrix))
    return matrix.T, problem


@seeded
@given(st.integers(1, 30), st.floats(0, 1), st.integers(0, 2**32))
def test_lu_solves_sparse_and_badly_scaled_systems(solver_library, n, density, seed):
    random = np.random.default_rng(seed)
    matrix = random.normal(size=(n, n)) * (random.random((n, n)) < density)
    matrix[random.permutation(n), range(n)] += 3 + random.random(n)
    b = random.normal(size=n) * (random.random(n) < 0.7)
    scale = 10 ** random.uniform(-12, 12, n)
    x, _ = solve(solver_library, scale[:, None] * matrix, scale * b, 1 / scale)
    assert x == pytest.approx(np.linalg.solve(matrix, b), abs=1e-13 * np.linalg.cond(matrix) ** 2)


def test_lu_of_a_band_takes_linear_work(solver_library):
    n = 200
    matrix = 2 * np.eye(n) - np.eye(n, k=1) - np.eye(n, k=-1)
    x, work = solve(solver_library, matrix, matrix @ np.arange(n))
    assert x == pytest.approx(np.arange(n), abs=1e-9)
    assert work == 2 * (n - 1)


@pytest.mark.parametrize("entry", [4, np.nan, np.inf])
def test_lu_names_the_column_without_a_pivot(solver_library, entry):
    assert solve(solver_library, [[1, 2], [2, entry]], [1, 1])[0] == 1


@seeded
@given(st.integers(1, 12), st.floats(0, 1), st.integers(0, 2**32))
def test_jacobian_takes_one_evaluation_a_colour(solver_library, n, density, seed):
    random = np.random.default_rng(seed)
    a = random.normal(size=(n, n)) * (random.random((n, n)) < density)
    nominal = 10 ** random.uniform(-9, 9, n)
    x = random.normal(size=n) * nominal * (random.random(n) < 0.7)
    found, problem = jacobian(
        solver_library, lambda t, x: a @ np.sin(x / nominal), x, pattern=a != 0, nominal=nominal
    )
    assert found * nominal == pytest.approx(a * np.cos(x / nominal), abs=1e-5)
    assert problem.effort.contents.evaluations == problem.sparsity.colour_count


def test_jacobian_tries_the_other_side_for_each_state(solver_library):
    def f(t, x):
        return None if x[0] > 1 or x[1] < 1 or x[2] != 1 else [2 * x[0], 3 * x[1], 4 * x[2]]

    found, _ = jacobian(solver_library, f, [1, 1, 1], pattern=np.eye(3, dtype=bool))
    assert found == pytest.approx(np.diag([2, 3, 0]), abs=1e-6)
