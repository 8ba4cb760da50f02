"""Whether a model holds a fixed step in real time, and under which solver."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from om2rt._analysis.comparison import Comparison, Run, Watcher, run_solver, settings_for
from om2rt._analysis.modes import sample_modes
from om2rt._analysis.timing import StepTimes, time_steps
from om2rt._errors import Error

if TYPE_CHECKING:
    from om2rt import Model

MOST_STEPS = 2_000_000  # in a run that the user has not asked for
ACCURATE = 0.01  # a largest error that needs no remark
FOLLOWS = 0.1  # the RMS error up to which a run still resembles the reference
COMFORTABLE = 0.5  # of the step, which leaves room for inputs, outputs and the operating system
_NEGLIGIBLE = 1e-6  # an error below which only the cost decides
_OTHER_STEPS = 9  # of the series 1, 2, 5, to each side of the requested step


@dataclass
class Trial:
    """One solver at one step."""

    run: Run
    step: float
    stable: bool
    stable_step: float | None = None  # about the longest, if this one is too long for the modes
    times: StepTimes | None = None

    @property
    def share(self) -> float | None:
        """The part of the step that the worst step takes to compute."""
        return self.times.worst / self.step if self.times else None

    @property
    def follows(self) -> bool:
        return self.stable and self.run.rms_error is not None and self.run.rms_error <= FOLLOWS

    @property
    def in_time(self) -> bool:
        return self.share is not None and self.share <= 1

    @property
    def holds(self) -> bool:
        return self.follows and self.in_time

    @property
    def verdict(self) -> str:
        if not self.stable:
            return "unstable"
        if not self.times:
            return "fails"
        return "holds" if self.holds else "inaccurate" if self.in_time else "too slow"


@dataclass
class Adviser:
    """Tries solvers on a model whose reference has been run. `settings` are those of that run."""

    model: Model
    comparison: Comparison
    settings: Mapping[str, Any]
    watch: Watcher
    trials: list[Trial] = field(default_factory=list)  # at the requested step

    def __post_init__(self) -> None:
        comparison = self.comparison
        self._span = float(comparison.reference.time[-1] - comparison.reference.time[0])
        own = self._instance_settings(comparison.reference_solver)
        self.spectrum = sample_modes(
            self.model,
            comparison.reference.time,
            self.settings["interval"],
            {**own, "tolerance": comparison.reference_tolerance},
            self.watch("the linearisation"),
        )

    def attempt(self, solver: str, step: float) -> Trial:
        """Run a solver for its error, and then again for the time of each step."""
        run = Run(solver, step, None)
        run_solver(self.model, self.comparison, run, self.settings, self.watch)
        run.result = run.curve = None
        trial = Trial(run, step, run.status != "unstable")
        if not self.spectrum.is_stable(solver, step):
            trial.stable, trial.stable_step = False, self.spectrum.stable_step(solver, step)
        elif run.error is None or run.error > FOLLOWS:
            # A short spell outside the region matters if it has spoilt the run.
            trial.stable &= not self.spectrum.is_ever_unstable(solver, step)
        # A run that only its events keep in bounds is slow, and its times would mean nothing.
        if run.status == "ok" and (trial.stable or (run.rms_error or 0) <= FOLLOWS):
            count = max(math.floor(self._span / step * (1 + 1e-12)), 1)
            own = self._instance_settings(solver)
            try:
                trial.times = time_steps(
                    self.model, step, count, own, self.watch(f"{solver}, timed")
                )
            except Error as error:
                run.status, run.reason, run.error, run.rms_error = "failed", str(error), None, None
        return trial

    def recommend(self) -> Trial | None:
        """Return the best trial at the requested step, or else at the nearest step that works."""
        if found := best([trial for trial in self.trials if trial.holds]):
            return found
        for step, solvers in self._other_steps():
            if found := best([t for s in solvers if (t := self.attempt(s, step)).holds]):
                return found
        # Nothing follows a chaotic model for long, so stability is all that can be had.
        return best([trial for trial in self.trials if trial.stable and trial.in_time])

    def _other_steps(self) -> Iterator[tuple[float, list[str]]]:
        """Yield steps, the nearest first, each with the solvers that have a chance at it."""
        requested = self.trials[0].step
        costs = {t.run.solver: t.times.worst if t.times else 0 for t in self.trials}
        slow = [t.run.solver for t in self.trials if t.follows]
        wrong = [t.run.solver for t in self.trials if not t.follows]
        shortest = max(requested, min((costs[solver] for solver in slow), default=0) / COMFORTABLE)
        steps = [*_series(requested, -1), *_series(shortest, 1)]
        if fine := self.comparison.reference_step:  # It can judge only much longer steps.
            steps = [step for step in steps if step > 4 * fine]
        for step in sorted(steps, key=lambda step: abs(math.log(step / requested))):
            if 10 <= self._span / step <= MOST_STEPS:
                hopeful = [s for s in (slow if step > requested else wrong) if costs[s] <= step]
                yield step, [s for s in hopeful if self.spectrum.is_stable(s, step)]

    def _instance_settings(self, solver: str) -> dict[str, Any]:
        own = settings_for(solver, self.settings)
        return {key: value for key, value in own.items() if key not in ("stop", "interval")}


def best(trials: Sequence[Trial]) -> Trial | None:
    """Return the most accurate of the trials that leave half of the step free, if any does."""
    roomy = [trial for trial in trials if (trial.share or 0) <= COMFORTABLE]

    def rank(trial: Trial) -> tuple[float, float]:
        return max(trial.run.rms_error or 0, _NEGLIGIBLE), trial.times.median if trial.times else 0

    return min(roomy or trials, key=rank, default=None)


def _series(step: float, direction: int) -> list[float]:
    """Return the next steps of the series 1, 2, 5, 10 above a step, or below it."""
    power = math.floor(math.log10(step))
    values = [float(f"{digit}e{p}") for p in range(power - 4, power + 5) for digit in (1, 2, 5)]
    beyond = [value for value in values[::direction] if (value / step - 1) * direction > 1e-9]
    return beyond[:_OTHER_STEPS]
