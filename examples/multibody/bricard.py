"""The rectangular Bricard mechanism of the IFToMM benchmark library.

Five conditions close its loop, and only four of them are independent, so it moves.

om2rt simulate bricard.py --record corner --record energy --plot bricard.png
"""

import numpy as np

from om2rt import mbs

mechanism = m = mbs.Mechanism("Bricard", gravity=(0, -9.81, 0))
m.experiment(stop=10, tolerance=1e-8)

# At the start all bodies have the world's frame.
points = np.array([(0, 0, 0), (1, 0, 0), (1, -1, 0), (1, -1, 1), (0, -1, 1), (0, 0, 1)])
axes = "yzxyzx"

last = m.world
for i in range(5):
    middle, along = (points[i] + points[i + 1]) / 2, np.abs(points[i + 1] - points[i])
    size = np.where(along, 1, 0.1)
    bar = m.body(f"bar{i + 1}", 1, middle, (size @ size - size**2) / 12)
    m.revolute(f"hinge{i + 1}", last.frame(points[i]), bar.frame(points[i]), axes[i])
    m.shape("box", bar.frame(middle), size)
    last = bar
m.loop("hinge6", last.frame(points[5]), m.world.frame(points[5]), "revolute", axes[5])

m.sensor("corner", "position", m["bar2"].frame(points[2]))
m.sensor("energy", "energy")
