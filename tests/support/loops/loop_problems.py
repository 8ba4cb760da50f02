"""Systems of equations with their usual starts.

They are those of Moré, Garbow and Hillstrom, "Testing unconstrained optimization software" (1981).
"""

import numpy as np


def rosenbrock(x):
    return np.array([1 - x[0], 10 * (x[1] - x[0] ** 2)])


def freudenstein_roth(x):
    a, b = x
    return np.array([-13 + a + ((5 - b) * b - 2) * b, -29 + a + ((b + 1) * b - 14) * b])


def powell_singular(x):
    a, b, c, d = x
    return np.array([a + 10 * b, 5**0.5 * (c - d), (b - 2 * c) ** 2, 10**0.5 * (a - d) ** 2])


def powell_badly_scaled(x):
    return np.array([1e4 * x[0] * x[1] - 1, np.exp(-x).sum() - 1.0001])


def wood(x):
    a, b, c, d = x
    first, second = b - a * a, d - c * c
    return np.array(
        [
            -200 * a * first - (1 - a),
            200 * first + 20.2 * (b - 1) + 19.8 * (d - 1),
            -180 * c * second - (1 - c),
            180 * second + 20.2 * (d - 1) + 19.8 * (b - 1),
        ]
    )


def helical_valley(x):
    angle = np.arctan(x[1] / x[0]) / (2 * np.pi) + 0.5 * (x[0].real < 0)
    return np.array([10 * (x[2] - 10 * angle), 10 * (np.sqrt(x[0] ** 2 + x[1] ** 2) - 1), x[2]])


def chebyquad(x):
    integrals = [0 if k % 2 else -1 / (k * k - 1) for k in range(1, len(x) + 1)]
    return np.polynomial.chebyshev.chebvander(2 * x - 1, len(x))[:, 1:].mean(axis=0) - integrals


def brown_almost_linear(x):
    return np.append(x[:-1] + x.sum() - len(x) - 1, x.prod() - 1)


def _grid(n):
    return np.arange(1, n + 1) / (n + 1)


def boundary_value(x):
    t, padded = _grid(len(x)), np.r_[0, x, 0]
    return 2 * x - padded[:-2] - padded[2:] + t[0] ** 2 * (x + t + 1) ** 3 / 2


def trigonometric(x):
    n = len(x)
    return n - np.cos(x).sum() + np.arange(1, n + 1) * (1 - np.cos(x)) - np.sin(x)


def variably_dimensioned(x):
    k = np.arange(1, len(x) + 1)
    total = (k * (x - 1)).sum()
    return x - 1 + k * total * (1 + 2 * total**2)


def broyden_tridiagonal(x):
    padded = np.r_[0, x, 0]
    return (3 - 2 * x) * x - padded[:-2] - 2 * padded[2:] + 1


STARTS = {
    rosenbrock: [-1.2, 1],
    freudenstein_roth: [0.5, -2],
    powell_singular: [3, -1, 0, 1],
    powell_badly_scaled: [0, 1],
    wood: [-3, -1, -3, -1],
    helical_valley: [-1, 0, 0],
    chebyquad: _grid(5),
    brown_almost_linear: np.full(10, 0.5),
    boundary_value: _grid(10) * (_grid(10) - 1),
    trigonometric: np.full(10, 0.1),
    variably_dimensioned: 1 - np.arange(1, 11) / 10,
    broyden_tridiagonal: np.full(10, -1.0),
}
