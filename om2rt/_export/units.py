"""The units of an FMU, in terms of SI's."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from om2rt._description import Variable
from om2rt._files.units import _PLAIN, _normal, _registry, convert

_BASES = {"kilogram": "kg", "meter": "m", "second": "s", "ampere": "A", "kelvin": "K"}
_BASES |= {"mole": "mol", "candela": "cd", "radian": "rad"}


@dataclass
class Unit:
    base: dict[str, float] | None  # the attributes of BaseUnit, unless the unit is unknown
    displays: dict[str, tuple[float, float]] = field(default_factory=dict)  # factors and offsets


def definitions(variables: Iterable[Variable]) -> dict[str, Unit]:
    """Return the units that some variables have, with each display unit that fits."""
    units = {"s": Unit({"s": 1})}
    for name, shown in sorted({(v.unit, v.display_unit) for v in variables if v.type == "Real"}):
        if name and name not in units:
            units[name] = Unit(_base(name))
        if name and shown and (line := convert(np.array([0.0, 1.0]), name, shown)) is not None:
            units[name].displays[shown] = (_rounded(line[1] - line[0]), float(line[0]))
    return units


def _rounded(value: float) -> float:
    return float(f"{value:.14g}")


def _base(unit: str) -> dict[str, float] | None:
    if not _PLAIN.fullmatch(normal := _normal(unit)):
        return None
    try:
        zero, one = (_registry().Quantity(x, normal).to_base_units() for x in (0.0, 1.0))
    except Exception:  # pint's parser lets many kinds through
        return None
    powers = dict(one.unit_items())
    if not all(name in _BASES and power == int(power) for name, power in powers.items()):
        return None
    base: dict[str, float] = {_BASES[name]: int(power) for name, power in powers.items()}
    if (factor := _rounded(one.magnitude - zero.magnitude)) != 1:
        base["factor"] = factor
    return base | ({"offset": _rounded(zero.magnitude)} if zero.magnitude else {})
