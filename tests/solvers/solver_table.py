"""Calls a solver's table of operations directly, on a problem written in Python.

This reaches what no model can arrange: a limit one rounding error away, or a point with no value.
"""

import ctypes as c
import math

import numpy as np

OK, RETRY = 0, 1
ONCE = 2**32 - 1
Reals = c.POINTER(c.c_double)
Indices = c.POINTER(c.c_uint32)
Derivatives = c.CFUNCTYPE(c.c_int, c.c_void_p, c.c_double, Reals, Reals)


class Effort(c.Structure):
    _fields_ = [
        ("steps", c.c_uint64),
        ("rejected_steps", c.c_uint64),
        ("evaluations", c.c_uint64),
        ("jacobians", c.c_uint64),
        ("newton_iterations", c.c_uint64),
        ("newton_cut", c.c_uint64),
        ("fast_states", c.c_uint64),
    ]


class Options(c.Structure):
    _fields_ = [
        ("max_newton_iterations", c.c_uint32),
        ("jacobian_every", c.c_uint32),
        ("fast_states", Indices),
        ("fast_state_count", c.c_size_t),
    ]


class Sparsity(c.Structure):
    _fields_ = [
        ("column_start", Indices),
        ("rows", Indices),
        ("colour", Indices),
        ("colour_count", c.c_uint32),
    ]


class Problem(c.Structure):
    _fields_ = [
        ("n", c.c_size_t),
        ("owner", c.c_void_p),
        ("derivatives", Derivatives),
        ("nominal", Reals),
        ("sparsity", Sparsity),
        ("tolerance", c.c_double),
        ("longest_step", c.c_double),
        ("effort", c.POINTER(Effort)),
        ("options", Options),
    ]


class Span(c.Structure):
    _fields_ = [
        ("t0", c.c_double),
        ("x0", Reals),
        ("dx0", Reals),
        ("limit", c.c_double),
        ("t1", c.c_double),
        ("x1", Reals),
        ("dx1", Reals),
        ("failure", c.c_char_p),
        ("culprit", c.c_ssize_t),
    ]


_COMMON = (c.c_void_p, c.POINTER(Problem))


class Table(c.Structure):
    _fields_ = [
        ("version", c.c_uint32),
        ("table_size", c.c_uint32),
        ("name", c.c_char_p),
        ("flags", c.c_uint32),
        ("order", c.c_int32),
        ("memory_size", c.CFUNCTYPE(c.c_size_t, c.POINTER(Problem))),
        ("create", c.CFUNCTYPE(c.c_int, *_COMMON)),
        ("destroy", c.CFUNCTYPE(None, c.c_void_p)),
        ("restart", c.CFUNCTYPE(c.c_int, *_COMMON, c.c_double, Reals, Reals)),
        ("step", c.CFUNCTYPE(c.c_int, *_COMMON, c.POINTER(Span))),
        ("interpolate", c.CFUNCTYPE(None, *_COMMON, c.POINTER(Span), c.c_double, Reals)),
    ]


def built_in_table(library, name):
    library.om2rt_builtin_solver.restype = c.POINTER(Table)
    return library.om2rt_builtin_solver(name.encode()).contents


def plugin_table(library, name):
    find = c.CDLL(str(library)).om2rt_plugin_solver
    find.restype = c.POINTER(Table)
    return find(name.encode()).contents


def reals(array):
    return array.ctypes.data_as(Reals)


def indices(values):
    return (c.c_uint32 * len(values))(*values)


def sparsity_of(pattern):
    """Lists a Boolean matrix by column, and colours it greedily."""
    starts, rows, colours, taken = [0], [], [], []
    for column in pattern.T:
        rows += np.flatnonzero(column).tolist()
        starts.append(len(rows))
        colour = next((i for i, t in enumerate(taken) if not (t & column).any()), len(taken))
        if colour == len(taken):
            taken.append(np.zeros_like(column))
        taken[colour] |= column
        colours.append(colour)
    return Sparsity(indices(starts), indices(rows), indices(colours), len(taken))


