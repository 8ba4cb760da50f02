"""The config that comes with a built model: a control for each input, and plots."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from om2rt._description import Description, Variable, free_inputs

if TYPE_CHECKING:
    from lxml import etree

STEP = "1ms"

_FEW = 12  # more widgets than these are put into groups by component
_LARGEST_GROUP = 24
_OPEN_PLOTS = 12
_SEAL = "<!-- A sample config from om2rt. Once you have edited it, builds leave it alone. {} -->\n"
_SEALED = re.compile(re.escape(_SEAL).replace(r"\{\}", "([0-9a-f]{16})") + "(.*)", re.DOTALL)
# Conversions that need no look-up in the table of all units.
DISPLAY_UNITS = {
    "Pa": ("bar", "kPa", "MPa"),
    "rad": ("deg",),
    "rad/s": ("rpm", "rev/min", "deg/s"),
    "K": ("degC",),
    "m": ("mm", "cm", "km"),
    "m/s": ("km/h", "mm/s"),
    "m3/s": ("l/min",),
    "W": ("kW", "MW"),
    "N": ("kN",),
}


def usual_display_unit(variable: Variable) -> str | None:
    """Return a variable's display unit, if it is one of `DISPLAY_UNITS`."""
    is_usual = variable.display_unit in DISPLAY_UNITS.get(variable.unit, ())
    return variable.display_unit if is_usual else None


def module_files(description: Description, has_scene: bool = False) -> dict[str, str]:
    """Return the sample config and the schema of a module's folder, by their file names."""
    from om2rt._config.schema import ModuleType, schema, type_name

    name = type_name(description.name)
    own = ModuleType(name, "model", description.description, description.variables)
    signals = {f"{name}.{v.name}": v for v in description.variables if _is_offered(v)}
    text = config(description, {"source": "."}, schema_file=f"{name}.xsd", has_scene=has_scene)
    return {
        f"{name}.xml": _sealed(text),
        f"{name}.xsd": schema([own], signals),
    }


def _is_offered(variable: Variable) -> bool:
    return variable.output or variable.kind == "state" or variable.settable == "always"


def _sealed(text: str) -> str:
    return _SEAL.format(hashlib.sha256(text.encode()).hexdigest()[:16]) + text


def is_edited(path: Path) -> bool:
    """Tell whether a file exists, and is not a sample config as it was written."""
    try:
        text = path.read_bytes().decode(errors="replace")
    except OSError:
        return path.exists()
    match = _SEALED.fullmatch(text)
    return not match or _sealed(match[2]) != text


def with_step(text: str, step: float) -> str:
    """Return a sample config with another step."""
    body = text.partition("\n")[2]
    return _sealed(re.sub(r' step="[^"]*"', f' step="{step!r}"', body, count=1))


