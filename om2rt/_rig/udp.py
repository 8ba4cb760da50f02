"""The modules udp-in and udp-out. Their C is wrappers/modules/udp.c."""

from __future__ import annotations

import socket
from typing import Any

from om2rt._config.reading import Node, Problems
from om2rt._description import Variable
from om2rt._errors import Error
from om2rt._rig.plan import Module, new_signal

LARGEST_PACKET = 65507
IS_CLOCK = 8  # its place in the setup

_KINDS = ("float", "int", "uint", "bool")
_ON_TIMEOUT = ("hold", "start", "stop")
_COUNTS = {
    "received": "Good packets so far",
    "lost": "Packets that the counter shows to be missing",
    "late": "Packets that were dropped because a newer one had come",
    "malformed": "Packets that were dropped for their length, or for a number that is not finite",
}


def make(name: str, node: Node, problems: Problems, replays: bool) -> Module:
    """Make either module."""
    receives = node.tag == "udp-in"
    size, counter, fields, signals = 0, (0, 0), [], []
    for part in node.all("field", "counter", "pad"):
        if part.tag == "pad":
            size += part["bytes"]
            continue
        kind = part["type"].rstrip("0123456789")
        width = int(part["type"][len(kind) :] or 8) // 8
        if part.tag == "counter":
            if counter[1]:
                problems.add(part.place, "A packet has one counter. Make this a <field>.")
            counter = (size, width)
        else:
            if not part["scale"]:
                problems.add(part.place, "scale cannot be zero. Leave it out for 1.")
            fields += [
                _KINDS.index(kind),
                size,
                width,
                part["scale"],
                part["offset"],
                part["start"],
            ]
            signals.append(_field(part, kind, receives))
        size += width
    if not 0 < size <= LARGEST_PACKET:
        raise Error(
            f"A packet has from 1 to {LARGEST_PACKET} bytes, and this has {size}. "
            "Lay it out with <field>, <counter> and <pad>."
        )

    timeout = (0, 0, 0)
    if receives:
        timeout = (node["timeout"], node["first-timeout"], _ON_TIMEOUT.index(node["on-timeout"]))
    big_endian = node["byte-order"] == "big"
    setup = [node["port"], big_endian, size, *counter, *timeout, False, len(signals), *fields]
    counts = _COUNTS if receives else {"lost": "Packets that the system would not send"}
    signals += [new_signal(n, "algebraic", "Integer", description=d) for n, d in counts.items()]
    if receives:
        about = "Whether no good packet has come yet, or none within the timeout"
        signals.append(new_signal("stale", "algebraic", "Boolean", description=about, start=True))
    return Module.of(
        name,
        node,
        node.tag,
        signals,
        type_name=f"{node['address']}:{node['port']}",
        is_external=True,
        can_wait=receives,
        takes_safe_values=not receives,
        texts=[] if replays else [numeric_address(node["address"])],
        setup=setup,
    )


def _field(node: Node, kind: str, receives: bool) -> Variable:
    is_plain = (node["scale"], node["offset"]) == (1, 0)
    type_: Any = "Boolean" if kind == "bool" else "Real"
    if receives and kind in ("int", "uint") and is_plain:
        type_ = "Integer"
    return new_signal(
        node["name"],
        "algebraic" if receives else "input",
        type_,
        unit=node["unit"] or "",
        description=node["description"] or "",
        start=node["start"],
    )


def numeric_address(address: str) -> str:
    """Return an address in numbers. An empty one is the loopback address."""
    try:
        found = socket.getaddrinfo(address or "127.0.0.1", None, type=socket.SOCK_DGRAM)
    except (OSError, UnicodeError):
        raise Error(f"The address {address[:100]} is not known. Give it in numbers.") from None
    return str(min(found, key=lambda each: each[0] != socket.AF_INET)[4][0])
