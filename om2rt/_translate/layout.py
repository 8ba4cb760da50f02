"""The context: one C struct of arrays, called areas, with no pointer in it."""

from __future__ import annotations

import re

from om2rt._description import Scalar
from om2rt._translate.init_file import Key

VARIABLES = ("real", "integer", "boolean", "string")
# These exist only while a routine runs.
PASSING = {"time", "crossing", "unknown", "residual"}
PASSING |= {"jacobian_seed", "jacobian_tmp", "jacobian_result"}
LEAST_STRING_SIZE = 1024

_TYPES = {
    **dict.fromkeys(("initial", "terminal", "iterate", "sample", "relation"), "boolean"),
    **dict.fromkeys(("relation_before", "clock_fired", "warned"), "boolean"),
    **dict.fromkeys(("clock_counter", "clock_resolution", "tick_count"), "integer"),
    "object": "object",
}
_ELEMENTS = {
    "real": ("double", 8),
    "integer": ("om2rt_integer", 8),
    "boolean": ("om2rt_boolean", 4),
}


def type_of(area: str) -> str:
    """Return the type of the values in an area."""
    first = area.partition("_")[0]
    return first if first in VARIABLES else _TYPES.get(area, "real")


def slot_text(key: Key) -> str:
    """Return a slot as C."""
    return f"w->objects[{key[1]}]" if key[0] == "object" else f"c->{key[0]}[{key[1]}]"


class Layout:
    """Collects the sizes of the areas, and then gives each its place."""

    def __init__(self) -> None:
        self.sizes: dict[str, int] = {}
        self.string_size = LEAST_STRING_SIZE
        self._elements = {"warned": ("unsigned char", 1)}
        self._offsets: dict[str, int] = {}
        self.size = 0

    def need(self, area: str, size: int) -> None:
        """Make an area at least this long."""
        if area != "object" and size > self.sizes.get(area, 0):
            self.sizes[area] = size

    def take(self, area: str, count: int = 1) -> int:
        """Lengthen an area, and return the first new index."""
        first = self.sizes.get(area, 0)
        self.need(area, first + count)
        return first

    def structures(self, area: str, size: int, count: int) -> None:
        """Add an area of the support library's type `om2rt_<area>`."""
        self._elements[area] = (f"om2rt_{area}", size)
        self.need(area, count)

    def fit(self, value: Scalar | None) -> None:
        """Make the strings of the context long enough for a value, and for some more."""
        if isinstance(value, str):
            self.string_size = max(self.string_size, (len(value.encode()) // 512 + 2) * 512)

    def element(self, area: str) -> tuple[str, int]:
        """Return the C type and the size of an area's elements."""
        if type_of(area) == "string":
            return "stored_string", self.string_size
        return self._elements.get(area) or _ELEMENTS[type_of(area)]

    def close(self) -> list[tuple[str, str, int, int]]:
        """Fix the places. Return the C type, name, length and offset of each area."""

        def rank(area: str) -> tuple[bool, bool, bool, bool]:
            size = self.element(area)[1]
            rare = bool(re.search("^(real|integer)$|_(start|min|max|nominal)$", area))
            return size < 4, size < 8, size > 8, rare

        rows = []
        for area in sorted(self.sizes, key=rank):
            c_type, size = self.element(area)
            self._offsets[area] = self.size
            rows.append((c_type, area, self.sizes[area], self.size))
            self.size += size * self.sizes[area]
        return rows

    def offset(self, key: Key) -> int:
        """Return the place of a slot in bytes."""
        return self._offsets[key[0]] + key[1] * self.element(key[0])[1]
