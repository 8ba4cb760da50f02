"""Reference results, in the folder layout of the Modelica Association.

The result of `Lib.Examples.Ball` is `Lib/Examples/Ball/Ball.csv`. Beside it, `creation.txt` has
the settings of the run, and `comparisonSignals.txt` names the signals to store.
"""

from __future__ import annotations

import math
import os
import re
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from om2rt._description import Experiment
from om2rt._errors import Error
from om2rt._files.atomic import replacing, write_text
from om2rt._files.results import write_columns
from om2rt._files.sheets import REMARKS, read_sheet, split_names
from om2rt._files.signals import Floats, Signals
from om2rt._files.text import read_text

MOST_INTERVALS = 5000
SETTINGS_FILE = "creation.txt"
SIGNALS_FILE = "comparisonSignals.txt"

_PART = re.compile(r"(?:'(?:[^'\\]|\\.)*'|[^.'])+")
_SETTING = re.compile(r'^[ \t]*(\w+)[ \t]*=[ \t]*(?:"(.*)"|([^\s/;]*))', re.MULTILINE)


@dataclass(frozen=True)
class Reference:
    """A stored result, and the settings that repeat its run."""

    time: Floats
    signals: dict[str, Floats]
    start: float
    stop: float
    interval: float | None
    tolerance: float | None  # None leaves it to the model


def find_references(folder: Path, package: str) -> dict[str, Path]:
    """Return the result files of the classes in a package, by class name."""
    top = _PART.findall(package)[0]
    found = {}
    for parent, folders, files in os.walk(folder.absolute()):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for path in sorted(Path(parent, name) for name in files if name.lower().endswith(".csv")):
            name = _class_of(path, folder.absolute(), top)
            if name and (name + ".").startswith(package + "."):
                found[name] = path
    return dict(sorted(found.items()))


def _class_of(path: Path, folder: Path, top: str) -> str | None:
    if path.stem.startswith(top + "."):
        return path.stem
    if path.stem != path.parent.name:
        return None
    below = path.parent.relative_to(folder).parts
    if below[:1] == (top,):
        return ".".join(below)
    # The folder lies inside the library's tree, or stands for its root under another name.
    if stated := _settings(path).get("modelName"):
        return stated
    if top in folder.parts:
        start = len(folder.parts) - 1 - folder.parts[::-1].index(top)
        return ".".join(path.parent.parts[start:])
    return None


def reference_path(folder: Path, name: str) -> Path:
    """Return where a new reference for a class belongs."""
    parts = _PART.findall(name)
    if any("/" in part for part in parts):
        raise Error(f"{name} cannot have a reference, since no folder can have its name.")
    # The folder may itself be that of the library, or of a package in it.
    inside = next((n for n in range(len(parts), 0, -1) if list(folder.parts[-n:]) == parts[:n]), 0)
    return folder.joinpath(*parts[inside:], parts[-1] + ".csv")


def _settings(path: Path) -> dict[str, str]:
    file = path.with_name(SETTINGS_FILE)
    if path.stem != path.parent.name or not file.is_file():
        return {}
    # The first mention counts: the lines further down belong to the tool that made the file.
    return {key: quoted or bare for key, quoted, bare in _SETTING.findall(read_text(file))[::-1]}


def read_reference(path: Path) -> Reference:
    """Read a result file and the settings beside it."""
    time, signals = read_signals(path)
    settings = _settings(path)

    def stated(key: str) -> float | None:
        if key not in settings:
            return None
        try:
            value = float(settings[key].replace(",", "."))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise Error(f"{path.with_name(SETTINGS_FILE)}: {key} is not a number. Correct it.")
        return value

    def end(key: str, stored: float) -> float:
        # The stated time is exact where the stored one has only single precision. If the two are
        # further apart, the run terminated early or the file was cut.
        value = stated(key)
        return value if value is not None and math.isclose(value, stored, rel_tol=1e-6) else stored

    start, stop = end("StartTime", float(time[0])), end("StopTime", float(time[-1]))
    interval = None
    if stop > start:
        interval = stated("Interval") or float(f"{np.diff(time).max():.12g}")
        if interval * MOST_INTERVALS < (stop - start) * (1 - 1e-9):
            interval = (stop - start) / MOST_INTERVALS
    return Reference(time, signals, start, stop, interval, stated("Tolerance"))


