"""The Bombardier Iltis on level ground, from the nominal pose to rest. x is forward and z up.

The benchmark is that of Frik, Leister and Schwartz, Vehicle System Dynamics 22 (1993) 215-253, with
the data of the Robotran model in ovankerm/IAVSD_ILTIS. Its tyres here push only upward.

om2rt simulate iltis.py --record sink --record pitch --record "*_load" --plot iltis.png
"""

import numpy as np
import sympy

from om2rt import mbs

mechanism = m = mbs.Mechanism("Iltis")
m.experiment(stop=10)

HEIGHT = 0.57  # of the cabin's centre of mass, from which all points are given
cabin = m.body("cabin", 1260, inertia=(130, 1620, 1670))
ride = m.joint("ride", m.world.frame((0, 0, HEIGHT)), cabin, "Tx Ty Tz Rz Ry Rx", q=[0] * 6)
m.shape("box", cabin.frame((0, 0, 0.1)), (3.4, 1.0, 0.5), colour="olive")


def elastic(length):
    return -4.0092e6 + 2.8397e7 * length - 6.7061e7 * length**2 + 5.2796e7 * length**3


def viscous(v):
    return sympy.Piecewise(
        (-416.42 + 1844.3 * v, v < -0.2),
        (9945.627 * v + 33955.72 * v**2 - 59832.25 * v**3 - 395651 * v**4, v <= 0.21),
        (1919.1638 + 1634.727 * v, True),
    )


def corner(name, x, x_damper, x_rod, side, radius):
    def point(x, y, z):
        return np.array((x, side * y, z))

    centre, pivot, ball = point(x, 0.615, -0.214), point(x, 0.259, -0.268), point(x, 0.572, -0.341)
    leaf_root, leaf_end = point(x, 0.1585, 0.03), point(x, 0.488, -0.039)
    rack, lever = point(x_rod, 0.07, 0.03), point(x_rod, 0.448, -0.039)

    # In the nominal pose all bodies have the cabin's frame.
    arm = m.body(f"{name}_arm", 6, (pivot + ball) / 2, (0.052099, 0.023235, 0.068864))
    wheel = m.body(f"{name}_wheel", 57.35, centre, (1.2402, 1.908, 1.2402))
    m.revolute(f"{name}_pivot", cabin.frame(pivot), arm.frame(pivot), "x", q=0)
    m.joint(f"{name}_ball", arm.frame(ball), wheel.frame(ball), "Rx Ry Rz")

    # The leaf spring guides the carrier like a massless link on a hinge.
    leaf = m.body(f"{name}_leaf")
    m.revolute(f"{name}_root", cabin.frame(leaf_root), leaf.frame(leaf_root), "x")
    tip = leaf.frame(leaf_end)
    m.loop(f"{name}_eye", tip, wheel.frame(leaf_end))
    m.rod(f"{name}_tie", cabin.frame(rack), wheel.frame(lever), np.linalg.norm(lever - rack))

    rise = m.sensor(f"{name}_tip", "position", tip, cabin.frame(leaf_end), output=False)[2]
    push = 35906 * (0.076 + rise) + 1e7 * sympy.Max(rise - 0.07, 0)
    m.force(tip, (0, 0, -push), axes=cabin, reaction=cabin)

    ends = cabin.frame(point(x_damper, 0.297, 0.062)), arm.frame(point(x_damper, 0.5, -0.329))
    m.spring(f"{name}_damper", *ends, stiffness=elastic, damping=viscous)

    hub = wheel.frame(centre)
    height = m.sensor(f"{name}_hub", "position", hub, output=False)[2]
    load = m.output(f"{name}_load", 460000 * sympy.Max(radius - height, 0), "N")
    m.force(hub, (0, 0, load))

    disc = hub.frame(rotation=mbs.rotation("x", np.pi / 2))
    m.shape("cylinder", disc, (radius, 0.17), colour="dimgrey")
    m.shape("cylinder", arm.frame(pivot), 0.02, to=arm.frame(ball))
    m.shape("cylinder", leaf.frame(leaf_root), 0.012, to=tip)
    m.shape("cylinder", ends[0], 0.025, to=ends[1], colour="gold")


for letter, side in (("l", 1), ("r", -1)):
    corner(f"f{letter}", 0.97, 1.045, 0.83, side, 0.364325)
    corner(f"r{letter}", -1.047, -1.122, -0.907, side, 0.363812)

m.output("sink", -ride.q[2], "mm", "Of the cabin")
m.output("pitch", ride.q[4], "deg", "Nose down")
