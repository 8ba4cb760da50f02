"""A C function that the graph calls and cannot see into."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from om2rt._translate.init_file import Key

if TYPE_CHECKING:
    from om2rt._translate.emit import Emitter


@dataclass(eq=False)
class Callee:
    """The caller declares `io`, sets its inputs, evaluates `invoke` and reads its outputs."""

    declaration: str
    invoke: str  # gives a status
    inputs: list[str]  # members of `io`
    outputs: list[str]
    name: str = ""  # of what `header` and `define` provide; callees may share it
    header: str = ""
    define: Callable[[Emitter], str] | None = None
    reads: frozenset[Key] = frozenset()  # slots that it takes from the context itself
    externals: frozenset[str] = field(default_factory=frozenset)
    cost: float = 50  # in additions
    iterates: bool = False  # it keeps a starting guess from one call to the next
