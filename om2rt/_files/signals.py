"""What the writers need of a result."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from om2rt._description import Variable

Floats = NDArray[np.float64]


class Signals(Protocol):
    """Variables over time. At an event, two rows share one time."""

    @property
    def time(self) -> Floats: ...

    @property
    def names(self) -> Sequence[str]: ...

    @property
    def variables(self) -> Mapping[str, Variable]: ...

    def __getitem__(self, name: str, /) -> NDArray[Any]: ...


def principal(variables: Mapping[str, Variable], names: Sequence[str]) -> list[str]:
    """Return those of the names that say most about a model: outputs, then states."""
    numeric = [variables[name] for name in names if variables[name].type != "String"]
    outputs = [v.name for v in numeric if v.output]
    states = [v.name for v in numeric if v.kind == "state" and not v.output and not v.alias_of]
    varying = [v.name for v in numeric if v.kind != "parameter" and not v.alias_of]
    return outputs + states or varying or [v.name for v in numeric]
