"""The plot of a sweep: each result over each varied value, or the sensitivity indices."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from om2rt._errors import Error
from om2rt._files.atomic import StrPath
from om2rt._files.plots import drawing, labelled
from om2rt._studies.sensitivity import Indices

if TYPE_CHECKING:
    from om2rt._studies.sweep import Sweep

_MOST_RESULTS, _MOST_VARIED = 6, 5
_MOST_POINTS = 20_000
_BARS = {
    "S1": "first order (S1)",
    "ST": "total (ST)",
    "mu_star": "mean size of the effect (mu_star)",
    "sigma": "its scatter (sigma)",
}


def plot_sweep(path: StrPath, sweep: Sweep) -> None:
    """Draw a sweep. With two varied values, the colour shows the other one."""
    layout, design = sweep._layout, sweep._design
    results, varied = layout.results[:_MOST_RESULTS], layout.varied[:_MOST_VARIED]
    if not results:
        raise Error("There is nothing to plot: the sweep has no recorded variable and no metric.")
    if sweep.sensitivity:
        _plot_indices(path, {name: sweep.sensitivity[name] for name in results})
        return
    shown = np.arange(len(sweep))
    if len(shown) > _MOST_POINTS:
        shown = np.sort(np.random.default_rng(0).choice(shown, _MOST_POINTS, replace=False))
    failed = sweep[layout.status][shown] != "ok"
    size = float(np.clip(6000 / len(shown), 2, 22))

    with drawing(path, 3.5 + 4.0 * len(varied) ** 0.8, 1.2 + 2.1 * len(results)) as figure:
        grid = figure.subplots(len(results), len(varied), sharex="col", sharey="row", squeeze=False)
        for j, name in enumerate(varied):
            x = sweep[name][shown]
            other = varied[1 - j] if len(layout.varied) == 2 else None
            colours = sweep[other][shown] if other else None
            for axes, result in zip(grid[:, j], results, strict=True):
                y = sweep[result][shown]
                if len(layout.varied) == 1 and design.axes:
                    order = np.argsort(x, kind="stable")
                    axes.plot(x[order], y[order], marker="." if len(x) <= 100 else "")
                else:
                    norm = "log" if other in design.logarithmic else None
                    dots = axes.scatter(x, y, size, colours, norm=norm, lw=0, rasterized=True)
                if failed.any():
                    floor = axes.get_xaxis_transform()
                    axes.plot(x[failed], np.full(failed.sum(), 0.02), "C3|", transform=floor)
                axes.set_xscale("log" if name in design.logarithmic else "linear")
                axes.margins(x=0.03)
                if not j:
                    axes.set_ylabel(labelled(result, layout.units.get(result, "")))
            grid[-1, j].set_xlabel(labelled(name, layout.units[name]))
            if other:
                label = labelled(other, layout.units[other])
                figure.colorbar(dots, ax=grid[:, j], label=label, location="top", aspect=40)
        figure.align_ylabels()
        notes = [f"{len(sweep)} runs"]
        notes += [f"{sweep.failed} failed (marked in red)"] * bool(sweep.failed)
        notes += [f"{sweep.unmet} miss a requirement (marked in red)"] * bool(sweep.unmet)
        for part, whole, noun in (
            (shown, sweep, "points"),
            (results, layout.results, "results"),
            (varied, layout.varied, "varied values"),
        ):
            notes += [f"{len(part)} of {len(whole)} {noun} shown"] * (len(part) < len(whole))
        figure.suptitle(", ".join(notes), fontsize=11)


def _plot_indices(path: StrPath, indices: Indices) -> None:
    names = list(next(iter(indices.values())))
    with drawing(path, 2.5 + 3.4 * len(indices), 1.8 + 0.42 * len(names)) as figure:
        grid = figure.subplots(1, len(indices), sharey=True, squeeze=False)[0]
        for axes, (result, by_name) in zip(grid, indices.items(), strict=True):
            keys = [key for key in _BARS if key in by_name[names[0]]]
            for offset, key in zip((-0.2, 0.2), keys, strict=True):
                lengths = [by_name[name][key] for name in names]
                errors = [by_name[name].get(f"{key}_conf", 0) for name in names]
                places = np.arange(len(names)) + offset
                axes.barh(places, lengths, 0.4, xerr=errors, label=_BARS[key])
            axes.set_title(result)
            axes.margins(x=0.03)
            axes.grid(visible=False, axis="y")
        grid[0].set_yticks(range(len(names)), names)
        grid[0].invert_yaxis()
        figure.legend(*grid[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
