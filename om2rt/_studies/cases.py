"""A table of cases: a column for each variable, and a row for each run."""

from __future__ import annotations

import os
import re
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from om2rt._description import Variable
from om2rt._errors import Error, nearest
from om2rt._files.atomic import StrPath
from om2rt._files.inputs import Headings, column_values
from om2rt._files.numbers import looks_numeric
from om2rt._files.sheets import REMARKS, STATISTIC, TOTAL, Sheet, read_untimed_sheet, split_unit
from om2rt._files.signals import Floats
from om2rt._simulation.module import Module
from om2rt._studies import ranges

LABEL = "case"
_LABELS = re.compile(
    r"(case|test|run|scenario)([ _]?(name|id|no\.?))?|name|label|id|n[or]\.?", re.I
)


@dataclass(frozen=True)
class Cases:
    """The values by case and by variable, and the cases' names if they have any."""

    names: list[str]
    rows: Floats
    labels: list[str]


def read(module: Module, given: Any, defaults: Mapping[str, Any]) -> Cases:
    """Read a CSV file, a data frame, a mapping of columns, or a list of mappings.

    A gap takes the value that `defaults` or the model has.
    """
    if isinstance(given, str | os.PathLike):
        return _read_file(module, given, defaults)
    if isinstance(given, Sequence) and all(isinstance(row, Mapping) for row in given):
        keys = dict.fromkeys(key for row in given for key in row)
        given = {key: [row.get(key) for row in given] for key in keys}
    try:
        columns = {key: list(column) for key, column in given.items()}
    except (AttributeError, TypeError):
        columns = {}
    label = next((key for key in columns if _is_label(module, str(key))), None)
    labels = [] if label is None else [str(text) for text in columns.pop(label)]
    lengths = {len(column) for column in (*columns.values(), *filter(None, [labels]))}
    if not columns or len(lengths) > 1 or not all(lengths):
        raise Error("cases must be a CSV file, a list of mappings, or columns of one length.")
    variables = [ranges.varied_variable(module, name) for name in columns]
    table = [
        [_default(v, defaults) if _is_gap(x) else ranges.number(v, x) for x in column]
        for v, column in zip(variables, columns.values(), strict=True)
    ]
    return Cases([variable.name for variable in variables], np.array(table).T.copy(), labels)


def _is_label(module: Module, heading: str) -> bool:
    return bool(_LABELS.fullmatch(heading)) and heading not in module.names


def _is_gap(value: object) -> bool:
    """Tell None, NaN and the NA of pandas, which has no truth value."""
    return value is None or str(value) in ("nan", "<NA>")


def _default(variable: Variable, defaults: Mapping[str, Any]) -> float:
    value = defaults.get(variable.name, variable.start)
    if value is None:
        raise Error(f"A case has no value for {variable.name}, which has no default. Give it one.")
    return ranges.number(variable, value)


def _read_file(module: Module, path: StrPath, defaults: Mapping[str, Any]) -> Cases:
    settable = [name for name, variable in module.names.items() if variable.settable != "never"]
    headings = Headings(module.names, settable)
    sheet = read_untimed_sheet(path, lambda heading: headings.find(heading) is not None)
    _keep_cases(sheet, headings)
    columns: dict[str, Floats] = {}
    labels: list[str] = []
    for column, heading in enumerate(sheet.headings):
        cells = sheet.columns[column]
        if found := headings.find(heading):
            try:
                variable = ranges.varied_variable(module, found[0].name)
            except Error as error:
                raise sheet.error(sheet.header_line, str(error)) from None
            if variable.name in columns:
                raise sheet.error(sheet.header_line, f"{heading} has two columns. Remove one.")
            unit = found[1] or sheet.units[column]
            columns[variable.name] = _column(sheet, column, variable, unit, defaults)
        elif _is_label(module, heading):
            labels = list(cells) if all(map(str.isdigit, labels)) else labels
        elif heading and heading.casefold() not in (*REMARKS, "description"):
            hint = nearest(split_unit(heading)[0], settable) or " `om2rt info` lists them."
            raise sheet.error(
                sheet.header_line, f"the model has no parameter {heading[:200]}.{hint}"
            )
        elif not heading and any(cells) and (column or not all(map(str.isdigit, cells))):
            problem = f"column {column + 1} has values but no name. Name it or remove it."
            raise sheet.error(sheet.header_line, problem)
    return Cases(list(columns), np.column_stack(list(columns.values())), labels)


def _keep_cases(sheet: Sheet, headings: Headings) -> None:
    """Drop remarks and computed rows. A case may have nothing but a name, or be named "max"."""
    variables = [found[0] if (found := headings.find(h)) else None for h in sheet.headings]
    gaps = np.diff([sheet.header_line, *sheet.lines])
    usual, kept, is_past_total = gaps.min(), [], False
    for row, cells in enumerate(zip(*sheet.columns, strict=True)):
        first = next(column for column, cell in enumerate(cells) if cell)
        word, variable = cells[first].rstrip(":. "), variables[first]
        if looks_numeric(word) or (variable and variable.type == "Enumeration"):
            kept.append(row)
            continue
        stands_apart = is_past_total or (bool(kept) and gaps[row] > usual)
        if TOTAL.fullmatch(word) or (STATISTIC.fullmatch(word) and (stands_apart or variable)):
            is_past_total = not word.casefold().startswith("sub")
            warnings.warn(
                f"{sheet.path}, line {sheet.lines[row]}: {word} is taken for a summary of the "
                "cases, and does not run. If it is a case, rename it.",
                stacklevel=2,
            )
        elif " " not in word or any(cells[first + 1 :]) or not (stands_apart or variable):
            kept.append(row)
            is_past_total = False
    if not kept:
        raise sheet.error(sheet.header_line, "there are no rows under this header.")
    sheet.lines = [sheet.lines[row] for row in kept]
    sheet.columns = [[cells[row] for row in kept] for cells in sheet.columns]


def _column(
    sheet: Sheet, column: int, variable: Variable, unit: str, defaults: Mapping[str, Any]
) -> Floats:
    cells = sheet.columns[column]
    numbers = np.empty(len(cells))
    if variable.type != "Enumeration" and any(cells):
        rows, given = column_values(sheet, column, variable, unit)
        numbers[rows] = given
    for row, cell in enumerate(cells):
        try:
            if not cell:
                numbers[row] = _default(variable, defaults)
            elif variable.type != "Real":
                is_literal = variable.type == "Enumeration"
                numbers[row] = ranges.number(variable, cell if is_literal else numbers[row])
        except Error as error:
            raise sheet.error(sheet.lines[row], str(error)) from None
    return numbers
