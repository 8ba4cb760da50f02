"""Reading a DBC file with cantools, and what its messages and signals imply."""

from __future__ import annotations

import functools
import math
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from om2rt._errors import Error, nearest
from om2rt._extras import optional
from om2rt._files.text import read_text

if TYPE_CHECKING:
    from cantools.database.can import Database, Message, Signal

LARGEST_FILE = 16 << 20
MOST_CASES = 100_000  # values of multiplexers that a file lists, each of which cantools spells out
_MOST_BYTES = 4096  # of any message, used or not
_LARGEST_SINGLE = 3.4028234663852886e38

_SIZES = re.compile(
    r"^[ \t]*(?:BO_ +\d+ +\w+ *: *(?P<bytes>\d+)|SG_ [^:\n]*: *(?P<at>\d+) *\| *(?P<bits>\d+))",
    re.MULTILINE,
)
_VALUE_NAMES = re.compile(r'^[ \t]*VAL_ +\d+ +\w+(?: +-?\d+ *"[^"\n]*")* *;', re.MULTILINE)
_BARE_POINT = re.compile(r"(?<=[(\[,|])( *-?)\.(?=\d)")
_IDENTIFIER = re.compile(
    r"\b((?:BO_|SG_|SG_MUL_VAL_|SIG_VALTYPE_|SIG_GROUP_|BO_TX_BU_) +)(\d{4,9})\b"
)
_MULTIPLEXED = re.compile(
    r"^[ \t]*(?:BO_ +\d+ +(?P<message>\w+)|SG_ +(?P<signal>\w+) +m\d)", re.MULTILINE
)


def read(path: Path) -> Database:
    """Return the content of a file. What is wrong with a message counts only once it is used."""
    optional("cantools")
    text = read_text(path, "DBC", LARGEST_FILE)
    try:
        database = _parsed(text)
    except Error as error:
        raise Error(f"{path}: {error}") from None
    if not database.messages:
        raise Error(f"{path} has no message. Name a DBC file with a line that begins with BO_.")
    return database


@functools.lru_cache(maxsize=4)
def _parsed(text: str) -> Database:
    from cantools.database.can import Database

    _check_sizes(text)
    database = Database(strict=False)
    try:
        database.add_dbc_string(_tidied(text) if text.strip() else 'VERSION ""')
    except Exception as error:  # cantools lets many kinds through
        if found := re.search(r"line (\d+), column (\d+)", str(error)):
            line = text.split("\n")[int(found[1]) - 1].strip()
            raise Error(
                f"Line {found[1]} is not DBC from column {found[2]} on: {line!r:.100}. Correct it."
            ) from None
        cause = f"{type(error).__name__}: {error!s:.200}"
        raise Error(f"cantools cannot read it ({cause}). Check it in a DBC editor.") from None
    _mark_orphans(text, database)
    return database


def _tidied(text: str) -> str:
    """Mend what files that were edited by hand have, and cantools refuses. The lines stay."""

    def marked(found: re.Match[str]) -> str:
        number = int(found[2])  # One above 11 bits can only be of an extended frame.
        return f"{found[1]}{number | 1 << 31}" if 0x7FF < number < 1 << 29 else found[0]

    text = _VALUE_NAMES.sub("", text)  # They are not used, and often outlive their signals.
    text = re.sub(r'SG_ [^"\n]*', lambda found: _BARE_POINT.sub(r"\g<1>0.", found[0]), text)
    return _IDENTIFIER.sub(marked, text)


def _mark_orphans(text: str, database: Database) -> None:
    """cantools puts a multiplexed signal whose multiplexer is unclear into every frame."""
    marked, message = set(), ""
    for found in _MULTIPLEXED.finditer(text):
        message = found["message"] or message
        marked.add((message, found["signal"]))
    for each in database.messages:
        for signal in each.signals:
            if (each.name, signal.name) in marked and not signal.multiplexer_ids:
                signal.multiplexer_signal, signal.multiplexer_ids = None, [0]


