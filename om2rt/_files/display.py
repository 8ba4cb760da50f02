"""The units in which signals are shown: for one signal, for a kind of them, or as a system."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from om2rt import _patterns
from om2rt._description import Variable
from om2rt._errors import Error, nearest
from om2rt._files import units

_TURNING = {"rad": "deg", "rad/s": "rpm", "rad/s2": "deg/s2"}
SYSTEMS: dict[str, dict[str, str]] = {
    "SI": {},
    "metric": {
        **_TURNING,
        **{"m/s": "km/h", "Pa": "bar", "W": "kW", "m3": "l", "m3/s": "l/min", "K": "degC"},
    },
    "US": {
        **_TURNING,
        **{"m": "ft", "m2": "in2", "m3": "gal", "m/s": "mph", "m/s2": "ft/s2", "m3/s": "gal/min"},
        **{"kg": "lb", "kg/s": "lb/s", "kg/m3": "lb/ft3", "kg.m2": "lb.ft2", "K": "degF"},
        **{"N": "lbf", "N.m": "lbf.ft", "Pa": "psi", "N/m": "lbf/in", "N.s/m": "lbf.s/in"},
        **{"J": "Btu", "W": "hp"},
    },
    "model": {},  # each variable's displayUnit
}


def _suits(unit: str, variable: Variable) -> bool:
    kinds = {units.si_unit(unit), units.si_unit(variable.unit)}
    return kinds != {"J", "N.m"} and units.conversion(variable.unit, unit) is not None


@dataclass
class Display:
    """A later choice beats an earlier one of its sort, and a narrower sort beats a wider one."""

    system: str | None = None
    kinds: list[str] = field(default_factory=list)  # units, each for all that it suits
    named: dict[str, str] = field(default_factory=dict)  # by variable

    def show(self, unit: str, variables: Mapping[str, Variable] | None = None) -> None:
        """Choose a unit for some variables, by their names, or for all that it suits."""
        units.check_known(unit)
        if variables is None:
            self.kinds.append(unit)
            return
        suited = [n for n, v in variables.items() if v.unit and units.conversion(v.unit, unit)]
        if not suited:
            name, variable = next(iter(variables.items()))
            has = f"is in {variable.unit}" if variable.unit else "has no unit"
            raise Error(f"{name} {has}, so it cannot be shown in {unit}.")
        self.named |= dict.fromkeys(suited, unit)

    def unit_for(self, name: str, variable: Variable) -> str | None:
        """Return the unit that has been chosen for a variable, if there is one."""
        if variable.type != "Real" or not variable.unit:
            return None
        for unit in [self.named[name]] if name in self.named else ():
            return unit
        for unit in (unit for unit in reversed(self.kinds) if _suits(unit, variable)):
            return unit
        if self.system == "model":
            own = variable.display_unit
            return own if own and units.conversion(variable.unit, own) else None
        if not self.system:
            return None
        # Only a display unit tells a temperature from a difference of two.
        if variable.unit == "K" and variable.display_unit not in ("degC", "degF"):
            return "K"
        found = (unit for unit in SYSTEMS[self.system].values() if _suits(unit, variable))
        plain = units.si_unit(variable.unit)
        return next(found, plain if plain != variable.unit or self.system == "SI" else None)

    def converted(self, name: str, variable: Variable) -> tuple[Variable, float, float]:
        """Return a variable as it is shown, and the scale and the offset that take it there."""
        unit = self.unit_for(name, variable) or variable.unit
        scale, offset = units.conversion(variable.unit, unit) or (1.0, 0.0)
        if (scale, offset) == (1, 0):
            return variable, 1.0, 0.0
        ends = {"start": variable.start, "min": variable.min, "max": variable.max}
        moved = {k: scale * v + offset for k, v in ends.items() if isinstance(v, int | float)}
        shown = dataclasses.replace(variable, unit=unit, display_unit="", nominal=None, **moved)  # type: ignore[arg-type]
        return shown, scale, offset


def define_among(choices: Iterable[str]) -> list[str]:
    """Define the units that are given as NAME:=VALUE, and return the other choices."""
    others = []
    for choice in choices:
        name, sign, value = choice.partition(":=")
        if sign:
            units.define_unit(name.strip(), value)
        else:
            others.append(choice)
    return others


def display_of(choices: Iterable[object], variables: Mapping[str, Variable]) -> Display:
    """Read systems, units, texts PATTERN=UNIT, and mappings of patterns to units."""
    display = Display()
    systems = {name.casefold(): name for name in SYSTEMS}
    for choice in choices:
        if isinstance(choice, str) and "=" in choice:
            before, _, after = choice.rpartition("=")
            choice = {before.strip(): after.strip()}
        if isinstance(choice, Mapping):
            for pattern, unit in choice.items():
                names = _patterns.select([str(pattern)], variables)
                display.show(str(unit), {name: variables[name] for name in names})
        elif not isinstance(choice, str):
            raise Error(f'Units are chosen as "US", "bar" or {{"v": "km/h"}}, not {choice!r:.60}.')
        elif choice in SYSTEMS or (choice.casefold() in systems and not units.is_known(choice)):
            display.system = systems[choice.casefold()]
        elif not units.is_known(choice):
            hint = nearest(choice, SYSTEMS) or f" The systems are {', '.join(SYSTEMS)}."
            raise Error(f"{choice[:60]} is neither a unit nor a system of units.{hint}")
        else:
            display.show(choice)
    return display
