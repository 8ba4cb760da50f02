"""Plots of linear models: eigenvalues, Bode plots, covariance and root loci."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from om2rt._analysis.covariance import Covariance
from om2rt._analysis.eigenvalues import neutral_size
from om2rt._analysis.linear import LinearModel
from om2rt._analysis.modes import Complexes
from om2rt._errors import Error
from om2rt._files.atomic import StrPath
from om2rt._files.plots import MOST_CURVES, drawing, labelled, legend
from om2rt._files.signals import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import FigureBase

    from om2rt._analysis.locus import RootLocus

_MOST_INPUTS = 3
_WIDE = 300  # a ratio of eigenvalues that a linear axis cannot show


def plot_linear(
    path: StrPath, model: LinearModel, covariance: Covariance | None = None, title: str = ""
) -> None:
    """Draw the eigenvalues, a Bode plot for each of the first inputs, and any covariance."""
    columns = min(len(model.inputs), _MOST_INPUTS) if model.outputs else 0
    if not model.states and not columns:
        raise Error("There is nothing to plot: the model has no states, and no input or output.")
    rows = 2 if covariance else 1
    with drawing(path, 6.5 + 4.2 * columns, 0.6 + 4.6 * rows) as figure:
        parts = figure.subfigures(rows, 1, squeeze=False)[:, 0]
        grid = parts[0].add_gridspec(2, 1 + columns)
        axes = parts[0].add_subplot(grid[:, 0])
        values = model.eigenvalues
        axes.plot(values.real, values.imag, "x", markersize=7, markeredgewidth=1.5, clip_on=False)
        for mode in [mode for mode in model.modes if mode.eigenvalue.imag][:6]:
            text = f"{mode.frequency:.3g} Hz, {mode.damping:.1%}"
            place = (mode.eigenvalue.real, mode.eigenvalue.imag)
            axes.annotate(text, place, (0, 7), textcoords="offset points", fontsize=8, ha="center")
        _complex_plane(axes, values, "Eigenvalues", _slow_part(values))

        hertz = _frequencies(model)
        gains = model.response(hertz)[:, :MOST_CURVES]
        for j in range(columns):
            size = parts[0].add_subplot(grid[0, j + 1])
            phase = parts[0].add_subplot(grid[1, j + 1], sharex=size)
            _bode(size, phase, hertz, gains[:, :, j])
            size.set_title(f"From {model.inputs[j]}")
            if j == columns - 1:
                legend(size, model.outputs[:MOST_CURVES])
        if covariance:
            _covariance(parts[1], covariance)
        if len(model.inputs) > _MOST_INPUTS or (columns and len(model.outputs) > MOST_CURVES):
            shown = f"{columns} of {len(model.inputs)} inputs"
            title = f"{title} ({shown}, {gains.shape[1]} of {len(model.outputs)} outputs)".strip()
        if title:
            figure.suptitle(title, fontsize=11)


def _frequencies(model: LinearModel) -> Floats:
    """Return frequencies from below the slowest mode to above the fastest, dense at resonances."""
    values = model.eigenvalues
    values = values[np.abs(values) > neutral_size(values)]
    sizes = np.abs(values) if values.size else np.full(1, math.tau)
    ringing = values[values.imag > 5 * np.abs(values.real)][:40, None]
    widths = np.maximum(np.abs(ringing.real), 1e-4 * ringing.imag)
    peaks = ringing.imag + widths * np.array([-4, -2, -1, -0.5, -0.1, 0.1, 0.5, 1, 2, 4])
    rates: Floats = np.union1d(np.geomspace(sizes.min() / 30, sizes.max() * 30, 600), peaks)
    return rates / math.tau


def _bode(size: Axes, phase: Axes, hertz: Floats, gains: Complexes) -> None:
    gains = np.where(np.isfinite(gains) & (gains != 0), gains, np.nan)
    decibels = 20 * np.log10(np.abs(gains))
    size.semilogx(hertz, decibels)
    degrees = np.degrees(np.unwrap(np.angle(np.nan_to_num(gains)), axis=0))
    phase.semilogx(hertz, np.where(np.isnan(gains), np.nan, degrees))
    low, high = size.get_ylim()
    weakest = np.fmin.reduce(np.fmax.reduce(decibels), initial=high)
    size.set(ylabel="gain [dB]", ylim=(max(low, weakest - 100), high))
    size.tick_params(labelbottom=False)
    phase.set(ylabel="phase [deg]", xlabel="frequency [Hz]")
    phase.locator_params(axis="y", steps=[1.5, 1.8, 3, 4.5, 9, 10])


def _complex_plane(axes: Axes, values: Complexes, title: str, slow: float) -> None:
    axes.axhline(0, color="black", linewidth=0.6, zorder=1)
    axes.axvline(0, color="black", linewidth=0.6, zorder=1)
    axes.set(title=title, xlabel="real part [1/s]", ylabel="imaginary part [rad/s]")
    if slow:
        axes.set_xscale("symlog", linthresh=slow)
        if np.abs(values.imag).max() > 10 * slow:
            axes.set_yscale("symlog", linthresh=slow)
    axes.margins(0.12)


def _slow_part(values: Complexes) -> float:
    """Return the part of an axis that stays linear if the rest is logarithmic, or else zero."""
    sizes = np.median(np.abs(np.atleast_2d(values)), axis=0)
    sizes = sizes[sizes > neutral_size(values)]
    is_wide = sizes.size and sizes.max() > _WIDE * sizes.min()
    return 10.0 ** math.ceil(math.log10(sizes.min())) if is_wide else 0.0


def plot_covariance(path: StrPath, covariance: Covariance) -> None:
    """Draw the outputs' spectral densities and their correlation."""
    with drawing(path, 11, 4.6) as figure:
        _covariance(figure, covariance)