def read_signals(path: Path) -> tuple[Floats, dict[str, Floats]]:
    """Return the times and the columns of a CSV result."""
    return _read_plain(path) or _read_saved(path)


def _read_plain(path: Path) -> tuple[Floats, dict[str, Floats]] | None:
    """Read a file as simulation tools write it, quickly, or return None."""
    header, *lines = read_text(path).splitlines() or [""]
    names = split_names(header, ",")
    try:
        with warnings.catch_warnings(action="error"):
            table = np.loadtxt(lines, delimiter=",", ndmin=2, comments=None)
    except (ValueError, UserWarning):
        return None
    plain = len(set(names)) == table.shape[1] == len(names) and names[0].lower() == "time"
    if not plain or not np.isfinite(table).all() or (np.diff(table[:, 0]) < 0).any():
        return None
    time, *columns = np.ascontiguousarray(table.T)
    return time, dict(zip(names[1:], columns, strict=True))


def _read_saved(path: Path) -> tuple[Floats, dict[str, Floats]]:
    sheet = read_sheet(path, lambda heading: False)
    time, signals = sheet.times(), {}
    for column, name in enumerate(sheet.headings):
        if column != sheet.time_column and name and name.casefold() not in REMARKS:
            if "" in sheet.columns[column]:
                line = sheet.lines[sheet.columns[column].index("")]
                raise sheet.error(line, f"{name} has no value. Write the reference again.")
            signals[name] = sheet.numbers(column)[1]
    return time, signals


def match_names(wanted: Iterable[str], known: Iterable[str]) -> dict[str, str | None]:
    """Return the model's name for each name in a reference, or None where it has none."""
    exact = set(known)
    names: dict[str, str | None] = {}
    for name in wanted:
        names[name] = next((n for n in (name, _respelt(name)) if n in exact), None)
    return names


def _respelt(name: str) -> str:
    """Turn `a.der(b[1, 2])` into `der(a.b[1,2])`, and `der(x, 2)` into `der(der(x))`."""
    name = re.sub(r"('(?:[^'\\]|\\.)*')|\s+", r"\1", name)
    match = re.fullmatch(r"((?:[^()]*\.)?)((?:der\()+)(.*?)(?:,([1-9]))?\)+", name)
    if not match:
        return name
    order = match[2].count("(") - 1 + int(match[4] or 1)
    return "der(" * order + match[1] + match[3] + ")" * order


def listed_signals(files: Iterable[Path]) -> list[str] | None:
    """Return the names in the first of some signal lists that exists."""
    for file in files:
        if file.is_file():
            lines = [
                re.sub(r"(^|\s)//.*", "", line).strip() for line in read_text(file).split("\n")
            ]
            if not any(lines):
                raise Error(f"{file} is empty. List a signal on each line, or delete the file.")
            return [line for line in lines if line and line.lower() != "time"]
    return None


def write_reference(
    path: Path, name: str, result: Signals, names: Sequence[str], run: Experiment, tool: str
) -> None:
    """Store some signals of a result as the reference of a class."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Error(f"Cannot make {path.parent}: {error.strerror}.") from None
    with replacing(path) as file:
        write_columns(file, ["time", *names], [result.time, *(result[n] for n in names)])
    if path.stem != path.parent.name:
        return
    if not path.with_name(SIGNALS_FILE).exists():
        write_text(path.with_name(SIGNALS_FILE), "\n".join(["time", *names, ""]))
    write_text(
        path.with_name(SETTINGS_FILE),
        f'[ResultCreationLog]\nmodelName="{name}"\ngenerationTool="{tool}"\n'
        f"StartTime={run.start!r}\nStopTime={run.stop!r}\n"
        f"Interval={run.interval!r}\nTolerance={run.tolerance!r}\n",
    )
