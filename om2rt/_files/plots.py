"""Plots of results, as PNG or SVG."""

from __future__ import annotations

import contextlib
import importlib.util
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from om2rt._description import Variable
from om2rt._errors import Error
from om2rt._files.atomic import StrPath, check_output, replacing
from om2rt._files.signals import Floats, Signals, principal
from om2rt._patterns import select

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

SUFFIXES = (".png", ".svg")
MOST_PANELS = 8
MOST_CURVES = 10  # in a panel, which is how many colours there are
_FEW = 8  # so few signals are all shown


def check_plot(path: StrPath) -> None:
    """Refuse a plot that could not be made, before the work for it is done."""
    check_output(path, SUFFIXES)
    if importlib.util.find_spec("matplotlib") is None:
        raise Error("Plots need matplotlib. Install it with `pip install matplotlib`.")


@contextlib.contextmanager
def drawing(path: StrPath, width: float, height: float) -> Iterator[Figure]:
    """Give an empty figure of a size in inches, and write it when the block ends."""
    check_plot(path)
    import matplotlib
    from matplotlib.figure import Figure

    with (
        matplotlib.rc_context(
            {
                "text.parse_math": False,  # names such as $cse1 stay text
                "text.usetex": False,
                "svg.fonttype": "none",
                "svg.hashsalt": "om2rt",
                "font.size": 9,
                "axes.grid": True,
                "axes.axisbelow": True,
                "axes.spines.top": False,
                "axes.spines.right": False,
                "axes.formatter.limits": (-4, 6),
                "axes.xmargin": 0,
                "grid.color": "#e4e4e4",
                "lines.linewidth": 1.3,
                "legend.frameon": False,
            }
        ),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=(width, height), dpi=130, layout="constrained")
        yield figure
        _label_logarithmic_axes(figure)
        svg = Path(path).suffix.lower() == ".svg"
        with replacing(path) as file:
            figure.savefig(file, format="svg" if svg else "png", metadata={"Date": None})


def _label_logarithmic_axes(figure: Figure) -> None:
    """Write their ticks as plain numbers. Matplotlib would write formulas, which are turned off."""
    from matplotlib.ticker import FuncFormatter, LogFormatter

    def plain(default: LogFormatter) -> FuncFormatter:
        def label(value: float, position: int) -> str:
            default.set_locs([value])  # which decides whether minor ticks are labelled
            return f"{value:g}".replace("-", "\N{MINUS SIGN}") if default(value) else ""

        return FuncFormatter(label)

    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
        for ticks in (axis.major, axis.minor):
            if isinstance(ticks.formatter, LogFormatter):
                ticks.formatter = plain(ticks.formatter)


def plot_result(
    path: StrPath, result: Signals, names: Sequence[str] | str | None = None, title: str = ""
) -> None:
    """Plot the signals that match the patterns in `names`, or else the most telling ones."""
    if names is None:
        chosen = default_signals(result)
    else:
        chosen = select([names] if isinstance(names, str) else names, result.names, "signal")
    variables = [result.variables[name] for name in chosen]
    variables = [variable for variable in variables if variable.type != "String"]
    if not variables:
        raise Error("There is nothing to plot: no numeric variable was recorded or chosen.")
    panels = _panels(variables)
    shown = sum(map(len, panels))

    with drawing(path, 9.5, 1.4 + 2.0 * len(panels)) as figure:
        grid = figure.subplots(len(panels), 1, sharex=True, squeeze=False)[:, 0]
        for axes, panel in zip(grid, panels, strict=True):
            for variable in panel:
                draw(axes, result.time, result[variable.name].astype(np.float64), variable)
            axes.set_ylabel(axis_label(panel))
            if panel[0].type == "Boolean":
                axes.set_yticks([0, 1], ["false", "true"])
            legend(axes, [variable.name for variable in panel])
        grid[-1].set_xlabel("time [s]")
        figure.align_ylabels()
        if shown < len(variables):
            title = f"{title} ({shown} of {len(variables)} signals)".strip()
        if title:
            figure.suptitle(title, fontsize=11)


def default_signals(result: Signals) -> list[str]:
    """Return all the signals of a small result, and else its outputs, or else its states."""
    variables = result.variables
    varying = [
        name
        for name in result.names
        if variables[name].kind not in ("parameter", "derivative")
        and variables[name].type != "String"
    ]
    if 0 < len(varying) <= _FEW:
        return varying
    chosen = principal(variables, result.names)
    return [name for name in chosen if variables[name].output] or chosen


def _panels(variables: Sequence[Variable]) -> list[list[Variable]]:
    """Group by unit. When room is short, each unit gets a panel before any gets a second."""
    groups: dict[tuple[str, bool], list[Variable]] = {}
    for variable in variables:
        groups.setdefault((variable.unit, variable.type == "Boolean"), []).append(variable)
    panels = [
        (first, order, group[first : first + MOST_CURVES])
        for order, group in enumerate(groups.values())
        for first in range(0, len(group), MOST_CURVES)
    ]
    kept = sorted(panels, key=lambda panel: panel[:2])[:MOST_PANELS]
    return [panel[2] for panel in sorted(kept, key=lambda panel: panel[1])]


def axis_label(panel: Sequence[Variable]) -> str:
    """Return the unit of a panel, after the name if the panel has one signal with a short one."""
    name = panel[0].name if len(panel) == 1 and len(panel[0].name) <= 16 else ""
    return labelled(name, panel[0].unit)


def labelled(name: str, unit: str) -> str:
    """Return a name with its unit, if it has one."""
    return f"{name} [{unit}]".strip() if unit else name


def draw(axes: Axes, time: Floats, values: Floats, variable: Variable, **style: object) -> None:
    """Draw one signal, as steps if it changes only at events."""
    rows = thinned(values, 4000)
    stepped = variable.discrete or variable.type != "Real"
    (line,) = axes.plot(
        time[rows],
        values[rows],
        drawstyle="steps-post" if stepped else "default",
        marker="o" if len(time) == 1 else "",
    )
    line.set(**style)


def legend(axes: Axes, labels: Sequence[str]) -> None:
    """Name the lines of a panel, to its right."""
    short = [text if len(text) <= 44 else f"{text[:12]}...{text[-29:]}" for text in labels]
    axes.legend(axes.get_lines(), short, loc="upper left", bbox_to_anchor=(1, 1), fontsize=8)


def thinned(values: Floats, buckets: int) -> NDArray[np.intp]:
    """Return the rows that keep a curve's look: the ends, and the extremes of each stretch."""
    count = len(values)
    if count <= 2 * buckets:
        return np.arange(count)
    size = -(-count // buckets)
    grid = np.pad(values, (0, -count % size), mode="edge").reshape(-1, size)
    starts = np.arange(len(grid)) * size
    rows = np.concatenate(([0, count - 1], starts + grid.argmin(1), starts + grid.argmax(1)))
    return np.unique(np.minimum(rows, count - 1))
