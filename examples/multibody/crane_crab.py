"""A trolley on a rail, with a swinging load.

om2rt simulate crane_crab.py --plot swing.png
om2rt run ControlledCrab.mo
"""

from om2rt import mbs

mechanism = m = mbs.Mechanism("CraneCrab", description="A trolley with a pendulum")
m.experiment(stop=10)

trolley_mass = m.parameter("trolley_mass", 10, "kg")
load_mass = m.parameter("load_mass", 1, "kg")
load_inertia = m.parameter("load_inertia", 1 / 12, "kg.m2", "About the centre of mass")
length = m.parameter("length", 1, "m", "From the hinge to the centre of mass")

trolley = m.body("trolley", trolley_mass)
load = m.body("load", load_mass, centre=(0, 0, -length), inertia=(0, load_inertia, 0))
rail = m.prismatic("rail", m.world.frame((0, 0, 1.5)), trolley, "x", limits=(-2, 2))
hinge = m.revolute("hinge", trolley, load, "y", q=0.5)
hook = load.frame((0, 0, -length))

m.flange("drive", rail)
m.output("x", rail.q, "m", "Position of the trolley")
m.output("phi", hinge.q, "rad", "Angle of the load")
m.sensor("hook", "position", hook)
m.sensor("bearing", "force", hinge)
m.sensor("energy", "energy")

m.shape("box", m.world.frame((0, 0, 1.62)), (5, 0.1, 0.04), colour="grey")
m.shape("box", trolley, (0.5, 0.3, 0.2), colour="orange")
m.shape("cylinder", load, 0.015, to=hook, colour="silver")
m.shape("sphere", hook, 0.1, colour="steelblue")
