"""Finding variables, and whole arrays of them, by name."""

from __future__ import annotations

import functools
import math
import re
from collections.abc import Iterable
from typing import Any, NamedTuple, NoReturn

from om2rt._description import Variable
from om2rt._errors import Error, nearest

# An element of an array, as in A[1,2] or der(x[3]).
_ELEMENT = re.compile(r"(.+)\[([0-9]+(?:,[0-9]+)*)\](\)*)")
_SUBSCRIPTS = re.compile(r"\[[0-9, ]+\]")


class UnknownName(Error, KeyError):
    """A name that no variable has. Mappings must raise a KeyError."""

    __str__ = Error.__str__


class Selection(NamedTuple):
    """A scalar, whose shape is (), or the elements of an array in row-major order."""

    variables: list[Variable]
    shape: tuple[int, ...]


class Names(dict[str, Variable]):
    """Scalar variables by name."""

    @classmethod
    def of(cls, variables: Iterable[Variable]) -> Names:
        """Index some variables."""
        return cls((variable.name, variable) for variable in variables)

    def __missing__(self, name: object) -> NoReturn:
        if not isinstance(name, str):
            raise UnknownName(f"A variable's name is a string, not {name!r:.60}.")
        element = _ELEMENT.fullmatch(name.replace(" ", ""))
        array = element[1] + element[3] if element else name
        if array in self._arrays:
            elements = self._arrays[array]
            if array == name:
                raise UnknownName(
                    f"{name} is an array, and not all of it is at hand here. Name one of its "
                    f"elements, such as {elements[min(elements)].name}."
                )
            raise UnknownName(
                f"There is no variable {name[:200]}. The elements of {array} run from "
                f"{elements[min(elements)].name} to {elements[max(elements)].name}."
            )
        hint = nearest(name, [*self, *self._arrays]) or " `om2rt info` lists the variables."
        raise UnknownName(f"There is no variable {name[:200]}.{hint}")

    @functools.cached_property
    def _arrays(self) -> dict[str, dict[tuple[int, ...], Variable]]:
        arrays: dict[str, dict[tuple[int, ...], Variable]] = {}
        for name, variable in self.items():
            if name.endswith(("]", ")")) and (element := _ELEMENT.fullmatch(name)):
                index = tuple(map(int, element[2].split(",")))
                arrays.setdefault(element[1] + element[3], {})[index] = variable
        return arrays

    def arrays(self) -> list[str]:
        """Return the names of the arrays that have any element here."""
        return list(self._arrays)

    def find(self, name: object) -> Selection | None:
        """Return what a name stands for, or None. An array must have all of its elements."""
        if not isinstance(name, str):
            return None
        if name not in self:
            name = _SUBSCRIPTS.sub(lambda subscripts: subscripts[0].replace(" ", ""), name)
        if name in self:
            return Selection([self[name]], ())
        elements = self._arrays.get(name, {})
        shape = tuple(map(max, zip(*elements, strict=False)))
        if not elements or len(elements) != math.prod(shape):
            return None
        variables = [elements[index] for index in sorted(elements)]
        return Selection(variables, shape) if len({v.type for v in variables}) == 1 else None

    def select(self, name: object) -> Selection:
        """Return what a name stands for, or raise an error that offers the nearest names."""
        return self.find(name) or self.__missing__(name)


def patterns_of(given: object, what: str) -> list[str]:
    """Return one pattern, or several, as a list."""
    patterns: list[Any] = [given]
    if isinstance(given, Iterable) and not isinstance(given, str | bytes):
        patterns = list(given)
    for pattern in patterns:
        if not isinstance(pattern, str):
            raise Error(f'{what} takes patterns such as "body.*", not {pattern!r:.60}.')
    return patterns
