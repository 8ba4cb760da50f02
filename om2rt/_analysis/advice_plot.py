"""The picture of advice: the modes over the stability regions, and the time of a step."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from om2rt._analysis.advice import Adviser, Trial
from om2rt._analysis.modes import Complexes, Spectrum
from om2rt._files import plots
from om2rt._files.atomic import StrPath
from om2rt._files.signals import Floats
from om2rt._simulation.stability import growth
from om2rt._solver_list import SOLVERS
from om2rt._times import duration

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_DOTS: dict[str, Any] = {"color": "black", "s": 9, "zorder": 5, "linewidths": 0}
_GOOD, _BAD = "#2e8b57", "#b9b9b9"


def plot_advice(path: StrPath, adviser: Adviser) -> None:
    """Write the picture."""
    trials, spectrum = adviser.trials, adviser.spectrum
    step = trials[0].step
    tried = (t.run.solver for t in trials)
    explicit = [name for name in tried if name in SOLVERS and not SOLVERS[name].stiff]
    z = spectrum.eigenvalues[spectrum.eigenvalues != 0] * step
    with plots.drawing(path, 11, 8.2) as figure:
        figure.suptitle(f"{adviser.model.name} at a step h of {duration(step)}", fontsize=11)
        (near, far), (history, cost) = figure.subplots(2, 2, height_ratios=[3, 2])
        _draw_near(near, z, explicit)
        _draw_far(far, z, explicit, spectrum, step)
        _draw_history(history, spectrum, step)
        _draw_times(cost, trials)


def _draw_regions(
    axes: Axes, x: Floats, y: Floats, z: NDArray[Any], solvers: Sequence[str]
) -> None:
    for index, solver in enumerate(solvers):
        factors, colour = growth(SOLVERS[solver], z.ravel()).reshape(z.shape), f"C{index}"
        axes.contourf(x, y, factors, [0, 1 + 1e-9], colors=[colour], alpha=0.05)
        axes.contour(x, y, factors, [1 + 1e-9], colors=[colour], linewidths=1.1)
        axes.plot([], [], color=colour, label=solver)


def _draw_near(axes: Axes, z: Complexes, solvers: Sequence[str]) -> None:
    x, y = np.meshgrid(np.linspace(-4, 1, 126), np.linspace(-3.2, 3.2, 129))
    _draw_regions(axes, x, y, x + 1j * y, solvers)
    both = np.concatenate([z, z.conj()])
    axes.scatter(both.real, both.imag, label="modes", **_DOTS)
    outside = bool(((z.real < -4) | (z.real > 1) | (z.imag > 3.2)).any())
    title = "Stability regions of the explicit solvers"
    axes.set_title(title + "; some modes lie beyond" * outside, loc="left", fontsize=9)
    axes.set(xlim=(-4, 1), ylim=(-3.2, 3.2), xlabel="Re hλ", ylabel="Im hλ")
    axes.legend(loc="upper left", fontsize=8)


def _draw_far(
    axes: Axes, z: Complexes, solvers: Sequence[str], spectrum: Spectrum, step: float
) -> None:
    sizes = np.abs(z)
    fastest = float(sizes.max(initial=0)) or 1
    low, high = min(fastest / 100, 0.01), max(fastest * 10, 30)
    size, damping = np.meshgrid(np.geomspace(low, high, 140), np.linspace(-0.2, 1, 97))
    _draw_regions(axes, size, damping, size * np.exp(1j * np.arccos(-damping)), solvers)
    axes.scatter(sizes, np.maximum(-z.real / sizes, -0.19), **_DOTS)
    for mode in spectrum.fastest[:1]:
        far = abs(mode.eigenvalue) * step > 10
        axes.annotate(
            ", ".join(list(mode.states)[:2])[-40:],
            (abs(mode.eigenvalue) * step, max(mode.damping, -0.19)),
            xytext=(-6 if far else 6, 5),
            ha="right" if far else "left",
            textcoords="offset points",
        )
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.minorticks_off()
    title = "The same by speed and damping: a solver is stable left of its line"
    axes.set_title(title, loc="left", fontsize=9)
    axes.set(xlim=(low, high), ylim=(-0.2, 1.1), xlabel="|hλ|", ylabel="damping ratio")


def _draw_history(axes: Axes, spectrum: Spectrum, step: float) -> None:
    speed = np.abs(spectrum.eigenvalues).max(axis=1, initial=0)
    axes.plot(spectrum.time, np.where(speed > 0, speed, np.nan), ".-", color="black", markersize=3)
    axes.axhline(1 / step, color="C3", linestyle="--", linewidth=1, label="1/h")
    shown = np.append(speed[speed > 0], 1 / step)
    low, high = np.log10([max(shown.min(), shown.max() * 1e-8) / 2, shown.max() * 2])
    axes.set_ylim(10 ** np.floor(low), 10 ** np.ceil(high))
    axes.set_yscale("log")
    axes.yaxis.set_major_formatter("{x:g}")
    axes.minorticks_off()
    axes.set_title("The fastest mode along the run", loc="left", fontsize=9)
    axes.set(xlabel="time [s]", ylabel="|λ| [1/s]")
    axes.legend(fontsize=8)


def _draw_times(axes: Axes, trials: Sequence[Trial]) -> None:
    step = trials[0].step
    spans = [(t.times.median, t.times.worst) if t.times else (np.nan, np.nan) for t in trials]
    for row, (trial, span) in enumerate(zip(trials, spans, strict=True)):
        axes.plot(span, [row, row], "o-", color=_GOOD if trial.holds else _BAD, markersize=4)
    axes.axvline(step, color="C3", linestyle="--", linewidth=1)
    shown = [step, *(value for span in spans for value in span if value > 0)]
    axes.set_xlim(min(shown) / 3, max(shown) * 3)
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter(lambda value, _: duration(value))
    axes.minorticks_off()
    axes.set_yticks(range(len(trials)), [f"{t.run.solver}: {t.verdict}" for t in trials])
    axes.set_ylim(len(trials) - 0.4, -0.6)
    axes.set_title("Time of a step, median to worst; the line is h", loc="left", fontsize=9)
