"""What the writers need of a result."""

from __future__ import annotations

import struct
from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from om2rt._description import Variable

Floats = NDArray[np.float64]

_STORED = {"Real": "d", "Boolean": "i", "Integer": "q", "Enumeration": "q"}


class Signals(Protocol):
    """Variables over time. At an event, two rows share one time."""

    @property
    def time(self) -> Floats: ...

    @property
    def names(self) -> Sequence[str]: ...

    @property
    def variables(self) -> Mapping[str, Variable]: ...

    def __getitem__(self, name: str, /) -> NDArray[Any]: ...


class Recording(Signals, Protocol):
    """Signals as a run leaves them, which can be written without taking them apart."""

    @property
    def _rows(self) -> Floats:
        """The time, then the stored values. Cells that are not Real hold the bits of an int64."""

    @property
    def _columns(self) -> Mapping[str, int]:
        """The column of each variable but the parameters. An alias has that of its target."""

    @property
    def _context(self) -> bytes:
        """Where the parameters are."""


def integer_columns(result: Recording) -> NDArray[np.intp]:
    """Return the columns that hold Integers, Booleans and enumerations."""
    variables = result.variables
    found = {c for name, c in result._columns.items() if variables[name].type != "Real"}
    return np.array(sorted(found), dtype=np.intp)


def as_doubles(rows: Floats, integers: NDArray[np.intp]) -> Floats:
    """Return some of a recording's rows with numbers in all cells."""
    if integers.size:
        rows = rows.copy()
        rows[:, integers] = rows.view(np.int64)[:, integers]
    return rows


def constant(variable: Variable, context: bytes) -> float:
    """Return the value of a variable that has no column."""
    value: float = struct.unpack_from(_STORED[variable.type], context, variable._storage.offset)[0]
    if variable.type == "Boolean":
        return int(bool(value) != variable.negated)
    return 0 - value if variable.negated else value


class Constants:
    """Reads many variables that have no column."""

    def __init__(self, variables: Sequence[Variable]) -> None:
        self._others = {
            i: v
            for i, v in enumerate(variables)
            if v.type != "Real" or v.negated or v._storage.offset % 8
        }
        self._reals = np.delete(np.arange(len(variables)), list(self._others))
        self._cells = np.array([v._storage.offset // 8 for v in variables], np.intp)[self._reals]

    def read(self, context: bytes) -> Floats:
        """Return their values."""
        values = np.empty(len(self._reals) + len(self._others))
        values[self._reals] = np.frombuffer(context, np.float64, len(context) // 8)[self._cells]
        for i, variable in self._others.items():
            values[i] = constant(variable, context)
        return values


def principal(variables: Mapping[str, Variable], names: Sequence[str]) -> list[str]:
    """Return those of the names that say most about a model: outputs, then states."""
    numeric = [variables[name] for name in names if variables[name].type != "String"]
    outputs = [v.name for v in numeric if v.output]
    states = [v.name for v in numeric if v.kind == "state" and not v.output and not v.alias_of]
    varying = [v.name for v in numeric if v.kind != "parameter" and not v.alias_of]
    return outputs + states or varying or [v.name for v in numeric]
