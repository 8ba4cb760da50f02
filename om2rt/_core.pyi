"""The compiled instance. Its source is in wrappers/python/."""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias, final

from numpy.typing import NDArray

_Writes: TypeAlias = tuple[tuple[Slot, float | int | bool | bytes], ...]
# A scalar, or an array's slots, its shape, and what makes an empty array for it.
_Known: TypeAlias = Slot | tuple[tuple[Slot, ...], tuple[int, ...], Callable[[], NDArray[Any]]]

@final
class Slot:
    """Where one variable is kept."""

@final
class Module:
    """A model's loaded library. Failing to load raises OSError."""

    def __new__(cls, path: bytes, /) -> Module: ...
    @property
    def fingerprint(self) -> str: ...
    @property
    def string_size(self) -> int: ...
    @property
    def state_names(self) -> tuple[str, ...]: ...
    def slot(
        self, offset: int, type: int, stage: int, negated: bool, parameter: bool, quick: bool, /
    ) -> Slot: ...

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
    def _timed_steps(self, count: int, records: NDArray[Any], /) -> int:
        """Fill rows of two int64, a step's nanoseconds and events. Return how many were taken."""
    def _jacobian(self, matrix: NDArray[Any], /) -> None:
        """Fill a square matrix, whose rows are the derivatives and whose columns the states."""
    def _states(self) -> tuple[bytes, bytes]:
        """Return the states and their nominal values, as doubles."""
    def _save(self) -> bytes: ...
    def _load(self, snapshot: bytes, /) -> None: ...
    def _context(self) -> bytes: ...
