"""A sweep: a run for each row of a design, and a row of results for each run."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from om2rt._errors import Error, nearest
from om2rt._extras import check_installed, optional
from om2rt._files.atomic import StrPath, check_output, is_stream, replacing
from om2rt._files.display import Display, display_of
from om2rt._files.notebooks import Plotted
from om2rt._files.signals import Floats, principal
from om2rt._simulation import recording, values
from om2rt._simulation.names import UnknownName
from om2rt._studies import cases as case_tables
from om2rt._studies import designs, ranges
from om2rt._studies.designs import Design
from om2rt._studies.execution import batches, open_workers, whole_number
from om2rt._studies.journal import Journal, Progress
from om2rt._studies.metrics import read_formula
from om2rt._studies.rows import Columns, Layout
from om2rt._studies.sensitivity import Indices, Sensitivity
from om2rt._studies.store import Store
from om2rt._studies.task import Batch, make_task

if TYPE_CHECKING:
    from om2rt import Model

SUFFIXES = (".csv", ".parquet")
MOST_SEED = 2**32 - 2


class Sweep(Plotted):
    """The rows of a sweep. `runs["x"]` is a column, and is NaN where a run failed."""

    def __init__(
        self, layout: Layout, design: Design, progress: Progress, load: Callable[[], Columns]
    ) -> None:
        self._layout, self._design, self._progress, self._load = layout, design, progress, load
        self.names = layout.names
        self.failed = progress.failed
        self.unmet = progress.unmet  # runs that got to their end, but failed a requirement
        self.resumed = 0  # how many runs an earlier, interrupted call had made
        self.seconds = 0.0
        self.sensitivity: Indices = {}

    @functools.cached_property
    def _columns(self) -> Columns:
        return self._load()

    def __repr__(self) -> str:
        return f"<om2rt.Sweep of {len(self)} runs, of which {self.failed} failed>"

    def __len__(self) -> int:
        return self._progress.runs

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self.names:
            hint = nearest(str(name), self.names) or " Name it in `record`."
            raise UnknownName(f"The sweep has no column {name!s:.200}.{hint}")
        return self._columns[name].copy()

    def to_pandas(self) -> Any:
        """Return a data frame whose index is the number of the run."""
        frame = optional("pandas").DataFrame(self._columns).rename_axis("run")
        frame.attrs["units"] = dict(self._layout.units)
        return frame

    def plot(self, path: StrPath) -> None:
        """Draw the results over the varied values, or the sensitivity indices if there are any."""
        from om2rt._studies.sweep_plot import plot_sweep

        plot_sweep(path, self)


def sweep(
    model: Model,
    vary: Mapping[str, Any] | None = None,
    *,
    record: str | Iterable[str] | None = None,
    metrics: Mapping[str, str] | None = None,
    units: str | Mapping[str, str] | None = None,
    cases: Any = None,
    design: str | None = None,
    runs: int | None = None,
    seed: int = 0,
    sensitivity: str | None = None,
    output: StrPath | None = None,
    trajectories: StrPath | None = None,
    restart: bool = False,
    jobs: int | None = None,
    scheduler: Any = None,
    timeout: float | str | None = None,
    progress: Callable[[int, int], object] | None = None,
    **settings: Any,
) -> Sweep:
    """Run a model for many values, on all cores or on the cluster of a Dask `scheduler`.

    `vary` maps names to (low, high, count), (low, high), lists or distributions. With an `output`
    file the rows are not held in memory, and an interrupted sweep goes on when it is called again.
    `progress` gets the runs done and their total. The other `settings` are those of `simulate`.
    """
    check_outputs(output, trajectories)
    planned = Plan(model, vary, cases, settings, timeout)
    planned.choose_design(design, runs, seed, sensitivity)
    display = display_of([] if units is None else [units], model.variables)
    planned.choose_results(record, metrics, display, keeps_rows=trajectories is not None)
    return planned.run(output, trajectories, restart, (jobs, scheduler), progress)


def check_outputs(output: StrPath | None, trajectories: StrPath | None) -> None:
    """Refuse files that could not be written, before the work."""
    for path, suffixes in ((output, SUFFIXES), (trajectories, SUFFIXES[1:])):
        if path is not None:
            check_output(path, suffixes)
            if Path(path).suffix.lower() == ".parquet":
                check_installed("pyarrow")
    if output and trajectories and os.path.realpath(output) == os.path.realpath(trajectories):
        raise Error(f"The rows and the trajectories cannot both go to {output}. Use two names.")


class Plan:
    """A sweep as it is put together: first its design, then its results, and then it is run."""

    def __init__(
        self,
        model: Model,
        vary: Mapping[str, Any] | None,
        cases: Any,
        settings: Mapping[str, Any],
        timeout: float | str | None,
    ) -> None:
        common = make_task(model, settings, timeout)
        module = self._module = model._module
        defaults = {variable.name: value for variable, value in common.shared}
        self._cases = None if cases is None else case_tables.read(module, cases, defaults)
        variables = [module.names[name] for name in (self._cases.names if self._cases else ())]
        self._varied: dict[str, ranges.Values] = {}
        for name, given in values.check_mapping(vary, "vary").items():
            variables.append(variable := ranges.varied_variable(module, name))
            self._varied[variable.name] = ranges.read(variable, given)
        if not variables:
            raise Error("A sweep needs something to vary, such as --vary k=0.1:3:10, or --cases.")
        self._task = common.varying(variables)
        self._sensitivity: Sensitivity | None = None

    def choose_design(
        self, kind: str | None, runs: int | None, seed: int, sensitivity: str | None
    ) -> None:
        runs = None if runs is None else whole_number(runs, "runs", 1, ranges.MOST_RUNS)
        seed = whole_number(seed, "seed", 0, MOST_SEED)
        if sensitivity is None:
            self._design = designs.plan(self._varied, self._cases, kind, runs, seed)
        elif self._cases or kind not in (None, sensitivity):
            raise Error(
                "Sensitivity indices have their own design. Leave out --design and --cases."
            )
        else:
            self._sensitivity = Sensitivity(sensitivity, self._varied, runs, seed)
            self._design = self._sensitivity.design

    def choose_results(
        self,
        record: str | Iterable[str] | None,
        metrics: object,
        display: Display,
        *,
        keeps_rows: bool,
    ) -> None:
        module, varied = self._module, self._task.varied
        formulas = {
            " ".join(str(name).split()): read_formula(text, f"The metric {name}", module.names)
            for name, text in values.check_mapping(metrics, "metrics").items()
        }
        if record is None:
            public = [n for n, v in module.names.items() if v.kind == "state" or not v.protected]
            record = () if formulas and not keeps_rows else principal(module.names, public)
        # A varied parameter has its column already. A state has two: its start and its end.
        constant = {v.name for v in varied if module.target(v).kind in ("parameter", "input")}
        chosen = recording.layout(module, record).variables
        recorded = {name: v for name, v in chosen.items() if name not in constant}
        columns = {f"{v.name}.start" if v.name in recorded else v.name: v for v in varied}
        for name in formulas.keys() & {*columns, *recorded, ""}:
            raise Error(f"A metric cannot be named {name!r}, as another column is. Rename it.")

        self._variables = columns | recorded
        shown = {n: display.converted(v.name, v) for n, v in self._variables.items()}
        self._conversions = np.array([pair for _, *pair in shown.values()]).T
        self._taken = {*self._variables, *formulas}
        self._layout = Layout(
            self._own_name(case_tables.LABEL) if self._design.has_labels else None,
            list(columns),
            [*recorded, *formulas],
            self._own_name("status"),
            self._own_name("reason"),
            {name: variable.unit for name, (variable, _, _) in shown.items()},
            [name for name, (_, *pair) in shown.items() if pair != [1, 0]],
        )
        self._task = dataclasses.replace(
            self._task,
            recorded=tuple(recorded.values()),
            metrics=tuple(formulas.values()),
            keeps_rows=keeps_rows,
        )

    def _own_name(self, name: str) -> str:
        """Name a column of the sweep's own, giving way to a variable."""
        return self._own_name(f"_{name}") if name in self._taken else name

    def run(
        self,
        output: StrPath | BinaryIO | None,
        trajectories: StrPath | None,
        restart: bool,
        where: tuple[int | None, Any],
        progress: Callable[[int, int], object] | None,
        on_journal: Callable[[Journal], None] | None = None,
    ) -> Sweep:
        """Make the runs. A stream gets each row as it comes, and a file all of them at the end."""
        if progress is not None and not callable(progress):
            raise Error(f"progress must be a function of two counts, not {progress!r:.60}.")
        began = time.perf_counter()
        with contextlib.ExitStack() as stack:
            if isinstance(output, str | os.PathLike) and is_stream(output):
                output = stack.enter_context(replacing(output))
            if self._sensitivity and not isinstance(output, str | os.PathLike | None):
                raise Error("Sensitivity indices need all the rows. Write those to a file.")
            digest = self._task.digest(self._design.identity, self._layout)
            store = Store(self._layout, self._design, digest, output, trajectories, restart)
            stack.callback(store.close)
            resumed = store.progress.runs
            if on_journal and store.journal:
                on_journal(store.journal)
            with open_workers(self._task, *where) as workers:
                for given, batch in batches(workers, self._design.rows, resumed, self._design.runs):
                    store.add(*self._in_units(given, batch))
                    if progress:
                        progress(store.progress.runs, self._design.runs)
            load = store.finish(self._trajectory_kinds())
        result = Sweep(self._layout, self._design, store.progress, load)
        result.resumed, result.seconds = resumed, time.perf_counter() - began
        if self._sensitivity:
            results = {name: result[name] for name in self._layout.results}
            result.sensitivity = self._sensitivity.analyse(results)
        return result

    def _in_units(self, given: Floats, batch: Batch) -> tuple[Floats, Batch]:
        """Convert the variables. Metrics have no unit, and stay as they are."""
        (scales, offsets), split = self._conversions, given.shape[1]
        if not self._layout.converted:
            return given, batch
        finals, cells = batch.finals.copy(), batch.rows.copy()
        for part in (finals[:, : len(scales) - split], cells[:, 1:]):
            part[:] = part * scales[split:] + offsets[split:]
        # The rounding gives back the 80 km/h that was typed.
        values = np.char.mod("%.14g", given * scales[:split] + offsets[:split]).astype(np.float64)
        values = np.where((scales == 1)[:split] & (offsets == 0)[:split], given, values)
        return values, dataclasses.replace(batch, finals=finals, rows=cells)

    def _trajectory_kinds(self) -> dict[str, str]:
        """Return the NumPy type of each column of the trajectories."""
        kinds = [(n, np.dtype(values.DTYPES[v.type]).name) for n, v in self._variables.items()]
        kinds.insert(len(self._layout.varied), (self._own_name("time"), "float64"))
        return {self._own_name("run"): "int64", **dict(kinds)}
