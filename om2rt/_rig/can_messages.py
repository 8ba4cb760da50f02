"""From a <receive> or a <send> to signals of the rig, and to the tables of can.c."""

from __future__ import annotations

import itertools
import math
import re
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from om2rt._config.can_tags import CHECKSUMS, ON_TIMEOUT
from om2rt._config.reading import Node, Problems, default_node, pointed
from om2rt._description import Variable
from om2rt._errors import Error
from om2rt._files.units import conversion
from om2rt._rig import can_dbc
from om2rt._rig.can_adapter import EXTENDED
from om2rt._rig.plan import new_signal
from om2rt._text_values import parse_scalar
from om2rt._times import duration

if TYPE_CHECKING:
    from cantools.database.can import Message, Signal

MOST_PAGES = 1024

_FLOAT, _SIGNED, _UNSIGNED = range(3)  # packet_kind
_FD_LENGTHS = (*range(9), 12, 16, 20, 24, 32, 48, 64)
_LAST_COUNTS = {"e2e-1": 14, "j1939-tsc1": 7}
_DATA_IDS = {"e2e-1": (1, 0xFFFF), "e2e-2": (16, 0xFF), "e2e-5": (1, 0xFFFF)}  # how many, how high
_STICK = ("travel", "positive", "negative", "neutral")
_NO_UNIT = ("-", "n/a", "na", "none", "bit", "bits")
_STATUS = "0 valid, 1 stale, 2 error, 3 not available"

Row = list[float]
Page = dict[str, int]  # the values of multiplexers


@dataclass
class Tables:
    """The signals of a module, and the parts of its setup."""

    inputs: list[Variable] = field(default_factory=list)
    outputs: list[Variable] = field(default_factory=list)
    messages: list[Row] = field(default_factory=list)
    fields: list[Row] = field(default_factory=list)
    ports: list[Row] = field(default_factory=list)
    port_names: list[str] = field(default_factory=list)
    numbers: Row = field(default_factory=list)
    optional: set[str] = field(default_factory=set)  # outputs that may lack a value with no fault

    def add(self, variable: Variable) -> int:
        """Return a new signal's slot."""
        among = self.outputs if variable.output else self.inputs
        among.append(variable)
        return len(among) - 1

    def listed(self, numbers: list[Any]) -> Row:
        """Return where some numbers are kept, and how many they are."""
        self.numbers += numbers
        return [len(self.numbers) - len(numbers), len(numbers)]


