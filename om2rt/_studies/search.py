"""The box in which a fit looks for values, as a unit cube, and the runs at points of it."""

from __future__ import annotations

import dataclasses
import math
import warnings
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from om2rt._errors import Error
from om2rt._files.signals import Floats
from om2rt._simulation import values
from om2rt._studies import ranges
from om2rt._studies.execution import Workers, run_all
from om2rt._studies.task import Batch, Task

_WIDE = 100  # a ratio of the bounds from which a range is searched by its logarithm
_AT_BOUND = 1e-5


class Box:
    """The parameters of a fit, and their bounds."""

    def __init__(self, common: Task, vary: Mapping[str, Any]) -> None:
        module = common.model._module
        given = values.check_mapping(vary, "vary")
        if not given:
            raise Error("A fit needs something to vary, such as --vary k=0.1:5.")
        self.variables = [ranges.varied_variable(module, name) for name in given]
        self.names = [variable.name for variable in self.variables]
        self.ranges: list[ranges.Range] = []
        self._defaults = {variable.name: value for variable, value in common.shared}
        for variable, spec in zip(self.variables, given.values(), strict=True):
            if variable.type != "Real":
                raise Error(f"{variable.name} is not a Real, so it cannot be fitted. Sweep it.")
            span = ranges.read(variable, tuple(spec) if isinstance(spec, list) else spec)
            if not isinstance(span, ranges.Range) or span.count:
                raise Error(
                    f"A fit takes the bounds of {variable.name} as LOW:HIGH. A first guess can be "
                    f"given with --set {variable.name}=VALUE."
                )
            is_wide = span.low > 0 and span.high >= _WIDE * span.low
            self.ranges.append(dataclasses.replace(span, is_logarithmic=True) if is_wide else span)
        self.runs = 0
        self.failure = ""  # the reason of the first run that failed
        self.progress: Callable[[int], object] | None = None

    def values(self, points: Floats) -> Floats:
        """Return the parameters at some points."""
        pairs = zip(self.ranges, np.clip(points, 0, 1).T, strict=True)
        return np.column_stack([span.between(shares) for span, shares in pairs])

    def slopes(self, point: Floats) -> Floats:
        """Return how each parameter changes with its coordinate."""
        return np.array(
            [
                value * math.log(span.high / span.low)
                if span.is_logarithmic
                else span.high - span.low
                for span, value in zip(self.ranges, self.values(point[None])[0], strict=True)
            ]
        )

    def guess(self) -> Floats:
        """Return the model's own values, and the middle for those that are out of bounds."""
        shares = []
        for variable, span in zip(self.variables, self.ranges, strict=True):
            value = self._defaults.get(variable.name, variable.start)
            is_inside = isinstance(value, int | float) and span.low <= value <= span.high
            shares.append(span.share(float(value or 0)) if is_inside else 0.5)
        return np.clip(shares, 0.001, 0.999)

    def run(self, workers: Workers, points: Floats) -> Batch:
        """Make a run at each point."""
        batch = run_all(workers, self.values(points))
        for index in [*np.flatnonzero(batch.failed).tolist(), *batch.unmet][:1]:
            self.failure = self.failure or batch.reasons[index]
        batch.finals[list(batch.unmet)] = np.nan  # which makes requirements a formula's constraints
        self.runs += len(points)
        if self.progress:
            self.progress(self.runs)
        return batch

    def starts(self, costs: Callable[[Floats], Floats], count: int, seed: int) -> list[Floats]:
        """Return the guess, and the best points of a survey of the box that lie apart."""
        from scipy.stats import qmc

        guess = self.guess()
        chosen = [guess] if np.isfinite(costs(guess[None])[0]) else []
        if len(chosen) < count:
            size = 2 ** min(5 + len(guess), 10)
            points = 0.001 + 0.998 * qmc.Sobol(len(guess), seed=seed).random(size)
            found = np.concatenate([costs(part) for part in np.split(points, size // 32)])
            apart = 1.5 * size ** (-1 / len(guess))
            for index in np.argsort(found)[: np.isfinite(found).sum()]:
                others = chosen[chosen[0] is guess :] if chosen else []
                if len(chosen) < count and all(
                    abs(points[index] - p).max() > apart for p in others
                ):
                    chosen.append(points[index])
        if not chosen:
            cause = self.failure or "The runs give no finite value."
            raise Error(f"No run between the bounds succeeded. {cause}")
        return chosen

    def warn_of_bounds(self, point: Floats, exempt: list[str]) -> list[str]:
        """Warn of parameters that the search has pressed against a bound."""
        return [
            warn(
                f"{name} is at its {'upper' if share > 0.5 else 'lower'} bound, "
                f"{span.high if share > 0.5 else span.low:g}. A better value may lie beyond it."
            )
            for name, span, share in zip(self.names, self.ranges, point.tolist(), strict=True)
            if min(share, 1 - share) < _AT_BOUND and name not in exempt
        ]


def warn(text: str) -> str:
    """Issue a warning, and return it for the result's list."""
    warnings.warn(text, stacklevel=4)
    return text
