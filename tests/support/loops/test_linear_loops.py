"""The fall-back for linear loops, against NumPy and exact fractions."""

from fractions import Fraction

import numpy as np
import pytest
from loop_library import Fault, solve_linear

SEEDS = range(300)


def sparse_matrix(random, n):
    matrix = random.normal(size=(n, n)) * (random.random((n, n)) < random.random())
    matrix[random.permutation(n), range(n)] += 3 + random.random(n)
    return matrix


def exact_solution(matrix, b):
    rows = [[Fraction(value) for value in row] for row in np.c_[matrix, b]]
    for k in range(len(rows)):
        rows[k:] = sorted(rows[k:], key=lambda row: row[k] == 0)
        pivot = rows[k] = [value / rows[k][k] for value in rows[k]]
        for row in rows:
            if row is not pivot:
                row[:] = [value - row[k] * p for value, p in zip(row, pivot, strict=True)]
    return np.array([float(row[-1]) for row in rows])


@pytest.mark.parametrize(("row_decades", "column_decades"), [(0, 0), (100, 0), (0, 12), (12, 6)])
def test_the_units_of_equations_and_unknowns_do_not_matter(row_decades, column_decades):
    for seed in SEEDS:
        random = np.random.default_rng(seed)
        n = random.integers(1, 30)
        matrix, x = sparse_matrix(random, n), random.normal(size=n)
        rows, columns = (10 ** random.uniform(-d, d, n) for d in (row_decades, column_decades))
        found = solve_linear(rows[:, None] * matrix * columns, rows * (matrix @ x)) * columns
        assert found == pytest.approx(x, abs=1e-10 * np.linalg.cond(matrix)), seed


def singular_system(seed):
    random = np.random.default_rng(seed)
    n = random.integers(2, 16)
    rank = random.integers(1, n)
    matrix = random.normal(size=(n, rank)) @ random.normal(size=(rank, n))
    return matrix, matrix @ random.normal(size=n), 10 ** random.uniform(-8, 8, n)


def test_a_singular_system_that_is_consistent_gets_a_modest_solution():
    for seed in SEEDS:
        matrix, b, rows = singular_system(seed)
        x = solve_linear(rows[:, None] * matrix, rows * b)
        assert matrix @ x == pytest.approx(b, abs=1e-9), seed
        assert abs(x).max() < 1e4, seed


def test_a_singular_system_that_is_not_consistent_is_refused():
    for seed in SEEDS:
        matrix, b, rows = singular_system(seed)
        with pytest.raises(Fault, match="contradict"):
            solve_linear(rows[:, None] * matrix, rows * (b + np.linalg.svd(matrix)[0][:, -1]))


def test_free_unknowns_are_zero():
    assert solve_linear([[0, 2], [0, 0]], [6, 0]).tolist() == [0, 3]
    assert solve_linear(np.zeros((3, 3)), np.zeros(3)).tolist() == [0, 0, 0]


@pytest.mark.parametrize("ratio", [1e-5, 1e-9, 1e-12])
def test_a_ladder_of_open_and_closed_switches(ratio):
    """The unknowns are the nodes' voltages and the switches' currents, as in a Modelica circuit."""
    for seed in range(60):
        random = np.random.default_rng(seed)
        n = random.integers(2, 7)
        matrix, b = np.zeros((2 * n + 1, 2 * n + 1)), np.zeros(2 * n + 1)
        for k in range(n + 1):  # switch k leads from node k - 1 to node k; the ends are fixed
            conductance, resistance = (1, ratio) if random.random() < 0.5 else (ratio, 1)
            matrix[k, n + k] = -resistance
            if k < n:
                matrix[k, k] = -conductance
                matrix[n + 1 + k, [n + k, n + k + 1]] = 1, -1
            if k > 0:
                matrix[k, k - 1] = conductance
            else:
                b[k] = -230 * conductance
        exact, found = exact_solution(matrix, b), solve_linear(matrix, b)
        assert found[:n] == pytest.approx(exact[:n], abs=1e-6), seed
        assert found[n:] == pytest.approx(exact[n:], rel=1e-6), seed


def test_an_ill_conditioned_system_has_small_residuals():
    for n in range(2, 20):
        hilbert = 1 / (1 + np.add.outer(range(n), range(n)))
        b = hilbert.sum(axis=1)
        assert hilbert @ solve_linear(hilbert, b) == pytest.approx(b, abs=1e-11), n


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_a_value_that_is_not_finite_is_reported_with_time_and_place(bad):
    for matrix, b in ([[1, bad], [0, 1]], [1, 1]), ([[1, 0], [0, 1]], [1, bad]):
        with pytest.raises(Fault, match=r"At t = 0.5 s, in the test \(Test.mo:7\).*not a number"):
            solve_linear(matrix, b)


def test_a_solution_that_overflows_is_reported():
    with pytest.raises(Fault, match="infinite"):
        solve_linear([[1e-300]], [1e300])
