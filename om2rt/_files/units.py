"""Conversion between the units that people write and those that a model declares."""

from __future__ import annotations

import functools
import re
from typing import Any

import numpy as np

from om2rt._files.signals import Floats

_SPELLINGS = {
    "-": "1",
    "Nm": "N.m",
    "sec": "s",
    "secs": "s",
    "seconds": "s",
    "rev": "revolution",
    "Ohm": "ohm",
    "\N{DEGREE SIGN}C": "degC",
    "\N{DEGREE SIGN}F": "degF",
    "\N{DEGREE SIGN}": "deg",
}
_CASELESS = {
    "s",
    "ms",
    "us",
    "sec",
    "seconds",
    "min",
    "h",
    "rpm",
    "rev",
    "rad",
    "deg",
    "bar",
    "psi",
}
_WORD = re.compile(r"^-$|(?:[^\W\d\xb2\xb3]|\N{DEGREE SIGN})+")
_EXPONENT = re.compile(r"(?<=[^\W\d])\^?([-+]?[0-9])(?![0-9])")
_PLAIN = re.compile(r"(?:[^\W\d]|[%/()*\s]|\*\*[-+]?[0-9]|1(?=/|$)){1,40}")


def convert(values: Floats, source: str, target: str) -> Floats | None:
    """Return the values in the target unit, or None if the units are unknown or do not agree."""
    converted = _convert(values, _normal(source), _normal(target))
    if converted is not None:
        return converted
    # A heading in capitals. Case is overlooked only where that leaves no doubt about a prefix.
    if _normal(source).lower() == _normal(target).lower():
        return values
    if _CASELESS.issuperset(_WORD.findall(source.lower())):
        return _convert(values, _normal(source.lower()), _normal(target))
    return None


def in_si(value: float, unit: str) -> float | None:
    """Return a value in the SI unit of its kind, or None if the unit is unknown."""
    if not _PLAIN.fullmatch(normal := _normal(unit)):
        return None
    try:
        return float(f"{_registry().Quantity(value, normal).to_base_units().magnitude:.15g}")
    except Exception:  # pint's parser lets many kinds through
        return None


def _convert(values: Floats, source: str, target: str) -> Floats | None:
    if source == target:
        return values
    if not (_PLAIN.fullmatch(source) and _PLAIN.fullmatch(target)):
        return None
    registry = _registry()
    try:
        # Radians count as a dimension here, or 1 Hz would pass for 1 rad/s.
        if registry.get_root_units(source)[1] != registry.get_root_units(target)[1]:
            return None
        converted = registry.Quantity(values, source).to(target).magnitude
    except Exception:  # pint's parser lets many kinds through
        return None
    # Rounding to 15 digits makes 700 ms the same number as 0.7 s.
    return np.array([float(f"{value:.15g}") for value in converted.tolist()])


def _normal(unit: str) -> str:
    """Turn Modelica's notation, such as kg.m2, into Python's."""
    unit = _WORD.sub(lambda word: _SPELLINGS.get(word[0], word[0]), unit.strip())
    unit = unit.replace("\xb2", "2").replace("\xb3", "3")
    return _EXPONENT.sub(r"**\1", re.sub(r"[.\N{MIDDLE DOT}]", "*", unit))


@functools.cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()
