"""A linear model of a motorcycle of Sharp's kind, from virtual work, which uses nothing of om2rt.

It has four rigid bodies, no suspension, and no force along the road. The coordinates are the side
displacement, the yaw, the roll, the steer and the rider's lean. x is forward, y left and z up.
"""

import numpy as np
from scipy.spatial.transform import Rotation

G, RAKE, TRAIL, DAMPER, BACK_RATE, BACK_DAMPER = 9.81, 0.47, 0.094, 6, 10e3, 85
X, Y, Z = np.eye(3)
YAW, ROLL, STEER, LEAN = 1, 2, 3, 4
COLUMN = np.array([-np.sin(RAKE), 0, np.cos(RAKE)])
HINGES = {  # an axis, and a point on it
    YAW: (Z, 0 * X),
    ROLL: (X, 0 * X),
    STEER: (COLUMN, (0.807 + TRAIL) * X),
    LEAN: (X, 0.8 * Z),
}
REAR, FRONT, RIDER = (YAW, ROLL), (YAW, ROLL, STEER), (YAW, ROLL, LEAN)


def tensor(xx, zz, xz=0.0, tilt=0.0):
    axes = Rotation.from_rotvec(-tilt * Y).as_matrix()
    return axes @ [[xx, 0, xz], [0, 0, 0], [xz, 0, zz]] @ axes.T


BODIES = [
    (REAR, 170.3, 0.438 * Z, tensor(7.43, 11.63, -7.4)),
    (REAR, 25, -0.62 * X + 0.33 * Z, tensor(0.4, 0.4)),
    (FRONT, 40.59, 0.6997 * X + 0.527 * Z, tensor(3.97, 0.91, tilt=RAKE)),
    (RIDER, 50, -0.28 * X + 1.2 * Z, tensor(1.96, 0.55, -0.26)),
]
# Place, radius, radius of the crown's middle line, spin inertia, load; the cornering, camber and
# aligning stiffnesses; the relaxation length.
WHEELS = [
    (FRONT, 0.807, 0.336, 0.2854, 0.58, 1219.9, 16619, 1368, 425, 0.211),
    (REAR, -0.628, 0.321, 0.2523, 1.06, 1584.7, 23470, 1559, 660, 0.224),
]


def rates(hinges, point):
    """Return a point's side speed and its body's angular velocity, for each coordinate's rate."""
    side, turn = np.eye(5)[0], np.zeros((3, 5))
    for k in hinges:
        axis, through = HINGES[k]
        side[k], turn[:, k] = np.cross(axis, point - through)[1], axis
    return side, turn


def moved(hinges, point, q):
    for k in reversed(hinges):
        axis, through = HINGES[k]
        point = through + Rotation.from_rotvec(q[k] * axis).apply(point - through)
    return point


def potential(q):
    """The work against gravity, the static loads of the tyres and the rider's back."""
    energy = sum(G * mass * moved(hinges, at, q)[2] for hinges, mass, at, _ in BODIES)
    for hinges, x, radius, ring, _, load, *_ in WHEELS:
        hub, beside = (moved(hinges, x * X + radius * Z + y * Y, q)[2] for y in (0, 1))
        energy -= load * (hub - ring * np.sqrt(1 - (beside - hub) ** 2))
    return energy + BACK_RATE * q[LEAN] ** 2 / 2


def stiffness(h=1e-3):
    def mixed(a, b):
        return potential(a + b) - potential(a - b) - potential(b - a) + potential(-a - b)

    return np.array([[mixed(a, b) for a in h * np.eye(5)] for b in h * np.eye(5)]) / (4 * h * h)


def state_matrix(speed):
    """Return A for the coordinates, their rates, and the side forces of the two tyres."""
    mass, a = np.zeros((5, 5)), np.zeros((12, 12))
    for hinges, m, at, inertia in BODIES:
        side, turn = rates(hinges, at)
        mass += m * np.outer(side, side) + turn.T @ inertia @ turn
    q, v = slice(0, 5), slice(5, 10)
    a[q, v], a[v, q], a[v, v] = np.eye(5), -stiffness(), -np.diag([0, 0, 0, DAMPER, BACK_DAMPER])
    for f, wheel in enumerate(WHEELS, 10):
        hinges, x, radius, _, spin, _, cornering, cambering, aligning, relaxation = wheel
        side, (camber, _, heading) = rates(hinges, x * X)
        a[v, v] += spin * speed / radius * (np.outer(camber, heading) - np.outer(heading, camber))
        # The part of the force that comes from side slip acts behind the contact.
        behind = aligning / cornering
        a[v, f] = side - behind * heading
        a[v, q] -= behind * cambering * np.outer(heading, camber)
        a[f, q], a[f, v], a[f, f] = (
            cornering * heading - cambering * camber,
            -cornering * side / speed,
            -1,
        )
        a[f] *= speed / relaxation
    a[v] = np.linalg.solve(mass, a[v])
    return a
