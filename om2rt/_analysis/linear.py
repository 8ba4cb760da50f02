"""The linear model of an instance about its current point."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from om2rt._analysis import differences
from om2rt._analysis.modes import MOST_STATES, Complexes
from om2rt._analysis.ports import Patterns, Ports, select_inputs, select_outputs
from om2rt._errors import Error
from om2rt._files.signals import Floats

if TYPE_CHECKING:
    from om2rt import Instance


@dataclass(frozen=True, eq=False, repr=False)
class LinearModel:
    """der(x) = A x + B u and y = C x + D u, in the deviations from an operating point."""

    A: Floats
    B: Floats
    C: Floats
    D: Floats
    states: list[str]
    inputs: list[str]
    outputs: list[str]
    time: float
    operating_point: dict[str, float]  # the states, their derivatives, the inputs and the outputs

    def __repr__(self) -> str:
        sizes = f"{len(self.states)} states, {len(self.inputs)} inputs, {len(self.outputs)} outputs"
        return f"<om2rt.LinearModel of {sizes}>"

    @property
    def eigenvalues(self) -> Complexes:
        """The eigenvalues of A, the slowest first."""
        values = np.linalg.eigvals(self.A).astype(np.complex128)
        return values[np.lexsort((-values.imag, np.abs(values)))]


def linearize(sim: Instance, inputs: Patterns | None, outputs: Patterns | None) -> LinearModel:
    """Differentiate an instance's model at its current point."""
    module = sim._module
    n = len(module.state_names)
    if n > MOST_STATES:
        raise Error(f"The model has {n} states, and a linear model holds at most {MOST_STATES}.")
    moved, read = select_inputs(module, inputs, "inputs"), select_outputs(module, outputs)
    ports = Ports(sim, moved, read)
    centre = ports(ports.point[None])[0]
    if not np.isfinite(centre).all():
        cause = ports.failure or f"{ports.values[np.isfinite(centre).argmin()]} is not finite."
        raise Error(f"The model cannot be linearised where it has no value. {cause}")
    slopes, _ = differences.jacobian(ports, ports.point, ports.scales(ports.point))
    for column in np.flatnonzero(np.isnan(slopes).any(axis=0))[:1]:
        raise Error(
            f"The model has no value on either side of {ports.arguments[column]} = "
            f"{ports.point[column]:.9g}. Linearise it at another point. {ports.failure}".rstrip()
        )

    point = dict(zip(ports.arguments + ports.values, [*ports.point, *centre], strict=True))
    c, d, names = slopes[n:, :n], slopes[n:, n:], list(ports.values[n:])
    if outputs is None and not read:
        c, d, names = np.eye(n), np.zeros((n, len(moved))), list(ports.states)
    return LinearModel(
        slopes[:n, :n].copy(),
        slopes[:n, n:].copy(),
        c.copy(),
        d.copy(),
        list(ports.states),
        list(ports.arguments[n:]),
        names,
        sim.time,
        {name: float(value) for name, value in point.items()},
    )
