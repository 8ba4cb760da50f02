"""The values that one variable takes in a study: a range, a list or a distribution."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from om2rt._description import Variable
from om2rt._errors import Error, nearest
from om2rt._files.signals import Floats
from om2rt._simulation import values
from om2rt._simulation.module import Module
from om2rt._text_values import parse_scalar

MOST_RUNS = 10**9
_CALL = re.compile(r"(\w+)\s*\((.*)\)", re.DOTALL)
_FORMS = "LOW:HIGH:COUNT, LOW:HIGH, a list such as 1,2,5, or a distribution such as normal(2,0.1)"
_DISTRIBUTIONS = {
    "uniform": "low, high",
    "loguniform": "low, high",
    "triangular": "low, mode, high",
    "normal": "mean, deviation[, low, high]",
    "lognormal": "mean, deviation of the logarithm",
}

Indices = NDArray[np.int64]


@dataclass(frozen=True)
class Range:
    """From one value to another: in `count` even steps, or without that anywhere."""

    low: float
    high: float
    count: int | None = None
    is_logarithmic: bool = False
    is_whole: bool = False

    def between(self, shares: Floats) -> Floats:
        """Return the values at some shares of the way. The ends are exact."""
        if self.is_logarithmic:
            inner = self.low * np.exp(shares * (math.log(self.high) - math.log(self.low)))
        else:
            inner = self.low * (1 - shares) + self.high * shares
        return np.where(shares >= 1, self.high, inner)

    def share(self, value: float) -> float:
        """Return the inverse of `between`, for a value inside the range."""
        if self.is_logarithmic:
            return math.log(value / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)

    def quantiles(self, shares: Floats) -> Floats:
        if not self.is_whole:
            return self.between(shares)
        low, high = sorted((self.low, self.high))
        wider = Range(low, high + 1, is_logarithmic=self.is_logarithmic)
        return np.minimum(np.floor(wider.between(shares)), high)

    def at(self, indices: Indices) -> Floats:
        """Return points of the grid, rounded so that 0.1:0.5:5 has 0.3 as one would type it."""
        last = (self.count or 1) - 1
        exact = self.between(indices / max(last, 1))
        if self.is_whole:
            return np.rint(exact) + 0.0
        size = exact if self.is_logarithmic else max(abs(self.low), abs(self.high), 1e-300)
        digits = 13 - np.floor(np.log10(size))
        factor = 10.0 ** np.clip(digits, 0, 22)
        keep = (digits < 0) | (digits > 22) | (indices == 0) | (indices == last)
        return np.where(keep, exact, np.rint(exact * factor) / factor) + 0.0


@dataclass(frozen=True)
class Choices:
    """Some values, in the order given."""

    values: tuple[float, ...]

    @property
    def count(self) -> int:
        return len(self.values)

    def quantiles(self, shares: Floats) -> Floats:
        return self.at(np.minimum((shares * self.count).astype(np.int64), self.count - 1))

    def at(self, indices: Indices) -> Floats:
        return np.array(self.values, dtype=np.float64)[indices]


@dataclass(frozen=True, repr=False)
class Distribution:
    """A distribution, by the inverse of its cumulative one."""

    quantiles: Callable[[Floats], Floats]
    count: None = None

    def __repr__(self) -> str:
        """Tell it from others, in a way that is the same in every process."""
        return f"Distribution({self.quantiles(np.linspace(0.01, 0.99, 15)).tolist()})"


Values = Range | Choices | Distribution


def varied_variable(module: Module, name: object) -> Variable:
    """Return a variable to which each run can give another value."""
    found, shape = module.names.select(name)
    variable = found[0]
    if shape:
        raise Error(f"{name} is an array. Vary its elements, such as {variable.name}.")
    if variable.type == "String":
        raise Error(f"{name} is a String, and only numbers and Booleans can be varied.")
    if variable.settable == "never" and variable._rebuild_helps:
        raise Error(
            f"{name} cannot be varied, since each value needs a build: "
            f"{variable._why_not.rstrip('.')}. Make a study for each, with --set {name}=VALUE."
        )
    values.check_settable(module, variable)
    values.check_has_start(variable)
    return variable


def read(variable: Variable, given: object) -> Values:
    """Read the text of `--vary`, a tuple of the same parts, a list, or SciPy's distribution."""
    if isinstance(given, str):
        return _parse(variable, given.strip())
    if isinstance(given, tuple):
        return _range(variable, list(given))
    if callable(quantiles := getattr(given, "ppf", None) or getattr(given, "icdf", None)):
        return _distribution(variable, quantiles)
    items = values.as_array(list(given) if isinstance(given, range) else given)
    if items.ndim != 1 or not items.size:
        raise Error(
            f"{variable.name} is varied over (low, high, count), (low, high), a list or a "
            f"distribution, not over {given!r:.60}."
        )
    return Choices(tuple(number(variable, item) for item in items))


