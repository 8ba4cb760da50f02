"""The module that has the outermost connectors of an SSP system."""

from __future__ import annotations

import dataclasses

from om2rt._config.reading import Node
from om2rt._rig.plan import Module


def make(name: str, node: Node) -> Module:
    """Make a junction. Each signal is an input, free or wired, at which wires can also begin."""
    signals = [
        dataclasses.replace(signal, output=True, _follows=1 << bit)
        for bit, signal in enumerate(node["signals"])
    ]
    return Module.of(name, node, "junction", signals, type_name="system", description=node["about"])
