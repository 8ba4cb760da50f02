"""The solvers of loops, delay and transport, compiled by themselves and called through ctypes."""

import ctypes as c
import functools
import os
import subprocess
import tempfile
import weakref
from pathlib import Path

import numpy as np

from om2rt._toolchain.tools import find_compiler

HERE = Path(__file__).parent
WRAPPERS = HERE.parents[2] / "wrappers"
INITIAL, EVENT, STEPPING, READING = range(4)
SANITIZE = "OM2RT_TEST_SANITIZE_LOOPS"

Reals = c.POINTER(c.c_double)
Residual = c.CFUNCTYPE(c.c_int, c.c_void_p, c.c_void_p, Reals, Reals, Reals)
_TYPES = {"p": c.c_void_p, "d": c.c_double, "i": c.c_int, "n": c.c_size_t, "s": c.c_char_p}
_SIGNATURES = """
    p work_new n, - work_free p, - work_set pdi, i work_refuse ps, s work_message p,
    s work_note pn, n work_fallbacks p, n loop_memory n, n delay_size -, n transport_size -,
    i solve_again pppppp, i om2rt_solve_from ppppp, i om2rt_solve_linear pinpp,
    - om2rt_loop_remember npdp, - om2rt_loop_recall npp,
    d om2rt_delayed ppdd, i om2rt_delay_store pipddd, - om2rt_delay_pass ppd,
    d om2rt_delay_next_jump p, i om2rt_transport_start pipnpp, d om2rt_transported ppidddi,
    i om2rt_transport_store pipdddi, - om2rt_transport_pass pdi, d om2rt_transport_margin pd
"""


