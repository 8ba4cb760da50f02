"""An instance: a model under a solver, to be stepped, read and written."""

from __future__ import annotations

import dataclasses
import sys
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from om2rt import _core
from om2rt._errors import Error, ModelWarning
from om2rt._simulation import solvers, values
from om2rt._simulation.inputs import Inputs
from om2rt._simulation.module import Module
from om2rt._simulation.settings import Settings
from om2rt._simulation.values import Assignment
from om2rt._times import seconds

_MAX_STEPS = 2**46


@dataclass(frozen=True)
class _Origin:
    """How an instance came to be as it was just before its first step."""

    start_values: tuple[Assignment, ...]
    writes: tuple[tuple[Assignment, ...], ...] = ()


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A copy of all that changes in an instance."""

    time: float
    _identity: dict[str, object] = field(repr=False)
    _origin: _Origin = field(repr=False)
    _memory: bytes = field(repr=False)


class Instance(_core.Instance):
    """A running model. `Model.instantiate` makes one.

    `sim["x"]` reads a variable or an array, and `sim["u"] = 1.0` writes one.
    """

    def __init__(self, module: Module, settings: Settings, inputs: Inputs) -> None:
        self._module = module
        self._settings = settings
        self._inputs = inputs
        self._origin = self._first_origin = _Origin(())
        self._tabled = {module.target(variable).name for variable, _, _ in inputs.tables}
        self._slots: dict[str, _core.Slot] = {}  # C looks here before it calls _get or _set
        self._arrays: dict[str, tuple[list[_core.Slot], tuple[int, ...], Any]] = {}
        tables = tuple((v.name, times, rows) for v, times, rows in inputs.tables)
        self._identity: dict[str, object] = {
            "model": module.description.name,
            "build": module.description.fingerprint,
            "solver": settings.solver.name,
            "start": settings.start,
            "step": settings.step,
            "tolerance": settings.tolerance,
            "max_events": settings.max_events,
            "input tables": tables,
        }
        self._open(
            module.code,
            solvers.code_of(settings.solver),
            settings.start,
            settings.step,
            settings.tolerance,
            settings.max_events,
            settings.arena,
            tuple((module.slot(variable), times, rows) for variable, times, rows in inputs.tables),
            self._slots,
        )

    def __repr__(self) -> str:
        return f"<om2rt.Instance of {self._identity['model']} under {self._identity['solver']}>"

    def __contains__(self, name: object) -> bool:
        return self._module.names.find(name) is not None

    def update(self, values: Mapping[str, Any]) -> None:
        """Write several variables at one instant: all of them, or after an error none."""
        self._assign(values)

    def reset(self, parameters: Mapping[str, Any] | None = None) -> None:
        """Start again as `instantiate` did, or else from the model's defaults and `parameters`."""
        self._reinitialise(self._first_origin if parameters is None else self._plan(parameters))

    def snapshot(self) -> Snapshot:
        """Return a copy of the instance as it is now, for `restore`."""
        if foreign := self._module.description.foreign_state:
            _warn(
                f"A snapshot does not hold what these external functions may keep: "
                f"{', '.join(foreign)}. Results after a restore may differ."
            )
        return Snapshot(self.time, self._identity, self._origin, self._save())

    def restore(self, snapshot: Snapshot) -> None:
        """Go back to a snapshot of this instance, or of one with the same module and settings."""
        if not isinstance(snapshot, Snapshot):
            raise Error(f"restore takes what snapshot() returned, not {snapshot!r:.60}.")
        for key, own in self._identity.items():
            if (theirs := snapshot._identity[key]) != own:
                detail = "" if key in ("build", "input tables") else f" ({theirs}, not {own})"
                raise Error(
                    f"The snapshot is of an instance that differs in its {key}{detail}. Restore it "
                    "into an instance of the same module and settings."
                )
        self._load(snapshot._memory)
        self._origin = snapshot._origin

    # Initialisation

    def _plan(self, parameters: Mapping[str, Any] | None) -> _Origin:
        start_values = values.start_values(self._module, parameters)
        self._check_not_tabled(start_values)
        return _Origin((*self._inputs.constants, *start_values))

    def _begin(self, origin: _Origin) -> None:
        self._initialise(origin)
        self._first_origin = origin

    def _initialise(self, origin: _Origin) -> None:
        self._start(tuple((self._module.start_slot(v), x) for v, x in origin.start_values))
        for write in origin.writes:
            self._write_now(write)
        self._origin = origin

    def _reinitialise(self, origin: _Origin) -> None:
        saved, before = self._save(), self._origin
        try:
            self._initialise(origin)
        except BaseException:
            with warnings.catch_warnings(action="ignore", category=ModelWarning):
                self._initialise(_Origin(before.start_values))
            self._load(saved)
            self._origin = before
            raise

    # Writing

    def _assign(self, given: object) -> None:
        named = values.check_mapping(given, "The argument of update")
        writes = [w for item in named.items() for w in values.assignments(self._module, *item)]
        self._check_not_tabled(writes)
        has_moved = self.time > self._settings.start
        for variable, _ in writes:
            if variable.settable == "start" and has_moved:
                raise Error(
                    f"{variable.name} cannot be set once the run has begun: it only shapes the "
                    f"initial values. Use reset(parameters={{{variable.name!r}: VALUE}})."
                )
        try:
            if has_moved:
                self._write_now(writes)
            else:
                self._write_at_start(writes)
        except Error as error:
            raise Error(f"{', '.join(named)} cannot be set. {error}") from None

    def _write_now(self, writes: Sequence[Assignment]) -> None:
        self._write(tuple((self._module.slot(variable), value) for variable, value in writes))

    def _write_at_start(self, writes: list[Assignment]) -> None:
        """Initialise again for a parameter, and then repeat the other writes made so far."""
        early: list[Assignment] = []
        late: list[Assignment] = []
        for write in writes:
            is_early = self._module.target(write[0]).kind == "parameter"
            (early if is_early or write[0].settable == "start" else late).append(write)

        origin = self._origin
        if late:
            kept = (self._without(earlier, late) for earlier in origin.writes)
            origin = dataclasses.replace(origin, writes=(*filter(None, kept), tuple(late)))
        if early:
            for variable, _ in early:
                values.check_has_start(variable)
            start_values = (*self._without(origin.start_values, early), *early)
            self._reinitialise(dataclasses.replace(origin, start_values=start_values))
        else:
            self._write_now(late)
            self._origin = origin

    def _without(self, old: Sequence[Assignment], new: list[Assignment]) -> tuple[Assignment, ...]:
        replaced = {variable._storage for variable, _ in new}
        return tuple(write for write in old if write[0]._storage not in replaced)

    def _check_not_tabled(self, writes: list[Assignment]) -> None:
        for variable, _ in writes:
            if self._module.target(variable).name in self._tabled:
                raise Error(f"{variable.name} cannot be set: it follows a table of `inputs`.")

    # What the compiled base class leaves to this one

    def _get(self, name: str) -> Any:
        if not isinstance(name, str) or name not in self._arrays:
            if isinstance(name, str) and name == "time" and name not in self:
                return self.time
            variables, shape = self._module.names.select(name)
            slots = [self._module.slot(variable) for variable in variables]
            if not shape:
                self._remember(name)
                return self._read(slots[0])
            self._arrays[name] = (slots, shape, values.DTYPES[variables[0].type])
        slots, shape, dtype = self._arrays[name]
        return np.array(list(map(self._read, slots)), dtype=dtype).reshape(shape)

    def _set(self, name: str, value: object) -> None:
        self._module.names.select(name)
        self._assign({name: value})
        self._remember(name)

    def _remember(self, name: str) -> None:
        variable = self._module.names.get(name)
        if variable and self._module.target(variable).name not in self._tabled:
            self._slots[name] = self._module.slot(variable)

    def _count_steps(self, duration: float | str) -> int:
        time, step = seconds(duration, "The argument of advance"), self._settings.step
        ratio = time / step
        if ratio < -1e-6:
            raise Error(f"advance cannot go back by {-time} s. Restore a snapshot, or reset.")
        if ratio > _MAX_STEPS:
            raise Error(f"{time} s is more than 2^46 steps of {step} s. Use a longer step.")
        count = round(ratio)
        if abs(ratio - count) > 1e-6 + 1e-14 * count or (count == 0 and ratio > 1e-9):
            raise Error(
                f"advance takes a whole number of steps, and {time} s is {ratio:.9g} steps of "
                f"{step} s. Use a multiple of the step, or instantiate with another step."
            )
        return count

    def _tell(self, notes: list[tuple[int, str]], lost: int) -> None:
        for is_warning, text in notes:
            if is_warning:
                _warn(text)
            else:
                import logging

                logging.getLogger("om2rt").info("%s", text.rstrip("\n"))
        if lost:
            _warn(f"{lost} more messages of the model were dropped, since they came all at once.")


def _warn(text: str) -> None:
    """Issue a warning in the name of the first caller outside om2rt."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("om2rt."):
        level, frame = level + 1, frame.f_back
    warnings.warn(text, ModelWarning, stacklevel=level)
