"""The module can. Its C is wrappers/modules/can.c."""

from __future__ import annotations

from typing import Any

from om2rt._config.reading import Known, Node, Problems
from om2rt._errors import Error
from om2rt._extras import optional
from om2rt._rig import can_dbc
from om2rt._rig.can_adapter import OWN_INTERFACES, Adapter, check_interface
from om2rt._rig.can_messages import Mapped, Tables
from om2rt._rig.plan import Module, new_signal

MOST_MESSAGES = 1000
ADAPTER, _NEEDS_FD = 0, 2  # their places in the setup

_COUNTS = {
    "received": "Good frames so far",
    "timeouts": "Times that a message has become stale",
    "malformed": "Frames that were dropped for their length",
    "badChecksums": "Frames that were dropped for their checksum",
    "badCounters": "Frames that were dropped because their counter stood still or was too high",
    "lost": "Frames that the counters show to be missing",
    "badValues": "Signals that have come as an error, or outside their range",
    "sent": "Frames that were handed to the interface",
    "unsent": "Frames that could not be sent",
    "saturated": "Signals that were sent as another value, since they lay beyond their range",
    "busErrors": "Error frames, and failures to read the interface",
}
_FLAGS = {
    "stale": "Whether any message is stale",
    "fault": "Whether any message is stale, or any signal is an error",
}
_TEXTS = {"interface": "The way to the bus", "channel": "Which bus of that interface"}


def make(name: str, node: Node, problems: Problems, step: float) -> Module:
    """Make the module, which takes a step every `step` seconds. Nothing is opened."""
    path = node.path("dbc")
    database = can_dbc.read(path)
    parts = node.all("receive", "send")
    if not 0 < len(parts) <= MOST_MESSAGES:
        raise Error(
            f"A <can> has from 1 to {MOST_MESSAGES} messages, and this has {len(parts)}. "
            "Name each with <receive> or <send>."
        )
    known = len(problems)
    with problems.at(node.place):
        check_interface(node["interface"] or "")
    for option in node.all("option") if node["interface"] == "socketcan" else ():
        problems.add(option.place, "SocketCAN takes no options. Set its bit rate with `ip link`.")

    tables = Tables()
    for key, about in _COUNTS.items():
        tables.add(new_signal(key, "algebraic", "Integer", description=about))
    for key, about in _FLAGS.items():
        tables.add(new_signal(key, "algebraic", "Boolean", description=about, start=True))
    mapped: list[Mapped] = []
    for part in parts:
        with problems.at(part.place):
            message = can_dbc.find_message(database, part["message"])
            is_j1939 = node["j1939"]
            if is_j1939 is None:
                is_j1939 = can_dbc.follows_j1939(database, message)
            one = Mapped(part, message, is_j1939 and message.is_extended_frame, tables)
            one.check_apart_from(mapped)
            one.lay_out(step, problems)
            mapped.append(one)
    if len(problems) > known:
        raise Known(f"The module {name} could not be made.")

    counts = (len(tables.messages), len(tables.fields), len(tables.ports))
    head = [-1, node["first-timeout"], any(one.is_fd for one in mapped), *counts]
    rows = [head, *tables.messages, *tables.fields, *tables.ports, tables.numbers]
    texts = [
        new_signal(key, "parameter", "String", description=about, start=node[key])
        for key, about in _TEXTS.items()
    ]
    return Module.of(
        name,
        node,
        "can",
        [*tables.inputs, *tables.outputs, *texts],
        type_name=path.name,
        is_external=True,
        takes_safe_values=True,
        texts=[*(one.name for one in mapped), *tables.port_names],
        setup=[number for row in rows for number in row],
        optional_outputs=tables.optional,
        sources=[path],
    )


def bus_of(module: Module) -> list[str]:
    """Return the interface and the channel, which --set may have changed."""
    return [str(module.start_of(variable)) for variable in module.parameters]


def adapter_for(module: Module) -> Adapter | None:
    """Return what leads to python-can, unless the C reaches the bus by itself."""
    interface, channel = bus_of(module)
    if interface in OWN_INTERFACES:
        return None
    typed = optional("can.util").cast_from_string
    options: dict[str, Any] = {"fd": True} if module.setup[_NEEDS_FD] else {}
    options |= {each["name"]: typed(each["value"].strip()) for each in module.node.all("option")}
    return Adapter(module.name, interface, channel, options)