@functools.cache
def library():
    stems = ("loops", "newton", "linear", "nonlinear", "delay", "transport", "report")
    sources = [path for stem in stems for path in (WRAPPERS / "support").glob(f"{stem}*.c")]
    flags = ["-std=gnu99", "-O1", "-g", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC"]
    if os.environ.get(SANITIZE):
        flags += ["-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]
    with tempfile.TemporaryDirectory() as folder:
        command = [*find_compiler(), *flags, f"-I{WRAPPERS}", f"-I{WRAPPERS}/include"]
        command += [HERE / "loop_driver.c", *sources, "-lm", "-o", f"{folder}/loops.so"]
        subprocess.run(command, check=True, env={**os.environ, "LD_PRELOAD": ""})
        loaded = c.CDLL(f"{folder}/loops.so")
    for signature in _SIGNATURES.split(","):
        result, name, arguments = signature.split()
        function = getattr(loaded, name)
        function.restype = _TYPES.get(result)
        function.argtypes = [_TYPES[letter] for letter in arguments.strip("-")]
    return loaded


class Fault(Exception):
    """A status other than OM2RT_OK, with its message. A residual raises it to refuse a point."""


class Work:
    def __init__(self, n=1):
        self.c = library()
        self.w = self.c.work_new(n)
        weakref.finalize(self, self.c.work_free, self.w)

    def at(self, time, phase):
        self.c.work_set(self.w, time, phase)
        return self.w

    def check(self, status):
        if status:
            assert status == 1
            raise Fault(self.c.work_message(self.w).decode())

    def notes(self):
        return [text.decode() for i in range(16) if (text := self.c.work_note(self.w, i))]


def solve_linear(matrix, b):
    work, a, x = Work(), np.array(matrix, float, order="C"), np.array(b, float)
    work.check(work.c.om2rt_solve_linear(work.at(0.5, STEPPING), 0, len(x), a.ctypes, x.ctypes))
    return x


class _Loop(c.Structure):
    _fields_ = (
        ("n", c.c_size_t),
        ("residual", Residual),
        ("has_jacobian", c.c_int),
        ("site", c.c_int),
        ("names", c.POINTER(c.c_char_p)),
    )


def complex_step(f):
    """Return the exact Jacobian of an analytic f(x, t)."""
    return lambda x, t: np.array([np.imag(f(x + 1e-100j * e, t)) for e in np.eye(len(x))]).T * 1e100


class Loop(Work):
    """The equations f(x, t) = 0. `evaluations` counts the calls of the residual."""

    def __init__(self, f, n, jacobian=None, nominal=1.0, low=-np.inf, high=np.inf):
        super().__init__(n)
        self.n, self.time, self.evaluations = n, 0.0, 0
        self.memory = np.zeros(self.c.loop_memory(n))
        self._f, self._jacobian, self._raised = f, jacobian, None
        self._scales = np.concatenate([np.full(n, part, float) for part in (nominal, low, high)])
        names = (c.c_char_p * n)(*(f"x[{i + 1}]".encode() for i in range(n)))
        self._loop = _Loop(n, Residual(self._residual), jacobian is not None, 0, names)

    def _residual(self, w, known, x, r, jacobian):
        self.evaluations += 1
        n = self.n
        try:
            point = np.array(x[:n])
            np.ctypeslib.as_array(r, (n,))[:] = self._f(point, self.time)
            if jacobian:
                np.ctypeslib.as_array(jacobian, (n, n))[:] = self._jacobian(point, self.time)
        except Fault as fault:
            return self.c.work_refuse(w, str(fault).encode())
        except Exception as error:  # it cannot pass through the C
            self._raised = error
            return 1
        return 0

    def _call(self, function, time, phase, *arrays):
        self.time = time
        pointers = (array.ctypes for array in (self._scales, *arrays))
        with np.errstate(all="ignore"):
            status = function(self.at(time, phase), c.byref(self._loop), None, *pointers)
        if self._raised:
            raise self._raised
        self.check(status)
        return arrays[-1]

    def solve(self, guess, time=0.0, phase=INITIAL):
        """Run the careful solver, and remember the solution."""
        self.guess = np.full(self.n, guess, float)
        x = self._call(self.c.om2rt_solve_from, time, phase, self.guess)
        self.c.om2rt_loop_remember(self.n, self.memory.ctypes, time, x.ctypes)
        return x

    def again(self, time, phase=STEPPING):
        return self._call(self.c.solve_again, time, phase, self.memory, np.full(self.n, np.nan))

    @property
    def fallbacks(self):
        return self.c.work_fallbacks(self.w)


class Delay(Work):
    def __init__(self, delay, longest=None):
        super().__init__()
        self.delay, self.longest = delay, longest or delay
        self.block = np.zeros(self.c.delay_size(), np.uint8)
        self.d = self.block.ctypes.data

    def value(self, time, now=np.nan, phase=STEPPING):
        return self.c.om2rt_delayed(self.at(time, phase), self.d, now, self.delay)

    def store(self, time, now):
        w = self.at(time, STEPPING)
        self.check(self.c.om2rt_delay_store(w, 0, self.d, now, self.delay, self.longest))

    def event(self, time, before, after):
        self.store(time, before)
        self.store(time, after)
        self.c.om2rt_delay_pass(self.at(time, EVENT), self.d, self.delay)

    @property
    def next_event(self):
        return self.c.om2rt_delay_next_jump(self.d) + self.delay


class Transport(Work):
    def __init__(self, points=None, values=None):
        super().__init__()
        self.block = np.zeros(self.c.transport_size(), np.uint8)
        self.p = self.block.ctypes.data
        if points is not None:
            self.start(points, values)

    def start(self, points, values):
        arrays = [np.array(points, float), np.array(values, float)]
        w, pointers = self.at(0, INITIAL), (array.ctypes for array in arrays)
        self.check(self.c.om2rt_transport_start(w, 0, self.p, len(points), *pointers))

    def ends(self, x, positive, in0=np.nan, in1=np.nan, phase=STEPPING):
        w = self.at(0, phase)
        return [self.c.om2rt_transported(w, self.p, end, in0, in1, x, positive) for end in (0, 1)]

    def out(self, x, positive, phase=STEPPING):
        return self.ends(x, positive, phase=phase)[int(positive)]

    def store(self, x, positive, value):
        """The other inlet's value is not a number, since it must not matter."""
        inputs = (value, np.nan) if positive else (np.nan, value)
        w = self.at(0, STEPPING)
        self.check(self.c.om2rt_transport_store(w, 0, self.p, *inputs, x, positive))

    def end_event(self, x, positive, value):
        self.store(x, positive, value)
        self.c.om2rt_transport_pass(self.p, x, positive)

    def margin(self, x):
        return self.c.om2rt_transport_margin(self.p, x)