def config(
    description: Description,
    model: dict[str, str],
    libraries: Sequence[str] = (),
    schema_file: str | None = None,
    has_scene: bool = False,
) -> str:
    """Return a config for one model. `model` has the attributes that say where it is."""
    from lxml import etree

    from om2rt._config.grammar import FORMAT
    from om2rt._config.schema import XSI, type_name

    name = type_name(description.name)
    rig = etree.Element("rig", nsmap={"xsi": XSI} if schema_file else None)
    rig.attrib.update({"format": str(FORMAT), "step": STEP})
    if description.fmu and description.fmu.step:
        rig.set("step", repr(description.fmu.step))
    if description.experiment.start:
        rig.set("start", repr(description.experiment.start))
    for path in libraries:
        _add(rig, "library", path=path)
    element = _add(rig, "model", name=name, **model, solver="rk4")
    if schema_file:
        rig.set(f"{{{XSI}}}noNamespaceSchemaLocation", schema_file)
        element.set(f"{{{XSI}}}type", name)

    numeric = [v for v in description.variables if v.type != "String"]
    inputs = free_inputs(numeric)
    outputs = [v for v in numeric if v.output]
    states = [v for v in numeric if v.kind == "state" and not v.output and not v.alias_of]
    if not outputs and not states:
        outputs = [v for v in numeric if v.kind == "algebraic" and not v.protected][:_FEW]
    dashboard = _add(rig, "dashboard")
    _add_controls(dashboard, name, inputs)
    width = 9 if 0 < len(inputs) <= _FEW else 12
    if has_scene:
        _add(_add(dashboard, "group", width=str(width)), "view")
    shown, width = 0, 12 if has_scene else width
    for title, variables in (*_grouped("Outputs", outputs), *_grouped("States", states)):
        columns = min(len(variables), 2 if width < 12 or len(variables) in (2, 4) else 3)
        group = _add(dashboard, "group", title=title, width=str(width), columns=str(columns))
        if shown and shown + len(variables) > _OPEN_PLOTS:
            group.set("open", "false")
        for variable in variables:
            plot = _add(group, "plot", signal=f"{name}.{variable.name}")
            if unit := usual_display_unit(variable):
                plot.set("unit", unit)
        shown, width = shown + len(variables), 12
    return etree.tostring(rig, encoding="unicode", pretty_print=True)


def _add(parent: etree._Element, tag: str, **attributes: str) -> etree._Element:
    from lxml import etree

    from om2rt._config.schema import xml_text

    return etree.SubElement(parent, tag, {k: xml_text(v) for k, v in attributes.items()})


def _add_controls(dashboard: etree._Element, name: str, inputs: list[Variable]) -> None:
    for number, (title, variables) in enumerate(_grouped("Inputs", inputs)):
        width, columns = ("3", "1") if len(inputs) <= _FEW else ("12", "4")
        group = _add(dashboard, "group", title=title, width=width, columns=columns)
        if number:
            group.set("open", "false")
        for variable in variables:
            control = _add(group, control_for(variable), signal=f"{name}.{variable.name}")
            if control.tag == "slider":
                low, high = range_of(variable)
                control.attrib.update({"min": f"{low:.15g}", "max": f"{high:.15g}"})


def control_for(variable: Variable) -> str:
    """Return the widget that sets a variable."""
    return {"Boolean": "switch", "Enumeration": "list"}.get(variable.type, "slider")


def range_of(variable: Variable, value: float | None = None) -> tuple[float, float]:
    """Return a variable's bounds, or where it has none, a range around its value."""
    if variable.type == "Boolean":
        return 0, 1
    start = variable.start if value is None else value
    middle = 0.0 if start is None or isinstance(start, str) else float(start)
    reach = 2 * abs(middle) or abs(variable.nominal or 0) or (1 if variable.type == "Real" else 10)
    # Libraries use huge numbers to say that there is no bound.
    low, high = (
        b if b is not None and abs(b) < 1e15 else None for b in (variable.min, variable.max)
    )
    if low is None:
        low = -reach if high is None else min(-reach, high - reach)
    if high is None or high <= low:
        high = max(reach, low + reach) if low > 0 or high is not None else reach
    return low, high


def _grouped(title: str, variables: list[Variable]) -> list[tuple[str, list[Variable]]]:
    """Split many variables by their component, and a large component into runs."""
    if len(variables) <= _FEW:
        return [(title, variables)] if variables else []
    parts: dict[str, list[Variable]] = {}
    for variable in variables:
        parts.setdefault(re.split(r"[.\[]", variable.name)[0], []).append(variable)
    rest = [v for part in parts.values() if len(part) < 3 for v in part]
    named = [(f"{title} of {name}", part) for name, part in parts.items() if len(part) >= 3]
    groups = []
    for heading, part in [(title, rest), *named]:
        for first in range(0, len(part), _LARGEST_GROUP):
            run = part[first : first + _LARGEST_GROUP]
            span = f", {first + 1} to {first + len(run)}" if len(part) > len(run) else ""
            groups.append((heading + span, run))
    return groups
