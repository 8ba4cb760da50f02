"""Sensitivity indices, by SALib. It samples the unit cube, to suit any distribution."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

from om2rt._errors import Error, nearest
from om2rt._extras import optional
from om2rt._files.signals import Floats
from om2rt._studies.designs import Design, without_counts
from om2rt._studies.ranges import Distribution, Values

# By method: SALib's names of its indices, and the default number of samples.
METHODS = {
    "sobol": (("S1", "S1_conf", "ST", "ST_conf"), 1024),
    "morris": (("mu_star", "mu_star_conf", "mu", "sigma"), 32),
}
_MOST_RUNS = 5_000_000  # SALib holds them all in memory
_LEVELS = 4  # of Morris's grid

# By result, then by varied variable, then by the name of the index.
Indices = dict[str, dict[str, dict[str, float]]]


class Sensitivity:
    """A design whose runs come in groups, one for each sample, and the analysis of its results."""

    def __init__(
        self, method: str, varied: Mapping[str, Values], samples: int | None, seed: int
    ) -> None:
        if method not in METHODS:
            hint = nearest(str(method), METHODS) or f" There are {' and '.join(METHODS)}."
            raise Error(f"There is no sensitivity method {method!s:.60}.{hint}")
        varied, samples = without_counts(varied, samples)
        samples = samples or METHODS[method][1]
        self.method, self._names, self._seed = method, list(varied), seed + 1  # 0 would be no seed
        self._group = len(varied) + (2 if method == "sobol" else 1)
        if not 2 * self._group <= samples * self._group <= _MOST_RUNS:
            raise Error(
                f"Sensitivity indices take {self._group} runs for each sample here, and from 2 to "
                f"{_MOST_RUNS // self._group} samples. Change --runs."
            )
        sample = optional(f"SALib.sample.{method}").sample
        with warnings.catch_warnings(action="ignore"):  # that a count is no power of two
            self._cube: Floats = sample(
                self._problem(), samples, seed=self._seed, **self._options()
            )

        cube = self._cube
        if method == "morris":  # Its grid has the ends, which a distribution may lack.
            inner = (cube * (_LEVELS - 1) + 0.5) / _LEVELS
            cube = np.where([isinstance(v, Distribution) for v in varied.values()], inner, cube)
        sampler = (len(cube), lambda first, count: cube[first : first + count])
        self.design = Design(varied, None, self._names, sampler, (method, seed))

    def _problem(self) -> dict[str, Any]:
        width = len(self._names)
        return {"num_vars": width, "names": self._names, "bounds": [[0, 1]] * width}

    def _options(self) -> dict[str, Any]:
        return {"calc_second_order": False} if self.method == "sobol" else {"num_levels": _LEVELS}

    def analyse(self, results: Mapping[str, Floats]) -> Indices:
        """Return the indices. A sample is left out if any of its runs has no value."""
        analyze = optional(f"SALib.analyze.{self.method}").analyze
        keys, found, gaps = METHODS[self.method][0], {}, 0
        for name, column in results.items():
            kept = np.repeat(np.isfinite(column).reshape(-1, self._group).all(axis=1), self._group)
            gaps = max(gaps, int((~kept).sum()) // self._group)
            table = dict.fromkeys(keys, np.full(len(self._names), np.nan))
            if kept.sum() > self._group and np.ptp(column[kept]):
                data = [self._cube[kept]] * (self.method == "morris") + [column[kept]]
                table = analyze(self._problem(), *data, seed=self._seed, **self._options())
            found[name] = {
                varied: {key: float(table[key][j]) for key in keys}
                for j, varied in enumerate(self._names)
            }
        if gaps:
            warnings.warn(
                f"The sensitivity indices leave out {gaps} of {len(self._cube) // self._group} "
                "samples, which have runs without a value. That biases them: narrow the ranges.",
                stacklevel=3,
            )
        return found
