"""Conversion between the units that people write and those that a model declares."""

from __future__ import annotations

import functools
import re
from typing import Any

import numpy as np

from om2rt._errors import Error
from om2rt._files.signals import Floats

_SPELLINGS = {
    "-": "1",
    # Pint would read these as a yarn count, as plurals, or as units with odd prefixes.
    **{f"{p}N{rest}": f"{p}N.{rest}" for p in ("", *"mkM") for rest in ("m", "cm", "mm", "s")},
    **{f"{p}Nms": f"{p}N.m.s" for p in ("", *"mk")},
    **{f"{p}Pas": f"{p}Pa.s" for p in ("", "m")},
    "PS": "metric_horsepower",
    "pct": "percent",
    "RPM": "rpm",
    "U": "revolution",
    "sec": "s",
    "secs": "s",
    "seconds": "s",
    "rev": "revolution",
    "r": "revolution",
    "degRk": "degR",
    "var": "(V.A)",
    "kvar": "(kV.A)",
    "Ohm": "ohm",
    **{f"{prefix}Ohm": f"{prefix}ohm" for prefix in "umkMG"},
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
_DEGREES = re.compile(r"(?:\bdeg(?:rees?)?|\N{DEGREE SIGN}) +([CF])\b")
_EXPONENT = re.compile(r"(?<=[^\W\d])\^?([-+]?[0-9])(?![0-9])")
_PLAIN = re.compile(r"(?:[^\W\d]|[%/()*\s]|\*\*[-+]?[0-9]|1(?=/|$)){1,40}")

# The usual spellings of SI's units. N.m stands before J, and Hz is 1/s.
_SI = """
    1 m kg s A K mol rad m2 m3 m/s m/s2 rad/s rad/s2 m3/s kg/s kg/m3 kg.m2 N Pa N.m W N/m N.s/m
    N.m/rad N.m.s/rad Pa.s m2/s 1/s V Ohm F H C
"""
_BASES = {"kilogram": "kg", "meter": "m", "second": "s", "ampere": "A", "kelvin": "K"}
_BASES |= {"mole": "mol", "candela": "cd", "radian": "rad"}
_DEFINITION = re.compile(r"\s*([0-9]+(?:[.,][0-9]*)?(?:[eE][-+]?[0-9]+)?)?\s*(?![\s/])(.*?)\s*")
_GAP = re.compile(r"[\w)]\s+[\w(]")
# What Pint knows by a short name, and is no multiple of a unit or is hardly what a user means.
_ODD = re.compile(r"constant|speed_of_light|_charge|_mass|decibel|neper|gauss|^(mil|pi|byte)$")
_PREFIXES = ("", "nano", "micro", "milli", "centi", "deci", "deca", "hecto", "kilo", "mega", "giga")
_TINY = ("farad", "second", "ampere", "coulomb", "henry", "meter")  # which also take pico
_defined: dict[str, str] = {}  # the units of users, as Pint defines them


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


@functools.cache
def conversion(source: str, target: str) -> tuple[float, float] | None:
    """Return the scale and the offset that take a value to another unit. None if there are none."""
    if not source or not target or source == target:
        return 1.0, 0.0
    far = 1e9  # so that an offset leaves the scale its digits
    ends = convert(np.array([0.0, far]), source, target)
    return None if ends is None else (float(f"{(ends[1] - ends[0]) / far:.15g}"), float(ends[0]))


def is_known(unit: str) -> bool:
    """Tell whether some text is a unit, beyond doubt. Pint makes a product of any garbled one."""
    if unit in _SI.split():
        return True
    if not unit or in_si(1.0, unit) is None:
        return False
    for word in _WORD.findall(normal := _normal(unit)):
        for prefix, name, _ in () if word in _defined else _registry().parse_unit_name(word)[:1]:
            is_usual = prefix in _PREFIXES or (prefix == "pico" and name in _TINY)
            if _ODD.search(name) or not is_usual:
                return False
    if not _GAP.search(normal):
        return True
    # "N m" is a torque, but "k N" and "m m" are slips.
    return normal.split()[0] != "m" and any(conversion(unit, usual) for usual in _SI.split())


def is_garbled(text: str) -> bool:
    """Tell whether text that is no unit would be one, but for its spaces or its capitals."""
    closed = "".join(text.split())
    tries = {closed, closed.replace("K", "k"), ".".join(text.split())}
    tries |= {closed.lower()} if len(closed) > 2 else set()
    return len(closed) > 1 and not is_known(text) and any(map(is_known, tries))


def unknown(unit: str) -> str:
    """Return the words for a text that is no unit."""
    advice = "Join its factors with dots, and a prefix to its unit" * (" " in unit.strip())
    return f"no unit {unit[:60]}. {advice or 'Check its spelling, or define it'}."


def check_known(unit: str) -> None:
    """Refuse what is no unit."""
    if not is_known(unit):
        raise Error(f"There is {unknown(unit)}")


@functools.cache
def si_unit(unit: str) -> str:
    """Return the SI unit of a unit's kind. One that is SI already, or unknown, stays as it is."""
    if unit in _SI.split() or not is_known(unit) or in_si(1.0, unit) == 1:
        return unit
    for usual in (usual for usual in _SI.split() if conversion(unit, usual)):
        is_energy = usual == "N.m" and not re.search("N|lbf|kgf", unit)
        if usual == "kg/s" and re.search("N|lbf|kgf", unit):
            return "N.s/m"
        return "J" if is_energy else "Hz" if usual == "1/s" and "Hz" in unit else usual
    powers = _registry().Quantity(1.0, _normal(unit)).to_base_units().unit_items()
    return ".".join(f"{_BASES.get(n, n)}{f'{power:g}' * (power != 1)}" for n, power in powers)


def define_unit(name: str, value: str) -> None:
    """Define a unit for all of this process, as in `define_unit("tote", "1040 l")`."""
    if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z][A-Za-z_]{0,29}", name):
        raise Error(f"A unit's name has up to 30 letters and underscores, unlike {name!r:.60}.")
    found = _DEFINITION.fullmatch(value) if isinstance(value, str) else None
    if not found or not (found[1] or found[2]):
        raise Error(f"{name} is defined by a number and a unit, as in 159 l, not {value!r:.60}.")
    check_known(unit := found[2] or "1")
    size = in_si(float((found[1] or "1").replace(",", ".")), unit)
    if not size or not np.isfinite(size) or in_si(0.0, unit):
        raise Error(f"{name} must be a finite multiple of a unit that begins at zero.")
    definition = f"{name} = {size!r} * {_normal(si_unit(unit))}"
    if name not in _defined and in_si(1.0, name) is not None:
        raise Error(f"{name} is a unit already. Use it, or choose another name.")
    if name not in _defined:
        _registry().define(definition)
    elif _defined[name] != definition:
        _registry.cache_clear()
    _defined[name] = definition
    conversion.cache_clear()
    si_unit.cache_clear()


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

    def spelt(word: re.Match[str]) -> str:
        full = _SPELLINGS.get(word[0], word[0])
        divides = word.string[: word.start()].rstrip().endswith("/")
        return f"({full})" if divides and "." in full else full

    unit = _WORD.sub(spelt, _DEGREES.sub(r"deg\1", unit.strip()))
    unit = unit.replace("\xb2", "2").replace("\xb3", "3")
    return _EXPONENT.sub(r"**\1", re.sub(r"[.\N{MIDDLE DOT}]", "*", unit))


@functools.cache
def _registry() -> Any:
    import pint

    registry: Any = pint.UnitRegistry()
    for definition in _defined.values():
        registry.define(definition)
    return registry
