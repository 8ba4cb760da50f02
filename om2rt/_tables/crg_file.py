"""The sections and the numbers of an OpenCRG file, as version 1.2 of ASAM's standard has them."""

from __future__ import annotations

import codecs
import math
import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import numpy.typing as npt

from om2rt._errors import Error
from om2rt._tables.surface import check_size, read_bytes

_WIDTHS = {"LRFI": 10, "LDFI": 20}  # of a number in text
_TYPES = {"KRBI": ">f4", "KDBI": ">f8"}
_RECORD = 80
_DEEPEST = 8  # files that name files
_MOST_FILES = 32
_LONGEST_HEAD = 4 << 20
_DATA_MARK = re.compile(rb"(?:^|(?<=[\r\n]))\$\$\$\$[^\r\n]*(?:\r\n|\n|\r)")
_KEYED = ("ROAD_CRG", "ROAD_CRG_OPTS", "ROAD_CRG_MODS")
_LEADING_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?(?![\d,])")


@dataclass
class Content:
    """What a file says, with those that it names."""

    path: Path  # of the file with the numbers
    sections: dict[str, dict[str, float]] = field(default_factory=dict)  # keys are in lower case
    channels: list[str] = field(default_factory=list)
    form: str = "KRBI"
    data: bytes = b""
    first_line: int = 0  # of the data
    files: int = 0

    def numbers(self) -> npt.NDArray[np.floating]:
        """Return a row for each cut across the road, and a column for each channel."""
        road, count = self.sections.get("ROAD_CRG", {}), len(self.channels)
        step = road.get("reference_line_increment", 0)
        if step <= 0:
            raise Error(f"{self.path} needs a REFERENCE_LINE_INCREMENT above zero in $ROAD_CRG.")
        wanted = None
        if "reference_line_end_u" in road:
            span = road["reference_line_end_u"] - road.get("reference_line_start_u", 0)
            check_size(self.path, span / step + 1, count)
            wanted = round(max(span / step, 0)) + 1
        if self.form in _TYPES:
            kind = np.dtype(_TYPES[self.form])
            rows = len(self.data) // (kind.itemsize * count)
            cells = np.frombuffer(self.data, kind, rows * count).reshape(rows, count)
            while wanted is None and rows - len(cells) < _RECORD and np.isnan(cells[-1:]).all():
                cells, rows = cells[:-1], rows + (not len(cells))  # the last record's padding
        else:
            cells = self._text(_WIDTHS[self.form], count)
        if len(cells) < max(wanted or 0, 2) or wanted == 1:
            raise Error(
                f"{self.path} has {len(cells)} rows of data, and needs {max(wanted or 0, 2)}. "
                "It is cut short, or its REFERENCE_LINE_END_U is wrong."
            )
        check_size(self.path, len(cells), count)
        return cells[:wanted]

    def _text(self, width: int, count: int) -> npt.NDArray[np.floating]:
        each = _RECORD // width
        per_row = -(-count // each)
        numbered = enumerate(self.data.rstrip(b"\x1a\0").splitlines(), self.first_line)
        lines = [(n, line) for n, line in numbered if line.strip() and line[:1] not in b"!$"]
        check_size(self.path, len(lines) // per_row, count)
        cells = np.empty((len(lines) // per_row, count))
        for index, (number, line) in enumerate(lines[: len(cells) * per_row]):
            row, start = index // per_row, index % per_row * each
            size = min(each, count - start)
            words = [line[at : at + width].strip() for at in range(0, size * width, width)]
            try:
                values = [math.nan if word[:1] == b"*" else float(word) for word in words]
                if line[size * width :].partition(b"!")[0].strip():
                    raise ValueError
            except ValueError:
                raise Error(
                    f"{self.path}, line {number}: {self.form} has {size} numbers of {width} "
                    "characters each here, with a decimal point. Correct the line, or the channels."
                ) from None
            cells[row, start : start + size] = values
        return cells


def read_content(path: Path) -> Content:
    content = Content(path)
    _read(path, content, 0)
    if not content.channels or not content.data:
        raise Error(
            f"{path} has no road data. An OpenCRG file needs $ROAD_CRG, $KD_DEFINITION with its "
            "channels, and then a line of $$$$ before the numbers."
        )
    return content


def _read(path: Path, content: Content, depth: int) -> None:
    content.files += 1
    if depth > _DEEPEST or content.files > _MOST_FILES:
        raise Error(
            f"{path} names itself, or is more than {_DEEPEST} deep or {_MOST_FILES} far in a chain "
            "of $ROAD_CRG_FILE. Name the file with the data."
        )
    data = read_bytes(path).removeprefix(codecs.BOM_UTF8)
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data = data.decode("utf-16", "replace").encode("latin-1", "replace")
    mark = _DATA_MARK.search(data, 0, _LONGEST_HEAD)
    lines = data[: mark.start() if mark else _LONGEST_HEAD].splitlines()
    sections: dict[str, dict[str, float]] = {}
    channels: list[str] = []
    section, form = "", "KRBI"
    names: list[str] = []
    for number, raw in enumerate(lines, 1):
        line = raw.decode("latin-1").partition("!")[0].strip()
        if not line or line.startswith("*"):
            continue
        if raw.startswith(b"$"):
            section = line[1:].strip().upper()
            sections |= {section: {}} if section in _KEYED else {}
        elif section in _KEYED:
            key, _, value = line.partition("=")
            found = _LEADING_NUMBER.match(value.strip())
            if not found or not abs(float(found[0])) < 1e12:
                raise Error(
                    f"{path}, line {number}: {line!r:.80} is no NAME = NUMBER, with a decimal "
                    "point. Correct it."
                )
            sections[section][key.strip().lower()] = float(found[0])
        elif section == "KD_DEFINITION" and line.startswith("#:"):
            if (form := line[2:].strip().upper()) not in (*_WIDTHS, *_TYPES):
                raise Error(
                    f"{path}, line {number}: the format {form:.20} is none of OpenCRG's. Save it "
                    "as LRFI, LDFI, KRBI or KDBI."
                )
        elif section == "KD_DEFINITION" and line[:2].upper() == "D:":
            channels.append(" ".join(line[2:].lower().split()))
        elif section == "ROAD_CRG_FILE":  # A name may go on over several lines.
            is_new = not names or names[-1].lower().endswith(".crg")
            names += [line if is_new else names.pop() + line]
    for name in names:
        if "\0" in name:
            raise Error(f"{path} has a damaged name in $ROAD_CRG_FILE. Correct it.")
        _read(path.parent / name.replace("\\", "/"), content, depth + 1)
    content.sections |= sections
    if mark and channels:
        content.path, content.channels, content.form = path, channels, form
        content.data, content.first_line = data[mark.end() :], len(lines) + 2