def number(variable: Variable, given: object) -> float:
    """Check one value, which as text may have a unit."""
    value = parse_scalar(variable.name, given, variable) if isinstance(given, str) else given
    checked = values.convert_number(variable, value)
    if isinstance(checked, int) and abs(checked) > 2**53:
        raise Error(f"{variable.name} is varied to {checked}. The limit is 2^53.")
    return float(checked)


def _parse(variable: Variable, text: str) -> Values:
    if call := _CALL.fullmatch(text):
        return _named(variable, call[1].lower(), call[2].split(","))
    if ":" in text:
        return _range(variable, [part.strip() for part in text.split(":")])
    if not text.strip("{}[] "):
        raise Error(f"{variable.name} has no values to vary over. Give {_FORMS}.")
    return Choices(tuple(number(variable, item) for item in text.strip("{}[]").split(",")))


def _range(variable: Variable, parts: list[Any]) -> Range:
    name = variable.name
    is_logarithmic = isinstance(parts[-1] if parts else None, str) and parts[-1] == "log"
    if len(parts) - is_logarithmic not in (2, 3):
        raise Error(f"The values of {name} are none of {_FORMS}.")
    low, high = (number(variable, part) for part in parts[:2])
    count = None
    if len(parts) - is_logarithmic == 3:
        if not re.fullmatch(r"[0-9]{1,10}", str(parts[2])) or not 0 < int(parts[2]) <= MOST_RUNS:
            raise Error(
                f"The third part of the range of {name} is the number of values, from 1 to "
                f"{MOST_RUNS}, and {parts[2]!s:.40} is not one."
            )
        count = int(parts[2])
    elif not low < high:
        raise Error(f"The range of {name} must rise, and {low:g} to {high:g} does not.")
    if is_logarithmic and min(low, high) <= 0:
        raise Error(f"The logarithmic range of {name} must lie above zero.")
    is_whole = variable.type != "Real"
    if is_whole and count and count > 1 and not is_logarithmic and (high - low) % (count - 1):
        raise Error(
            f"{name} takes whole numbers, and {count} even steps from {low:g} to {high:g} give "
            f"others. A count of {abs(high - low) + 1:g} gives each of them."
        )
    return Range(low, high, count, is_logarithmic, is_whole)


def _named(variable: Variable, kind: str, texts: list[str]) -> Values:
    if kind not in _DISTRIBUTIONS:
        hint = nearest(kind, _DISTRIBUTIONS) or f" There are {', '.join(_DISTRIBUTIONS)}."
        raise Error(f"There is no distribution {kind[:60]}.{hint}")
    usage = f"{kind}({_DISTRIBUTIONS[kind]})"
    if len(texts) not in {"triangular": (3,), "normal": (2, 4)}.get(kind, (2,)):
        raise Error(f"The distribution of {variable.name} is written as {usage}.")
    if kind.endswith("uniform"):
        return _range(variable, [*texts, *["log"] * (kind == "loguniform")])

    from scipy import stats

    _check_is_real(variable)
    a, b, *rest = (number(variable, text) for text in texts)
    if kind == "triangular":
        if not (a <= b <= rest[0] and a < rest[0]):
            raise Error(f"The numbers in {usage} must rise, and those of {variable.name} do not.")
        return Distribution(stats.triang((b - a) / (rest[0] - a), a, rest[0] - a).ppf)
    b -= number(
        variable, re.sub(r"^\s*[-+]?[0-9.]+([eE][-+]?[0-9]+)?", "0", texts[1])
    )  # as in degC
    if b <= 0 or (rest and rest[0] >= rest[1]):
        raise Error(f"{usage} needs a deviation above zero, and any bounds in rising order.")
    if rest:
        return Distribution(stats.truncnorm((rest[0] - a) / b, (rest[1] - a) / b, a, b).ppf)
    normal = stats.norm(a, b).ppf
    return _distribution(variable, normal if kind == "normal" else lambda u: np.exp(normal(u)))


def _distribution(variable: Variable, quantiles: Callable[[Floats], Floats]) -> Distribution:
    try:
        with np.errstate(all="ignore"):
            sample = np.asarray(quantiles(np.linspace(0.001, 0.999, 9)), dtype=np.float64)
    except (TypeError, ValueError):
        sample = np.empty(0)
    if sample.shape != (9,) or not np.isfinite(sample).all():
        raise Error(f"The distribution of {variable.name} gives no numbers. Check its parameters.")
    for value in sample.tolist():
        number(variable, value)
    return Distribution(quantiles)


def _check_is_real(variable: Variable) -> None:
    if variable.type != "Real":
        raise Error(f"{variable.name} is not a Real. Vary it over a list or a range.")
