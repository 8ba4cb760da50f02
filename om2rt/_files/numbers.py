"""Numbers as spreadsheets write them, in any locale."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Sequence

import numpy as np

from om2rt._files.signals import Floats

_TRUTHS = {
    **dict.fromkeys(("true", "yes", "on", "wahr", "vrai", "verdadero", "vero", "waar"), 1.0),
    **dict.fromkeys(("false", "no", "off", "falsch", "faux", "falso", "onwaar"), 0.0),
}
_EXPONENT = r"(?:[eE][-+]?[0-9]+)?"
_AMBIGUOUS = r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}"  # a fraction, or thousands?
_PLAIN = rf"[-+]?(?:[0-9]+(?:[.,][0-9]*)?|[.,][0-9]+){_EXPONENT}"
_GROUPED = r"[-+]?[1-9][0-9]{0,2}(?P<group>[.,])(?:[0-9]{2,3}(?P=group))*[0-9]{3}"
_GROUPED += r"(?:(?!(?P=group))[.,][0-9]*)?"
_IS_AMBIGUOUS, _IS_PLAIN, _IS_GROUPED = (
    re.compile(form).fullmatch for form in (_AMBIGUOUS, _PLAIN, _GROUPED)
)
_SPACED = re.compile(r"(?<=[0-9])[\s'\u2019](?=[0-9]{3}(?![0-9]))")
_LOOK_ALIKES = {0x2212: "-", 0x2013: "-", **{0xFEE0 + ord(c): c for c in "+,-.0123456789"}}
_CLOCK = re.compile(r"([0-9]{1,6}):([0-5][0-9]):([0-5][0-9](?:[.,][0-9]+)?)")


class BadNumber(ValueError):
    """A cell that is no number. The text completes a sentence that begins with the cell."""

    def __init__(self, problem: str, row: int = 0) -> None:
        super().__init__(problem)
        self.row = row


class Notation:
    """What the point and the comma mean in one file, judged by the cells that leave no doubt."""

    def __init__(self, columns: Iterable[Sequence[str]], separator: str) -> None:
        self.decimal: set[str] = set()
        self.grouping: set[str] = set()
        for column in columns:
            text = "".join(column)
            # A column that could add nothing is skipped, which is nearly all of a long file.
            if not any(mark in text and mark not in self.decimal for mark in ".,"):
                continue
            one_mark = not ("." in text and "," in text)
            for cell in column:
                if self._learn(_tidy(cell).rstrip("% ")) and one_mark:
                    break
        if not self.decimal and separator in ", ":
            self.decimal.add(".")

    def _learn(self, cell: str) -> bool:
        if _IS_AMBIGUOUS(cell) or not ("." in cell or "," in cell):
            return False
        if _IS_PLAIN(cell):
            self.decimal.add("." if "." in cell else ",")
        elif grouped := _IS_GROUPED(cell):
            self.grouping.add(grouped["group"])
            self.decimal.add("," if grouped["group"] == "." else ".")
        else:
            return False
        return True

    def column(self, cells: Sequence[str], unit: str = "", clock: bool = False) -> Floats:
        """Read cells, each of which may end in `unit`. With `clock`, h:mm:ss gives seconds."""
        if len(self.decimal) == 1:
            (mark,) = self.decimal
            text = "\0".join(cells)
            if not re.search(rf"[^-+0-9eE\0{mark}]", text):
                try:
                    values = np.array(text.replace(",", ".").split("\0"), dtype=np.float64)
                    if np.isfinite(values).all():
                        return values
                except ValueError:
                    pass
        values = np.empty(len(cells))
        for row, cell in enumerate(cells):
            try:
                values[row] = self._number(_tidy(cell), unit, clock)
            except BadNumber as error:
                raise BadNumber(str(error), row) from None
        return values

    def _number(self, cell: str, unit: str, clock: bool) -> float:
        if clock:
            if parts := _CLOCK.fullmatch(cell):
                return int(parts[1]) * 3600 + int(parts[2]) * 60 + float(parts[3].replace(",", "."))
        elif cell.casefold() in _TRUTHS:
            return _TRUTHS[cell.casefold()]
        divisor = 1
        if unit and cell.endswith(unit):
            cell = cell.removesuffix(unit).rstrip()
        elif cell.endswith("%") and not clock:
            cell, divisor = cell[:-1].rstrip(), 100

        if _IS_AMBIGUOUS(cell):
            mark = cell[-4]
            if mark in self.grouping and mark not in self.decimal:
                cell = cell.replace(mark, "")
            elif self.decimal != {mark}:
                raise BadNumber(
                    "could have a decimal mark or a thousands separator. "
                    f"Write {cell}0 or {cell.replace(mark, '')}"
                )
        elif not _IS_PLAIN(cell):
            grouped = _IS_GROUPED(cell)
            if not grouped:
                raise BadNumber("is not a number. Correct it")
            cell = cell.replace(grouped["group"], "")
        value = float(cell.replace(",", ".")) / divisor
        if not math.isfinite(value):
            raise BadNumber("is too large for a number. Correct it")
        return value


def looks_numeric(cell: str) -> bool:
    """Tell whether a cell begins as a number does."""
    return bool(re.match(r"[-+]?[.,]?[0-9]", _tidy(cell)))


def _tidy(cell: str) -> str:
    cell = cell.lstrip("'=").strip('"').translate(_LOOK_ALIKES)
    if cell.startswith("(") and cell.endswith(")"):  # an accountant's negative number
        cell = "-" + cell[1:-1]
    elif cell.endswith("-"):
        cell = "-" + cell[:-1]
    return _SPACED.sub("", cell)
