"""Times as users write them: a number of seconds, or a number with a unit such as `1ms`."""

from __future__ import annotations

import math
import re

from om2rt._errors import Error

# Seconds per unit, as a power of ten and a whole factor.
_UNITS = {
    "": (0, 1),
    "ns": (-9, 1),
    "us": (-6, 1),
    "\N{MICRO SIGN}s": (-6, 1),
    "\N{GREEK SMALL LETTER MU}s": (-6, 1),
    "ms": (-3, 1),
    "s": (0, 1),
    "sec": (0, 1),
    "min": (0, 60),
    "h": (0, 3600),
    "d": (0, 86400),
}
_TIME = re.compile(r"([-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+))(?:[eE]([-+]?[0-9]{1,4}))?\s*(\w*)")


def seconds(value: float | str, what: str) -> float:
    """Return a finite time in seconds. `what` names the setting in the error, as "--step" does."""
    try:
        number = _parse(value) if isinstance(value, str) else float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if isinstance(value, bool) or not math.isfinite(number):
        comma = " Use a decimal point." if isinstance(value, str) and "," in value else ""
        raise Error(
            f"{what} must be a time, not {value!r:.60}. Give seconds, such as 0.5, or add one of "
            f"the units ns, us, ms, s, min, h and d, as in 1ms.{comma}"
        )
    return number


def _parse(text: str) -> float:
    match = _TIME.fullmatch(text.strip())
    if not match or match[3] not in _UNITS:
        return math.nan
    power, factor = _UNITS[match[3]]
    # Shifting the exponent rounds once, so "0.07ms" is the same number as 7e-5.
    return float(f"{match[1]}e{int(match[2] or 0) + power}") * factor


def duration(time: float) -> str:
    """Return a length of time for people to read, such as "1.25 ms"."""
    rounded = float(f"{time:.3g}")
    if time == 0 or abs(rounded) >= 1:
        return f"{time:.0f} s" if abs(rounded) >= 100 else f"{time:.3g} s"
    for unit, size in (("ms", 1e-3), ("us", 1e-6)):
        if abs(rounded) >= size:
            return f"{time / size:.3g} {unit}"
    return f"{time / 1e-9:.3g} ns"
