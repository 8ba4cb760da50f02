"""What all the runs of a study have in common, and what a batch of them gives."""

from __future__ import annotations

import dataclasses
import hashlib
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from om2rt._description import Variable
from om2rt._errors import Error
from om2rt._extension.verdicts import PREFIX, verdicts
from om2rt._files.signals import Floats
from om2rt._formulas.tree import Formula
from om2rt._simulation import inputs as given_inputs
from om2rt._simulation import run, settings
from om2rt._simulation.inputs import Inputs
from om2rt._simulation.instance import Instance
from om2rt._simulation.model import Model
from om2rt._simulation.values import Assignment
from om2rt._studies.ranges import Indices


@dataclass(frozen=True)
class Task:
    """A run, but for the values of `varied`. It can be pickled."""

    model: Model
    plan: run.Plan
    inputs: Inputs
    shared: tuple[Assignment, ...]
    varied: tuple[Variable, ...] = ()
    recorded: tuple[Variable, ...] = ()
    metrics: tuple[Formula, ...] = ()
    keeps_rows: bool = False
    times: bytes = b""  # of the rows, as doubles, if they are not those of the plan's interval
    timeout: float = math.inf  # for one run, in seconds on the clock

    @property
    def needs_isolation(self) -> bool:
        """Whether others' code could crash, or leave something behind for the next run."""
        description = self.model._module.description
        return not description.fmu.isolated if description.fmu else bool(description.foreign_state)

    @property
    def requirements(self) -> dict[str, Variable]:
        """The variables that hold the verdicts of an extended model's requirements."""
        names = self.model._module.names
        return {v.name: names[PREFIX + v.name] for v in verdicts(names, lambda variable: 1, 0)}

    def varying(self, variables: Iterable[Variable]) -> Task:
        """Return the task in which these are varied. They take the place of shared values."""
        module, varied = self.model._module, tuple(variables)
        tabled = {module.target(variable).name for variable, _, _ in self.inputs.tables}
        targets: dict[str, str] = {}
        for variable in varied:
            target = module.target(variable).name
            if targets.get(target) == variable.name:
                raise Error(f"{variable.name} is varied twice. Give it once.")
            if target in targets:
                raise Error(
                    f"{targets[target]} and {variable.name} are one variable. Vary it once."
                )
            if target in tabled:
                raise Error(f"{variable.name} cannot be varied: it follows a table of the inputs.")
            targets[target] = variable.name
        shared = tuple(pair for pair in self.shared if module.target(pair[0]).name not in targets)
        return dataclasses.replace(self, shared=shared, varied=varied)

    def digest(self, *more: object) -> str:
        """Return what is the same for tasks that give the same rows."""
        fields = {f.name: getattr(self, f.name) for f in dataclasses.fields(self)}
        fields |= {"model": self.model._module.description.fingerprint, "timeout": None}
        return hashlib.sha256(repr((fields, more)).encode(errors="replace")).hexdigest()


def check_model(model: object) -> None:
    """Refuse what is not a model, such as its path."""
    if not isinstance(model, Model):
        raise Error(f"A study takes what om2rt.build or om2rt.load gives, not {model!r:.60}.")


def make_task(model: Model, given: Mapping[str, Any], timeout: float | str | None) -> Task:
    """Check the keywords of `simulate`."""
    check_model(model)
    module = model._module
    options: Any = dict(given)
    keys = ("solver", "start", "step", "tolerance", "stop", "interval", "parameters", "inputs")
    solver, start, step, tolerance, stop, interval, parameters, inputs = (
        options.pop(key, None) for key in keys
    )
    chosen = settings.resolve(module, solver, start, step, tolerance, options)
    plan = run.plan(model.experiment, chosen, step is not None, stop, interval)
    checked = given_inputs.read(module, inputs)
    shared = Instance(module, plan.settings, checked)._plan(parameters).start_values
    limit = math.inf if timeout is None else settings.length(timeout, "timeout")
    return Task(model, plan, checked, shared, timeout=limit)


@dataclass
class Batch:
    """The outcome of some consecutive runs."""

    finals: Floats  # by run: the recorded variables and then the metrics, or NaN if it failed
    failed: NDArray[np.bool_]
    reasons: dict[int, str]  # why a run failed or ended early, or its first warning
    rows: Floats  # if they are kept: the time and the recorded variables, one run after the other
    counts: Indices  # how many of the rows each run has
    unmet: dict[int, list[str]] = field(default_factory=dict)  # requirements, by run
    seconds: float = field(default=0.0, compare=False)

    @classmethod
    def lost(cls, task: Task, reason: str) -> Batch:
        """Return one run that gave nothing."""
        finals = np.full((1, len(task.recorded) + len(task.metrics)), np.nan)
        rows = np.empty((0, 1 + len(task.recorded)))
        return cls(finals, np.ones(1, np.bool_), {0: reason}, rows, np.zeros(1, np.int64))

    @classmethod
    def joined(cls, parts: Sequence[Batch]) -> Batch:
        """Return the runs of some batches as one."""
        if len(parts) == 1:
            return parts[0]
        reasons: dict[int, str] = {}
        unmet: dict[int, list[str]] = {}
        first = 0
        for part in parts:
            reasons |= {first + index: text for index, text in part.reasons.items()}
            unmet |= {first + index: names for index, names in part.unmet.items()}
            first += len(part.failed)
        finals, failed, rows, counts = (
            np.concatenate([getattr(part, name) for part in parts])
            for name in ("finals", "failed", "rows", "counts")
        )
        return cls(
            finals, failed, reasons, rows, counts, unmet, sum(part.seconds for part in parts)
        )
