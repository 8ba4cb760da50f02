"""The values that a config gives: its <set> elements, and the data sets that it names."""

from __future__ import annotations

import csv
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from om2rt._config import reading
from om2rt._config.extension_tags import EXTENDING_TAGS
from om2rt._config.reading import Node, Place, Problems, with_unit
from om2rt._errors import Error
from om2rt._files.numbers import BadNumber, Notation, looks_numeric
from om2rt._files.sheets import LONGEST_PREAMBLE, split_unit
from om2rt._files.text import read_text

DEEPEST = 16  # files that name files
MOST_FILES = 5000  # that one config reads, counting each use
LARGEST_TABLE = 64 << 20
LARGEST_KEPT_TABLE = 4 << 20  # since a recording holds what is kept

_NAME_HEADINGS = ("name", "parameter", "variable", "signal")


@dataclass(frozen=True)
class Given:
    """A value as it was written, or an element that extends a model."""

    name: str
    text: str
    place: Place
    is_blank: bool = False  # a row with no value, which is a heading unless it names a variable
    element: Node | None = None


class Files:
    """Reads the files of one config, and keeps their texts."""

    def __init__(self, stand_ins: dict[Path, str], problems: Problems) -> None:
        self.texts: dict[Path, str] = {}
        self._stand_ins = stand_ins
        self._problems = problems
        self._uses = 0

    def text(self, path: Path, form: str, around: tuple[Path, ...] = ()) -> str:
        """Return a file's text. `around` has the files that have led to it."""
        self._uses += 1
        if path in around:
            names = " > ".join(file.name for file in (*around[around.index(path) :], path))
            raise Error(f"The files include each other: {names}. Remove one of these.")
        if len(around) >= DEEPEST or self._uses > MOST_FILES:
            raise Error(
                f"A config can name files to a depth of {DEEPEST}, and {MOST_FILES} in all. "
                "Join some of them."
            )
        if path not in self.texts:
            if path in self._stand_ins:
                self.texts[path] = self._stand_ins[path]
            elif path.exists() and not path.is_file():
                raise Error(f"{path} is not an ordinary file. Name one.")
            else:
                self.texts[path] = read_text(path, form, reading.LARGEST_FILE)
        return self.texts[path]

    def table(self, path: Path) -> str:
        """Return the text of a file of points."""
        is_large = os.path.isfile(path) and os.path.getsize(path) > LARGEST_KEPT_TABLE
        if is_large and path not in self._stand_ins:
            return read_text(path, "CSV", LARGEST_TABLE)
        return self.text(path, "CSV")

    def given(self, node: Node, around: tuple[Path, ...] = ()) -> list[Given]:
        """Return the values in an element, in their order."""
        found = []
        for child in node.all("set", "data", *(EXTENDING_TAGS if node.tag != "rig" else ())):
            with self._problems.at(child.place):
                if child.tag == "data":
                    found += self.data_set(child.path("file"), (*around, child.place.file))
                elif child.tag != "set" or child["formula"]:
                    # A later one replaces one of its name. Only values and tables have any.
                    name = child["name"] if child.tag in ("set", "lookup") else f"<{child.tag}>"
                    name += f" {id(child)}" * name.startswith("<")
                    found.append(Given(name, "", child.place, element=child))
                else:
                    text = with_unit(child["value"], child["unit"] or "")
                    found.append(Given(child["name"], text, child.place))
        return found

    def data_set(self, path: Path, around: tuple[Path, ...]) -> list[Given]:
        """Return the values in a file."""
        text = self.text(path, "CSV or XML", around)
        if not text.lstrip().startswith("<"):
            return list(_sheet(text, path, self._problems))
        root = reading.read(text, path, "dataset", self._problems)
        return self.given(root, around) if root else []


def _header(lines: list[str]) -> tuple[int, str, list[str]] | None:
    for index, line in enumerate(lines[: LONGEST_PREAMBLE + 1]):
        for separator in ",;\t|":
            cells = [cell.strip().strip("\"'").strip().casefold() for cell in line.split(separator)]
            if "value" in cells and not set(cells).isdisjoint(_NAME_HEADINGS):
                return index, separator, cells
    return None


def _sheet(text: str, path: Path, problems: Problems) -> Iterator[Given]:
    """Read rows of a name, a value and perhaps a unit."""
    lines = text.split("\n")
    if not (header := _header(lines)):
        raise Error(f"{path} has no header with the columns name and value. Add `name,value,unit`.")
    first, separator, headings = header
    name_at = next(i for i, heading in enumerate(headings) if heading in _NAME_HEADINGS)
    value_at = headings.index("value")
    unit_at = next((i for i, heading in enumerate(headings) if heading in ("unit", "units")), -1)
    reader = csv.reader(lines[first + 1 :], delimiter=separator, skipinitialspace=True)
    rows = []
    try:
        for cells in reader:
            place = Place(path, first + 1 + reader.line_num)
            cells = [cell.strip() for cell in cells] + [""] * (len(headings) + 1)
            if cells[0].startswith(("#", "//")):
                continue
            if any(cells[len(headings) :]):
                advice = "Put quotes around a value that holds the separator."
                problems.add(place, f"This row has more cells than the header. {advice}")
            elif not cells[name_at] and looks_numeric(cells[value_at]):
                problems.add(place, "This row has a value but no name. Give it one.")
            elif cells[name_at] and cells[value_at].casefold() != "value":
                rows.append((cells[name_at], cells[value_at], cells[unit_at], place))
    except csv.Error:
        raise Error(f"{path} has a cell that is too long. Is a quote left open?") from None

    notation = Notation([[value for _, value, _, _ in rows]], separator)
    for name, value, unit, place in rows:
        if not unit and re.search(r"\s[\[(][^0-9].*[\])]$", name):
            name, unit = split_unit(name)
        if looks_numeric(value):
            try:
                value = repr(float(notation.column([value], unit)[0])).removesuffix(".0")
            except BadNumber as problem:
                if "thousands" in str(problem):
                    problems.add(place, f"{value} {problem}.")
                    continue
        yield Given(name, with_unit(value, "" if unit == "-" else unit), place, not value)
