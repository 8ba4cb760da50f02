"""An instance: a model under a solver, to be stepped, read and written."""

from __future__ import annotations

import dataclasses
import functools
import sys
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from om2rt import _core
from om2rt._description import Variable
from om2rt._errors import Error, ModelWarning
from om2rt._extension.verdicts import Verdict, verdicts
from om2rt._simulation import solvers, values
from om2rt._simulation.inputs import Inputs
from om2rt._simulation.module import Module
from om2rt._simulation.settings import Settings
from om2rt._simulation.values import Assignment
from om2rt._times import seconds

if TYPE_CHECKING:
    from om2rt._analysis.linear import LinearModel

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
        self._slots: dict[str, _core._Known] = {}  # C looks here before it calls _get or _set
        self._muted = False
        self._identity: dict[str, object] = {
            "model": module.description.name,
            "build": module.description.fingerprint,
            **vars(settings),
            "solver": settings.solver.name,
            "input tables": tuple((v.name, times, rows) for v, times, rows in inputs.tables),
        }
        del self._identity["arena"]
        fast_states = settings.fast_states
        self._open(
            module.code,
            solvers.code_of(settings.solver),
            settings.start,
            settings.step,
            settings.tolerance,
            settings.max_events,
            settings.max_event_iterations,
            settings.max_newton_iterations,
            settings.jacobian_every,
            None if fast_states is None else np.array(fast_states, dtype=np.uint32).tobytes(),
            settings.arena,
            tuple((module.slot(variable), times, rows) for variable, times, rows in inputs.tables),
            self._slots,
        )

    def __repr__(self) -> str:
        name, solver = self._module.description.name, self._settings.solver.name
        return f"<om2rt.Instance of {name} under {solver}, step {self._settings.step:g} s>"

    def __reduce__(self) -> NoReturn:
        raise Error(
            "An instance cannot be copied or pickled. Its model and its snapshots can: "
            "instantiate the model again, and restore a snapshot into that."
        )

    def __contains__(self, name: object) -> bool:
        return self._module.names.find(name) is not None

    @property
    def requirements(self) -> list[Verdict]:
        """What has become of the requirements of an extended model so far."""
        return verdicts(self._module.names, lambda variable: self[variable.name], self.time)

    def reset(self, parameters: Mapping[str, Any] | None = None) -> None:
        """Start again as `instantiate` did, with `parameters` over those that it was given."""
        changes = self._check_start_values(parameters)
        kept = self._without(self._first_origin.start_values, changes)
        self._check_foreign_state()
        self._reinitialise(_Origin((*kept, *changes)))

    def snapshot(self) -> Snapshot:
        """Return a copy of the instance as it is now, for `restore`."""
        self._module.check_snapshots()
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
            if (theirs := snapshot._identity.get(key)) != own:
                is_long = key in ("build", "input tables", "fast_states")
                detail = "" if is_long else f" ({theirs}, not {own})"
                raise Error(
                    f"The snapshot is of an instance that differs in its {key}{detail}. Restore it "
                    "into an instance of the same module and settings."
                )
        self._load(snapshot._memory)
        self._origin = snapshot._origin

    def trim(
        self,
        *,
        free: str | Iterable[str] = (),
        targets: Mapping[str, float] | None = None,
        hold: str | Iterable[str] = (),
        drift: str | Iterable[str] = (),
    ) -> dict[str, float]:
        """Move to a steady state with no time passing, and return the states and `free` values.

        `free` inputs and parameters may change, so that variables meet their `targets`. States in
        `hold` and `drift` keep their values, and those in `drift` need not be steady.
        """
        from om2rt._analysis.trim import trim

        return trim(self, free, targets, hold, drift)

    def linearize(
        self,
        inputs: str | Iterable[str] | None = None,
        outputs: str | Iterable[str] | None = None,
        states: str | Iterable[str] | None = None,
    ) -> LinearModel:
        """Return the linear model about the current point. This changes no later result.

        `inputs` may name parameters too, and `outputs` any real variables. With `states`, all
        other states are held.
        """
        from om2rt._analysis.linear import linearize

        return linearize(self, inputs, outputs, states)

    # Initialisation

    def _check_start_values(self, parameters: Mapping[str, Any] | None) -> list[Assignment]:
        start_values = values.start_values(self._module, parameters)
        self._check_together(start_values)
        return start_values

    def _plan(self, parameters: Mapping[str, Any] | None) -> _Origin:
        start_values = self._check_start_values(parameters)
        constants = {self._module.target(variable).name for variable, _ in self._inputs.constants}
        for variable, _ in start_values:
            if self._module.target(variable).name in constants:
                raise Error(f"{variable.name} is in both `inputs` and `parameters`. Give it once.")
        return _Origin((*self._inputs.constants, *start_values))

    def _check_foreign_state(self) -> None:
        foreign = self._module.description.foreign_state
        if foreign and self._module.note_start():
            _warn(
                f"{self._module.description.name} has run in this process before, and all its runs "
                f"share any global variables of these external functions: {', '.join(foreign)}. If "
                "they have some, give each run a process of its own."
            )

    def _begin(self, origin: _Origin) -> None:
        self._check_foreign_state()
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
            self._muted = True
            try:
                self._initialise(_Origin(before.start_values))
            finally:
                self._muted = False
            try:
                self._load(saved)
            except Error:
                if not self._module.description.fmu:
                    raise
                self._initialise(before)  # An FMU without snapshots gets no further than its start.
            self._origin = before
            raise

    # Writing

    def _assign(self, given: object) -> None:
        named = values.check_mapping(given, "The argument of update")
        writes = [w for item in named.items() for w in values.assignments(self._module, *item)]
        self._check_together(writes)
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
        for name in named:
            self._remember(name)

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

    def _check_together(self, writes: list[Assignment]) -> None:
        values.check_agree(self._module, writes)
        for variable, _ in writes:
            if self._is_tabled(variable):
                raise Error(f"{variable.name} cannot be set: it follows a table of `inputs`.")

    def _is_tabled(self, variable: Variable) -> bool:
        return self._module.target(variable).name in self._tabled

    # What the compiled base class leaves to this one

    def _get(self, name: str) -> Any:
        if isinstance(name, str) and name == "time" and name not in self:
            return self.time
        variables, shape = self._module.names.select(name)
        if variables[0].type == "String" and shape:
            return np.array([self._read(self._module.slot(v)) for v in variables]).reshape(shape)
        self._remember(name)
        return self[str.__str__(name)]

    def _set(self, name: str, value: object) -> None:
        self._module.names.select(name)
        self._assign({name: value})

    def _remember(self, name: str) -> None:
        """Let C find a name by itself from now on."""
        key = str.__str__(name)  # C knows no subclass of str, such as NumPy's
        if key in self._slots:
            return
        variables, shape = self._module.names.select(key)
        slots = tuple(self._module.slot(v, tabled=self._is_tabled(v)) for v in variables)
        if not shape:
            self._slots[key] = slots[0]
        elif variables[0].type != "String":
            make = functools.partial(np.empty, shape, np.dtype(values.DTYPES[variables[0].type]))
            self._slots[key] = (slots, shape, make)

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
        if self._muted:
            return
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
