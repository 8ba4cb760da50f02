"""Spectra of signals over time, by Welch's method."""

from __future__ import annotations

import math
import numbers
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from om2rt._errors import Error
from om2rt._files.atomic import StrPath, replacing
from om2rt._files.notebooks import Plotted
from om2rt._files.plots import MOST_PANELS, default_signals, drawing, labelled, thinned
from om2rt._files.results import write_columns
from om2rt._files.signals import Floats, Signals
from om2rt._patterns import select
from om2rt._simulation.names import patterns_of
from om2rt._times import seconds

_FEWEST_SAMPLES = 8
_MOST_SAMPLES = 1 << 24
_MOST_PEAKS = 5


@dataclass(frozen=True)
class Peak:
    """A sine wave that stands out."""

    frequency: float  # in Hz
    amplitude: float


@dataclass(frozen=True, eq=False)
class Spectra(Plotted):
    """One-sided spectra of some signals, without their means."""

    peaks: dict[str, list[Peak]]  # the largest first
    frequency: Floats = field(repr=False)  # in Hz
    density: dict[str, Floats] = field(repr=False)  # in unit squared per Hz
    amplitude: dict[str, Floats] = field(repr=False)
    _units: dict[str, str] = field(repr=False)

    def save(self, path: StrPath) -> None:
        """Write the frequency, and each signal's amplitude and density, to a .csv file."""
        columns = {"frequency": self.frequency}
        for name, density in self.density.items():
            columns |= {f"amplitude({name})": self.amplitude[name], f"density({name})": density}
        with replacing(path, (".csv",)) as file:
            write_columns(file, list(columns), list(columns.values()))

    def plot(self, path: StrPath) -> None:
        """Draw the amplitudes and the densities into a .png or a .svg file."""
        names = list(self.density)[:MOST_PANELS]
        with drawing(path, 11, 1.2 + 2.0 * len(names)) as figure:
            grid = figure.subplots(len(names), 2, sharex=True, squeeze=False)
            for (left, right), name in zip(grid, names, strict=True):
                unit = self._units.get(name, "")
                for axes, values in ((left, self.amplitude[name]), (right, self.density[name])):
                    rows = np.union1d(thinned(values, 4000), range(min(len(values), 4000)))[1:]
                    axes.semilogx(self.frequency[rows], values[rows], linewidth=1)
                if top := self.density[name].max():
                    right.set_yscale("log")
                    right.set_ylim(max(right.get_ylim()[0], top * 1e-14), top * 5)
                for peak in self.peaks[name][:3]:
                    place = (peak.frequency, peak.amplitude)
                    left.plot([place[0]] * 2, [0, place[1]], ".:", color="C3", markevery=[1])
                    text = f"{peak.frequency:.4g} Hz"
                    left.annotate(text, place, (5, -2), textcoords="offset points", fontsize=8)
                left.set_ylabel(labelled(name, unit))
                right.set_ylabel(f"({unit})² / Hz" if unit else "1 / Hz")
            for column, title in enumerate(("Amplitude", "Power spectral density")):
                grid[0, column].set_title(title)
                grid[-1, column].set_xlabel("frequency [Hz]")
            if len(names) < len(self.density):
                figure.suptitle(f"{len(names)} of {len(self.density)} signals", fontsize=11)


def of_result(
    result: Signals, names: str | Sequence[str] | None, skip: float | str, resolution: float | None
) -> Spectra:
    """Return the spectra of the signals that match some patterns, or of the most telling ones."""
    if names is None:
        chosen = default_signals(result)
    else:
        chosen = select(patterns_of(names, "names"), result.names, "signal")
    signals = {name: (result.time, result[name].astype(np.float64)) for name in chosen}
    units = {name: result.variables[name].unit for name in chosen}
    return spectra(signals, units, skip, resolution)


def spectra(
    signals: Mapping[str, tuple[Floats, Floats]],
    units: dict[str, str],
    skip: float | str,
    resolution: float | None,
) -> Spectra:
    """Return the spectra of signals, each of which is its times and its values."""
    from scipy.signal import welch

    if not signals:
        raise Error("There is no signal to take the spectrum of. Record one.")
    grid = _even_times(
        max((times for times, _ in signals.values()), key=len), seconds(skip, "skip")
    )
    rate = (len(grid) - 1) / float(grid[-1] - grid[0])
    length = len(grid) - 1  # so that whole periods of a whole run fall on lines
    if resolution is not None:
        if not isinstance(resolution, numbers.Real) or not 0 < resolution < math.inf:
            raise Error(f"The resolution is a frequency in Hz, and not {resolution!r:.60}.")
        if not _FEWEST_SAMPLES - 0.5 < rate / resolution < length + 0.5:
            raise Error(
                f"These rows allow a resolution from {rate / length:.6g} to "
                f"{rate / _FEWEST_SAMPLES:.6g} Hz, and not {resolution:g}. A longer run gives a "
                "finer one."
            )
        length = round(rate / resolution)

    density, amplitude = {}, {}
    for name, (times, values) in signals.items():
        frequency, density[name] = welch(np.interp(grid, times, values), rate, "hann", length)
        # Hann's window is 1.5 lines wide, and a sine wave's power is half its squared amplitude.
        amplitude[name] = np.sqrt(3 * rate / length * density[name])
    peaks = {
        name: _peaks(amplitude[name], rate / length, float(np.abs(values).max()))
        for name, (_, values) in signals.items()
    }
    return Spectra(peaks, frequency, density, amplitude, units)


def _even_times(times: Floats, skip: float) -> Floats:
    """Return the grid that the rows lie on, apart from those of events."""
    once = times[np.diff(times, append=np.inf) * np.diff(times, prepend=-np.inf) > 0]
    distinct = np.unique(times)
    if len(distinct) > _FEWEST_SAMPLES:
        # Where events are so many that they hide the grid, their own rows must do.
        gaps = np.diff(once if 4 * len(once) > len(distinct) else distinct)
        span = distinct[-1] - distinct[0]
        usual = max(float(np.sort(gaps)[(len(gaps) - 1) // 2]), span / _MOST_SAMPLES)
        step = float(gaps[np.abs(gaps - usual) < 0.2 * usual].mean()) if usual in gaps else usual
        first, last = math.ceil(max(skip, 0) / step - 1e-6), math.floor(span / step + 1e-6)
        if last - first >= _FEWEST_SAMPLES:
            grid: Floats = distinct[0] + np.arange(first, last + 1) * step
            return grid
    raise Error(
        f"A spectrum needs more than {_FEWEST_SAMPLES} rows. Give a longer run, a shorter "
        "interval, or less to skip."
    )


def _peaks(lines: Floats, spacing: float, size: float) -> list[Peak]:
    """Place each peak between two lines, by the shape of Hann's window."""
    from scipy.signal import find_peaks

    least = max(0.01 * lines.max(), 1e-12 * size, 1e-300)
    peaks = []
    for k in find_peaks(lines, prominence=least)[0].tolist():
        if k > 1:  # the first line has what is left of a trend
            below, top, above = lines[k - 1 : k + 2].tolist()
            shift = min(max(2 * (above - below) / (below + 2 * top + above), -0.5), 0.5)
            peaks.append(Peak((k + shift) * spacing, top * (1 - shift**2) / float(np.sinc(shift))))
    return sorted(peaks, key=lambda peak: -peak.amplitude)[:_MOST_PEAKS]
