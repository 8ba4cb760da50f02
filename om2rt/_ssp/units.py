"""Units as SSP and FMI define them, and the straight lines by which values change on their way."""

from __future__ import annotations

from dataclasses import dataclass

from om2rt._description import BASE_UNITS
from om2rt._errors import Error
from om2rt._rig.wiring import conversion as conversion_by_name
from om2rt._ssp.documents import Element


@dataclass(frozen=True)
class Line:
    """What turns x into scale * x + offset."""

    scale: float = 1.0
    offset: float = 0.0

    def __call__(self, value: float) -> float:
        return self.scale * value + self.offset

    def then(self, other: Line) -> Line:
        return Line(other.scale * self.scale, other(self.offset))


@dataclass(frozen=True)
class Unit:
    name: str
    # The powers of BASE_UNITS, then the factor and the offset that lead to them.
    definition: tuple[float, ...] = ()


def unit_in(element: Element) -> Unit | None:
    """Return the unit that an element names, as its file or the set around it defines that."""
    if not (name := element.get("unit").strip()):
        return None
    for around in element.xml.iterancestors("{*}ParameterSet", "{*}SystemStructureDescription"):
        for unit in Element(around, element.location).all("Units", "Unit"):
            if unit.get("name") == name and (base := unit.first("BaseUnit")) and base.xml.keys():
                powers = (base.number(key, 0) for key in BASE_UNITS)
                return Unit(name, (*powers, base.number("factor", 1), base.number("offset", 0)))
    return Unit(name)


def conversion(source: Unit | None, target: Unit | None) -> Line:
    """Convert by the definitions, or else by the names. A value without a unit stays as it is."""
    if not source or not target or source == target:
        return Line()
    # FMI's rule: the radian counts for nothing in a comparison of units.
    if source.definition and source.definition[:7] == target.definition[:7]:
        (own_factor, own_offset), (factor, offset) = source.definition[8:], target.definition[8:]
        if factor:
            return Line(own_factor / factor, (own_offset - offset) / factor)
    elif factors := conversion_by_name(source.name, target.name):
        return Line(*factors)
    raise Error(
        f"A value in {source.name:.60} cannot be converted to {target.name:.60}. Correct one of "
        'the units, or set suppressUnitConversion="true".'
    )


def linear_part(element: Element) -> Line:
    """Return the linear transformation in a connection or in an entry of a mapping."""
    own = element.first("LinearTransformation")
    return Line(own.number("factor", 1), own.number("offset", 0)) if own else Line()
