"""Tables over time as spreadsheets and loggers save them: the text, the header and the cells."""

from __future__ import annotations

import csv
import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from om2rt._errors import Error
from om2rt._files import units
from om2rt._files.atomic import StrPath
from om2rt._files.numbers import BadNumber, Notation, looks_numeric
from om2rt._files.signals import Floats
from om2rt._files.text import read_text

LONGEST_PREAMBLE = 200  # lines above the header
REMARKS = ("comment", "comments", "note", "notes", "remark", "remarks")  # headings of no signal

# What spreadsheets call the rows that they compute under a table.
TOTAL = re.compile(r"(grand |sub-?)?totals?|sum(me)?|gesamt(summe)?|totale|somme|suma|Σ", re.I)
STATISTIC = re.compile(r"average|avg|mean|median|m(in|ax)(imum)?|count|std(ev)?|mittelwert", re.I)

_SEPARATORS = (",", ";", "\t", "|", " ")
_WITH_UNIT = re.compile(r"(.+?)(?:\[([^\[\]]*)\]|\((.*)\)|/(.+)| in (.+))", re.DOTALL)
_WORD = re.compile(r"""(?:"[^"]*"|'[^']*'|\s*\[[^\[\]]*\]|\s+\([^()]*\)|\S)+""")


@dataclass
class Sheet:
    """The cells under a header that has a column of times."""

    path: StrPath
    separator: str
    header_line: int
    headings: list[str]
    units: list[str]  # from a row of their own, or empty
    time_column: int
    lines: list[int]  # of each row
    columns: list[Sequence[str]]

    def error(self, line: int, problem: str) -> Error:
        """Return an error that points at a line."""
        return Error(f"{self.path}, line {line}: {problem}")

    @cached_property
    def _notation(self) -> Notation:
        return Notation(self.columns, self.separator)

    def numbers(self, column: int, unit: str = "") -> tuple[list[int], Floats]:
        """Return the rows in which a column is not empty, and its numbers there."""
        cells = self.columns[column]
        rows = [row for row, cell in enumerate(cells) if cell]
        try:
            filled = [cells[row] for row in rows]
            return rows, self._notation.column(filled, unit, column == self.time_column)
        except BadNumber as bad:
            row = rows[bad.row]
            raise self.error(
                self.lines[row], f"{cells[row]!r:.60} under {self.headings[column]} {bad}."
            ) from None

    def times(self) -> Floats:
        """Return the time of each row, in seconds."""
        cells = self.columns[self.time_column]
        if "" in cells:
            raise self.error(self.lines[cells.index("")], "this row has no time. Give it one.")
        unit = split_unit(self.headings[self.time_column])[1] or self.units[self.time_column]
        written = self.numbers(self.time_column, unit or "s")[1]
        clock = any(":" in cell for cell in cells)
        times = written if clock else units.convert(written, unit or "s", "s")
        if times is None:
            raise self.error(self.header_line, f"{unit} is no unit of time. Use s, ms, min or h.")
        for row in (times[1:] < times[:-1]).nonzero()[0][:1]:
            raise self.error(
                self.lines[row + 1],
                f"the time goes back from {cells[row]} to {cells[row + 1]}. Sort the rows by time.",
            )
        return times


def split_unit(heading: str) -> tuple[str, str]:
    """Split "u [V]", "u (V)", "u / V" or "u in V" into the name and the unit."""
    match = _WITH_UNIT.fullmatch(heading) if len(heading) < 1000 else None
    if not match:
        return heading, ""
    return match[1].strip(), match[match.lastindex or 0].strip()


def is_subscript(heading: str, unit: str) -> bool:
    """Tell whether what was split off a heading is a subscript. "u [1]" has the unit 1."""
    return bool(re.fullmatch(r"[0-9, ]+", unit)) and not heading.endswith(" [1]")


