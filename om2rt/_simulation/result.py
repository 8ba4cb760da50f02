"""The result of a run, and the exceptions that carry the part of one that was reached."""

from __future__ import annotations

import copy
import dataclasses
import os
from collections.abc import Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from om2rt._description import Variable
from om2rt._errors import Error
from om2rt._extension.verdicts import Verdict, verdicts
from om2rt._extras import optional
from om2rt._files.display import Display, display_of
from om2rt._files.notebooks import Plotted
from om2rt._simulation.names import Names, UnknownName
from om2rt._simulation.values import DTYPES, held_value

if TYPE_CHECKING:
    from om2rt._analysis.spectra import Spectra


class Result(Plotted):
    """Variables over time. An event has two rows with one time: before it and after it."""

    def __init__(
        self,
        recorded: Names,
        known: Names,
        rows: NDArray[np.float64],
        columns: dict[str, int],
        context: bytes,
        statistics: dict[str, float],
        terminated: str | None,
    ) -> None:
        self._recorded = recorded
        self._known = known
        self._rows = rows  # the cells of Integers and Booleans hold the bits of an int64
        self._columns = columns
        self._context = context  # for the parameters, which have no column
        self._converted: set[str] = set()  # to other units than the model's
        self.time: NDArray[np.float64] = rows[:, 0].copy()
        self.names = list(recorded)
        self.statistics = statistics
        self.terminated = terminated

    @property
    def variables(self) -> Mapping[str, Variable]:
        """The recorded variables by name."""
        return MappingProxyType(self._recorded)

    @property
    def requirements(self) -> list[Verdict]:
        """What has become of the requirements of an extended model."""
        end = self.time[-1] if len(self.time) else 0.0
        return verdicts(self._known, lambda variable: held_value(self._context, variable), end)

    def in_units(self, *choices: str | Mapping[str, str]) -> Result:
        """Return the result in other units.

        A choice is a system such as "US", a unit for all that it suits, or units by pattern.
        """
        return self._shown(display_of(choices, self._recorded))

    def _shown(self, display: Display) -> Result:
        if display == Display():
            return self
        result = copy.copy(self)
        more: list[NDArray[Any]] = []
        result._recorded, result._columns = Names(self._recorded), dict(self._columns)
        result._converted = set(self._converted)
        for name, variable in self._recorded.items():
            shown, scale, offset = display.converted(name, variable)
            if shown is not variable:
                result._recorded[name] = dataclasses.replace(shown, negated=False, alias_of=None)
                result._columns[name] = self._rows.shape[1] + len(more)
                result._converted.add(name)
                more.append(scale * self._signal(variable) + offset)
        result._rows = np.column_stack([self._rows, *more])
        return result

    def __repr__(self) -> str:
        return f"<om2rt.Result of {len(self.names)} variables at {len(self.time)} times>"

    def __contains__(self, name: object) -> bool:
        return name == "time" or self._recorded.find(name) is not None

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __getitem__(self, name: str) -> NDArray[Any]:
        """Return a variable's values. The first axis is time, and an array's own axes follow."""
        found = self._recorded.find(name)
        if found is None:
            if name == "time":
                return self.time.copy()
            if self._known.select(name).variables[0].type == "String":
                raise UnknownName(f"{name} is a String. Read it from an instance.")
            raise UnknownName(f"{name} was not recorded. Name it in `record`.")
        signals = [self._signal(variable) for variable in found.variables]
        if not found.shape:
            return signals[0]
        return np.stack(signals, axis=1).reshape(len(self.time), *found.shape)

    def _signal(self, variable: Variable) -> NDArray[Any]:
        dtype = DTYPES[variable.type]
        signal: NDArray[Any]
        if variable.name in self._columns:
            cells = self._rows[:, self._columns[variable.name]]
            signal = (cells if variable.type == "Real" else cells.view(np.int64)).astype(dtype)
        else:
            signal = np.full(len(self.time), held_value(self._context, variable), dtype=dtype)
        if variable.negated:
            return ~signal if variable.type == "Boolean" else 0 - signal
        return signal

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the result to a .csv or a .mat file."""
        from om2rt._files.results import write_result

        write_result(path, self)

    def plot(self, path: str | os.PathLike[str], names: Sequence[str] | None = None) -> None:
        """Draw some variables, by default the principal ones, into a .png or a .svg file."""
        from om2rt._files.plots import plot_result

        plot_result(path, self, [names] if isinstance(names, str) else names)

    def to_pandas(self) -> Any:
        """Return a data frame whose index is the time. Its `attrs["units"]` has the units."""
        pandas = optional("pandas")
        variables = [variable for name, variable in self._recorded.items() if name != "time"]
        frame = pandas.DataFrame(
            {variable.name: self._signal(variable) for variable in variables},
            index=pandas.Index(self.time, name="time"),
        )
        frame.attrs["units"] = {variable.name: variable.unit for variable in variables}
        return frame

    def spectrum(
        self,
        names: str | Sequence[str] | None = None,
        *,
        skip: float | str = 0,
        resolution: float | None = None,
    ) -> Spectra:
        """Return the spectra of some variables, by default the principal ones.

        `skip` is a time to leave out at the start. A `resolution` in Hz averages shorter segments.
        """
        from om2rt._analysis.spectra import of_result

        return of_result(self, names, skip, resolution)


class SimulationError(Error):
    """A run that failed. `result` has the rows up to the failure."""

    result: Result


class Interrupted(KeyboardInterrupt):
    """A run that was stopped by Ctrl-C. `result` has the rows so far."""

    result: Result
