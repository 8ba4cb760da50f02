"""The stand-ins' C, compiled on its own and called through ctypes."""

import ctypes
import functools
import os
import subprocess
import sys
import tempfile
from ctypes import byref, c_char_p, c_double, c_int, c_size_t, c_void_p
from pathlib import Path

import numpy as np

WRAPPERS = Path(__file__).parents[2] / "wrappers"
TIME, ONE_INPUT, TWO_INPUTS = range(3)
LINEAR, AKIMA, CONSTANT, FRITSCH_BUTLAND, STEFFEN, MODIFIED_AKIMA = range(1, 7)
SMOOTH = (AKIMA, FRITSCH_BUTLAND, STEFFEN, MODIFIED_AKIMA)
HOLD, EXTEND, PERIODIC, CLOSED = range(1, 5)
ALWAYS, AT_JUMPS, NO_EVENTS = range(1, 4)
NEVER = sys.float_info.max


class Refused(Exception):
    """The C has thrown."""


@functools.cache
def folder():
    return tempfile.TemporaryDirectory(prefix="om2rt-tables-")


@functools.cache
def library():
    support = WRAPPERS / "support"
    names = (
        "noise.c",
        "report.c",
        "builtin_inflate.c",
        "builtin_path.c",
        "builtin_print.c",
        "builtin_system.c",
    )
    sources = [Path(__file__).with_name("harness.c"), *support.glob("table*.c")]
    sources += [support / name for name in names]
    path = Path(folder().name, "stand_ins.so")
    command = [os.environ.get("CC", "cc"), "-std=gnu99", "-O1", "-shared", "-fPIC", "-o", path]
    command += ["-Wall", "-Wextra", "-Werror", *os.environ.get("CFLAGS", "").split()]
    command += [f"-I{WRAPPERS}", f"-I{WRAPPERS / 'include'}", *sources, "-lm", "-ldl"]
    subprocess.run(command, check=True)
    return load(path)


def load(path):
    code = ctypes.CDLL(str(path))
    code.create.restype = c_void_p
    code.take_note.restype = c_char_p
    return code


def checked(code, result):
    if not result:
        message = ctypes.string_at(ctypes.addressof(c_int.in_dll(code, "report")))
        raise Refused(message.decode(errors="replace"))
    return result


class Table:
    def __init__(
        self,
        kind,
        cells=((),),
        smoothness=LINEAR,
        extrapolation=EXTEND,
        *,
        outputs=(2,),
        file="NoName",
        name="NoName",
        start=0.0,
        shift=0.0,
        events=ALWAYS,
        delimiter=",",
        header=0,
        code=None,
    ):
        self.handle, self.kind, self.code = None, kind, code or library()
        cells = np.array(cells, dtype=float, order="C")
        handle = self.code.create(
            *(kind, os.fsencode(file), name.encode(), cells.ctypes, *map(c_size_t, cells.shape)),
            *((c_int * len(outputs))(*outputs), c_size_t(len(outputs)), smoothness, extrapolation),
            *(c_double(start), c_double(shift), events, delimiter.encode(), header),
        )
        self.handle = c_void_p(checked(self.code, handle))
        self.notes = [note.decode() for note in iter(self.code.take_note, None)]

    def __del__(self):
        if self.handle:
            self.code.destroy(self.kind, self.handle)

    def __call__(self, *arguments, order=0, output=1):
        """Look up a value or derivative. The arguments are those of the library's function."""
        y, values = c_double(), (c_double * 6)(*arguments)
        done = self.code.look_up(self.kind, self.handle, output, order, values, byref(y))
        checked(self.code, done)
        return y.value

    def next_event(self, t):
        time = c_double()
        checked(self.code, self.code.next_event(self.handle, c_double(t), byref(time)))
        return time.value

    def limits(self):
        """Return the least and the greatest point of each input."""
        u = (c_double * 4)()
        self.code.limits(self.kind, self.handle, u)
        return [(u[0], u[2]), (u[1], u[3])][: 1 + (self.kind == TWO_INPUTS)]