def _check_sizes(text: str) -> None:
    def number(digits: str | None) -> int:
        return int((digits or "").lstrip("0")[:20] or 0)

    for found in _SIZES.finditer(text):
        bits = number(found["at"]) + number(found["bits"])
        if max(number(found["bytes"]), bits // 8) > _MOST_BYTES:
            line = text.count("\n", 0, found.start()) + 1
            raise Error(f"Line {line} asks for more than {_MOST_BYTES} bytes. Correct it.")
    lists = " ".join(re.findall(r"SG_MUL_VAL_ +\d[^;]*", text))
    ranges = re.findall(r"(?<!\d)(\d+) *- *(\d+)", lists)
    if sum(max(0, number(last) - number(first)) for first, last in ranges) > MOST_CASES:
        raise Error(f"Its SG_MUL_VAL_ lines span over {MOST_CASES} values. Narrow their ranges.")


def _named(name: str, among: list[Any], owner: str, kind: str) -> Any:
    found = [each for each in among if each.name == name]
    if len(found) > 1:
        raise Error(f"{owner} has {len(found)} {kind}s named {name}. Rename all but one.")
    if not found:
        names = [each.name for each in among]
        offer = f" It has {', '.join(names[:12]) or 'none'}{' and more' * (len(names) > 12)}."
        raise Error(f"{owner} has no {kind} {name[:100]}.{nearest(name, names) or offer}")
    return found[0]


def find_message(database: Database, name: str) -> Message:
    message: Message = _named(name, database.messages, "The DBC file", "message")
    return message


def find_signal(message: Message, name: str) -> Signal:
    """Return a signal that can be packed."""
    signal: Signal = _named(name, message.signals, message.name, "signal")
    problem = None
    if not 1 <= signal.length <= 64 or (signal.is_float and signal.length not in (32, 64)):
        problem = f"has {signal.length} bits, and a number has 1 to 64, or 32 or 64 as a float"
    elif occupied(signal) >> 8 * message.length:
        problem = f"does not fit into its {message.length} bytes"
    elif not signal.scale or not math.isfinite(signal.scale + signal.offset):
        problem = f"has the factor {signal.scale} and the offset {signal.offset}"
    if problem:
        raise Error(f"{name} of {message.name} {problem}. Correct the DBC file.")
    return signal


@functools.lru_cache(maxsize=4096)
def occupied(signal: Signal) -> int:
    """Return a signal's place in the data, as a mask whose bit 0 is the first byte's lowest."""
    flip = 7 if signal.byte_order == "big_endian" else 0
    return sum(1 << (((signal.start ^ flip) + i) ^ flip) for i in range(signal.length))


def attribute(owner: Any, name: str) -> Any:
    """Return an attribute of a database or a message, or its default. A choice comes as text."""
    definition = owner.dbc.attribute_definitions.get(name)
    if (given := (owner.dbc.attributes or {}).get(name)) is None:
        return definition and definition.default_value
    choices = (definition and definition.choices) or ()
    return choices[given.value] if given.value in range(len(choices)) else given.value


def follows_j1939(database: Database, message: Message) -> bool:
    return message.protocol == "j1939" or attribute(database, "ProtocolType") == "J1939"


def selectors(message: Message, signal: Signal) -> Iterator[Signal]:
    """Give the multiplexers on which a signal depends, the innermost first."""
    for _ in range(17):
        if not signal.multiplexer_signal:
            if signal.multiplexer_ids:
                raise Error(
                    f"The DBC file does not say which multiplexer selects {signal.name}. Mark one "
                    "with M, or add SG_MUL_VAL_."
                )
            return
        yield (signal := find_signal(message, signal.multiplexer_signal))
    raise Error(f"The multiplexers of {message.name} are nested over 16 deep. Correct the DBC.")


@dataclass(frozen=True)
class Numbers:
    """What a signal's bits can stand for, before the factor and the offset."""

    low: float
    high: float
    error: int = 0  # the least of J1939's numbers for each, or zero
    unavailable: int = 0

    def nearest(self, number: float) -> float:
        return min(max(number, self.low), self.high)


def all_numbers(signal: Signal) -> Numbers:
    if signal.is_float:
        most = _LARGEST_SINGLE if signal.length == 32 else sys.float_info.max
        return Numbers(-most, most)
    size = 1 << signal.length
    return Numbers(-size // 2, size // 2 - 1) if signal.is_signed else Numbers(0, size - 1)


def valid_numbers(signal: Signal, is_j1939: bool) -> Numbers:
    """Return those within the DBC's range that J1939 does not keep for itself."""
    whole, bits, error, unavailable = all_numbers(signal), signal.length, 0, 0
    low, high = whole.low, whole.high
    if is_j1939 and 2 <= bits <= 32 and not signal.is_signed and not signal.is_float:
        if bits >= 8 and bits % 4 == 0:  # The top byte tells.
            high, error, unavailable = (top << bits - 8 for top in (0xFB, 0xFE, 0xFF))
            high -= 1
        else:
            high, error, unavailable = ((1 << bits) - back for back in (3, 2, 1))
    if signal.minimum is not None and signal.maximum is not None:
        ends = sorted((x - signal.offset) / signal.scale for x in (signal.minimum, signal.maximum))
        ends = [Numbers(low, high).nearest(end) for end in ends]
        if not signal.is_float:  # A file often has its ends with too few digits.
            ends = [round(end) for end in ends]
        elif bits == 32:
            import numpy as np

            ends = [float(np.float32(end)) for end in ends]
        if signal.minimum < signal.maximum:
            low, high = ends
    return Numbers(low, high, error, unavailable)
