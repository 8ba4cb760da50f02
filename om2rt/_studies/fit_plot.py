"""The plot of a fit."""

from __future__ import annotations

import math
import textwrap
from typing import TYPE_CHECKING

import numpy as np

from om2rt._files.atomic import StrPath
from om2rt._files.plots import MOST_PANELS, drawing, labelled, thinned

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from om2rt._studies.fit import Fit

_ACROSS = 3


def plot_fit(path: StrPath, fit: Fit) -> None:
    """Draw the data with the model and the residuals, or the formula along each parameter."""
    count = min(len(fit._curves), MOST_PANELS) or math.ceil(len(fit._slices) / _ACROSS)
    with drawing(path, 11, 1.6 + 2.4 * count) as figure:
        (_curves if fit._curves else _slices)(figure, fit, count)
        texts = []
        for name, value in fit.parameters.items():
            low, high = fit.intervals.get(name, (value, value))
            reach = float(f"{(high - low) / 2:.2g}")
            doubt = " (undetermined)" if name in fit.undetermined else f" ± {reach:g}"
            texts.append(f"{name} = {value:.5g}{doubt * (low < high)}".replace(" ", "\xa0"))
        if len(fit._curves) > MOST_PANELS:
            texts.append(f"({MOST_PANELS} of {len(fit._curves)} signals)")
        figure.suptitle(textwrap.fill(",   ".join(texts), 120), fontsize=11)


def _curves(figure: Figure, fit: Fit, count: int) -> None:
    grid = figure.subplots(count, 2, width_ratios=(2, 1), squeeze=False)
    for (axes, beside), (target, first, fitted) in zip(grid, fit._curves, strict=False):
        time, misfit = target.times, target.values - fitted
        rows = thinned(target.values, 2000)
        size = 5 if len(rows) < 100 else 2.5
        axes.plot(time[rows], target.values[rows], ".", color="#777", ms=size, label="data")
        rows = thinned(fitted, 2000)
        axes.plot(time[rows], fitted[rows], color="C0", label="fitted", zorder=3)
        axes.set_ylim(axes.get_ylim())  # however far off the first guess is
        axes.plot(time[rows], first[rows], "--", color="C1", linewidth=0.9, label="first guess")
        several = fit._curves[-1][0].experiment > 0
        axes.set_ylabel(
            labelled(target.name, target.unit) + f"\ndata {target.experiment + 1}" * several
        )

        rows = thinned(misfit, 2000)
        beside.plot(time[rows], misfit[rows], ".", color="#777", ms=size)
        beside.axhline(0, color="black", linewidth=0.6)
        beside.set_title(f"Residual, RMS {np.sqrt(np.square(misfit).mean()):.3g}", fontsize=9)
    for axes in grid[-1]:
        axes.set_xlabel("time [s]")
    grid[0, 0].legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, borderaxespad=0)
    figure.align_ylabels()


def _slices(figure: Figure, fit: Fit, count: int) -> None:
    grid = figure.subplots(count, min(len(fit._slices), _ACROSS), squeeze=False).flat
    pairs = zip(fit.parameters.values(), fit._slices, strict=True)
    for axes, (value, (label, is_logarithmic, x, y)) in zip(grid, pairs, strict=False):
        axes.plot(x, y)
        axes.plot([value], [fit.objective or 0.0], "o", color="C3", clip_on=False)
        axes.set(xlabel=label, xscale="log" if is_logarithmic else "linear")
        if (y > 0).all() and y.max() > 100 * y.min():
            axes.set_yscale("log")
    for axes in grid[len(fit._slices) :]:
        axes.remove()
    figure.supylabel(textwrap.shorten(fit._formula, 50, placeholder=" ..."), fontsize=9)
