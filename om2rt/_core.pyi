"""The compiled instance and host. Their source is in wrappers/python/."""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias, final

from numpy.typing import NDArray

_Writes: TypeAlias = tuple[tuple[Slot, float | int | bool | bytes], ...]
# A scalar, or an array's slots, its shape, and what makes an empty array for it.
_Known: TypeAlias = Slot | tuple[tuple[Slot, ...], tuple[int, ...], Callable[[], NDArray[Any]]]

@final
class Slot:
    """Where one variable is kept."""

class Module:
    """A model's loaded library. Failing to load raises OSError."""

    def __new__(cls, path: bytes, /) -> Module: ...
    @property
    def fingerprint(self) -> str: ...
    @property
    def string_size(self) -> int: ...
    @property
    def state_names(self) -> tuple[str, ...]: ...
    def instance_size(self, solver: Solver, /) -> int: ...
    def slot(
        self, offset: int, type: int, stage: int, negated: bool, parameter: bool, quick: bool, /
    ) -> Slot: ...

@final
class Extension(Module):
    """A module with formulas around it. wrappers/extension/extension.h explains the parts."""

    def __new__(
        cls,
        inner: Module | None,
        name: bytes,
        fingerprint: bytes,
        sizes: tuple[int, int, int, int, int],  # context, head, nominals, states, indicators
        inputs_need_event: bool,
        sparsity: tuple[bytes, bytes, bytes, int],
        programs: tuple[bytes, ...],
        texts: tuple[bytes, ...],
        presets: bytes,
        tables: tuple[tuple[bytes, ...], tuple[bytes, ...]],
        /,
    ) -> Extension: ...
    @staticmethod
    def measure(inner: Module | None, /) -> tuple[int, int, bytes | None, bytes | None]:
        """Return the size of the context, the count of indicators, and the sparsity by column."""

    @staticmethod
    def look_up(points: bytes, two: bool, way: tuple[int, int, int], pairs: bytes, /) -> bytes:
        """Return a table's values at some pairs of inputs."""

@final
class Solver:
    """A solver that is built in, or from a plug-in library. Failing to load raises OSError."""

    def __new__(cls, name: str, library: bytes = ..., /) -> Solver: ...

class Instance:
    """A subclass supplies `_get`, `_set`, `_assign`, `_count_steps` and `_tell` for rare work."""

    @property
    def time(self) -> float: ...
    @property
    def terminated(self) -> str | None: ...
    @property
    def statistics(self) -> dict[str, int]: ...
    def __getitem__(self, name: str, /) -> Any: ...
    def __setitem__(self, name: str, value: Any, /) -> None: ...
    def update(self, values: Mapping[str, Any], /) -> None: ...
    def step(self) -> None: ...
    def advance(self, duration: float | str, /) -> None: ...
    def _open(
        self,
        module: Module,
        solver: Solver,
        start: float,
        step: float,
        tolerance: float,
        max_events: int,
        max_event_iterations: int,
        max_newton_iterations: int,
        jacobian_every: int,
        fast_states: bytes | None,
        arena: int,
        tables: tuple[tuple[Slot, bytes, bytes], ...],
        slots_by_name: dict[str, _Known],
        /,
    ) -> None: ...
    def _start(self, values: _Writes, /) -> None: ...
    def _read(self, slot: Slot, /) -> float | int | bool | str: ...
    def _write(self, values: _Writes, /) -> None: ...
    def _run(
        self,
        stop: float,
        interval: float,
        columns: tuple[Slot, ...],
        rows: bytearray,
        expected_size: int,
        size_limit: int,
        progress: Callable[[float], object] | None,
        /,
    ) -> None: ...
    def _batch(
        self,
        shared: _Writes,
        varied: tuple[Slot, ...],
        count: int,
        values: NDArray[Any],
        stop: float,
        interval: float,
        times: bytes,
        columns: tuple[Slot, ...],
        keeps_all: bool,
        timeout: float,
        cancel: bytearray,
        /,
    ) -> tuple[bytes, bytes, bytes]:
        """Make the first few of `count` runs, and return the three piles of batch.c."""
    def _timed_steps(self, count: int, records: NDArray[Any], /) -> int:
        """Fill rows of two int64, a step's nanoseconds and events. Return how many were taken."""
    def _jacobian(self, matrix: NDArray[Any], /) -> None:
        """Fill a square matrix, whose rows are the derivatives and whose columns the states."""
    def _evaluate(
        self,
        inputs: tuple[Slot, ...],
        outputs: tuple[Slot, ...],
        count: int,
        points: NDArray[Any],
        answers: NDArray[Any],
        /,
    ) -> str:
        """Answer the points as in linearise.h, and return why the last NaN among them is one."""
    def _states(self) -> tuple[bytes, bytes]:
        """Return the states and their nominal values, as doubles."""
    def _save(self) -> bytes: ...
    def _load(self, snapshot: bytes, /) -> None: ...
    def _context(self) -> bytes: ...

