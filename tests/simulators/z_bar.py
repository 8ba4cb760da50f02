"""The statics of the loader's linkage, from its drawing and by virtual work, without om2rt.

A point (x, z) is a complex number. Angles turn about +y, so a positive one lowers the tip.
"""

import cmath
import math

import numpy as np

A, B, C = 1.21 + 1.17j, 0.71 + 1.08j, 0.67 + 0.35j
LIFT_AREAS = 2 * math.pi / 4 * np.array([0.15**2, 0.15**2 - 0.09**2])
TILT_AREAS = math.pi / 4 * np.array([0.18**2, 0.18**2 - 0.1**2])


def pins(arm, bucket):
    """Return F, G, H, I, K and L, for the arm's angle and that of the bucket against the arm."""
    f, h, pin = (B + cmath.exp(-1j * arm) * x for x in (1.67, 1.96 + 0.62j, 3.05))
    k = pin + 0.4 * cmath.exp(1j * (math.radians(113) - arm - bucket))
    span = abs(k - h)
    crank = (k - h) / span * cmath.exp(-1j * math.acos((0.9**2 + span**2 - 0.8**2) / (1.8 * span)))
    return f, h - 0.9 * crank, h, h + 0.9 * crank, k, pin


def lengths(arm, bucket):
    f, g, *_ = pins(arm, bucket)
    return np.array([abs(f - C), abs(g - A)])


def energy(arm, bucket, payload, pitch):
    f, g, h, i, k, pin = pins(arm, bucket)
    floor = cmath.exp(-1j * (arm + bucket))
    lift, tilt = (f - C) / abs(f - C), (g - A) / abs(g - A)
    moment = 1500 * (B + 1.5 * cmath.exp(-1j * arm)) + 500 * h + 100 * (i + k) / 2
    moment += 3000 * (pin + 0.5 * floor) + payload * (pin + (0.65 + 0.1j) * floor)
    moment += 150 * (C + 0.6 * lift) + 100 * (f - 0.6 * lift)
    moment += 150 * (A + 0.6 * tilt) + 100 * (g - 0.5 * tilt)
    return 9.81 * (moment * cmath.exp(-1j * pitch)).imag


def forces(arm, bucket, payload, pitch):
    """Return the forces with which the lift and the tilt cylinders hold a pose."""
    pose, steps = np.array([arm, bucket]), 1e-6 * np.eye(2)
    work = [energy(*pose + d, payload, pitch) - energy(*pose - d, payload, pitch) for d in steps]
    return np.linalg.solve([lengths(*pose + d) - lengths(*pose - d) for d in steps], work)


def corners(arm, bucket):
    """Return the angles that are 0 or 180 degrees in a folded or a stretched pose."""
    f, g, h, i, k, pin = pins(arm, bucket)
    triangles = ((C, f, B), (A, g, h), (h, i, k), (i, k, pin))
    return [math.degrees(abs(cmath.phase((a - at) / (b - at)))) for a, at, b in triangles]
