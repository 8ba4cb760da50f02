"""The LU factorisation and the Jacobian that the implicit solvers share."""

import ctypes as c

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.sparse.linalg import splu
from solver_table import OK, Indices, Problem, Reals, Sparsity, indices, make_problem, reals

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


def invert(library, matrix, row_weight):
    """Returns the inverse as a function, or the singular column."""
    n, by_column = c.c_size_t(len(matrix)), np.array(matrix, float).T.copy()
    library.om2rt_invert.restype = c.c_ssize_t
    singular = library.om2rt_invert(n, reals(by_column), reals(np.array(row_weight, float)))

    def times(b):
        library.om2rt_multiply(n, reals(by_column), reals(b))
        return b

    return times if singular < 0 else singular


@seeded
@given(st.integers(1, 8), st.floats(0, 1), st.integers(0, 2**32))
def test_the_inverse_solves_small_and_badly_scaled_systems(solver_library, n, density, seed):
    random = np.random.default_rng(seed)
    matrix = random.normal(size=(n, n)) * (random.random((n, n)) < density)
    matrix[random.permutation(n), range(n)] += 3 + random.random(n)
    b, scale = random.normal(size=n), 10 ** random.uniform(-12, 12, n)
    x = invert(solver_library, scale[:, None] * matrix, 1 / scale)(scale * b)
    assert x == pytest.approx(np.linalg.solve(matrix, b), abs=1e-13 * np.linalg.cond(matrix) ** 2)


@pytest.mark.parametrize("entry", [4, np.nan, np.inf])
def test_the_inverse_names_the_column_without_a_pivot(solver_library, entry):
    assert invert(solver_library, [[1, 2], [2, entry]], [1, 1]) == 1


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


class Matrix(c.Structure):
    _fields_ = [
        ("n", c.c_size_t),
        ("entries", c.c_size_t),
        ("used", c.c_size_t),
        ("work", c.c_double),
    ]


class Factors:
    """Those of I - gamma J, in a block with a guard at its end."""

    def __init__(self, library, j):
        self.library, self.j = library, sparse.csc_array(j)
        pattern = Sparsity(indices(self.j.indptr), indices(self.j.indices))
        self.problem = c.byref(Problem(n=self.j.shape[0], sparsity=pattern))
        library.om2rt_matrix_size.restype = c.c_size_t
        library.om2rt_matrix_factor.restype = c.c_ssize_t
        self.size = library.om2rt_matrix_size(self.problem, c.c_size_t(0))
        self.block = np.zeros(self.size + 64, np.uint8)
        self.block[self.size :] = 0xA5
        self.head = Matrix.from_buffer(self.block)
        assert library.om2rt_matrix_create(c.byref(self.head), self.problem) == OK
        self.is_sparse = self.head.entries != c.c_size_t(-1).value

    def factor(self, gamma, chosen=None):
        mask = None if chosen is None else chosen.astype(np.uint8).tobytes()
        arguments = (reals(self.j.data), c.c_double(gamma), mask, reals(np.ones(self.head.n)))
        return self.library.om2rt_matrix_factor(c.byref(self.head), self.problem, *arguments)

    def solve(self, b):
        x = np.array(b, float)
        self.library.om2rt_matrix_solve(c.byref(self.head), reals(x))
        assert (self.block[self.size :] == 0xA5).all()
        return x


def rod(n):
    return sparse.diags_array([1.0, -2.0, 1.0], offsets=[-1, 0, 1], shape=(n, n))


@settings(seeded, max_examples=150)
@given(st.integers(1, 250), st.floats(0, 6), st.integers(0, 3), st.integers(0, 2**32))
def test_any_pattern_and_choice_of_states_is_solved(solver_library, n, per_row, hubs, seed):
    random = np.random.default_rng(seed)
    pattern = random.random((n, n)) < per_row / n
    for hub in random.integers(n, size=hubs):
        (pattern if random.random() < 0.5 else pattern.T)[hub] = True
    j = random.normal(size=(n, n)) * pattern
    factors = Factors(solver_library, j)
    for gamma, chosen in ((0.1, None), (3, random.random(n) < 0.6), (3, None)):
        used = np.ones(n, bool) if chosen is None else chosen
        matrix, b = np.eye(n) - gamma * j * np.outer(used, used), random.normal(size=n) * used
        assert factors.factor(gamma, chosen) == -1
        x = factors.solve(b)
        assert matrix @ x == pytest.approx(b, abs=1e-7 * abs(x).max())


def test_only_large_and_thinly_filled_factors_are_sparse(solver_library):
    assert Factors(solver_library, rod(25)).is_sparse
    assert not Factors(solver_library, rod(24)).is_sparse
    assert not Factors(solver_library, np.ones((200, 200))).is_sparse


def test_a_rod_in_any_order_of_states_has_no_fill(solver_library):
    small, large = (
        Factors(solver_library, rod(n).tocsr()[order][:, order])
        for n in (1000, 10_000)
        for order in [np.random.default_rng(n).permutation(n)]
    )
    assert large.factor(1e3) == -1
    assert large.head.entries == large.head.work == 9999
    assert large.size < 10.1 * small.size


def test_a_state_that_all_others_touch_is_eliminated_last(solver_library):
    j = rod(2000).tolil()
    j[0, :] = j[:, 0] = 1e-3
    assert Factors(solver_library, j).head.entries < 2 * 2000


def test_a_plate_fills_about_as_little_as_under_superlu(solver_library):
    j = sparse.kronsum(rod(60), rod(60))
    matrix = (sparse.eye_array(3600) - 50 * j).tocsc()
    theirs = splu(matrix, permc_spec="MMD_AT_PLUS_A")
    ours = Factors(solver_library, j)
    assert ours.head.entries < 1.25 * (theirs.L.nnz - 3600)
    assert ours.factor(50) == -1
    assert ours.solve(np.ones(3600)) == pytest.approx(theirs.solve(np.ones(3600)), rel=1e-12)


def test_sparse_factors_survive_zeros_on_the_diagonal(solver_library):
    j = sparse.block_diag([[[1.0, 2.0], [-3.0, 1.0]]] * 20)
    factors = Factors(solver_library, j)
    assert factors.is_sparse
    assert factors.factor(1) == -1
    assert factors.solve(np.ones(40)) == pytest.approx([1 / 3, -1 / 2] * 20, rel=1e-6)


def test_sparse_factors_name_a_state_without_a_value_and_recover(solver_library):
    factors = Factors(solver_library, rod(50))
    kept, factors.j.data[3 * 20] = factors.j.data[3 * 20], np.nan
    assert factors.factor(1) == 20
    factors.j.data[3 * 20] = kept
    assert factors.factor(1) == -1
    assert factors.solve(np.arange(50) - rod(50) @ np.arange(50)) == pytest.approx(np.arange(50))


def test_a_solution_that_dies_away_has_no_subnormal_numbers(solver_library):
    factors = Factors(solver_library, rod(5000))
    factors.factor(5)
    x = factors.solve(np.eye(1, 5000)[0])
    assert x[-1] == 0
    assert x[x != 0].min() > np.finfo(float).tiny