def _covariance(figure: FigureBase, covariance: Covariance) -> None:
    model = covariance._model
    names = model.outputs[:MOST_CURVES]
    spectra, table = figure.subplots(1, 2, width_ratios=(3, 2))
    hertz = _frequencies(model)
    density = 2 * np.abs(model.response(hertz)[:, :MOST_CURVES]) ** 2 @ covariance._intensities
    spectra.plot(hertz, density)
    spectra.set(xscale="log", yscale="log" if density.any() else "linear")
    spectra.set(title="Under noise", xlabel="frequency [Hz]", ylabel="density [unit² / Hz]")
    deviations = [covariance.deviations[name] for name in names]
    pairs = zip(names, deviations, strict=True)
    legend(spectra, [f"{name}: σ = {size:.3g} {model.units[name]}" for name, size in pairs])

    with np.errstate(all="ignore"):
        matrix = covariance.outputs[:MOST_CURVES, :MOST_CURVES] / np.outer(deviations, deviations)
    table.imshow(matrix, cmap="RdBu_r", vmin=-1.6, vmax=1.6)
    for (row, column), value in np.ndenumerate(matrix):
        text = "" if np.isnan(value) else f"{value:z.2f}"
        table.text(column, row, text, ha="center", va="center", fontsize=8)
    table.set_xticks(range(len(names)), names, rotation=30, ha="right")
    table.set_yticks(range(len(names)), names)
    table.set_title("Correlation")
    table.grid(visible=False)


def plot_locus(
    path: StrPath,
    locus: RootLocus,
    panels: Mapping[str, Mapping[str, Sequence[float]]],
    title: str = "",
    slower_than: float | None = None,
) -> None:
    """Draw a root locus. Each of the further `panels` has a title and curves over the values."""
    values, branches = locus.values, locus.eigenvalues
    # Sorted parts give unbroken curves where branches meet and part.
    real, imaginary = np.sort(branches.real), np.sort(np.abs(branches.imag))
    slow = _slow_part(branches)
    if slower_than is not None:
        is_shown = branches.real > -slower_than
        if not is_shown.any():
            raise Error(f"No mode decays slower than {slower_than:g} 1/s. Give a larger rate.")
        branches, slow = np.where(is_shown, branches, complex(np.nan, np.nan)), 0.0
        real, imaginary = np.where(real > -slower_than, real, np.nan), np.abs(branches.imag)
    label = labelled(locus.name, locus._unit)
    count = 2 + len(panels)
    with drawing(path, 12, 1 + 2.3 * count) as figure:
        grid = figure.add_gridspec(count, 2)
        plane = figure.add_subplot(grid[:, 0])
        colours = np.repeat(values, branches.shape[1])
        dots = plane.scatter(branches.real, branches.imag, 12, colours, zorder=3)
        plane.plot(branches[0].real, branches[0].imag, "kx", markersize=7, zorder=4)
        figure.colorbar(dots, ax=plane, label=label, location="bottom", aspect=40)
        heading = f"Eigenvalues, with × at {locus.name} = {values[0]:.6g}"
        _complex_plane(plane, branches, heading, slow)

        growth, frequency, *others = (figure.add_subplot(grid[k, 1]) for k in range(count))
        marker = "." if len(values) < 30 else ""
        growth.plot(values, real, color="C0", marker=marker)
        growth.axhline(0, color="black", linewidth=0.6)
        growth.set_ylabel("real part [1/s]")
        if slow:
            growth.set_yscale("symlog", linthresh=slow)
        frequency.plot(values, imaginary / math.tau, "C0", marker=marker)
        frequency.set_ylabel("damped frequency [Hz]")
        for k, crossing in enumerate(locus.crossings):
            growth.plot(crossing.value, 0, "o", color="C3")
            text, place = f"{crossing.value:.6g}", (crossing.value, 0)
            shift = (0, -14 if k % 2 else 6)  # so that neighbours do not overlap
            growth.annotate(text, place, shift, textcoords="offset points", ha="center")
        for axes, (name, curves) in zip(others, panels.items(), strict=True):
            _curves(axes, values, dict(list(curves.items())[:MOST_CURVES]), name)
        is_logarithmic = (
            values[0] > 0 and len(values) > 2 and values[1] < values[-1] / len(values) / 5
        )
        for axes in (growth, frequency, *others):
            axes.set_xscale("log" if is_logarithmic else "linear")
        [frequency, *others][-1].set_xlabel(label)
        if title:
            figure.suptitle(title, fontsize=11)


def _curves(axes: Axes, values: Floats, curves: Mapping[str, Sequence[float]], name: str) -> None:
    """Draw curves of any units, each as a share of its largest size."""
    labels = []
    for key, curve in curves.items():
        finite = np.where(np.isfinite(curve), curve, np.nan)
        largest = float(np.abs(np.nan_to_num(finite)).max()) or 1.0
        axes.plot(values, finite / largest)
        labels.append(f"{key} / {largest:.3g}")
    axes.set_ylabel(name)
    legend(axes, labels)
