"""The compiled instance. Its source is in wrappers/python/."""

from collections.abc import Callable
from typing import Any, TypeAlias, final

_Writes: TypeAlias = tuple[tuple[Slot, float | int | bool | bytes], ...]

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
    def slot(
        self, offset: int, type: int, stage: int, negated: bool, parameter: bool, quick: bool, /
    ) -> Slot: ...

@final
class Solver:
    """A solver that is built in, or from a plug-in library. Failing to load raises OSError."""

    def __new__(cls, name: str, library: bytes = ..., /) -> Solver: ...

class Instance:
    """A subclass supplies `_get`, `_set`, `_count_steps` and `_tell` for all that is rare."""

    @property
    def time(self) -> float: ...
    @property
    def terminated(self) -> str | None: ...
    @property
    def statistics(self) -> dict[str, int]: ...
    def __getitem__(self, name: str, /) -> Any: ...
    def __setitem__(self, name: str, value: Any, /) -> None: ...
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
        arena: int,
        tables: tuple[tuple[Slot, bytes, bytes], ...],
        slots_by_name: dict[str, Slot],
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
    def _save(self) -> bytes: ...
    def _load(self, snapshot: bytes, /) -> None: ...
    def _context(self) -> bytes: ...
