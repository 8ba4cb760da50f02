"""The `inputs` of a run: constants, and tables over time."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from om2rt._description import Variable
from om2rt._errors import Error, nearest
from om2rt._simulation import values
from om2rt._simulation.module import Module

InputSpec = Mapping[str, Any] | str | os.PathLike[str]


@dataclass
class Inputs:
    """Checked inputs. A table has its times and its values as the bytes of doubles."""

    constants: list[values.Assignment] = field(default_factory=list)
    tables: list[tuple[Variable, bytes, bytes]] = field(default_factory=list)


def read(module: Module, given: InputSpec | None) -> Inputs:
    """Check a mapping of names to constants or to pairs (times, values), or read a CSV file."""
    if isinstance(given, str | os.PathLike):
        from om2rt._files.inputs import read_inputs

        given = read_inputs(given, module.names)
    inputs = Inputs()
    names: dict[str, str] = {}
    for name, value in values.check_mapping(given, "inputs").items():
        variables, shape = module.names.select(name)
        for variable in variables:
            _check_is_input(module, variable)
            earlier = names.setdefault(module.target(variable).name, name)
            if earlier != name:
                raise Error(f"{earlier} and {name} set the same input. Give only one of them.")
        if _is_table(value, shape):
            _add_tables(module, inputs, name, value)
        else:
            inputs.constants += values.assignments(module, name, value)
    return inputs


def _check_is_input(module: Module, variable: Variable) -> None:
    if module.target(variable).kind == "input":
        values.check_settable(module, variable)
        return
    known = [name for name, other in module.names.items() if other.kind == "input"]
    if variable.kind == "parameter":
        hint = " It is a parameter: give it under `parameters`."
    elif known:
        hint = nearest(variable.name, known) or f" Its inputs include {', '.join(known[:8])}."
    else:
        hint = " The model has none: declare one with `input`."
    raise Error(f"{variable.name} is not an input of the model.{hint}")


def _depth(value: object) -> int:
    """Return the number of dimensions, going by the first items."""
    depth = 0
    while isinstance(value, list | tuple | range) and depth < 64:
        depth, value = depth + 1, value[0] if value else None
    return depth + int(getattr(value, "ndim", 0))


def _is_table(value: object, shape: tuple[int, ...]) -> bool:
    """Tell a pair (times, values) from a constant array of two items: it is deeper."""
    if not isinstance(value, tuple | list | np.ndarray) or not _depth(value) or len(value) != 2:
        return False
    return _depth(value[1]) > len(shape) or (_depth(value[0]) == 1 and len(shape) != 2)


def _add_tables(module: Module, inputs: Inputs, name: str, table: Any) -> None:
    variables, shape = module.names.select(name)
    try:
        times, rows = np.asarray(table[0]), np.asarray(table[1])
    except ValueError:
        raise Error(f"The rows in the table of {name} differ in length. Fill them up.") from None
    if times.dtype.kind not in "fiu" or times.ndim != 1 or not np.isfinite(times).all():
        raise Error(f"The times in the table of {name} must be a list of finite numbers.")
    if not times.size or rows.shape != (len(times), *shape):
        raise Error(
            f"The table of {name} needs a value for each time, and at least one. With "
            f"{len(times)} times that is shape {(len(times), *shape)}, not {rows.shape}."
        )
    times = times.astype(np.float64)
    for row in np.flatnonzero(np.diff(times) < 0)[:1]:
        raise Error(
            f"The times in the table of {name} go back from {times[row]} to {times[row + 1]}. "
            "Sort the rows."
        )

    for variable, column in zip(variables, rows.reshape(len(times), -1).T, strict=True):
        if variable.type == "String":
            if len(set(column.tolist())) > 1:
                raise Error(f"{name} is a String, which cannot follow a table. Give it one value.")
            inputs.constants.append((variable, values.convert(module, variable, column[0])))
            continue
        numbers = _numbers(module, variable, column)
        needed = _needed_rows(numbers, held=variable.type != "Real")
        inputs.tables.append((variable, times[needed].tobytes(), numbers[needed].tobytes()))


def _numbers(module: Module, variable: Variable, column: NDArray[Any]) -> NDArray[np.float64]:
    plain = variable.type == "Real" and column.dtype.kind in "fiu"
    if plain:
        doubtful = column[~np.isfinite(column)]
    else:
        doubtful = np.unique(column) if column.dtype.kind in "fiub" else column
    checked = [values.convert(module, variable, item) for item in doubtful]
    for value in checked:
        if isinstance(value, int) and abs(value) > 2**53:
            raise Error(f"The table of {variable.name} has {value}. The limit is 2^53.")
    # Text can be a literal of an enumeration, or have a unit.
    return np.array(checked if doubtful is column else column, dtype=np.float64)


def _needed_rows(numbers: NDArray[np.float64], held: bool) -> NDArray[np.bool_]:
    """Mark the rows at which the input changes its course, since no step passes a row."""
    changed = numbers[1:] != numbers[:-1]
    needed = np.zeros(len(numbers), dtype=np.bool_)
    needed[0] = True
    needed[1:] |= changed
    if not held:
        needed[:-1] |= changed
    return needed
