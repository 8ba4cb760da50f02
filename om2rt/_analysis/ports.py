"""An instance as a function: from its states and inputs to its derivatives and outputs."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from om2rt import _patterns
from om2rt._analysis.modes import MOST_STATES
from om2rt._description import Variable, free_inputs
from om2rt._errors import Error
from om2rt._files.signals import Floats
from om2rt._simulation import values
from om2rt._simulation.module import Module
from om2rt._simulation.names import patterns_of

if TYPE_CHECKING:
    from om2rt import Instance

Patterns = str | Iterable[str]


class Ports:
    """The model near an instance's current point, with its discrete variables held."""

    def __init__(self, sim: Instance, inputs: list[Variable], outputs: list[Variable]) -> None:
        module = sim._module
        _check_fmu(module, inputs)
        self._sim = sim
        self._slots = tuple(map(module.slot, inputs)), tuple(map(module.slot, outputs))
        self.states = module.state_names
        self.arguments = (*self.states, *(variable.name for variable in inputs))
        self.values = (*(f"der({x})" for x in self.states), *(v.name for v in outputs))
        self.failure = ""  # why the model last had no value

        x, nominal = map(np.frombuffer, sim._states())
        self.point: Floats = np.concatenate([x, [sim[variable.name] for variable in inputs]])
        typical = [_typical(v, u) for v, u in zip(inputs, self.point[len(x) :], strict=True)]
        self.nominal: Floats = np.concatenate([nominal, typical])

    def scales(self, point: Floats) -> Floats:
        """Return the size of a large change in each argument."""
        return np.maximum(np.abs(point), self.nominal)

    def __call__(self, points: Floats) -> Floats:
        answers = np.empty((len(points), len(self.values)))
        points = np.ascontiguousarray(points, np.float64)
        failure = self._sim._evaluate(*self._slots, len(points), points, answers)
        if np.isnan(answers).any():
            self.failure = failure
        return answers


def count_states(module: Module) -> int:
    """Return the number of states of a model that can be analysed, and refuse any other."""
    description, count = module.description, len(module.state_names)
    if description.fmu and description.fmu.interface == "cs":
        raise Error(
            f"{description.name} runs in co-simulation, which hides its states and derivatives. "
            "Use an FMU for model exchange, with --interface me."
        )
    if count > MOST_STATES:
        raise Error(f"The model has {count} states, and this analysis takes at most {MOST_STATES}.")
    return count


def _typical(variable: Variable, value: float) -> float:
    if variable.nominal:
        return abs(variable.nominal)
    return abs(value) if variable.kind == "parameter" and value else 1.0


def _check_fmu(module: Module, inputs: list[Variable]) -> None:
    """Between events, an FMU takes only states and continuous inputs."""
    for variable in map(module.target, inputs if module.description.fmu else ()):
        if variable.kind != "input" or variable.discrete:
            raise Error(f"The FMU takes {variable.name} only at an event. Name a continuous input.")


def select_inputs(module: Module, patterns: Patterns | None, what: str) -> list[Variable]:
    """Return real inputs or tunable parameters, and by default all the continuous inputs."""
    if patterns is None:
        inputs = free_inputs(module.names.values())
        return [v for v in inputs if _is_continuous(v) and v.settable == "always"]
    movable = {
        name: v
        for name, v in module.names.items()
        if module.target(v).kind in ("input", "parameter") and v.settable == "always"
    }
    chosen = select_reals(module, patterns, what, movable)
    for variable in chosen:
        if variable.name not in movable:
            if module.target(variable).kind == "parameter":
                values.check_settable(module, variable)
            raise Error(
                f"{variable.name} cannot be among the {what}: only an input can, or a parameter "
                "that can change during a run."
            )
    return list({module.target(variable).name: variable for variable in chosen}.values())


def select_outputs(module: Module, patterns: Patterns | None) -> list[Variable]:
    """Return real variables, and by default the continuous outputs."""
    if patterns is None:
        return [v for v in module.names.values() if v.output and _is_continuous(v)]
    return select_reals(module, patterns, "outputs", module.names)


def select_reals(
    module: Module, patterns: Patterns, what: str, among: Iterable[str]
) -> list[Variable]:
    """Return the variables that are named, and those `among` that match a pattern."""
    chosen: dict[str, Variable] = {}
    for pattern in patterns_of(patterns, what):
        if "*" in pattern or "?" in pattern:
            reals = [name for name in among if module.names[name].type == "Real"]
            found = [module.names[name] for name in _patterns.select([pattern], reals)]
        else:
            found = module.names.select(pattern).variables
        for variable in found:
            if variable.type != "Real":
                raise Error(f"{variable.name} cannot be among the {what}: it is not a Real.")
            chosen[variable.name] = variable
    return list(chosen.values())


def _is_continuous(variable: Variable) -> bool:
    return variable.type == "Real" and not variable.discrete
