"""The <units> of a config: its own units, and those in which its signals are shown."""

from __future__ import annotations

from typing import Any

from om2rt._config.reading import Node, Problems
from om2rt._extension.model import ExtendedModel
from om2rt._files import units
from om2rt._rig.plan import Plan, Signal


def choose_units(plan: Plan, root: Node, problems: Problems) -> None:
    for choice in root.all("units"):
        plan.display.system = choice["system"] or plan.display.system
        for node in choice.all("show"):
            with problems.at(node.place):
                signals = plan.matching(node["signal"]) if node["signal"] else []
                plan.display.show(node["unit"], {s.name: s.variable for s in signals} or None)


def chosen_unit(plan: Plan, signal: Signal) -> str | None:
    """Return the unit of <units> for a signal, or else the one that the config declares it with."""
    model, variable = signal.module.model, signal.variable
    is_added = isinstance(model, ExtendedModel) and variable.name not in model._inner_variables
    declared = variable.display_unit if is_added else None
    return plan.display.unit_for(signal.name, variable) or declared or None


def convert_widget(plan: Plan, widget: dict[str, Any], keys: tuple[str, ...] = ("unit",)) -> None:
    """Show a widget's signals in their chosen units, unless one of its attributes `keys` has one.

    Its own numbers are converted with them, so all signals must then have the same unit.
    """
    changes = []
    for index, shown in enumerate(widget["signals"]):
        signal = plan.signals[shown["name"]]
        unit = None if widget.get(keys[index % len(keys)]) else chosen_unit(plan, signal)
        changes.append((shown, unit, units.conversion(shown["unit"], unit or "") or (1.0, 0.0)))
    numbers = [key for key in ("min", "max", "increment") if widget.get(key) is not None]
    if numbers and len({factors for _, _, factors in changes}) != 1:
        return
    for shown, unit, (scale, offset) in changes:
        if unit:
            shown |= {end: scale * shown[end] + offset for end in ("min", "max")}
            shown |= {"unit": unit, "scale": scale, "offset": offset}
    for key in numbers:
        scale, offset = changes[0][2]
        widget[key] = scale * widget[key] + offset * (key != "increment")
