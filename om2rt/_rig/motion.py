"""The motion module's signals and their checks. wrappers/modules/motion.h has the same order."""

from __future__ import annotations

import contextlib
import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from om2rt import _core
from om2rt._config.reading import Node, Problems
from om2rt._description import Kind, Variable
from om2rt._errors import Error
from om2rt._rig.plan import Module, Plan, Signal, Wire, new_signal
from om2rt._rig.udp import numeric_address

CODE = "motion"
STATES = ("off", "ramping in", "on", "returning", "stopped")
SIZES = ("baseRadius", "baseAngles", "deckRadius", "deckAngles", "height", "stroke")

_WIRED_ENABLE = 0.25  # seconds for which a wire has to be false, so that no start value counts
_AXES = ("x", "y", "z")
_COORDINATES = (*_AXES, "roll", "pitch", "yaw")
_LEGS = tuple(f"leg {number}" for number in range(1, 7))
_DEGREE = math.pi / 180
_is_stiff = functools.lru_cache(_core.Host.hexapod_is_stiff)  # The editor checks at each change.

# The name, the value or the values, the unit, the least and the most, and the meaning.
_PARAMETERS: tuple[tuple[str, Any, str, float, float, str], ...] = (
    ("gain", (0.5,) * 3, "1", 0, 10, "Share of the specific force"),
    ("rotationGain", (0.5,) * 3, "1", 0, 10, "Share of the angular velocity"),
    ("tiltGain", 1, "1", 0, 10, "Share of the scaled force that tilt stands in for"),
    ("forceLimit", 10, "m/s2", 0, 1000, "Largest specific force beside gravity, on each axis"),
    ("rateLimit", 2, "rad/s", 0, 100, "Largest angular velocity, on each axis"),
    ("frequency", (2.5,) * 3, "rad/s", 0.01, 1000, "Of the translation's second-order high-pass"),
    ("damping", 1, "1", 0.1, 100, "Of that high-pass"),
    ("returnFrequency", 0.5, "rad/s", 0, 1000, "Of the translation's first-order high-pass"),
    ("tiltFrequency", 5, "rad/s", 0.01, 1000, "Of the tilt's low-pass"),
    ("tiltDamping", 1, "1", 0.1, 100, "Of that low-pass"),
    ("tiltRate", 3 * _DEGREE, "rad/s", 0, 100, "Fastest change of the tilt"),
    ("tiltAcceleration", 20 * _DEGREE, "rad/s2", 0.01, 1e4, "Fastest change of its rate"),
    ("tiltLimit", 12 * _DEGREE, "rad", 0, 0.8, "Largest tilt that it aims at"),
    ("rotationFrequency", 2.5, "rad/s", 0.01, 1000, "Of the rotation's high-pass"),
    ("rotationReturnFrequency", 0.5, "rad/s", 0, 1000, "Of the rotation's second high-pass"),
    ("pivotHeight", 0, "m", -10, 10, "Of the point above the deck about which it turns"),
    ("baseRadius", 1, "m", 0.001, 100, "Of the circle of the lower joints"),
    ("baseAngles", (8, 112, 128, -128, -112, -8), "rad", -7, 7, "Of the lower joint, from x"),
    ("deckRadius", 0.75, "m", 0.001, 100, "Of the circle of the upper joints"),
    ("deckAngles", (52, 68, 172, -172, -68, -52), "rad", -7, 7, "Of the upper joint, from x"),
    ("height", 1.1, "m", 0.001, 100, "Of the upper joints above the lower ones, at rest"),
    ("stroke", 0.4, "m", 0.001, 100, "A leg's whole travel, half of it to either side of rest"),
    ("legSpeed", 0.5, "m/s", 0.001, 100, "Greatest speed of a leg"),
    ("legAcceleration", 5, "m/s2", 0.01, 1000, "Greatest acceleration of a leg"),
    ("rampTime", 3, "s", 0.1, 60, "In which motion ramps in"),
    ("returnTime", 2, "s", 0.1, 60, "In which it returns to rest, if the limits allow that"),
    ("period", 0.004, "s", 0.0002, 0.05, "Between two packets"),
    ("timeout", 0.5, "s", 0.01, 60, "Without a step or a packet, after which it stops"),
)
_SWITCHES = {
    "enable": "Turning true switches motion on, and turning false switches it off",
    "stop": "Takes it to rest, and latches",
    "clear": "Turning true clears a stop",
    "inhibit": "Takes it to rest, and keeps it off",
}


