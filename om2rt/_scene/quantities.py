"""The numbers of a config's scene: constants with units, signals, arrays and formulas."""

from __future__ import annotations

import functools
import math
import re

from om2rt._config.reading import Known, pointed
from om2rt._errors import Error, nearest
from om2rt._formulas import arrays
from om2rt._formulas.parser import parse
from om2rt._formulas.tree import Name
from om2rt._rig.plan import Plan, Signal
from om2rt._rig.wiring import conversion
from om2rt._scene.binding import Computed
from om2rt._scene.format import Value, Values
from om2rt._simulation.names import UnknownName

MOST_POINTS = 20_000

_NUMBER = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_WITH_UNIT = re.compile(rf"({_NUMBER}) ?(deg|°|rad|mm|cm|km|m)")
_PIECE = re.compile(r"""'(?:[^'\\]|\\.)*'|.""", re.DOTALL)
_HEX = re.compile(r"#([0-9a-f]{3}){1,2}")
_COLORS = {
    "black": "#24272c",
    "grey": "#8c96a3",
    "gray": "#8c96a3",
    "silver": "#c8ced6",
    "white": "#f4f5f7",
    "red": "#cf3a32",
    "orange": "#ee7f1d",
    "yellow": "#f2be1a",
    "green": "#2f9e5f",
    "blue": "#2468d4",
    "purple": "#7d4fc9",
    "brown": "#8a6440",
}


def _split(text: str, separators: str) -> list[str]:
    """Split at the separators that are outside brackets and quotes."""
    parts, depth = [""], 0
    for piece in _PIECE.findall(text):
        depth += (piece in "([{") - (piece in ")]}")
        if depth == 0 and piece in separators:
            parts.append("")
        else:
            parts[-1] += piece
    return [part.strip() for part in parts]


def _items(text: str, count: int) -> list[str]:
    """Return the items of a list, which has semicolons, commas or only spaces between them."""
    text = text.strip()
    text = text[1:-1] if text.startswith("{") and text.endswith("}") else text
    if count == 1:
        return [text]
    for separator in ";,":
        if len(parts := _split(text, separator)) > 1:
            return parts
    return [part for part in _split(re.sub(r"(?<=\d) (?=deg|°)", "", text), " \t\n") if part]


@functools.cache
def _to_si(unit: str) -> float:
    """Return the factor that takes a length to metres or an angle to radians, and else 1."""
    if unit in ("", "1", "m", "rad"):
        return 1.0
    if unit in ("deg", "°"):
        return math.pi / 180
    return (conversion(unit, "m") or (1.0,))[0]


class Quantities:
    """Reads the attributes of one plan. What follows signals is named by a key in `computed`."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self.computed: dict[str, Computed] = {}

    def read(self, name: str, text: str, count: int, prefix: str, spreads: bool = False) -> Values:
        """Return `count` values. If it `spreads`, one value stands for all."""
        try:
            values = [v for item in _items(text, count) for v in self._item(item, prefix)]
        except Known:
            raise
        except Error as error:
            raise Error(f"In {name}: {error}") from None
        if spreads and len(values) == 1:
            values *= count
        if len(values) != count:
            wanted = "one value" if count == 1 else f"{count} values with commas between them"
            raise Error(f"{name} takes {wanted}, and {text!r:.60} has {len(values)}.")
        return tuple(values)

    def constants(self, name: str, text: str, count: int) -> tuple[float, ...]:
        """Return values that may follow no signal."""
        return constant(name, self.read(name, text, count, ""))

    def points(self, text: str, counts: tuple[int, ...], least: int) -> tuple[float, ...]:
        """Return the coordinates of a list of points, of which each has the last of `counts`."""
        rows = [row for row in text.split(";") if row.strip()]
        if not least <= len(rows) <= MOST_POINTS:
            raise Error(
                f"points takes from {least} to {MOST_POINTS} points with semicolons between them, "
                f"and has {len(rows)}."
            )
        numbers: list[float] = []
        for row in rows:
            count = len(_items(row, 2))
            point = self.constants("A point", row, count if count in counts else counts[0])
            numbers += [*point, *[0.0] * (counts[-1] - len(point))]
        return tuple(numbers)

    def color(self, text: str, prefix: str) -> Values:
        word = _COLORS.get(text.lower(), text.lower())
        if _HEX.fullmatch(word):
            digits = word[1:] if len(word) > 4 else "".join(2 * digit for digit in word[1:])
            return tuple(round(byte / 255, 4) for byte in bytes.fromhex(digits))
        if re.fullmatch(r"#\w*|[a-z]+", word):
            hint = nearest(word, _COLORS) or f" Give #rrggbb, or one of {', '.join(_COLORS)}."
            raise Error(f"There is no colour {text[:60]}.{hint}")
        values = self.read("color", text, 3, prefix)
        if not all(isinstance(value, str) or 0 <= value <= 1 for value in values):
            raise Error(f"Red, green and blue go from 0 to 1, and {text!r:.60} does not.")
        return values

    def _item(self, text: str, prefix: str) -> list[Value]:
        text = pointed(text)
        if number := _WITH_UNIT.fullmatch(text):
            return [_finite(float(number[1]) * _to_si(number[2]), text)]
        if re.fullmatch(_NUMBER, text):
            return [_finite(float(text), text)]
        formula = parse(text)
        if isinstance(formula.root, Name) and formula.root.name not in ("time", *arrays.CONSTANTS):
            return [self._signal(s) for s in self._plan.select(prefix + formula.root.name)[0]]

        signals: dict[str, tuple[str, float]] = {}
        for name in formula.names():
            try:
                signal = self._plan.scalar(prefix + name)
                signals[name] = (signal.name, _to_si(signal.variable.unit))
            except UnknownName:
                if name not in ("time", *arrays.CONSTANTS):
                    raise
        computed = Computed(formula, signals)
        value = computed.value(0.0, lambda name: 1.0)  # which finds a wrong function
        if not signals and "time" not in formula.names():
            return [_finite(value, text)]
        return [self._keep(computed)]

    def _signal(self, signal: Signal) -> str:
        factor = _to_si(signal.variable.unit)
        if factor == 1:
            return signal.name
        return self._keep(Computed(parse("x"), {"x": (signal.name, factor)}))

    def _keep(self, computed: Computed) -> str:
        key = f"={len(self.computed)}"
        self.computed[key] = computed
        return key


def constant(name: str, values: Values) -> tuple[float, ...]:
    if any(isinstance(value, str) for value in values):
        raise Error(f"{name} cannot follow a signal. Give numbers.")
    return tuple(map(float, values))


def _finite(value: float, text: str) -> float:
    if not math.isfinite(value):
        raise Error(f"{text[:60]} has no finite value. Correct it.")
    return value
