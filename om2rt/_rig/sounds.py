"""The sounds of a dashboard, checked, and in the form that the page plays."""

from __future__ import annotations

from typing import Any

from om2rt._config.reading import Node
from om2rt._errors import Error
from om2rt._files.units import conversion
from om2rt._rig.plan import Plan, Signal

MOST_SLIPS = 32


def describe_sound(plan: Plan, node: Node, prefix: str) -> dict[str, Any]:
    """Describe a sound. Its first signal is the speed in SI, and the others set its level."""
    for key, most in (("volume", 4), ("roughness", 1)):
        if not 0 <= node.values.get(key, 0) <= most:
            raise Error(f"{key} must be from 0 to {most}.")
    if "full" in node.values and not node["onset"] < node["full"]:
        raise Error(f"onset must be less than full, which is {node['full']:g}.")
    unit = "rad/s" if node.tag == "engine-sound" else "m/s"
    signals = [_converted(plan.scalar(prefix + node["speed"]), unit, "Name a speed.")]
    levels = [plan.scalar(prefix + node["load"])] if node.values.get("load") else []
    if node.values.get("slip"):
        levels = plan.matching(prefix + node["slip"])
        if len(levels) > MOST_SLIPS:
            raise Error(f"slip matches more than {MOST_SLIPS} signals. Narrow the pattern.")
    for level in levels:
        unit = node["unit"] or levels[0].variable.unit
        signals.append(_converted(level, unit, "Correct the unit or the signal."))
    return {"kind": node.tag, **node.values, "signals": signals}


def _converted(signal: Signal, unit: str, advice: str) -> dict[str, Any]:
    own = signal.variable.unit
    if not (factors := conversion(own, unit)):
        raise Error(f"{signal.name} is in {own}, which cannot be converted to {unit:.60}. {advice}")
    return {"name": signal.name, "scale": factors[0], "offset": factors[1]}
