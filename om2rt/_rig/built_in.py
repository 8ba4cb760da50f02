"""Signal sources and tables. Their C is in wrappers/modules."""

from __future__ import annotations

from typing import Any

import numpy as np

from om2rt._config.grammar import SHAPES
from om2rt._config.reading import Node
from om2rt._description import Variable
from om2rt._files.sheets import REMARKS, Sheet, is_subscript, read_sheet, split_unit
from om2rt._files.signals import Floats
from om2rt._rig.plan import Module, new_signal
from om2rt._simulation.module import C_TYPES
from om2rt._simulation.names import Names

# An amplitude is a difference, so a conversion must add no offset to it.
_DIFFERENCES = dict.fromkeys(("K", "degC", "\N{DEGREE SIGN}C"), "delta_degC")
_DIFFERENCES |= dict.fromkeys(("degF", "\N{DEGREE SIGN}F"), "delta_degF")
_WAVE = ("amplitude", "offset", "begin", "duration", "frequency", "phase")
_USES = {
    "constant": ("value",),
    "step": _WAVE[:4],
    "ramp": _WAVE[:4],
    "sine": _WAVE,
    "square": (*_WAVE, "duty"),
    "triangle": _WAVE,
    "chirp": (*_WAVE, "last_frequency"),
    "noise": (*_WAVE[:4], "seed"),
}


def make_source(name: str, node: Node) -> Module:
    """Make a source. The C has the parameters of all shapes, and the user sees those in use."""
    shape, unit = node["shape"], node["unit"] or ""

    def parameter(name: str, about: str, start: float, unit: str, **bounds: Any) -> Variable:
        return new_signal(name, "parameter", description=about, start=start, unit=unit, **bounds)

    sweeps = shape in ("ramp", "chirp")
    height = "Standard deviation" if shape == "noise" else "Height"
    lasts = "Time that the change takes" if sweeps else "How long it lasts; 0 is for ever"
    signals = [
        new_signal("y", "algebraic", node["type"], unit=unit, description=f"The {shape} signal"),
        parameter("amplitude", height, 1.0, _DIFFERENCES.get(unit, unit)),
        parameter("offset", "Value at rest", 0.0, unit),
        parameter("begin", "Time at which it leaves the offset", 0.0, "s"),
        parameter("duration", lasts, {"ramp": 1.0, "chirp": 10.0}.get(shape, 0.0), "s", min=0),
        parameter("frequency", "Frequency", 1.0, "Hz", min=0),
        parameter("last_frequency", "Frequency at the end", 10.0, "Hz", min=0),
        parameter("phase", "Phase at the beginning", 0.0, "rad"),
        parameter("duty", "Share of a period in which it is high", 0.5, "1", min=0, max=1),
        new_signal("seed", "parameter", "Integer", description="Chooses the sequence", start=0),
    ]
    if shape == "constant":
        own: Any = "Boolean" if node["type"] == "Boolean" else "Real"
        signals[2] = new_signal("value", "parameter", own, description="The value", unit=unit)
    setup = (SHAPES.index(shape), C_TYPES.index(node["type"]))
    module = Module.of(name, node, "source", signals, type_name=shape, setup=setup)
    module.names = Names.of(v for v in signals if v.output or v.name in _USES[shape])
    return module


def make_table(name: str, node: Node) -> Module:
    """Make a table. Its columns are Real until `hold_column` makes one discrete."""
    path = node.path("source")
    sheet = read_sheet(path, lambda heading: False)
    times = sheet.times()
    signals, columns = [], []
    for column, heading in enumerate(sheet.headings):
        is_spare = not heading or heading.casefold() in REMARKS or not any(sheet.columns[column])
        if column == sheet.time_column or is_spare:
            continue
        own, unit = split_unit(heading)
        if is_subscript(heading, unit):
            own, unit = heading.replace(" ", ""), ""
        unit = unit or sheet.units[column]
        signals.append(new_signal(own, "algebraic", unit="" if unit == "-" else unit))
        columns.append((column, unit))
    if not signals:
        raise sheet.error(sheet.header_line, "there is no column beside the time. Add one.")
    is_held = node["between"] == "hold"
    both = [_filled(sheet, times, column, unit) for column, unit in columns]
    head = [len(times), node["repeat"], *[is_held] * len(signals)]
    setup = np.concatenate([head, times, *(pair[is_held] for pair in both)])
    module = Module.of(name, node, "table", signals, type_name=path.name, setup=setup)
    module.sources = [path]
    module.held_columns = {v.name: pair[1] for v, pair in zip(signals, both, strict=True)}
    return module


def _filled(sheet: Sheet, times: Floats, column: int, unit: str) -> tuple[Floats, Floats]:
    """Return a column with its empty cells filled along a line, and with them held."""
    rows, numbers = sheet.numbers(column, unit)
    held = numbers[np.maximum(np.searchsorted(rows, np.arange(len(times)), side="right") - 1, 0)]
    linear = np.interp(times, times[rows], numbers)
    linear[rows] = numbers
    return linear, held


def hold_column(table: Module, name: str) -> Floats:
    """Make a column keep its value between the rows, and return its values."""
    index = [variable.name for variable in table.outputs].index(name)
    values: Floats = table.held_columns[name]
    first = 2 + len(table.outputs) + (1 + index) * len(values)
    table.setup[2 + index] = 1
    table.setup[first : first + len(values)] = values
    return values