class Mapped:
    """One use of a message."""

    def __init__(self, node: Node, message: Message, is_j1939: bool, tables: Tables) -> None:
        self._node, self._message, self._is_j1939, self._tables = node, message, is_j1939, tables
        self.name: str = node["name"] or message.name
        self._sends = node.tag == "send"
        self._fields: dict[str, int] = {}  # by the signal's name, its row
        self._signals: dict[str, Signal] = {}
        self._taken: set[str] = set()  # by an element
        self.is_fd = message.is_fd or message.length > 8
        if self._sends and node["fd"] is not None:
            self.is_fd = node["fd"]
        if is_j1939 and message.length > 8 and not (message.is_fd or node.values.get("fd")):
            raise Error(
                f"{message.name} has {message.length} bytes, so it needs J1939's transport "
                "protocol, which the module lacks. Leave it out."
            )
        if message.length > (most := 64 if self.is_fd else 8):
            raise Error(f"{message.name} has {message.length} bytes, and a frame has up to {most}.")
        self._identify()

    def _identify(self) -> None:
        """Find the identifier, and which of its bits a frame has to match."""
        node, self._id = self._node, self._message.frame_id
        self._mask, self._destination = EXTENDED | 0x1FFFFFFF, -1
        self._id |= EXTENDED * self._message.is_extended_frame
        given = [k for k in ("source", "destination", "priority") if node.values.get(k) is not None]
        if not self._is_j1939:
            if given:
                raise Error(
                    f"{given[0]} is for J1939, and {self._message.name} is no extended frame of "
                    'that. Remove it, or give the <can> j1939="true".'
                )
            return
        has_destination = self._id >> 16 & 0xFF < 240
        if "destination" in given and not has_destination:
            raise Error(f"The PGN of {self._message.name} goes to all. Remove the destination.")
        if not self._sends:
            self._mask = EXTENDED | (0x3FF0000 if has_destination else 0x3FFFF00)
            self._mask |= 0xFF * ("source" in given)
        for key in given:
            (value,) = [node[key]] if key == "priority" else _whole(key, node[key], 1, 0xFF)
            shift, bits = {"source": (0, 0xFF), "destination": (8, 0xFF), "priority": (26, 7)}[key]
            self._id = self._id & ~(bits << shift) | value << shift
            if key == "destination":
                self._destination = value

    def check_apart_from(self, others: list[Mapped]) -> None:
        for other in others:
            line = f"Line {other._node.place.line}"
            if other.name == self.name:
                raise Error(f"{line} has the name {self.name} too. Give one another name.")
            goals = {self._destination, other._destination}
            overlap = not (self._id ^ other._id) & self._mask & other._mask
            if other._sends == self._sends and overlap and (len(goals) == 1 or -1 in goals):
                advice = "Give each its source." if self._is_j1939 else "Remove one."
                raise Error(f"{line} {self._node.tag}s the same frames. {advice}")

    def lay_out(self, step: float, problems: Problems) -> None:
        """Add the message to the tables."""
        node, tables = self._node, self._tables
        first_field, first_port = len(tables.fields), len(tables.ports)
        protection = self._protection()
        ports = node.all("map", "stick") or self._all_signals()
        for port in ports:
            with problems.at(port.place):
                self._add_port(port)
        pages = self._pages()
        timing = self._sending(step, pages) if self._sends else self._receiving(pages)
        sizes = [first_field, len(tables.fields) - first_field]
        sizes += [first_port, len(tables.ports) - first_port]
        head = [self._sends, self._id, self._mask, self._destination, self._message.length]
        tables.messages.append([*head, *sizes, *protection, *timing])

    def _all_signals(self) -> list[Node]:
        ports = []
        for signal in self._message.signals:
            if signal.name not in self._taken and not (self._sends and signal.is_multiplexer):
                ports.append(default_node("map", self._node.place))
                ports[-1].values["signal"] = signal.name
        return ports

    # Fields

    def _field(self, name: str, numbers: can_dbc.Numbers | None = None) -> int:
        """Return a signal's row. Those of its multiplexers come before it."""
        signal = can_dbc.find_signal(self._message, name)
        if name not in self._fields:
            selector = next(iter([*can_dbc.selectors(self._message, signal)]), None)
            cases = [-1.0, 0, 0]
            if selector:
                ids = sorted(signal.multiplexer_ids or ())
                cases = [self._field(selector.name), *self._tables.listed(ids)]
            kind = _FLOAT if signal.is_float else _SIGNED if signal.is_signed else _UNSIGNED
            place = [kind, signal.start, signal.length, signal.byte_order == "big_endian"]
            whole = can_dbc.all_numbers(signal)
            self._fields[name], self._signals[name] = len(self._tables.fields), signal
            self._tables.fields.append([*place, whole.low, whole.high, 0, 0, *cases, 0, 0])
        if numbers:
            row = self._tables.fields[self._fields[name]]
            row[4:8] = numbers.low, numbers.high, numbers.error, numbers.unavailable
        return self._fields[name]

    def _take(self, name: str, plain: bool = True) -> tuple[int, Signal, can_dbc.Numbers]:
        signal = can_dbc.find_signal(self._message, name)
        numbers = can_dbc.all_numbers(signal)
        if not plain and not signal.is_multiplexer:
            numbers = can_dbc.valid_numbers(signal, self._is_j1939)
        if self._sends and name in self._taken:
            raise Error(f"{name} of {self._message.name} is given twice. Remove one.")
        self._taken.add(name)
        return self._field(name, numbers), signal, numbers

    def _only(self, tag: str) -> Node | None:
        if len(found := self._node.all(tag)) > 1:
            raise Error(f"A message has one <{tag}>. Remove that of line {found[1].place.line}.")
        for each in found:
            signal = can_dbc.find_signal(self._message, each["signal"])
            if signal.multiplexer_ids or signal.is_float or signal.length > 32:
                raise Error(
                    f"The signal of <{tag}> is a whole number of up to 32 bits in every frame, and "
                    f"{signal.name} is not. Name another."
                )
        return found[0] if found else None

    def _protection(self) -> Row:
        """Return the part of the message's row about the counter and the checksum."""
        alive, checksum = self._only("alive"), self._only("checksum")
        kind = checksum["kind"] if checksum else CHECKSUMS[0]
        counter, last, own, data_ids = -1, 0, -1, [0]
        if alive:
            counter, signal, _ = self._take(alive["signal"])
            most = 2**signal.length - 1
            last = alive["last"] or min(most, _LAST_COUNTS.get(kind, most))
            if last > most:
                raise Error(f"The counter {signal.name} cannot pass {most}. Lower last.")
        if checksum:
            own, signal, _ = self._take(checksum["signal"])
            self._check_place(kind, signal)
            if (kind in _DATA_IDS) != bool(checksum["data-id"]):
                wish = "needs a" if kind in _DATA_IDS else "takes no"
                raise Error(f"A checksum of the kind {kind} {wish} data-id.")
            if kind == "e2e-2" and not alive:
                raise Error("e2e-2 picks its data-id by the counter. Name that with <alive>.")
            if kind in _DATA_IDS:
                data_ids = _whole("data-id", checksum["data-id"], *_DATA_IDS[kind])
        return [counter, last, own, CHECKSUMS.index(kind), *self._tables.listed(data_ids)]

    def _check_place(self, kind: str, signal: Signal) -> None:
        shift = signal.start // 8 * 8
        fits, wanted = can_dbc.occupied(signal) == 0xFF << shift, "one whole byte"
        if kind == "e2e-5":
            fits, wanted = can_dbc.occupied(signal) == 0xFFFF << shift, "two whole bytes"
        elif kind == "j1939-tsc1":
            fits = can_dbc.occupied(signal) == 0xF << 60 and self._message.length == 8
            wanted = "the upper half of the last of 8 bytes"
        if not fits:
            raise Error(f"A checksum of the kind {kind} fills {wanted}, unlike {signal.name}.")

    # Ports

    def _add_port(self, node: Node) -> None:
        is_stick = node.tag == "stick"
        own = node["travel" if is_stick else "signal"]
        index, signal, numbers = self._take(own, not is_stick and node["plain"])
        if node.values.get("required"):  # Beyond the valid numbers, all are then errors.
            if self._sends:
                raise Error(f"{own} of {self._message.name} is sent. Remove required.")
            self._field(own, numbers := replace(numbers, unavailable=0))
        parts = [node[key] for key in _STICK if is_stick and node[key]]
        if len({*parts}) < len(parts):
            raise Error("A <stick> names one signal twice. Give each of its parts its own.")
        switches = [
            self._take(node[key], False)[0] if is_stick and node[key] else -1 for key in _STICK[1:]
        ]
        name = f"{self.name}.{node['name'] or own}"
        if not re.fullmatch(r"\w+\.\w+", name):
            raise Error(f"{name!r:.100} cannot be a signal's name. Give it another, with name.")
        unit, (factor, shift) = _units(name, node, signal)
        scale, offset = factor * signal.scale, factor * signal.offset + shift
        low, high = sorted(scale * end + offset for end in (numbers.low, numbers.high))
        start = 0.0 if is_stick else min(max(0.0, low), high)
        if not is_stick and signal.raw_initial == numbers.nearest(signal.raw_initial or 0):
            start = scale * signal.raw_initial + offset
        about: dict[str, Any] = {"unit": unit, "start": start}
        about["description"] = " ".join((signal.comment or "").split())[:200]
        if not signal.is_float and signal.length <= 32:
            about |= {"min": -high if is_stick else low, "max": high}
        is_whole = not signal.is_float and scale % 1 == 0 and offset % 1 == 0
        if self._sends:
            variable = self._input(name, node, about, bool(numbers.error))
        else:
            variable = _output(name, node, about, is_whole)
            self._tables.optional |= {name} if numbers.unavailable else set()
        slot, status = self._tables.add(variable), -1
        if node["status"]:
            about = {"description": _STATUS, "min": 0, "max": 3, "start": int(not self._sends)}
            status = self._tables.add(
                new_signal(f"{name}.status", variable.kind, "Integer", **about)
            )
        safe = float(variable.start or 0)
        row = [slot, status, index, *switches, scale, offset, safe, variable.type == "Boolean"]
        self._tables.ports.append(row)
        self._tables.port_names.append(name)

    def _input(self, name: str, node: Node, about: dict[str, Any], has_codes: bool) -> Variable:
        if node["safe"] is not None:
            raise Error(f"{name} is sent. Give its last value with a <safe> in the <rig>.")
        if node.values.get("type"):
            raise Error(f"{name} is sent, so it takes a wire of any type. Remove type.")
        if node["status"] and not has_codes:
            raise Error(f"{name} has no error value of J1939 that could be sent. Remove status.")
        return new_signal(name, "input", **about)

    # Timing

    def _pages(self) -> list[Page]:
        """Return the settings of the multiplexers that it takes to carry all signals in use."""
        used = list(self._signals.values())

        def below(selector: str | None, value: int) -> list[Page]:
            pages: list[Page] = [{}]
            for own in (s for s in used if s.multiplexer_signal == selector):
                if selector and value not in (own.multiplexer_ids or ()):
                    continue
                inner = (s for s in used if s.multiplexer_signal == own.name)
                cases = sorted({case for s in inner for case in s.multiplexer_ids or ()})
                found = ({own.name: c} | page for c in cases for page in below(own.name, c))
                more = list(itertools.islice(found, MOST_PAGES + 1)) or [{}]
                # Multiplexers that stand side by side go through their values together.
                count = max(len(pages), len(more))
                pages = [pages[i % len(pages)] | more[i % len(more)] for i in range(count)]
                if count > MOST_PAGES:
                    raise Error(f"{self.name} has over {MOST_PAGES} pages. Map fewer signals.")
            return pages

        return below(None, 0)

    def _cycle(self) -> float:
        time = self._message.cycle_time
        return time / 1000 if isinstance(time, int | float) and 0 < time < math.inf else 0

    def _receiving(self, pages: list[Page]) -> Row:
        node, add = self._node, self._tables.add
        # The sender goes through the pages that nobody here uses, too.
        cases = {(s.multiplexer_signal, c) for s in self._message.signals for c in _cases(s)}
        frames = max(len(pages), len(cases)) if any(pages) else 1
        usual = max(0.1, 3 * frames * self._cycle()) if self._cycle() else 1.0
        about = "Good frames of the message"
        slot = add(new_signal(f"{self.name}.received", "algebraic", "Integer", description=about))
        about = "Whether no good frame has come yet, or none within the timeout"
        add(new_signal(f"{self.name}.stale", "algebraic", "Boolean", description=about, start=True))
        return [node["timeout"] or usual, ON_TIMEOUT.index(node["on-timeout"]), slot, *[0] * 7]

    def _sending(self, step: float, pages: list[Page]) -> Row:
        node, message = self._node, self._message
        cycle = node["cycle"] or self._cycle()
        if not cycle and not node["on-change"]:
            raise Error(
                f"The DBC file has no cycle time for {message.name}. Give it a cycle, or "
                'on-change="true".'
            )
        if 0 < cycle < step * (1 - 1e-9):
            raise Error(
                f"{self.name} is due every {duration(cycle)}, and the module's step is "
                f"{duration(step)}. Give it a longer cycle, or the module a shorter step."
            )
        self._check_overlap()
        chosen = {name for page in pages for name in page}
        if chosen <= self._taken:  # The inputs choose the page.
            pages = [{}]
        for signal in message.signals:
            if signal.name in self._taken:
                continue
            if signal.name in chosen:
                self._fix(signal, [page.get(signal.name, 0) for page in pages])
            elif signal.raw_initial and not self._is_j1939:
                self._fix(signal, [signal.raw_initial])
        length = next(size for size in _FD_LENGTHS if size >= message.length)
        switches = self.is_fd and str(can_dbc.attribute(message, "CANFD_BRS")) != "0"
        ones = node["fill"] == "ones" if node["fill"] else self._is_j1939
        if ones and not self._is_j1939:
            for signal in message.signals:
                if signal.name not in self._taken | chosen and not signal.raw_initial:
                    self._fix(signal, [0])
        frame = [length, self.is_fd, switches, 0xFF * ones]
        return [0, 0, 0, cycle, node["on-change"], len(pages), *frame]

    def _fix(self, signal: Signal, numbers: list[Any]) -> None:
        """Have numbers sent for a signal without an input, unless an input has some of its bits."""
        rivals = (self._signals[name] for name in self._taken)
        if not any(self._collide(signal, other) for other in rivals):
            self._tables.fields[self._field(signal.name)][-2:] = self._tables.listed(numbers)

    def _collide(self, one: Signal, other: Signal) -> bool:
        """Tell whether two signals share a bit, and can be in one frame."""
        if not can_dbc.occupied(one) & can_dbc.occupied(other):
            return False
        first, second = (
            {
                s.multiplexer_signal: {*_cases(s)}
                for s in (each, *can_dbc.selectors(self._message, each))
                if s.multiplexer_signal
            }
            for each in (one, other)
        )
        return all(first[name] & second[name] for name in first.keys() & second.keys())

    def _check_overlap(self) -> None:
        for one, other in itertools.combinations(self._signals.values(), 2):
            if self._collide(one, other):
                raise Error(
                    f"{one.name} and {other.name} of {self._message.name} share bits. Send only "
                    "one, with <map>, or correct the DBC file."
                )


