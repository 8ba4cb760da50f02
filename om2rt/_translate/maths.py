"""The mathematical functions: how each is spelt in C, and its value in Python."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Maths:
    """A pure function of reals."""

    spelling: str
    value: Callable[..., float]  # may raise ValueError or an ArithmeticError
    arity: int = 1
    result: str = "real"
    costly: bool = False


def _rounded(rounding: Callable[[float], int]) -> Callable[[float], float]:
    return lambda x: float(rounding(x))


def _semi_linear(x: float, above: float, below: float) -> float:
    return x * (above if x >= 0 else below)


_LIBM = ("tan", "asin", "acos", "sinh", "cosh", "tanh", "exp", "log", "log10")

MATHS = {
    **{name: Maths(name, getattr(math, name), costly=True) for name in _LIBM},
    **{name: Maths(name, _rounded(getattr(math, name))) for name in ("floor", "ceil", "trunc")},
    "sin": Maths("om2rt_sin", math.sin, costly=True),
    "cos": Maths("om2rt_cos", math.cos, costly=True),
    "atan": Maths("om2rt_atan", math.atan, costly=True),
    "sqrt": Maths("sqrt", math.sqrt),
    "fabs": Maths("fabs", math.fabs),
    "atan2": Maths("om2rt_atan2", math.atan2, 2, costly=True),
    "pow": Maths("pow", math.pow, 2, costly=True),
    "power": Maths("om2rt_power", math.pow, 2, costly=True),
    "fmax": Maths("om2rt_larger", max, 2),
    "fmin": Maths("om2rt_smaller", min, 2),
    "ratio": Maths("om2rt_ratio", lambda a, b: a and a / b, 2),
    "sign": Maths("om2rt_sign", lambda x: (x > 0) - (x < 0), result="integer"),
    "isnan": Maths("isnan", math.isnan, result="boolean"),
    "isinf": Maths("isinf", math.isinf, result="boolean"),
    "semiLinear": Maths("om2rt_semi_linear", _semi_linear, 3),
    "blend": Maths("om2rt_blend", lambda a, s, part: s * (1 - part) + a * part, 3),
}
