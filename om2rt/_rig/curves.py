"""What the dashboard draws of a table: its points, and the curves of its method as it is now."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from om2rt._description import Scalar
from om2rt._errors import Error, nearest
from om2rt._extension.lookups import SETTINGS, Table, blocks_in
from om2rt._extension.model import ExtendedModel
from om2rt._files import units
from om2rt._files.signals import Floats
from om2rt._rig.plan import Module, Plan, Signal
from om2rt._tables.points import METHODS, Points, from_grid

_SAMPLES = 400
_MOST_CURVES = 12
_MOST_POINTS = 2000
_MARGIN = 0.15  # of the table's width, to each side, which shows the extrapolation

Reader = Callable[[Sequence[Signal]], list[Scalar]]


@dataclass(frozen=True)
class Found:
    """A table in a rig."""

    module: Module
    table: Table

    def signal(self, name: str) -> Signal | None:
        variable = self.module.names.get(self.table.prefix + name)
        return Signal(self.module, variable) if variable else None

    @property
    def settings(self) -> dict[str, Signal]:
        return {key: signal for key in SETTINGS if (signal := self.signal(key))}

    @property
    def input(self) -> Signal | None:
        """The input that runs across the plot, if the table has a variable for it."""
        return self.signal("u2" if self.table.inputs == 2 else "u")


def _tables_of(module: Module) -> dict[str, Table]:
    if isinstance(module.model, ExtendedModel):
        return module.model._module.compiled.tables
    return blocks_in(module.names) if module.model else {}


def find(plan: Plan, name: str) -> Found:
    """Return the table with a full name."""
    known = {
        f"{module.name}.{table.prefix}"[:-1]: Found(module, table)
        for module in plan.modules.values()
        for table in _tables_of(module).values()
    }
    alone = f"{next(iter(plan.modules))}.{name}" if len(plan.modules) == 1 else name
    if found := known.get(name) or known.get(alone):
        return found
    if plan.broken:
        plan.split(f"{name}.data")
    offer = f" The rig has {', '.join([*known][:12]) or 'none'}."
    raise Error(f"There is no table {name[:200]}.{nearest(name, known) or offer}")


def points_in_use(found: Found, data: int, read: Reader) -> Points:
    module, table = found.module, found.table
    if table.is_block and data == 1:
        variables, shape = module.select(f"{table.prefix}table")
        cells = np.reshape(read([Signal(module, v) for v in variables]), shape).astype(np.float64)
        ragged = found.signal("ragged")
        is_grid = table.inputs == 2 and not (ragged and read([ragged])[0])
        return Points.of(from_grid(cells) if is_grid else cells, [""] * (table.inputs + 1), "It")
    if not isinstance(module.model, ExtendedModel):
        raise Error(f"The table has no data number {data}.")
    name = module.names[f"{table.prefix}data"].literals[data - 1]
    return module.model._module.compiled.points[name]


def drawing(plan: Plan, name: str, read: Reader) -> dict[str, Any]:
    """Return a curve for each row of a table, in the units that its points were given in."""
    found = find(plan, name)
    now: dict[str, Any] = dict(zip(found.settings, read([*found.settings.values()]), strict=True))
    points, end = points_in_use(found, now["data"], read), "2" * (found.table.inputs == 2)
    way = (now["method"], now["extrapolation"], now[f"extrapolation{end}"])
    has_points = METHODS[now["method"] - 1] not in METHODS[:2]
    gain = now["scale"] * (1 if has_points else now["value"])
    factors = [units.conversion(units.si_unit(unit), unit) or (1.0, 0.0) for unit in points.units]

    def shown(column: int, values: Floats) -> list[float]:
        scale, offset = factors[column]
        return (scale * values + offset).tolist()  # type: ignore[no-any-return]

    def placed(across: Floats, values: Floats) -> list[list[float]]:
        across = across * now[f"stretch{end}"] + now[f"shift{end}"]
        return [shown(-2, across), shown(-1, values + now["offset"])]

    rows = points.rows
    low, high = rows[:, -2].min(), rows[:, -2].max()
    margin = _MARGIN * (high - low) or 1.0
    keys = np.unique(rows[:, 0]) if end else np.zeros(1)
    keys = keys[np.unique(np.linspace(0, len(keys) - 1, _MOST_CURVES).round().astype(int))]
    curves = []
    for key in keys:
        own = rows[rows[:, 0] == key] if end else rows
        own = own[:: -(-len(own) // _MOST_POINTS)]
        corners = [own[:, -2], np.nextafter(own[:, -2], -np.inf)]
        across = np.sort(
            np.concatenate([np.linspace(low - margin, high + margin, _SAMPLES), *corners])
        )
        own = own if has_points else own[:0]
        values = points.at(way, np.full(1, key) if end else across, across)
        (at,) = shown(0, np.full(1, key * now["stretch"] + now["shift"]))
        curves.append(
            {
                "label": f"{at:.4g} {points.units[0]}".strip() if end else "",
                "line": placed(across, gain * values),
                "points": placed(own[:, -2], now["scale"] * own[:, -1]),
            }
        )
    across_unit = {"unit": points.units[-2], "scale": factors[-2][0], "offset": factors[-2][1]}
    method = METHODS[now["method"] - 1].replace("const", "constant")
    return {"curves": curves, "across": across_unit, "unit": points.units[-1], "method": method}