def read_sheet(path: StrPath, known: Callable[[str], bool]) -> Sheet:
    """Read a table. `known` tells whether a heading names one of the expected signals."""
    lines = read_text(path).split("\n")
    start, separator, headings, time_column = _find_header(path, lines, known)
    sheet = Sheet(path, separator, start + 1, headings, [""] * len(headings), time_column, [], [])
    width = len(headings)
    rows: list[list[str]] = []
    footer: tuple[int, str] | None = None
    for line, cells in rows_of(path, lines, start + 1, separator):
        cells = _fitted(sheet, line, cells) if len(cells) != width else cells
        time = cells[time_column]
        if not time[:1].isdigit() and not looks_numeric(time):
            if cells == headings or cells == sheet.units or not "".join(cells).strip("-=:"):
                continue
            if not rows and _is_unit_row(cells, time):
                sheet.units = [re.sub(r"^[\[(](.*)[\])]$", r"\1", cell) for cell in cells]
                continue
            word = next(filter(None, cells)).rstrip(":. ")
            is_summary = rows and (TOTAL.fullmatch(word) or STATISTIC.fullmatch(word))
            is_text = not any(map(looks_numeric, cells)) and (not rows or not any(cells[1:]))
            if is_summary or is_text:
                if rows and not footer:
                    footer = (line, next(filter(None, cells)))  # a remark, if no data follows
                continue
        if footer:
            raise sheet.error(footer[0], f"{footer[1]!r:.60} is not a number. Correct the row.")
        rows.append(cells)
        sheet.lines.append(line)
    if not rows:
        raise sheet.error(start + 1, "there are no rows of numbers under this header.")
    sheet.columns = list(zip(*rows, strict=True))
    return sheet


def read_untimed_sheet(path: StrPath, known: Callable[[str], bool]) -> Sheet:
    """Read a table whose rows have no time. Its header is the line with the most `known` cells."""
    lines = read_text(path).split("\n")
    headers = (
        (index, separator, split_names(line.lstrip("#% "), separator))
        for index, line in enumerate(lines[: LONGEST_PREAMBLE + 1])
        for separator in _SEPARATORS
    )
    start, separator, headings = max(headers, key=lambda h: (sum(map(known, h[2])), h[1] != " "))
    if not any(map(known, headings)):
        raise Error(
            f"{path} has no header that names a variable of the model. It begins with "
            f"{next(filter(str.strip, lines), '')[:60]!r}. `om2rt info` lists the variables."
        )
    if len(headings) == 1:
        separator = ";"  # so that a comma is a decimal one
    sheet = Sheet(path, separator, start + 1, headings, [""] * len(headings), -1, [], [])
    rows: list[list[str]] = []
    for line, cells in rows_of(path, lines, start + 1, separator):
        if len(cells) == 1 and " " in cells[0] and not looks_numeric(cells[0]):
            continue  # a remark
        cells = _fitted(sheet, line, cells)
        if cells in (headings, sheet.units) or not "".join(cells).strip("-=:"):
            continue
        given = [cell for cell, name in zip(cells, headings, strict=True) if cell and known(name)]
        bare = [re.sub(r"^[\[(](.*)[\])]$", r"\1", cell) for cell in cells]
        if not rows and given and set(given) != {"1"} and all(map(_is_unit, given)):
            sheet.units = bare
        else:
            rows.append(cells)
            sheet.lines.append(line)
    if not rows:
        raise sheet.error(start + 1, "there are no rows under this header.")
    sheet.columns = list(zip(*rows, strict=True))
    return sheet


def _is_unit(cell: str) -> bool:
    return (cell[0] in "[(" and not looks_numeric(cell)) or units.in_si(1, cell) is not None


def _fitted(sheet: Sheet, line: int, cells: list[str]) -> list[str]:
    """Return a row with as many cells as the header has."""
    width = len(sheet.headings)
    if any(cells[width:]):
        raise sheet.error(
            line,
            f"this row has {len(cells)} cells, and the header has {width}."
            + " With decimal commas, separate the cells by semicolons." * (sheet.separator == ","),
        )
    return (cells + [""] * width)[:width]


