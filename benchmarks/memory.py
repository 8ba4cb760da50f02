"""Measuring memory."""

from __future__ import annotations

import contextlib
import ctypes
import threading
from typing import Self

import psutil  # type: ignore[import-untyped]

_PAUSE = 0.025  # seconds between samples


class Watch:
    """Samples the sum of the resident memory of the programs that are started in a block."""

    def __init__(self) -> None:
        self.peak = 0  # bytes
        self._earlier = set(psutil.Process().children(recursive=True))
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._sample, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._thread.join()

    def _sample(self) -> None:
        while not self._done.wait(_PAUSE):
            total = 0
            for process in set(psutil.Process().children(recursive=True)) - self._earlier:
                with contextlib.suppress(psutil.Error):
                    total += process.memory_info().rss
            self.peak = max(self.peak, total)


class _Heap(ctypes.Structure):
    """glibc's `struct mallinfo2`."""

    _fields_ = tuple(
        (name, ctypes.c_size_t)
        for name in (
            *("arena", "ordblks", "smblks", "hblks", "hblkhd"),
            *("usmblks", "fsmblks", "uordblks", "fordblks", "keepcost"),
        )
    )


def heap_in_use() -> int:
    """Return the bytes that this process has from `malloc`."""
    mallinfo = ctypes.CDLL(None).mallinfo2
    mallinfo.restype = _Heap
    heap = mallinfo()
    return int(heap.uordblks + heap.hblkhd)
