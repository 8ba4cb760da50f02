"""A model's inputs over time, from a CSV file."""

from __future__ import annotations

import re
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from om2rt._description import Variable
from om2rt._errors import Error, nearest
from om2rt._files import units
from om2rt._files.atomic import StrPath
from om2rt._files.sheets import REMARKS, Sheet, is_subscript, read_sheet, split_unit
from om2rt._files.signals import Floats
from om2rt._text_values import parse_scalar


def read_inputs(
    path: StrPath, variables: Mapping[str, Variable]
) -> dict[str, tuple[Floats, NDArray[Any]]]:
    """Return the times and values of each input that has a column, in the model's units."""
    known = [name for name, variable in variables.items() if variable.kind == "input"]
    names = Headings(variables, known)
    sheet = read_sheet(path, lambda heading: names.find(heading) is not None)
    times = sheet.times()
    inputs: dict[str, tuple[Floats, NDArray[Any]]] = {}
    unused = []
    for column, heading in enumerate(sheet.headings):
        if column == sheet.time_column:
            continue
        found = names.find(heading)
        if found is None:
            _check_spare(sheet, column, known)
            continue
        variable, unit = found
        if variable.kind != "input":
            unused.append(variable.name)
        elif variable.name in inputs:
            raise sheet.error(sheet.header_line, f"{variable.name} has two columns. Remove one.")
        else:
            rows, values = column_values(sheet, column, variable, unit or sheet.units[column])
            inputs[variable.name] = (times[rows], values)
    if not inputs:
        raise sheet.error(sheet.header_line, f"no column names an input. {_offer(known)}")
    if unused:
        warnings.warn(
            f"{path}: these columns are not inputs of the model, and have no effect: "
            f"{_listed(unused)}.",
            stacklevel=2,
        )
    return inputs


class Headings:
    """Finds the variable that a heading means. The `expected` names may be spelt loosely."""

    def __init__(self, variables: Mapping[str, Variable], expected: list[str]) -> None:
        self.variables = variables
        self.loose: dict[str, list[str]] = {}
        for name in expected:
            self.loose.setdefault(_loose(name), []).append(name)

    def find(self, heading: str) -> tuple[Variable, str] | None:
        """Return the variable, and the unit if the heading has one."""
        for name, unit in ((heading, ""), split_unit(heading), _split_last_unit(heading)):
            if is_subscript(heading, unit):
                continue  # a subscript that the model lacks
            if name in self.variables:
                return self.variables[name], unit
            near = self.loose.get(_loose(name), [])
            # A column named Time is the time, and one named t is not the temperature T.
            if len(near) == 1 and name.casefold() not in ("time", "t"):
                return self.variables[near[0]], unit
        return None


def _split_last_unit(heading: str) -> tuple[str, str]:
    """Split a heading whose name has brackets or a slash of its own, as in "der(x) (m/s)"."""
    match = re.fullmatch(r"(.+)\s[\[(](.*)[\])]", heading[:1000])
    return (match[1].strip(), match[2].strip()) if match else (heading, "")


def _loose(name: str) -> str:
    """Drop what spreadsheets and people change: quotes, spaces and letter case."""
    return re.sub(r"[\s'\u2018\u2019]", "", name).casefold()


def _check_spare(sheet: Sheet, column: int, inputs: list[str]) -> None:
    """Refuse a column that names no variable, unless it is empty, counts rows or has remarks."""
    heading, cells = sheet.headings[column], sheet.columns[column]
    if heading.casefold() in REMARKS:
        return
    if heading:
        hint = nearest(heading, inputs) or nearest(split_unit(heading)[0], inputs)
        raise sheet.error(
            sheet.header_line,
            f"the model has no input {heading[:200]}.{hint or ' ' + _offer(inputs)}",
        )
    counts = column < sheet.time_column and all(map(str.isdigit, cells))
    if any(cells) and not counts:
        raise sheet.error(
            sheet.header_line, f"column {column + 1} has values but no name. Name it or remove it."
        )


def column_values(
    sheet: Sheet, column: int, variable: Variable, unit: str
) -> tuple[list[int], NDArray[Any]]:
    """Return the rows in which a column is not empty, and its values in the variable's unit."""
    cells = sheet.columns[column]
    if not any(cells):
        raise sheet.error(sheet.header_line, f"{variable.name} has no values. Fill or remove it.")
    if variable.type == "String":
        rows = [row for row, cell in enumerate(cells) if cell]
        return rows, np.array([cells[row] for row in rows], dtype=object)
    if variable.literals and not set(cells).isdisjoint(variable.literals):
        return _literals(sheet, column, variable)
    rows, values = sheet.numbers(column, unit or variable.unit)
    if variable.type != "Real":
        boolean = variable.type == "Boolean"
        wrong = (values != 0) & (values != 1) if boolean else values != np.round(values)
        for index in wrong.nonzero()[0][:1]:
            raise sheet.error(
                sheet.lines[rows[index]],
                f"{variable.name} takes {'true, false, 1 or 0' if boolean else 'whole numbers'}, "
                f"not {cells[rows[index]]}.",
            )
    elif unit and variable.unit:
        converted = units.convert(values, unit, variable.unit)
        if converted is None:
            raise sheet.error(
                sheet.header_line,
                f"{variable.name} is given in {unit}, which cannot be converted to the model's "
                f"{variable.unit}. Give it in {variable.unit}.",
            )
        values = converted
    return rows, values


def _literals(sheet: Sheet, column: int, variable: Variable) -> tuple[list[int], Floats]:
    numbers: dict[int, Any] = {}
    for row, cell in enumerate(sheet.columns[column]):
        try:
            numbers |= {row: parse_scalar(variable.name, cell, variable)} if cell else {}
        except Error as error:
            raise sheet.error(sheet.lines[row], str(error)) from None
    return [*numbers], np.array([*numbers.values()], dtype=np.float64)


def _offer(inputs: list[str]) -> str:
    return f"The model's inputs are {_listed(inputs)}." if inputs else "The model has no inputs."


def _listed(names: list[str]) -> str:
    return ", ".join(names[:8]) + (f" and {len(names) - 8} more" if len(names) > 8 else "")
