"""Standard test problems. The stiff ones are from Hairer and Wanner, Solving Ordinary Differential
Equations II, section IV.10."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.integrate import solve_ivp


@dataclass(frozen=True)
class Problem:
    f: Callable
    start: tuple
    stop: float
    nominal: object = 1.0

    @functools.cached_property
    def solution(self):
        """The end point, by SciPy's Radau."""
        atol = 1e-11 * np.array(self.nominal)
        run = solve_ivp(self.f, (0, self.stop), self.start, "Radau", rtol=1e-11, atol=atol)
        assert run.success
        return run.y[:, -1]

    def error(self, x):
        """The largest error at the end, in the measure that the tolerance has."""
        return np.max(abs(x - self.solution) / (abs(self.solution) + self.nominal))


def robertson(t, y):
    first, second, third = 0.04 * y[0], 3e7 * y[1] ** 2, 1e4 * y[1] * y[2]
    return [third - first, first - second - third, second]


def van_der_pol(t, y):
    return [y[1], 1e6 * ((1 - y[0] ** 2) * y[1] - y[0])]


def hires(t, y):
    binding = 280 * y[5] * y[7]
    return [
        -1.71 * y[0] + 0.43 * y[1] + 8.32 * y[2] + 0.0007,
        1.71 * y[0] - 8.75 * y[1],
        -10.03 * y[2] + 0.43 * y[3] + 0.035 * y[4],
        8.32 * y[1] + 1.71 * y[2] - 1.12 * y[3],
        -1.745 * y[4] + 0.43 * y[5] + 0.43 * y[6],
        -binding + 0.69 * y[3] + 1.71 * y[4] - 0.43 * y[5] + 0.69 * y[6],
        binding - 1.81 * y[6],
        -binding + 1.81 * y[6],
    ]


def oscillator(t, y):
    return [y[1], -y[0]]


def rectifier(t, y):
    """A diode that charges a loaded capacitor. Its stiffness comes and goes with no event."""
    diode = 1e-9 * math.expm1(min((5 * math.sin(314 * t) - y[0]) / 0.04, 200))
    return [(diode - y[0] / 100) / 1e-4]


PROBLEMS = {
    "robertson": Problem(robertson, (1, 0, 0), 4e5, (1, 1e-5, 1)),
    "van_der_pol": Problem(van_der_pol, (2, 0), 1),
    "hires": Problem(hires, (1, 0, 0, 0, 0, 0, 0, 0.0057), 321.8122, 1e-2),
    "oscillator": Problem(oscillator, (1, 0), 20),
    "rectifier": Problem(rectifier, (0,), 0.04),
}