# A module's index or -1, an index, and a value.
_Item: TypeAlias = tuple[int, int] | tuple[int, int, float]
# The name, unit, description, type, start, min, max and `through` of an om2rt_signal.
_Signal: TypeAlias = tuple[str, str, str, int, float, float, float, str]

@final
class Tap:
    """Rows of doubles on their way out of a host. One thread at a time drains it."""

    def drain(self) -> bytes: ...
    def set_every(self, ticks: int, /) -> None: ...
    def lost(self) -> int: ...

@final
class Host:
    """wrappers/host/host.h says what the numbers mean. Indices are trusted."""

    def __new__(
        cls,
        values: bytes,
        counts: tuple[int, int, int],
        workers: int,
        start: float,
        step: float,
        last_tick: int,
        /,
    ) -> Host: ...
    @staticmethod
    def describe(
        library: bytes, /
    ) -> tuple[str, str, int, int, int, list[_Signal], list[_Signal], list[_Signal]]:
        """Return the name, description, three flags (external, `wait`, `stop`) and signals."""
    @staticmethod
    def lock_memory(lock: bool, /) -> None: ...
    def add(
        self,
        kind_or_library: bytes,
        name: bytes,
        firsts: tuple[int, int, int],
        counts: tuple[int, int, int],
        texts: tuple[bytes, ...],
        setup: bytes,
        period: int,
        substeps: int,
        worker: int,
        /,
    ) -> None:
        """`firsts` and `counts` are those of the inputs, the outputs and the parameters."""
    def bind_model(
        self,
        module: int,
        instance: Instance,
        inputs: tuple[Slot, ...],
        outputs: tuple[Slot, ...],
        variables: tuple[Slot, ...],
        /,
    ) -> None: ...
    def set_start_values(self, module: int, instance: Instance, values: _Writes, /) -> None:
        """The caller keeps `values` alive until it sets others."""
    def tap(self, kind: int, columns: tuple[_Item, ...], every: int, rows: int, /) -> Tap: ...
    def open(
        self,
        starting: tuple[tuple[float, ...], ...],
        exchanging: tuple[tuple[float, ...], ...],
        safe: tuple[_Item, ...],
        taps: tuple[Tap, ...],
        clock: tuple[float, int, int, int, float, float, bool],
        replays: bool,
        feed: bytes,
        /,
    ) -> None: ...
    def command(
        self,
        kind: int,
        patience: float,
        /,
        *,
        items: tuple[_Item, ...] = ...,
        number: int = ...,
        real: float = ...,
        subject: object = ...,
    ) -> tuple[int, float, int, list[float], str | None] | None:
        """Return the cycle, the time, `done`, what was read and any refusal, if taken."""
    def status(self) -> tuple[int, int, int, int, int, str]:
        """Return the phase, tick, cycle, overruns, missed triggers and message."""
    def timing(self) -> tuple[bytes, bytes]:
        """Return the histograms of the step time and of the lateness."""
    def notes(self) -> list[tuple[list[str], int, int, int]]:
        """Return each module's new lines, lost lines, late steps, and whether it is in a call."""
    def sprung(self, trap: int, /) -> tuple[float, float] | None: ...
    def next_request(
        self, module: int, seconds: float, /
    ) -> tuple[int, int, float, float, bytes] | None:
        """Return whether to restart and to stop, the time, the step, and the values given."""
    def answer(self, module: int, status: int, outputs: bytes, message: bytes, /) -> None: ...
    def motion(self, module: int, order: int, /) -> tuple[str | None, bytes, str, bool, int] | None:
        """Return any refusal, the platform's outputs, cause, latch and thread, if it is open."""
    @staticmethod
    def hexapod_is_stiff(sizes: bytes, /) -> bool: ...
    def thread_ids(self) -> list[int]: ...
    def abandon(self) -> None: ...
    def close(self) -> None:
        """No other thread may be in a call."""

def lines(array: bytes, width: int, ending: bytes, /) -> bytes:
    """Break a flat JSON array into lines of `width` numbers. Whole numbers lose their ".0"."""