def _cases(signal: Signal) -> list[int]:
    return signal.multiplexer_ids or []


def _whole(attribute: str, text: str, count: int, most: int) -> list[int]:
    """Read whole numbers, which may be hexadecimal."""
    words = text.lower().replace(",", " ").split()
    if len(words) == count and all(re.fullmatch(r"0x[0-9a-f]{1,8}|[0-9]{1,9}", w) for w in words):
        numbers = [int(word, 16 if "x" in word else 10) for word in words]
        if max(numbers) <= most:
            return numbers
    wanted = "a number" if count == 1 else f"{count} numbers"
    raise Error(f"{attribute} takes {wanted} from 0 to {most} or {most:#x}, not {text!r:.60}.")


def _units(name: str, node: Node, signal: Signal) -> tuple[str, tuple[float, float]]:
    """Return a signal's unit in the rig, and the line that leads there from the DBC's."""
    own = node["dbc-unit"] or (signal.unit or "").strip()
    own = "" if own.lower() in _NO_UNIT else own
    if not (line := conversion(own, node["unit"] or "")):
        raise Error(
            f"{name} is in {own[:40]}, which cannot be converted to {node['unit'][:40]}. Correct "
            "unit, or say with dbc-unit what the DBC file means."
        )
    return node["unit"] or own, line


def _output(name: str, node: Node, about: dict[str, Any], is_whole: bool) -> Variable:
    type_ = node.values.get("type")
    if type_ == "Integer" and not is_whole:
        raise Error(f"{name} has values that are not whole, so it cannot be an Integer.")
    if type_ == "Boolean":
        about = {"description": about["description"], "start": bool(about["start"])}
    variable = new_signal(name, "algebraic", type_ or "Real", **about)
    if node["safe"] is not None:
        safe = parse_scalar(name, pointed(node["safe"]), variable)
        low, high = about.get("min", -math.inf), about.get("max", math.inf)
        if not low - 1e-9 * abs(low) <= float(safe) <= high + 1e-9 * abs(high):
            raise Error(
                f"The safe value of {name} is outside its range, {low:g} to {high:g}. Correct it, "
                "or give it a unit."
            )
        variable = replace(variable, start=safe)
    if not type_ and is_whole and float(variable.start or 0).is_integer():
        variable = replace(variable, type="Integer", start=int(variable.start or 0))
    return variable