def _is_unit_row(cells: list[str], time: str) -> bool:
    if any(looks_numeric(cell) and cell != "1" and "/" not in cell for cell in cells):
        return False
    unit = time.strip("[]()")
    return unit in ("", "-") or units.convert(np.ones(1), unit, "s") is not None


def rows_of(
    path: StrPath, lines: list[str], start: int, separator: str
) -> Iterator[tuple[int, list[str]]]:
    """Yield the line number and the cells of each row that is neither empty nor a comment."""
    rest = itertools.islice(lines, start, None)
    texts = (
        "" if line.startswith(("#", "//")) and not _is_failure(line) else line for line in rest
    )
    if separator == " ":
        for number, text in enumerate(texts, start + 1):
            if cells := [cell.strip('"') for cell in _WORD.findall(text)]:
                yield number, cells
        return
    reader = csv.reader((text + "\n" for text in texts), delimiter=separator, skipinitialspace=True)
    number = start + 1
    try:
        for cells in reader:
            cells = [cell.strip() for cell in cells]
            if any(cells):
                yield number, cells
            number = start + reader.line_num + 1
    except csv.Error:
        raise Error(f"{path}, line {number}: a cell is too long. Is a quote left open?") from None


def _is_failure(line: str) -> bool:
    """Tell a spreadsheet's #REF! or ##### from a comment."""
    return bool(re.match(r"#(N/A|NV|[A-Z/0]+[!?]|#{2,}[,;\t])", line))


def _find_header(
    path: StrPath, lines: list[str], known: Callable[[str], bool]
) -> tuple[int, str, list[str], int]:
    """Return the header's index, its separator, its cells and the column of the time."""
    best, best_score = None, (-1, -1)
    for index, line in enumerate(lines[: LONGEST_PREAMBLE + 1]):
        if "t" not in line.casefold():
            continue
        for separator in _SEPARATORS:
            headings = split_names(line.lstrip("#% "), separator)
            column = _time_column(headings, known)
            if column is None:
                continue
            # A title may mention the time too, but it names fewer signals.
            score = (sum(map(known, headings)), separator != " ")
            if score > best_score:
                best, best_score = (index, separator, headings, column), score
    if best is None:
        first = next((line for line in lines if line.strip()), None)
        found = "The file is empty." if first is None else f"It begins with {first[:60]!r}."
        raise Error(
            f"{path} has no header with a column named time. {found} "
            "Add a row such as `time,u` above the numbers."
        )
    return best


def split_names(line: str, separator: str) -> list[str]:
    """Return the cells of a header."""
    if separator == " ":
        return [cell.strip('"') for cell in _WORD.findall(line)]
    try:
        pieces = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return []
    # Names such as A[1,2] and 'a,b' are often typed without quotes around them.
    cells: list[str] = []
    first = 0
    while first < len(pieces):
        ends = range(first + 1, min(first + 8, len(pieces)) + 1)
        end = next((e for e in ends if _is_closed(separator.join(pieces[first:e]))), first + 1)
        cells.append(separator.join(pieces[first:end]).strip())
        first = end
    return cells


def _is_closed(text: str) -> bool:
    text = re.sub(r"'(?:[^'\\]|\\.)*'", "", text)
    return text.count("[") <= text.count("]") and not re.search(r"(^|\.)'", text)


def _time_column(headings: list[str], known: Callable[[str], bool]) -> int | None:
    names = [split_unit(heading)[0].strip("'") for heading in headings]
    if "time" in names:
        return names.index("time")
    for spelling in ("time", "t", "zeit", "temps", "tiempo"):
        for column, name in enumerate(names):
            if name.casefold() == spelling and not known(headings[column]):
                return column
    return None