def make_problem(
    f,
    n,
    *,
    tolerance=1e-6,
    nominal=1.0,
    longest_step=math.inf,
    pattern=None,
    fast_states=None,
    **options,
):
    """`f(t, x)` gives the derivatives, or None where they have no value."""
    effort = Effort()
    if fast_states is not None:
        options |= {"fast_states": indices(fast_states), "fast_state_count": len(fast_states)}

    def derivatives(_owner, t, x, dx):
        effort.evaluations += 1
        try:
            values = f(t, x[:n])
        except (ArithmeticError, ValueError):
            return RETRY
        if values is None or not all(map(math.isfinite, values)):
            return RETRY
        for i, value in enumerate(values):
            dx[i] = value
        return OK

    return Problem(
        n=n,
        derivatives=Derivatives(derivatives),
        nominal=(c.c_double * n)(*np.broadcast_to(nominal, n)),
        sparsity=sparsity_of(np.ones((n, n), bool) if pattern is None else pattern),
        tolerance=tolerance,
        longest_step=longest_step,
        effort=c.pointer(effort),
        options=Options(**options),
    )


class StepFailed(Exception):
    def __init__(self, span):
        self.failure = span.failure and span.failure.decode()
        self.culprit = span.culprit
        super().__init__(f"{self.failure} at {span.t0!r}, state {span.culprit}")


class Run:
    """A variable-step solver at work. Every step is checked against the table's contract."""

    def __init__(self, table, f, x, t=0.0, **settings):
        self.table, self.f = table, f
        self.latest_time = -math.inf
        self.problem = make_problem(self._observe, len(x), **settings)
        self.effort = self.problem.effort.contents
        self.move_to(np.zeros(table.memory_size(self.problem), np.uint8))
        if table.create:
            assert table.create(self.memory, self.problem) == OK
        self.restart(t, x)

    def __del__(self):
        if self.table.destroy:
            self.table.destroy(self.memory)

    def _observe(self, t, x):
        self.latest_time = max(self.latest_time, t)
        return self.f(t, x)

    def move_to(self, block):
        """Goes on with a copy of the block, at a new and aligned address."""
        room = np.zeros(len(block) + 64, np.uint8)
        self.block = room[-room.ctypes.data % 64 :][: len(block)]
        self.block[:] = block
        self.memory = self.block.ctypes.data

    def restart(self, t, x):
        self.t, self.x = t, np.array(x, float)
        self.dx = np.array(self.f(t, list(x)), float)
        if restart := self.table.restart:
            assert restart(self.memory, self.problem, t, reals(self.x), reals(self.dx)) == OK

    def step(self, limit):
        x1 = np.full_like(self.x, np.nan)
        self.span = Span(t0=self.t, x0=reals(self.x), limit=limit, x1=reals(x1))
        self.latest_time = -math.inf
        if self.table.step(self.memory, self.problem, self.span) != OK:
            raise StepFailed(self.span)
        assert self.t < self.span.t1 <= limit
        assert self.latest_time <= limit
        assert np.isfinite(x1).all()
        self.x0, self.t, self.x = self.x, self.span.t1, x1

    def interpolate(self, t):
        x = np.full_like(self.x, np.nan)
        self.table.interpolate(self.memory, self.problem, self.span, t, reals(x))
        return x

    def to(self, stop, *, limit=None, most_steps=50_000):
        """The solution at `stop`. By default that is also the limit."""
        for _ in range(most_steps):
            self.step(stop if limit is None else limit)
            if self.t >= stop:
                return self.x if self.t == stop else self.interpolate(stop)
        raise AssertionError(f"still at {self.t!r} after {most_steps} steps")


class FixedRun(Run):
    """A fixed-step solver at work. Its effort leaves out the evaluation between two steps."""

    def attempt(self, limit):
        """Returns the status of a step, and stays where it is."""
        self.x1 = np.full_like(self.x, np.nan)
        self.span = Span(self.t, reals(self.x), reals(self.dx), limit, x1=reals(self.x1))
        self.latest_time = -math.inf
        status = self.table.step(self.memory, self.problem, self.span)
        assert self.latest_time <= limit
        return status

    def step(self, limit):
        if self.attempt(limit) != OK:
            raise StepFailed(self.span)
        assert self.span.t1 == limit
        self.x0, self.dx0 = self.x, self.dx
        self.t, self.x, self.dx = limit, self.x1, np.array(self.f(limit, list(self.x1)), float)
        self.span.dx1 = reals(self.dx)

    def steps(self, count, h):
        """Returns the states after each of so many steps."""
        rows = []
        for t in self.t + h * np.arange(1, count + 1):
            self.step(float(t))
            rows.append(self.x)
        return np.array(rows)
