"""A five-link suspension on a shaker, with its links as constraints.

The points are those of Project Chrono's generic MultiLink suspension, whose upper arm counts as two
links. The masses, the spring and the tyre are chosen. five_link_tabulated.py is the reduced form.

om2rt simulate five_link.py --record camber --record toe --plot wheel.png
"""

import numpy as np
import sympy

from om2rt import mbs

SPINDLE = np.array((0, 0.95, 0))
LINKS = {  # the ends on the chassis and on the upright
    "upper_front": ((0.060, 0.547, 0.082), (0.056, 0.864, 0.151)),
    "upper_rear": ((-0.157, 0.508, 0.062), (0.056, 0.864, 0.151)),
    "lateral": ((0.036, 0.338, -0.133), (0.029, 0.842, -0.093)),
    "trailing": ((0.723, 0.599, -0.072), (0, 0.864, -0.156)),
    "tie_rod": ((-0.257, 0.320, -0.116), (-0.144, 0.862, -0.056)),
}
RADIUS = 0.33


def suspension(name, tabulated):
    m = mbs.Mechanism(name)
    m.experiment(stop=3)
    chassis = m.body("chassis", m.parameter("sprung_mass", 400, "kg"))
    upright = m.body("upright", 45, SPINDLE, (1.0, 1.6, 1.0))
    m.prismatic("heave", m.world.frame((0, 0, RADIUS - 0.02)), chassis, "z")
    spindle = upright.frame(SPINDLE)
    wheel = m.joint(
        "wheel",
        chassis.frame(SPINDLE),
        spindle,
        "Tx Ty Tz Rz Rx Ry",
        q=(None, None, 0, None, None, None),
        limits=(None, None, (-0.1, 0.1), None, None, None),
    )
    rods = []
    for link, (inner, outer) in LINKS.items():
        ends = chassis.frame(inner), upright.frame(outer)
        rods.append(m.rod(link, *ends, np.linalg.norm(np.subtract(outer, inner))))
        m.shape("cylinder", ends[0], 0.012, to=ends[1], colour="steelblue")
        m.shape("cylinder", spindle, 0.018, to=ends[1], colour="grey")
    if tabulated:
        m.tabulate("table", rods, {wheel.q[2]: (-0.1, 0.1)}, tolerance=1e-6)

    strut = chassis.frame((0, 0.7, 0.35)), upright.frame((0, 0.82, -0.08))
    m.spring("strut", *strut, stiffness=30000, damping=2500, length=0.58)
    road = m.parameter("amplitude", 0.04, "m") * sympy.sin(
        2 * sympy.pi * m.parameter("frequency", 2, "Hz") * mbs.time
    )
    height = m.sensor("hub", "position", spindle)[2]
    m.force(spindle, (0, 0, 220000 * sympy.Max(RADIUS + road - height, 0)))

    m.output("travel", wheel.q[2], "mm")
    m.output("toe", -wheel.q[3], "deg", "Inward")
    m.output("camber", -wheel.q[4], "deg")
    m.shape("spring", strut[0], 0.05, to=strut[1], colour="crimson")
    m.shape("box", chassis.frame((0.2, 0.3, 0.1)), (1.2, 0.1, 0.5), colour=(0.5, 0.5, 0.5, 0.3))
    disc = spindle.frame((0, 0.06, 0), mbs.rotation("x", np.pi / 2))
    m.shape("cylinder", disc, (RADIUS, 0.2), colour=(0.1, 0.1, 0.1, 0.4))
    return m


mechanism = suspension("FiveLink", tabulated=False)
