"""A plan as the diagram draws it, and finding its variables by words."""

from __future__ import annotations

import heapq
from collections.abc import Iterable

from om2rt._config.grammar import TAGS
from om2rt._config.reading import Node, parse
from om2rt._dashboard.session import Json
from om2rt._errors import Error
from om2rt._rig import panel
from om2rt._rig.plan import Module, Plan, Signal

# None of these names a file or an address, so that the page cannot reach beyond the rig's folder.
EDITABLE = ("step", "thread", "class", "solver", "shape", "type", "unit", "between", "repeat")
MOST_FOUND = 60
_MOST_PORTS = 16  # on each side, beside those that have a wire


def matching(signals: Iterable[Signal], query: str) -> list[Signal]:
    """Return the signals whose name or description has all of some words, the likeliest first."""
    words = query.casefold().replace("*", " ").split()[:20]

    def rank(signal: Signal) -> tuple[int, ...]:
        own, name = signal.variable, signal.name.casefold()
        is_exact = bool(words) and words[0] in (name, own.name.casefold())
        is_principal = own.output or own.kind in ("input", "state")
        by_name = all(word in name for word in words)
        return (-is_exact, -by_name, own.protected, -is_principal, own.settable == "never")

    def text(signal: Signal) -> str:
        return f"{signal.name} {signal.variable.description}".casefold()

    found = (signal for signal in signals if all(word in text(signal) for word in words))
    return heapq.nsmallest(MOST_FOUND, found, key=rank)


def describe(plan: Plan) -> Json:
    """Return the modules and the wires. Those of included files cannot be edited."""
    file = plan.request.file
    modules = [_module(plan, name, m.node, m) for name, m in plan.modules.items()]
    modules += [_module(plan, name, node, None) for name, node in plan.broken.items()]
    wires = [
        {
            "from": {"module": wire.source.module.name, "signal": wire.source.name},
            "to": {"module": wire.target.module.name, "signal": wire.target.name},
            "index": wire.node.index if wire.node.place.file == file else None,
            "delays": wire.delays,
            "extrapolates": wire.extrapolates,
        }
        for wire in plan.wires.values()
    ]
    return {"modules": modules, "wires": wires}


def _module(plan: Plan, name: str, node: Node, module: Module | None) -> Json:
    attributes = [
        {"name": key, "value": node.texts.get(key, ""), "meaning": spec.meaning}
        | {
            "default": spec.default,
            "choices": spec.choices or ("false", "true") * (spec.kind == "flag"),
        }
        for key, spec in TAGS[node.tag].attributes.items()
        if key in EDITABLE
    ]
    inputs: list[Signal] = []
    outputs: list[Signal] = []
    if module:
        every = [Signal(module, variable) for variable in module.inputs]
        inputs = [s for i, s in enumerate(every) if i < _MOST_PORTS or s.name in plan.wires]
        declared = [v for v in module.names.values() if v.output and v.type != "String"]
        declared = declared or [v for v in module.names.values() if v.kind == "state"]
        wired = [w.source.variable for w in plan.wires.values() if w.source.module is module]
        unique = {v.name: v for v in (*declared[:_MOST_PORTS], *wired)}
        outputs = [Signal(module, variable) for variable in unique.values()]
    return {
        "name": name,
        "tag": node.tag,
        "typeName": module.type_name if module else "",
        "description": module.description if module else "",
        "isBroken": not module,
        "isOwn": "." not in name and node.tag != "include" and node.place.file == plan.request.file,
        "x": node.values.get("x") if "." not in name else None,
        "y": node.values.get("y") if "." not in name else None,
        "attributes": attributes,
        "inputs": [panel.describe(plan, signal) for signal in inputs],
        "outputs": [panel.describe(plan, signal) for signal in outputs],
    }


def variables(plan: Plan, text: str, name: str, query: str) -> list[Json]:
    """Return some variables of a module, each with its value in the config and its widgets."""
    if not (module := plan.modules.get(name)):
        raise Error(f"There is no module {name:.100} in the draft.")
    written = {
        n["name"]: " ".join(filter(None, (n["value"], n["unit"]))) for n in module.node.all("set")
    }
    widgets: dict[str, list[str]] = {}
    for element in parse(text).iterfind("dashboard//*[@signal]"):
        widgets.setdefault(element.get("signal", "").strip(), []).append(element.tag)
    signals = (Signal(module, v) for v in module.names.values() if v.type != "String")
    return [
        panel.describe(plan, signal)
        | {
            "label": signal.variable.name,
            "written": written.get(signal.variable.name, ""),
            "value": module.values.get(signal.variable.name, signal.variable.start),
            "canBeWritten": signal.variable.settable != "never" or signal.variable._rebuild_helps,
            "widgets": widgets.get(signal.name, []),
        }
        for signal in matching(signals, query)
    ]
