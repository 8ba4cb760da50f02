"""The picture of a comparison: the signals, the error over time, and what each solver cost."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from om2rt._analysis.comparison import Comparison, Run
from om2rt._files import plots
from om2rt._files.atomic import StrPath
from om2rt._times import duration

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_SIGNALS = 3
_ROUNDING = 1e-16


def setting(run: Run) -> str:
    """Return the step or the tolerance of a run, in words."""
    return f"step {duration(run.step)}" if run.step else f"tolerance {run.tolerance:g}"


def plot_comparison(path: StrPath, comparison: Comparison) -> None:
    """Write the picture."""
    runs, reference = comparison.runs, comparison.reference
    worst = [run.worst_signal for run in runs if run.worst_signal]
    chosen = list(dict.fromkeys([comparison.signals[0], *worst, *comparison.signals]))
    names = sorted(chosen[:_MOST_SIGNALS], key=comparison.signals.index)
    bars = 0.7 + 0.24 * len(runs)
    curves = 1.9 * (len(names) + 1) + 0.5

    with plots.drawing(path, 10.5, curves + bars + 0.4) as figure:
        figure.suptitle(f"{comparison.model}, against {comparison.against}", fontsize=11)
        top, bottom = np.ravel(np.array(figure.subfigures(2, 1, height_ratios=[curves, bars])))
        *panels, errors = top.subplots(len(names) + 1, 1, sharex=True)
        for axes, name in zip(panels, names, strict=True):
            variable = reference.variables[name]
            expected = reference[name].astype(np.float64)
            plots.draw(axes, reference.time, expected, variable, color="#c9c9c9", linewidth=4.5)
            # The reference sets the range, which an unstable run would blow up.
            low, high = axes.get_ylim()
            axes.set_ylim(low - 0.05 * (high - low), high + 0.05 * (high - low))
            for index, run in enumerate(runs):
                time, values = np.empty((2, 0))
                if run.result is not None:
                    time, values = run.result.time, run.result[name].astype(np.float64)
                values = np.where(np.abs(values - low) < 3 * (high - low), values, np.nan)
                plots.draw(axes, time, values, variable, **_style(index, run))
            axes.set_title(
                f"{name}: {variable.description}"[:110].removesuffix(": "), loc="left", fontsize=9
            )
            axes.set_ylabel(plots.axis_label([variable]))
        labels = [
            f"{run.solver}, {setting(run) if run.status == 'ok' else run.status}" for run in runs
        ]
        top.legend(panels[0].get_lines(), ["reference", *labels], loc="outside right upper")
        _draw_errors(errors, runs)

        cells = bottom.subplots(1, 3, sharey=True)
        _draw_bars(cells[0], runs, "Largest error", lambda run: run.error, "{:.1e}".format)
        _draw_bars(
            cells[1],
            runs,
            "Evaluations",
            lambda run: run.statistics["evaluations"],
            "{:.0f}".format,
        )
        _draw_bars(cells[2], runs, "Time", lambda run: run.statistics["seconds"], duration)
        cells[0].set_yticks(range(len(runs)), [run.solver for run in runs])
        cells[0].set_ylim(len(runs) - 0.4, -0.6)


def _style(index: int, run: Run) -> dict[str, object]:
    dashes = ("-", (0, (6, 2)), (0, (4, 4)), (0, (2, 5)), (0, (1, 7)))
    return {"color": f"C{index}", "linestyle": dashes[index % len(dashes)], "linewidth": 1.2}


def _draw_errors(axes: Axes, runs: Sequence[Run]) -> None:
    peaks = []
    for index, run in enumerate(runs):
        if run.curve:
            time, error = run.curve
            error = np.where((error > 0) & (error < 1e6), error, np.nan)
            rows = plots.thinned(np.nan_to_num(error), 2000)
            axes.plot(time[rows], error[rows], color=f"C{index}", linewidth=1)
            peaks.append(min(max(float(np.nan_to_num(error).max()), _ROUNDING), 10))
    axes.set_ylim(max(min(peaks, default=1) * 1e-3, _ROUNDING), max(peaks, default=1) * 5)
    axes.set_yscale("log")
    axes.yaxis.set_major_formatter("{x:.0e}")
    axes.minorticks_off()
    axes.set_title(
        "Largest error of all signals, relative to each one's size", loc="left", fontsize=9
    )
    axes.set_ylabel("error")
    axes.set_xlabel("time [s]")


def _draw_bars(
    axes: Axes,
    runs: Sequence[Run],
    title: str,
    value_of: Callable[[Run], float | None],
    label: Callable[[float], str],
) -> None:
    values = [value_of(run) if run.status == "ok" else None for run in runs]
    positive = [value for value in values if value] or [1]
    logarithmic = max(positive) > 100 * min(positive)
    base = min(positive) / 10 if logarithmic else 0
    lengths = [0 if not v else np.log10(v / base) if logarithmic else v for v in values]
    colours = [f"C{index}" for index in range(len(runs))]
    bars = axes.barh(range(len(runs)), lengths, color=colours, height=0.65)
    texts = [run.status if v is None else label(v) for run, v in zip(runs, values, strict=True)]
    axes.bar_label(bars, texts, padding=3)
    axes.set_xlim(0, 1.35 * (max(lengths) or 1))
    axes.set_title(title + " (log scale)" * logarithmic, loc="left", fontsize=9)
    axes.set_xticks([])
    axes.grid(False)
    axes.spines["bottom"].set_visible(False)
