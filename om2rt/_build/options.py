"""The choices that shape a module."""

from __future__ import annotations

import numbers
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from om2rt._errors import Error, nearest

Scalar = bool | int | float | str
Value = Scalar | list["Value"]

MOST_DIMENSIONS = 16
INTERFACES = {"me": "model exchange", "cs": "co-simulation"}


@dataclass(frozen=True)
class Options:
    """All are JSON values, and part of the cache's key."""

    parameters: dict[str, Value] = field(default_factory=dict)  # applied as modifiers
    freeze: bool = False
    keep: tuple[str, ...] = ()
    without: tuple[str, ...] = ()  # passes of the optimiser
    interface: str | None = None  # of an FMU
    isolate: bool = False
    show: tuple[str, ...] | None = None  # unless it is None, the build is for a protected export
    open: tuple[str, ...] = ()  # patterns of the variables that take imports

    @staticmethod
    def of(
        *,
        parameters: Mapping[str, object] | None = None,
        freeze: bool = False,
        keep: Iterable[str] = (),
        without: Iterable[str] = (),
        interface: str | None = None,
        isolate: bool = False,
        show: Iterable[str] | None = None,
        open: Iterable[str] = (),
    ) -> Options:
        """Take options as users give them, with NumPy's values or a lone pattern."""
        if not isinstance(parameters, Mapping | None):
            raise Error("parameters must map names to values, as in {'k': 2}.")
        if interface not in (None, *INTERFACES):
            raise Error(f"interface takes {' or '.join(INTERFACES)}, not {interface!r:.60}.")
        return Options(
            {str(name): _plain(name, value, 0) for name, value in (parameters or {}).items()},
            bool(freeze),
            (keep,) if isinstance(keep, str) else tuple(keep),
            passes(without),
            interface,
            bool(isolate),
            show=None if show is None else tuple(show),
            open=_patterns(open),
        )


def _patterns(given: Iterable[str]) -> tuple[str, ...]:
    patterns = (
        tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)
    )
    if not all(isinstance(pattern, str) for pattern in patterns):
        raise Error(f'open takes patterns such as "valve.*", not {given!r:.60}.')
    return patterns


def passes(names: Iterable[str]) -> tuple[str, ...]:
    """Return the optimiser's passes that are named, in its order. "all" names every one."""
    given = {names} if isinstance(names, str) else set(names)
    if not given:
        return ()
    from om2rt._translate.request import PASSES

    for name in sorted(given - {"all", *PASSES}):
        raise Error(
            f"There is no pass {name}.{nearest(name, PASSES)} "
            f"The passes are {', '.join(PASSES)}, or all."
        )
    return tuple(name for name in PASSES if name in given or "all" in given)


def _plain(name: str, value: object, depth: int) -> Value:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, numbers.Real):
        return float(value)
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, Sequence) and not isinstance(value, bytes) and depth < MOST_DIMENSIONS:
        return [_plain(name, item, depth + 1) for item in value]
    raise Error(
        f"The value of {name} must be a number, a Boolean, text, or an array of these with at "
        f"most {MOST_DIMENSIONS} dimensions."
    )
