"""The double four-bar of the IFToMM benchmark library. Twice in each turn all its bars lie flat.

om2rt simulate double_four_bar.py --record tip --record energy --plot bars.png
"""

from math import pi

from om2rt import mbs

mechanism = m = mbs.Mechanism("DoubleFourBar", gravity=(0, -9.81, 0))
m.experiment(stop=10, tolerance=1e-9)


def bar(name, hinge, **start):
    """Add a slender bar of 1 m and 1 kg, and return its far end."""
    body = m.body(name, 1, (0.5, 0, 0), (0, 1 / 12, 1 / 12))
    m.revolute(f"{name}_pin", hinge, body, "z", **start)
    m.shape("box", body.frame((0.5, 0, 0)), (1.04, 0.04, 0.02))
    return body.frame((1, 0, 0))


tip = end = bar("crank0", m.world, q=pi / 2, v=-1)
for i in (1, 2):
    coupler = bar(f"coupler{i}", end, guess=-pi / 2)
    end = bar(f"crank{i}", m.world.frame((i, 0, 0)), guess=pi / 2)
    m.loop(f"loop{i}", coupler, end, "revolute", "z")

m.sensor("tip", "position", tip)
m.sensor("energy", "energy")
