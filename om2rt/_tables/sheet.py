"""The points of a table in a CSV file, as a spreadsheet saves it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from om2rt._errors import Error, nearest
from om2rt._files import units
from om2rt._files.numbers import BadNumber, Notation, looks_numeric
from om2rt._files.sheets import LONGEST_PREAMBLE, REMARKS, rows_of, split_unit
from om2rt._files.signals import Floats
from om2rt._tables.points import MOST_POINTS, from_grid

_SEPARATORS = (";", "\t", "|", ",", " ")  # a comma may be a decimal mark where the others occur
_NOT_IN_NUMBER = re.compile(r"[^\W\deE]|[;|\t/:]|\d-\d|\d\s+[-+]?\d(?!\d\d(?!\d))")

Row = tuple[int, list[str]]  # a line's number, and its cells


@dataclass
class _Block:
    """The rows of numbers, and what stands above them."""

    path: Path
    separator: str
    rows: list[Row]
    above: list[Row]

    def error(self, line: int, problem: str) -> Error:
        return Error(f"{self.path}, line {line}: {problem}")

    def numbers(self, rows: list[Row], columns: list[int], needed: int, unit: list[str]) -> Floats:
        """Return some columns, with NaN for an empty cell. The first `needed` may have none."""
        cells = [[row[j] if j < len(row) else "" for _, row in rows] for j in columns]
        notation = Notation(cells, self.separator)
        numbers = np.full((len(rows), len(columns)), np.nan)
        for j, column in enumerate(cells):
            filled = [i for i, cell in enumerate(column) if cell]
            if j < needed and len(filled) < len(column):
                line = rows[column.index("")][0]
                raise self.error(line, "this row lacks an input of the table. Give it one.")
            try:
                numbers[filled, j] = notation.column([column[i] for i in filled], unit[j])
            except BadNumber as bad:
                i = filled[bad.row]
                raise self.error(rows[i][0], f"{column[i]!r:.60} {bad}.") from None
        return numbers


def _is_number(cell: str) -> bool:
    return looks_numeric(cell) and not _NOT_IN_NUMBER.search(cell)


def _has_numbers(cells: list[str]) -> bool:
    return sum(map(_is_number, cells[:50])) >= 2


def _is_mostly_numbers(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell]
    return 2 * sum(map(_is_number, filled)) >= len(filled) > 0


def _find_block(path: Path, text: str) -> _Block:
    lines = text.split("\n")
    if len(lines) > 2 * MOST_POINTS + LONGEST_PREAMBLE:
        raise Error(f"{path} has {len(lines)} lines. A table takes {MOST_POINTS} points at most.")

    def score(separator: str) -> int:
        sample = rows_of(path, lines[: LONGEST_PREAMBLE + 50], 0, separator)
        return sum(_has_numbers(cells) for _, cells in sample)

    separator = max(_SEPARATORS, key=score)
    rows = list(rows_of(path, lines, 0, separator))
    numeric = [cells for _, cells in rows if _has_numbers(cells)]
    margin = min((next(j for j, cell in enumerate(cells) if cell) for cells in numeric), default=0)
    rows = [(line, cells[margin:] or [""]) for line, cells in rows]
    starts = (i for i, (_, c) in enumerate(rows) if _is_number(c[0]) and _has_numbers(c))
    if (first := next(starts, None)) is None:
        raise Error(
            f"{path} has no row of numbers. Give each point a row, with its input and its value."
        )
    # A first row with a gap or a fault is no heading. A unit can be 1.
    while first and _is_number((cells := rows[first - 1][1])[0]):
        if cells[0] == "1" and first > 1 and any(map(_unit, cells[1:])):
            break
        first -= 1
    block = _Block(path, separator, [], rows[:first])
    remark: Row | None = None
    headers = [cells for _, cells in block.above]
    for line, cells in rows[first:]:
        if any(map(looks_numeric, cells)) and cells not in headers:
            if remark:
                raise block.error(remark[0], f"{remark[1][0]!r:.60} is not a number. Correct it.")
            block.rows.append((line, cells))
        elif cells not in headers and "".join(cells).strip("-=:"):
            remark = remark or (line, cells)
    return block


def _bare(text: str) -> str:
    unit = text.strip().removeprefix("[").removesuffix("]")
    unit = unit[1:-1] if re.fullmatch(r"\([^()]*\)", unit) else unit
    return "" if unit == "-" else unit


def _unit(text: str) -> str:
    """Return the unit that a cell gives, or "" if it is none."""
    return unit if units.is_known(unit := _bare(text)) else ""


def _is_row_of_units(cells: list[str]) -> bool:
    """Tell it from a row of headings under a title, even if one of its units is wrong."""
    return all(_unit(cell) or not _bare(cell) for cell in cells) or any(
        cell.startswith("[") or ("/" in cell and _unit(cell)) for cell in cells
    )


def _headings(block: _Block, width: int) -> tuple[list[str], list[str]]:
    """Return the name and the unit of each column."""
    above = [(line, (cells + [""] * width)[:width]) for line, cells in block.above]
    above = [row for row in above if sum(map(bool, row[1])) > 1 and "".join(row[1]).strip("-=:")]
    below = [""] * width
    if above[1:] and _is_row_of_units(above[-1][1]):
        line, below = above.pop()
        for unit in (unit for unit in map(_bare, below) if unit and not _unit(unit)):
            raise block.error(line, f"there is {units.unknown(unit)}")
    line, headings = above[-1] if above else (0, [""] * width)
    names, found = zip(*(_named(block, line, heading) for heading in headings), strict=True)
    return [*names], [unit or _unit(lower) for unit, lower in zip(found, below, strict=True)]


def _named(block: _Block, line: int, heading: str) -> tuple[str, str]:
    """Return the name and the unit in a heading."""
    name, unit = split_unit(heading)
    is_meant = heading.endswith("]") or units.is_garbled(unit)
    if is_meant and _bare(unit) and not _unit(unit):
        raise block.error(line, f"there is {units.unknown(unit)}")
    return name if _unit(unit) or unit == "-" else heading, _unit(unit)


def read_points(
    path: Path, text: str, layout: str | None, column: str | None
) -> tuple[Floats, list[str]]:
    """Return a row for each point, and the unit of each column. `column` has the values."""
    block = _find_block(path, text)
    width = max(max(j for j, cell in enumerate(cells) if cell) for _, cells in block.rows) + 1
    top = [row for row in block.above[-1:] if _is_mostly_numbers(row[1][1:])]
    has_headings = any(sum(map(bool, cells)) >= width for _, cells in block.above[:-1][-2:])
    is_grid = (top and not has_headings) or (width > 3 and not block.above)
    if layout == "grid" or (layout is None and not column and is_grid and width > 2):
        return _grid(block, top, width)
    if top and not any(map(_unit, top[0][1][:1])):  # a first row that has a fault
        block.rows.insert(0, block.above.pop())

    names, found = _headings(block, width)
    columns = [j for j in range(width) if names[j].casefold() not in REMARKS]
    columns = [j for j in columns if any(j < len(cells) and cells[j] for _, cells in block.rows)]
    inputs = 2 if layout == "rows" or (not layout and not column and len(columns) == 3) else 1
    if column:
        offered = [names[j] for j in columns[inputs:]]
        if column not in offered:
            hint = nearest(column, offered) or f" It has {', '.join(offered) or 'none'}."
            raise Error(f"{path} has no column of values named {column[:80]}.{hint}")
        columns = [*columns[:inputs], columns[inputs + offered.index(column)]]
    if len(columns) != inputs + 1:
        commas = " With decimal commas, separate the cells by semicolons." * (
            block.separator == ","
        )
        raise Error(
            f"{path} has {len(columns)} columns, and this table takes {inputs + 1}. Name that of "
            f'the values with column="NAME", or give the table another layout.{commas}'
        )
    found = [found[j] for j in columns]
    rows = block.numbers(block.rows, columns, inputs, found)
    return rows[~np.isnan(rows[:, -1])], found


def _grid(block: _Block, top: list[Row], width: int) -> tuple[Floats, list[str]]:
    (line, heads), *rows = [*top, *block.rows]
    cells = block.numbers([(line, ["0", *heads[1:]]), *rows], [*range(width)], 1, [""] * width)
    if (np.isnan(cells[0]) & ~np.isnan(cells).all(axis=0)).any():
        raise block.error(line, "a column of values has no input at its top. Give it one.")
    sides = [side.strip() for side in re.split(r"\\|(?<=[\])])\s*/", heads[0])]
    found = [_named(block, line, side)[1] for side in sides]
    if len(found) != 2 and any(found):
        raise block.error(
            line,
            "the corner must name both inputs to give a unit, as in `speed [rpm] \\ pedal [%]`. "
            "That of the values is the table's attribute unit.",
        )
    return from_grid(cells), [*found, ""] if any(found) else [""] * 3
