"""Designs: the values of each run of a sweep. Any stretch of runs is made when it is needed."""

from __future__ import annotations

import dataclasses
import hashlib
import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from om2rt._errors import Error, nearest
from om2rt._files.signals import Floats
from om2rt._studies.cases import Cases
from om2rt._studies.ranges import MOST_RUNS, Distribution, Indices, Range, Values

DESIGNS = ("grid", "lhs", "sobol", "random")
_EDGE = 2.0**-53  # keeps a share off 0 and 1, where a normal distribution has no value

# From the numbers of some consecutive samples to their points in the unit cube.
Sampler = Callable[[int, int], Floats]


@dataclass(frozen=True)
class _Factor:
    """Some columns of a design. The design has every combination of its factors' rows."""

    names: Sequence[str]
    count: int
    rows: Callable[[Indices], Floats]


class Design:
    """The cases, crossed with the axes of a grid and with samples. The last changes fastest."""

    def __init__(
        self,
        varied: Mapping[str, Values],
        cases: Cases | None,
        drawn: Sequence[str],
        samples: tuple[int, Sampler],
        identity: object,
    ) -> None:
        self._cases = cases
        self.names = [*(cases.names if cases else ()), *varied]
        self.axes = [name for name in varied if name not in drawn]
        self._factors = (
            [_Factor(cases.names, len(cases.rows), cases.rows.__getitem__)] if cases else []
        )
        for name in self.axes:
            axis = varied[name]
            assert not isinstance(axis, Distribution) and axis.count
            self._factors.append(_Factor([name], axis.count, axis.at))
        if drawn:
            rows = _drawing([varied[name] for name in drawn], samples[1])
            self._factors.append(_Factor(drawn, samples[0], rows))
        self.runs = math.prod(factor.count for factor in self._factors)
        if self.runs > MOST_RUNS:
            raise Error(f"The design has {self.runs:.3g} runs, and the limit is {MOST_RUNS:.0e}.")
        table = cases and (cases.names, cases.labels, hashlib.sha256(cases.rows.tobytes()).digest())
        self.identity = repr((varied, table, drawn, samples[0], identity))
        self.logarithmic = [
            n for n, v in varied.items() if isinstance(v, Range) and v.is_logarithmic
        ]

    @property
    def has_labels(self) -> bool:
        return bool(self._cases and self._cases.labels)

    def rows(self, first: int, count: int) -> Floats:
        """Return the values of some runs, in the order of `names`."""
        table = np.empty((count, len(self.names)))
        rest = np.arange(first, first + count)
        for factor in reversed(self._factors):
            rest, own = np.divmod(rest, factor.count)
            columns = [self.names.index(name) for name in factor.names]
            table[:, columns] = factor.rows(own).reshape(count, len(columns))
        return table

    def labels(self, first: int, count: int) -> list[str]:
        """Return the names of some runs' cases, if the cases have names."""
        if not self._cases or not self._cases.labels:
            return []
        each = self.runs // len(self._cases.labels)
        return [self._cases.labels[run // each] for run in range(first, first + count)]


def _drawing(variables: Sequence[Values], sampler: Sampler) -> Callable[[Indices], Floats]:
    def rows(indices: Indices) -> Floats:
        wanted, places = np.unique(indices, return_inverse=True)
        stretches = np.split(wanted, np.flatnonzero(np.diff(wanted) > 1) + 1)
        cube = np.concatenate([sampler(int(part[0]), len(part)) for part in stretches])
        shares = np.clip(cube[places], _EDGE, 1 - _EDGE).T
        return np.column_stack([v.quantiles(u) for v, u in zip(variables, shares, strict=True)])

    return rows


def plan(
    varied: Mapping[str, Values], cases: Cases | None, kind: str | None, runs: int | None, seed: int
) -> Design:
    """Return the design in which what has no count is drawn `runs` times."""
    if kind is not None and kind not in DESIGNS:
        hint = nearest(str(kind), DESIGNS) or f" There are {', '.join(DESIGNS)}."
        raise Error(f"There is no design {kind!s:.60}.{hint}")
    drawn = [name for name, values in varied.items() if values.count is None]
    if kind not in (None, "grid") and not drawn:
        varied, runs = without_counts(varied, runs)
        drawn = list(varied)
    if drawn and (kind == "grid" or runs is None):
        advice = "" if kind == "grid" else ", or give the number of runs to draw with --runs"
        raise Error(f"{drawn[0]} has no count of values. Write it as LOW:HIGH:COUNT{advice}.")
    if runs is not None and not drawn:
        raise Error(
            "--runs counts the samples that are drawn, and nothing here is drawn. Leave it out, "
            "or vary something over LOW:HIGH or a distribution."
        )
    count = runs or 1
    makers = {"lhs": _latin_hypercube, "sobol": _sobol}
    sampler = (
        makers.get(kind or "", _random)(len(drawn), count, seed) if drawn else _random(0, 1, 0)
    )
    return Design(varied, cases, drawn, (count, sampler), (kind or "random", seed) if drawn else ())


def without_counts(
    varied: Mapping[str, Values], runs: int | None
) -> tuple[dict[str, Values], int | None]:
    """Turn the axes of a grid into ranges to draw from. The largest count stands in for `runs`."""
    counts = [v.count for v in varied.values() if isinstance(v, Range) and v.count]
    ranges = {
        name: dataclasses.replace(values, count=None) if isinstance(values, Range) else values
        for name, values in varied.items()
    }
    return ranges, runs or max(counts, default=None)


def _random(width: int, runs: int, seed: int) -> Sampler:
    def sample(first: int, count: int) -> Floats:
        stream = np.random.PCG64(seed).advance(first * width)
        return np.random.Generator(stream).random((count, width))

    return sample


def _sobol(width: int, runs: int, seed: int) -> Sampler:
    from scipy.stats import qmc

    engine = qmc.Sobol(width, seed=seed)

    def sample(first: int, count: int) -> Floats:
        if first < engine.num_generated:
            engine.reset()
        if first > engine.num_generated:
            engine.fast_forward(first - engine.num_generated)
        with warnings.catch_warnings(action="ignore"):  # that a stretch is no power of two
            return np.asarray(engine.random(count))

    return sample


def _latin_hypercube(width: int, runs: int, seed: int) -> Sampler:
    """SciPy's would hold all runs in memory. Here a cipher shuffles the strata."""
    keys = np.random.default_rng([seed, 1]).integers(2**63, size=(width, 8), dtype=np.uint64)
    jitter = _random(width, runs, seed)

    def sample(first: int, count: int) -> Floats:
        indices = np.arange(first, first + count)
        strata = np.column_stack([_shuffled(indices, runs, own) for own in keys])
        return (strata + jitter(first, count)) / runs

    return sample


def _shuffled(indices: Indices, size: int, keys: Sequence[np.uint64]) -> Indices:
    """Permute range(size) by a Feistel network, applied again to what falls outside."""
    bits = np.uint64(max(((size - 1).bit_length() + 1) // 2, 2))
    mask = (np.uint64(1) << bits) - np.uint64(1)
    result = indices.astype(np.uint64)
    outside = np.arange(len(result))
    while outside.size:
        left, right = result[outside] >> bits, result[outside] & mask
        for key in keys:
            mixed = (right + key) * np.uint64(0x9E3779B97F4A7C15)
            mixed = (mixed ^ (mixed >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
            left, right = right, left ^ (mixed >> (np.uint64(64) - bits))
        result[outside] = left << bits | right
        outside = outside[result[outside] >= size]
    return result.astype(np.int64)
