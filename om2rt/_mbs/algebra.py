"""Vectors, poses and spatial algebra on values of the graph.

A spatial vector has six components, the angular part first, and refers to its frame's origin.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from om2rt._mbs.graph import Value, apply, call, is_zero, select, total

Vec: TypeAlias = tuple[Value, ...]
Mat: TypeAlias = tuple[Vec, ...]

ZERO: Vec = (0.0, 0.0, 0.0)
STILL: Vec = ZERO + ZERO
UNIT: Mat = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))


def add(a: Vec, b: Vec) -> Vec:
    return tuple(x + y for x, y in zip(a, b, strict=True))


def sub(a: Vec, b: Vec) -> Vec:
    return tuple(x - y for x, y in zip(a, b, strict=True))


def scale(a: Vec, factor: Value) -> Vec:
    return tuple(x * factor for x in a)


def dot(a: Sequence[Value], b: Sequence[Value]) -> Value:
    return total(x * y for x, y in zip(a, b, strict=True))


def cross(a: Vec, b: Vec) -> Vec:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def inverse(value: Value) -> Value:
    """Return one over a value. For the number zero that is NaN."""
    return apply("/", (1.0, value))


def norm(a: Vec) -> Value:
    """Return a length that is never quite zero, so that one can divide by it."""
    return call("sqrt", dot(a, a) + 1e-60)


def transposed(m: Mat) -> Mat:
    return tuple(zip(*m, strict=True))


def times(m: Mat, v: Vec) -> Vec:
    return tuple(dot(row, v) for row in m)


def product(a: Mat, b: Mat) -> Mat:
    columns = transposed(b)
    return tuple(times(columns, row) for row in a)


def skew(v: Vec) -> Mat:
    return (0.0, -v[2], v[1]), (v[2], 0.0, -v[0]), (-v[1], v[0], 0.0)


def turn(axis: Vec, sine: Value, cosine: Value) -> Mat:
    across = skew(axis)
    return tuple(
        tuple(
            axis[i] * axis[j] + cosine * (UNIT[i][j] - axis[i] * axis[j]) + sine * across[i][j]
            for j in range(3)
        )
        for i in range(3)
    )


def from_quaternion(q: Vec) -> Mat:
    """Return the rotation of (w, x, y, z), whatever its length."""
    w, v = q[0], q[1:]
    u = scale(v, 2.0 * inverse(dot(q, q)))
    across = skew(scale(u, w))
    return tuple(
        tuple(
            1.0 - (u[i - 1] * v[i - 1] + u[i - 2] * v[i - 2])
            if i == j
            else u[min(i, j)] * v[max(i, j)] + across[i][j]
            for j in range(3)
        )
        for i in range(3)
    )


def quaternion_of_vector(v: Vec) -> Vec:
    angle = norm(v)
    return call("cos", 0.5 * angle), *scale(v, call("sin", 0.5 * angle) / angle)


def quaternion_rate(q: Vec, spin: Vec) -> Vec:
    """`spin` is in the turning axes."""
    half = scale(spin, 0.5)
    return -dot(q[1:], half), *add(scale(half, q[0]), cross(q[1:], half))


def to_quaternion(m: Mat) -> Vec:
    """Return the unit quaternion with w >= 0, from the largest of its four multiples."""
    trace = m[0][0] + m[1][1] + m[2][2]
    axial = (m[2][1] - m[1][2], m[0][2] - m[2][0], m[1][0] - m[0][1])
    best: Vec = (1.0 + trace, *axial)
    size = best[0]
    for i in range(3):
        row = [m[i][j] + m[j][i] + (1.0 - trace if i == j else 0.0) for j in range(3)]
        larger = call("<", size, row[i])
        best = tuple(select(larger, a, b) for a, b in zip((axial[i], *row), best, strict=True))
        size = call("max", size, row[i])
    return scale(best, select(call("<", best[0], 0.0), -1.0, 1.0) / norm(best))


@dataclass(frozen=True)
class Pose:
    """Where an inner frame is in an outer one. The columns of `axes` are the inner axes."""

    origin: Vec = ZERO
    axes: Mat = UNIT

    def __matmul__(self, inner: Pose) -> Pose:
        return Pose(self.point(inner.origin), product(self.axes, inner.axes))

    def inverted(self) -> Pose:
        return Pose(scale(self.inward(self.origin), -1.0), transposed(self.axes))

    def relative_to(self, other: Pose) -> Pose:
        axes = product(transposed(other.axes), self.axes)
        return Pose(other.inward(sub(self.origin, other.origin)), axes)

    def point(self, inner: Vec) -> Vec:
        return add(self.origin, self.outward(inner))

    def outward(self, v: Vec) -> Vec:
        return times(self.axes, v)

    def inward(self, v: Vec) -> Vec:
        return times(transposed(self.axes), v)

    def motion_inward(self, m: Vec) -> Vec:
        return self.inward(m[:3]) + self.inward(at_point(m, self.origin))

    def force_outward(self, f: Vec) -> Vec:
        return wrench(self.origin, self.outward(f[3:]), self.outward(f[:3]))

    def inertia_outward(self, inertia: Mat) -> Mat:
        """Take any symmetric spatial inertia, rigid or articulated, to the outer frame."""
        a, b, c = (
            self._block_outward(tuple(row[j : j + 3] for row in inertia[i : i + 3]))
            for i, j in ((0, 0), (0, 3), (3, 3))
        )
        arm = skew(self.origin)
        moved = tuple(map(add, b, product(arm, c)))
        first, second = product(arm, transposed(b)), product(moved, arm)
        a = _mirrored(tuple(map(add, a, map(sub, first, second))))
        return tuple(map(tuple.__add__, a + transposed(moved), moved + c))

    def _block_outward(self, m: Mat) -> Mat:
        axial = (m[2][1], m[0][2], m[1][0])
        if m == tuple(scale(row, m[0][0]) for row in UNIT):
            return m
        if m == skew(axial):
            return skew(self.outward(axial))
        turned = product(product(self.axes, m), transposed(self.axes))
        return _mirrored(turned) if m == transposed(m) else turned


def _mirrored(m: Mat) -> Mat:
    return tuple(tuple(m[min(i, j)][max(i, j)] for j in range(len(m))) for i in range(len(m)))


def at_point(motion: Vec, point: Vec) -> Vec:
    return add(motion[3:], cross(motion[:3], point))


def wrench(point: Vec, force: Vec, torque: Vec = ZERO) -> Vec:
    return add(torque, cross(point, force)) + force


def cross_motion(v: Vec, m: Vec) -> Vec:
    return cross(v[:3], m[:3]) + add(cross(v[:3], m[3:]), cross(v[3:], m[:3]))


def rigid_inertia(mass: Value, centre: Pose, inertia: Mat) -> Mat:
    upper = tuple(row + ZERO for row in _mirrored(inertia))
    return centre.inertia_outward(upper + tuple(ZERO + scale(row, mass) for row in UNIT))


def inertial_force(inertia: Mat, velocity: Vec, acceleration: Vec) -> Vec:
    """Return the rate of a body's momentum."""
    h, spin = times(inertia, velocity), velocity[:3]
    turning = add(cross(spin, h[:3]), cross(velocity[3:], h[3:])) + cross(spin, h[3:])
    return add(times(inertia, acceleration), turning)


def without(inertia: Mat, column: Vec, gain: Vec) -> Mat:
    """Return `inertia - column gain'`, which is symmetric."""
    return _mirrored(
        tuple(
            tuple(x - column[i] * gain[j] if j >= i else 0.0 for j, x in enumerate(row))
            for i, row in enumerate(inertia)
        )
    )


def is_null(v: Vec) -> bool:
    return all(map(is_zero, v))