def _array(
    name: str,
    kind: Kind,
    about: str,
    parts: Sequence[str],
    units: Sequence[str],
    starts: Sequence[float] = (0.0,) * 6,
    **more: Any,
) -> list[Variable]:
    return [
        new_signal(
            f"{name}[{i + 1}]",
            kind,
            description=f"{about}: {part}",
            unit=units[i * len(units) // len(parts)],
            start=float(starts[i]),
            **more,
        )
        for i, part in enumerate(parts)
    ]


def _parameters() -> list[Variable]:
    signals = []
    for name, start, unit, least, most, about in _PARAMETERS:
        more: Any = {"min": least, "max": most}
        if not isinstance(start, tuple):
            more |= {"description": about, "unit": unit, "start": float(start)}
            signals.append(new_signal(name, "parameter", **more))
        elif len(start) == len(_AXES):
            signals += _array(name, "parameter", about, _AXES, [unit], start, **more)
        else:
            angles = [math.radians(angle) for angle in start]
            signals += _array(name, "parameter", about, _LEGS, [unit], angles, **more)
    return signals


def make(name: str, node: Node) -> Module:
    """Make one. `settle` completes it."""

    def output(name: str, about: str, type_: Any, **more: Any) -> Variable:
        return new_signal(name, "algebraic", type_, description=about, **more)

    states = ", ".join(f"{number} {state}" for number, state in enumerate(STATES))
    to: Any = {"start": node["port"] or 0, "min": 0, "max": 65535}
    signals = [
        *_array("specificForce", "input", "At the driver's head", _AXES, ["m/s2"], (0, 0, 9.81)),
        *_array("angularVelocity", "input", "Of the vehicle", _AXES, ["rad/s"]),
        *(
            new_signal(n, "input", "Boolean", description=d, start=False)
            for n, d in _SWITCHES.items()
        ),
        output("state", states, "Integer"),
        *_array("legs", "algebraic", "Length", _LEGS, ["m"]),
        *_array("pose", "algebraic", "Of the deck, from rest", _COORDINATES, ["m", "rad"]),
        output("travel", "Largest share of the half stroke that is in use", "Real", unit="1"),
        output("lost", "Packets that the system would not send", "Integer"),
        *_array("cue", "algebraic", "What the washout asks for", _COORDINATES, ["m", "rad"]),
        *_parameters(),
        new_signal("port", "parameter", "Integer", description="It sends to; 0 is none", **to),
        new_signal(
            "address", "parameter", "String", description="It sends to", start=node["address"]
        ),
    ]
    about = "A motion platform on six legs"
    return Module.of(
        name, node, CODE, signals, type_name="hexapod", description=about, is_external=True
    )


def modules_of(plan: Plan) -> list[Module]:
    return [module for module in plan.modules.values() if module.code == CODE]


def values_of(module: Module, name: str) -> list[float]:
    """Return what the config gives a parameter, or each element of it."""
    return [float(module.start_of(variable)) for variable in module.select(name)[0]]


def is_target(plan: Plan, name: str) -> bool:
    """Tell whether a name may stand for the address or the port of a platform."""
    name = "".join(name.split())
    with contextlib.suppress(Error):
        module, name = plan.split(name)
        if module.code != CODE:
            return False
    return name.rpartition(".")[2] in ("address", "port")


def settle(plan: Plan, problems: Problems) -> None:
    """Check the platforms of a plan that has its values and its wires."""
    targets: dict[tuple[str, float], Module] = {}
    for module in modules_of(plan):
        with problems.at(module.node.place):
            _check_sizes(module)
        with problems.at(module.node.place):
            _settle_enable(plan, module)
        (port,) = values_of(module, "port")
        if port and not plan.request.replays:
            with problems.at(module.node.place):
                address = str(module.start_of(module.names["address"]))
                module.texts = [numeric_address(address)]
                if (other := targets.setdefault((module.texts[0], port), module)) is not module:
                    raise Error(f"{other.name} sends to that port too. Give each one of its own.")


def _check_sizes(module: Module) -> None:
    sizes = np.concatenate([values_of(module, name) for name in SIZES])
    if _is_stiff(sizes.tobytes()):
        return
    stroke, sizes[-1] = sizes[-1], 0
    if not _is_stiff(sizes.tobytes()):
        raise Error(
            f"The legs of {module.name} do not hold its deck. Check baseAngles and deckAngles: "
            "they are in radians unless they have a unit, and legs must lean against each other."
        )
    raise Error(
        f"Within a stroke of {stroke:g} m, the legs of {module.name} can reach a place where "
        "they no longer hold its deck. Shorten the stroke, or check the other sizes."
    )


def _settle_enable(plan: Plan, module: Module) -> None:
    wire = plan.wires.get(f"{module.name}.enable")
    module.setup = [_WIRED_ENABLE if wire else 0]
    if module.values.get("enable"):
        raise Error(
            f"{module.name} never goes on by itself, so enable cannot be set to true. Switch it "
            "on from the page or a client, or wire enable to a switch."
        )
    if wire and wire.source.module.is_external:
        _check_cab(module, wire.source, plan.wires.get(f"{module.name}.inhibit"))


def _check_cab(module: Module, switch: Signal, inhibit: Wire | None) -> None:
    """A switch without a value reads as off, so inhibit has to be true for all that time."""
    cab = switch.module
    flag = "fault" if cab.code == "can" else "stale"
    tells_too_little = (
        inhibit
        and inhibit.source.module is cab
        and flag == "fault"
        and inhibit.source.name.endswith(".stale")
    )
    danger = f"A switch that was left on would start {module.name}"
    if flag in cab.names and (not inhibit or tells_too_little):
        raise Error(
            f"{danger} with the first good packet of {cab.name}. Wire {cab.name}.{flag} to "
            f"{module.name}.inhibit."
        )
    if switch.variable.name in cab.optional_outputs:
        raise Error(
            f"{danger} once {switch.name} has been not available for a while. Give its <map> "
            'required="true".'
        )
