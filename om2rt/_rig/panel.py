"""The dashboard of a config, checked, and in the form that the page draws."""

from __future__ import annotations

from typing import Any

from om2rt._config.grammar import CONTROL_TAGS, WIDGET_TAGS
from om2rt._config.reading import Node, Problems
from om2rt._config.sample import control_for, range_of, usual_display_unit
from om2rt._config.sound_tags import SOUND_TAGS
from om2rt._errors import Error
from om2rt._rig import curves, motion
from om2rt._rig.plan import Plan, Signal
from om2rt._rig.shown import chosen_unit, convert_widget
from om2rt._rig.sounds import describe_sound
from om2rt._rig.wiring import conversion
from om2rt._scene.format import USUAL_CAMERAS

MOST_CURVES = 32  # in a plot
MOST_CHOICES = 100  # in a list

Json = dict[str, Any]


def describe(plan: Plan, signal: Signal, unit: str | None = None) -> Json:
    """Describe a signal as it is shown in a unit. What is shown is `scale * value + offset`."""
    variable = signal.variable
    factors = conversion(variable.unit, unit or variable.unit)
    if not factors:
        raise Error(f"{signal.name} is in {variable.unit}, which cannot be shown in {unit}.")
    start = signal.module.start_of(variable)
    low, high = range_of(variable, None if isinstance(start, str) else start)
    return {
        "name": signal.name,
        "label": variable.name if len(plan.modules) == 1 else signal.name,
        "description": variable.description,
        "type": variable.type,
        "kind": "output" if variable.output else variable.kind,
        "unit": unit or variable.unit,
        "scale": factors[0],
        "offset": factors[1],
        "min": low * factors[0] + factors[1],
        "max": high * factors[0] + factors[1],
        "literals": variable.literals,
        "settable": "never" if signal.name in plan.wires else variable.settable,
    }


def describe_for_people(plan: Plan, signal: Signal) -> Json:
    """Describe a signal in its display unit, if it has a usual one."""
    return describe(plan, signal, chosen_unit(plan, signal) or usual_display_unit(signal.variable))


def lay_out(plan: Plan, dashboards: list[tuple[str, Node]], problems: Problems) -> Json:
    """Return groups, controls and sounds. Each dashboard comes with the prefix of its names."""
    groups: list[Json] = []
    controls: list[Json] = []
    sounds: list[Json] = []

    def widgets(nodes: list[Node], prefix: str) -> list[Json]:
        made = []
        for node in nodes:
            with problems.at(node.place):
                made.append(_widget(plan, node, prefix, problems))
        return made

    for prefix, dashboard in dashboards:
        if loose := dashboard.all(*WIDGET_TAGS):
            head = {"title": prefix[:-1], "width": 12, "columns": min(3, len(loose)), "open": True}
            groups.append(head | {"widgets": widgets(loose, prefix)})
        for group in dashboard.all("group"):
            title = ": ".join(filter(None, (prefix[:-1], group["title"])))
            own = widgets(group.all(*WIDGET_TAGS), prefix)
            groups.append(group.values | {"title": title, "widgets": own})
        controls += [
            c for c in widgets(dashboard.all(*CONTROL_TAGS), prefix) if c["kind"] != "readout"
        ]
        for node in dashboard.all(*SOUND_TAGS):
            with problems.at(node.place):
                sounds.append(describe_sound(plan, node, prefix))
    groups = groups if dashboards else _default_groups(plan)
    return {"groups": groups, "controls": controls, "sounds": sounds}


def _default_groups(plan: Plan) -> list[Json]:
    """Without a dashboard: a control for each free input, and a plot for each output."""
    controls: list[Json] = []
    plots: list[Json] = []
    for signal in plan.principal():
        if signal.module.code == motion.CODE:  # It has its own switches, on every tab.
            continue
        widget: Json = {"label": None, "span": 1, "signals": [describe_for_people(plan, signal)]}
        if signal.is_input and signal.name not in plan.wires:
            ends = {key: widget["signals"][0][key] for key in ("min", "max")}
            controls.append(widget | ends | {"kind": control_for(signal.variable)})
        elif signal.variable.output or signal.variable.kind == "state":
            plots.append(widget | {"kind": "plot", "window": 10.0, "min": None, "max": None})
    width = 9 if controls else 12
    if plan.scene:
        plots.insert(0, {"kind": "view", "span": 2, "signals": []})
    groups = [
        {"title": "Inputs", "width": 3, "columns": 1, "open": True, "widgets": controls},
        {"title": "Signals", "width": width, "columns": 2, "open": True, "widgets": plots},
    ]
    return [group for group in groups if group["widgets"]]


