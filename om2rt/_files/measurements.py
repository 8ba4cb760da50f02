"""Signals that were measured or simulated elsewhere, from a file or from Python."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from om2rt._description import Variable
from om2rt._errors import Error
from om2rt._files import units
from om2rt._files.atomic import StrPath
from om2rt._files.inputs import Headings, column_values
from om2rt._files.matlab import read_mat, read_mat_units
from om2rt._files.sheets import REMARKS, is_subscript, read_sheet, split_unit
from om2rt._files.signals import Floats

# How loggers, NumPy, R and spreadsheets write a sample that is missing.
_GAPS = frozenset(("NaN", "nan", "NAN", "-nan", "NA", "N/A", "n/a", "#N/A", "#NV", "null"))


@dataclass
class Measurement:
    """Each signal has its own times, since a gap leaves a row out."""

    signals: dict[str, tuple[Floats, Floats]] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    unknown: list[str] = field(default_factory=list)  # columns that name no variable


def read_measurement(source: Any, variables: Mapping[str, Variable] | None) -> Measurement:
    """Read a .csv, .mat or .om2rec file, a result, a data frame, or a mapping of columns.

    With `variables`, only their columns are read, in their units.
    """
    if isinstance(source, str | os.PathLike):
        suffix = Path(source).suffix.lower()
        if suffix == ".om2rec":
            from om2rt._rig.recording import read_recording

            source = read_recording(source)
        elif suffix == ".mat":
            return _read_columns(_read_mat(Path(source)), read_mat_units(Path(source)), variables)
        else:
            return _read_csv(source, variables)
    if own := getattr(source, "variables", None):
        return _read_columns(source, {name: v.unit for name, v in own.items()}, variables)
    return _read_columns(source, getattr(source, "attrs", {}).get("units", {}), variables)


def _read_csv(path: StrPath, variables: Mapping[str, Variable] | None) -> Measurement:
    known = variables or {}
    headings = Headings(known, [name for name, v in known.items() if v.kind != "parameter"])
    sheet = read_sheet(path, lambda heading: headings.find(heading) is not None)
    times, found = sheet.times(), Measurement()
    sheet.columns = [
        cells if _GAPS.isdisjoint(cells) else ["" if cell in _GAPS else cell for cell in cells]
        for cells in sheet.columns
    ]
    for column, heading in enumerate(sheet.headings):
        if column == sheet.time_column or not heading or not any(sheet.columns[column]):
            continue
        match = headings.find(heading)
        if match and match[0].name != heading and match[0].name in sheet.headings:
            match = None  # another variable, whose name differs only in its case
        if match is None and heading.casefold() in REMARKS:
            continue
        if variables is None:
            name, unit = split_unit(heading)
            if is_subscript(heading, unit) or not heading.removeprefix(name).startswith((" ", "[")):
                name, unit = heading, ""
            unit = unit or sheet.units[column]
            rows, values = sheet.numbers(column, unit)
        elif match is None:
            found.unknown.append(heading[:200])
            continue
        elif match[0].kind == "parameter" or match[0].type == "String":
            continue
        else:
            name, unit = match[0].name, match[0].unit
            rows, values = column_values(sheet, column, match[0], match[1] or sheet.units[column])
        if name in found.signals:
            raise sheet.error(sheet.header_line, f"{name} has two columns. Remove one.")
        found.signals[name], found.units[name] = (times[rows], values), unit
    return found


def _read_mat(path: Path) -> dict[str, Floats]:
    """Read the variables in the result of a Modelica tool, without the constants."""
    if not path.is_file():
        raise Error(f"There is no file {path}.")
    time, signals = read_mat(path)
    return {name: values for name, values in signals.items() if len(values) > 1} | {"time": time}


def _read_columns(
    source: Any, declared: Mapping[str, str], variables: Mapping[str, Variable] | None
) -> Measurement:
    """Read columns whose units are in their names, as in "x [mm]", or are `declared`."""
    if hasattr(source, "reset_index") and _is_time(str(source.index.name)):
        source = source.reset_index()
    try:
        names = [name for name in source if isinstance(name, str)]
        key = "time" if "time" in source else next(filter(_is_time, names))
        times = np.asarray_chkfinite(source[key], dtype=np.float64)
    except (TypeError, ValueError, StopIteration):
        raise Error(f"The data need a column of numbers named time: {source!r:.60}") from None
    if times.ndim != 1 or not times.size or (np.diff(times) < 0).any():
        raise Error("The data's times must be a list of numbers that never go back. Sort the rows.")
    times = _converted(key, times, split_unit(key)[1], "s")

    found = Measurement()
    headings = Headings(getattr(source, "variables", {}) if variables is None else variables, [])
    for heading in names:
        variable, unit = headings.find(heading) or (None, "")
        if heading == key or (
            variable and (variable.kind == "parameter" or variable.type == "String")
        ):
            continue
        if variable is None and variables is not None:
            found.unknown.append(heading)
            continue
        try:
            values = np.asarray(source[heading], dtype=np.float64).reshape(times.shape)
        except (TypeError, ValueError):
            raise Error(f"The data of {heading} must be a number for each of the times.") from None
        name, own = variable.name if variable else heading, declared.get(heading, "")
        wanted = variable.unit if variable else own
        if not unit and own != wanted and own and wanted and units.conversion(own, wanted):
            unit = own
        if (kept := np.isfinite(values)).any():
            found.signals[name] = times[kept], _converted(name, values[kept], unit, wanted)
            found.units[name] = wanted
    return found


def _is_time(heading: str) -> bool:
    return split_unit(heading)[0].casefold() == "time"


def _converted(name: str, values: Floats, unit: str, wanted: str) -> Floats:
    converted = units.convert(values, unit, wanted) if unit and wanted else values
    if converted is None:
        raise Error(f"The data of {name} are in {unit}, which cannot be converted to {wanted}.")
    return converted
