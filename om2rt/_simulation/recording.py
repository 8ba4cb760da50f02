"""Which variables a run records, and in which columns."""

from __future__ import annotations

import weakref
from collections.abc import Iterable
from dataclasses import dataclass

from om2rt import _core, _patterns
from om2rt._description import Variable
from om2rt._errors import Error
from om2rt._simulation.module import Module
from om2rt._simulation.names import Names, patterns_of


@dataclass(frozen=True)
class Layout:
    """A row is the time, and then a cell for each slot. Parameters have no column."""

    patterns: tuple[str, ...] | None
    variables: Names
    columns: dict[str, int]
    slots: tuple[_core.Slot, ...]


# Laying out thousands of variables takes longer than many a run, and a sweep repeats it.
_latest: weakref.WeakKeyDictionary[Module, Layout] = weakref.WeakKeyDictionary()


def layout(module: Module, record: str | Iterable[str] | None) -> Layout:
    """Return the layout for some patterns, or for all that is public."""
    patterns = None if record is None else tuple(patterns_of(record, "record"))
    found = _latest.get(module)
    if found is None or found.patterns != patterns:
        variables = Names.of(_chosen(module, patterns))
        found = _latest[module] = Layout(patterns, variables, *_columns(module, variables))
    return found


def _chosen(module: Module, patterns: Iterable[str] | None) -> list[Variable]:
    if patterns is None:
        return [v for v in module.names.values() if v.type != "String" and not v.protected]
    numeric = {name: v for name, v in module.names.items() if v.type != "String"}
    names: list[str] = []
    for pattern in patterns:
        found = module.names.find(pattern)
        if found and found.variables[0].type == "String":
            raise Error(f"{pattern} is a String, and results hold numbers. Read it on an instance.")
        if found:
            names += [variable.name for variable in found.variables]
        elif pattern != "time":
            names += _patterns.select([pattern], numeric)
    return [numeric[name] for name in names]


def _columns(module: Module, variables: Names) -> tuple[dict[str, int], tuple[_core.Slot, ...]]:
    """Give a column to each stored value, in the order of memory. Aliases share their target's."""
    varying = [
        variable
        for variable in variables.values()
        if variable._storage.stage != "held" or module.target(variable).kind != "parameter"
    ]
    stored = {variable._storage.offset: variable for variable in varying}
    slots = {offset: module.slot(variable) for offset, variable in stored.items()}
    column_at = {offset: column for column, offset in enumerate(sorted(slots), 1)}
    columns = {variable.name: column_at[variable._storage.offset] for variable in varying}
    return columns, tuple(slots[offset] for offset in column_at)