def _widget(plan: Plan, node: Node, prefix: str, problems: Problems) -> Json:
    widget = {"kind": node.tag, **node.values}
    if node.tag == "view":
        return widget | {"signals": [], "camera": _camera(plan, node, prefix, problems)}
    if node.tag == "curve":
        table = curves.find(plan, prefix + node["table"])
        marked = plan.scalar(prefix + node["signal"]) if node["signal"] else table.input
        signals = [describe(plan, s) for s in (*table.settings.values(), marked) if s]
        more = {"table": prefix + node["table"], "marked": marked.name if marked else None}
        return widget | more | {"signals": signals}
    if node.tag == "xy":
        ends = [(plan.scalar(prefix + node[axis]), node[f"{axis}-unit"]) for axis in "xy"]
        widget["signals"] = [describe(plan, *end) for end in ends]
        convert_widget(plan, widget, ("x-unit", "y-unit"))
        return widget
    if node.tag == "plot":
        widget["signals"] = _curves(plan, node, prefix, problems)
    else:
        signal = plan.scalar(prefix + node["signal"])
        shown = describe(plan, signal, node.values.get("unit"))
        widget["signals"] = [shown]
        wire = plan.wires.get(signal.name)
        if wire and wire.node.place.file != node.place.file and node.tag != "gauge":
            widget["kind"] = "readout"  # A config that includes this one drives the input.
        elif node.tag not in ("readout", "gauge"):
            _check_control(plan, node, signal, shown)
        for end in ("min", "max"):
            widget[end] = shown[end] if widget.get(end) is None else widget[end]
    low, high = widget["min"], widget["max"]
    if node.tag not in CONTROL_TAGS and None not in (low, high) and not low < high:
        raise Error(f"min must be less than max, and {low:g} is not less than {high:g}.")
    for key in ("increment", "rate"):
        if widget.get(key) is not None and widget[key] <= 0:
            raise Error(f"{key} must be more than zero.")
    if not 0 <= widget.get("deadband", 0) < 1:
        raise Error("deadband must be at least 0 and less than 1.")
    if node.tag not in CONTROL_TAGS:
        convert_widget(plan, widget)
    return widget


def _camera(plan: Plan, node: Node, prefix: str, problems: Problems) -> str | None:
    """Return the camera that a view begins with."""
    if not plan.scene:
        if problems or plan.request.replays:
            return None
        raise Error("The rig has no shapes to view. Add a <scene> with some.")
    names = [camera.name for camera in plan.scene.scene.cameras]
    if (name := node["camera"]) and prefix + name in names:
        return str(prefix + name)
    if name and name not in USUAL_CAMERAS:
        known = ", ".join([*names, *USUAL_CAMERAS])
        raise Error(f"There is no camera {name[:200]}. There are {known}.")
    return str(name) if name else None


def _curves(plan: Plan, node: Node, prefix: str, problems: Problems) -> list[Json]:
    named = [(node["signal"], None, node)] if node["signal"] else []
    named += [(child["name"], child["label"], child) for child in node.all("signal")]
    if not named and not node.children:
        raise Error("The plot has no signal. Give it the attribute signal, or <signal> elements.")
    drawn = []
    for pattern, label, owner in named:
        with problems.at(owner.place):
            signals = plan.matching(prefix + pattern)
            for signal in signals[: MOST_CURVES + 1]:
                drawn.append(describe(plan, signal, node["unit"]))
                if label and len(signals) == 1:
                    drawn[-1]["label"] = label
    if len(drawn) > MOST_CURVES:
        raise Error(f"A plot has at most {MOST_CURVES} signals. Split it.")
    return drawn


def _check_control(plan: Plan, node: Node, signal: Signal, shown: Json) -> None:
    plan.check_settable(signal)
    variable = signal.variable
    if node.tag in CONTROL_TAGS:
        if variable.settable != "always":
            raise Error(
                f"{signal.name} only shapes the initial values, so a {node.tag} cannot move it."
            )
        return
    suits = control_for(variable)
    if node.tag == "list" and variable.type == "Integer":
        if None in (variable.min, variable.max) or shown["max"] - shown["min"] > MOST_CHOICES:
            raise Error(f"A list needs bounds at most {MOST_CHOICES} apart. Use a <slider>.")
    elif node.tag != suits:
        raise Error(f"{signal.name} has the type {variable.type}. Use a <{suits}> for it.")
