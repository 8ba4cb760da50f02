"""Six linkages side by side, each solved in closed form, so that the model is a plain ODE.

om2rt view linkages.py
om2rt run linkages.py
"""

import numpy as np

from om2rt import mbs

mechanism = m = mbs.Mechanism("Linkages")
m.experiment(stop=5)


def bar(name, hinge, length, **start):
    """Add a bar that turns about y, and return its joint and its far end."""
    body = m.body(name, length, (length / 2, 0, 0), (0, length**3 / 12, length**3 / 12))
    end = body.frame((length, 0, 0))
    m.shape("cylinder", body, 0.02, to=end)
    return m.revolute(f"{name}_pin", hinge, body, "y", **start), end


def ground(x, y, z=0.0):
    return m.world.frame((x, y, 1 + z))


# A four-bar
crank, tip = bar("crank", ground(0, 0), 0.25, q=-1, v=8)
coupler, end = bar("coupler", tip, 0.8, guess=0.5)
rocker, top = bar("rocker", ground(0.8, 0), 0.5, guess=-1.5)
m.loop("four_bar", end, top, solve=[coupler, rocker])

# A slider-crank, which a transmission drives from the four-bar's crank
wheel, tip = bar("wheel", ground(0, 1), 0.2)
rod, end = bar("rod", tip, 0.7)
piston = m.body("piston", 1)
slide = m.prismatic("slide", ground(0, 1), piston, "x", guess=0.8)
m.loop("slider_crank", end, piston, solve=[rod, slide])
m.transmission("belt", wheel, crank.q / m.parameter("ratio", 2))
m.shape("box", piston, 0.1)

# A cylinder triangle
boom, tip = bar("boom", ground(0, 2), 1.2, q=-0.3, limits=(-1, 0.6))
ends = ground(0.1, 2, -0.3), m["boom"].frame((0.5, 0, 0))
lift = m.cylinder("lift", *ends, "y", barrel={"mass": 0.5, "centre": (0.15, 0, 0)})
m.spring("oil", lift, stiffness=800, damping=20, length=0.6)
m.shape("cylinder", ends[0], 0.03, to=ends[1], colour="gold")

# A steering linkage
rack = m.body("rack", 2)
travel = m.prismatic("travel", ground(2.35, 0.5), rack, "y", q=0.04, limits=(-0.06, 0.06))
m.spring("centring", travel, stiffness=2000, damping=30)
m.shape("box", rack, (0.03, 0.6, 0.03))
for name, side in (("left", 1), ("right", -1)):
    knuckle = m.body(name, 5, inertia=0.3)
    kingpin = m.revolute(f"{name}_kingpin", ground(2.5, 0.5 + 0.7 * side), knuckle, "z")
    ends = rack.frame((0, 0.3 * side, 0)), knuckle.frame((-0.15, -0.04 * side, 0))
    m.rod(f"{name}_tie", *ends, 0.36, solve=kingpin)
    m.shape("cylinder", ends[0], 0.01, to=ends[1])
    m.shape(
        "cylinder", knuckle.frame((0, 0.1 * side, 0), mbs.rotation("x", np.pi / 2)), (0.25, 0.1)
    )

# A hexapod on springs
base = m.world.frame((3, 3, 0))
platform = m.body("platform", 20, inertia=(1.5, 1.5, 3))
m.free("pose", base, platform, q=(0, 0, 1, 0.1, 0, 0))
m.shape("cylinder", platform, (0.55, 0.03))
for i, angles in enumerate([(12, 45), (108, 75), (132, 165), (-132, 195), (-108, -75), (-12, -45)]):
    foot, head = (np.array((np.cos(a), np.sin(a), 0)) for a in np.radians(angles))
    ends = base.frame(foot), platform.frame(head / 2)
    leg = m.cylinder(f"leg{i + 1}", *ends)
    m.spring(f"air{i + 1}", leg, stiffness=1000, damping=15, length=1.23)
    m.shape("cylinder", ends[0], 0.025, to=ends[1], colour="silver")
