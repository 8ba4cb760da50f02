"""Andrews' squeezing mechanism: seven bodies, three loops and one degree of freedom.

The data are those of the problem "andrews" in the Test Set for IVP Solvers, University of Bari.

om2rt simulate andrews.py --record beta
"""

from om2rt import mbs

mechanism = m = mbs.Mechanism("Andrews", gravity=(0, 0, 0))
m.experiment(stop=0.03, interval=5e-5, tolerance=1e-10)


def at(body, x, y):
    return body.frame((x, y, 0))


def link(name, mass, inertia, centre, hinge, angle, *ends, **start):
    body = m.body(name, mass, (*centre, 0), (0, 0, inertia))
    joint = m.revolute(angle, hinge, body, "z", **start)
    for end in ends:
        m.shape("cylinder", body, 0.001, to=at(body, *end))
    return joint, *(at(body, *end) for end in ends)


A, B = at(m.world, -0.06934, -0.00227), at(m.world, -0.03635, 0.03273)
C = at(m.world, 0.014, 0.072)

crank, F = link(
    "k1", 0.04325, 2.194e-6, (0.00092, 0), m.world, "crank", (0.007, 0), q=-0.0617138900142764
)
_, E2 = link("k2", 0.00365, 4.41e-7, (-0.0115, 0), F, "theta", (-0.028, 0))
_, E3, D = link(
    "k3", 0.02373, 5.255e-6, (0.01043, -0.01874), B, "gamma", (0, -0.035), (0.02, -0.018), guess=0.5
)
_, G = link("k5", 0.0705, 1.169e-5, (0.02308, 0.00916), A, "delta", (0.04, 0), guess=0.5)
_, E4 = link("k4", 0.00706, 5.667e-7, (0, -0.00579), G, "phi", (0, -0.02), guess=0.2)
_, H = link("k7", 0.05498, 1.912e-5, (-0.00449, -0.01228), A, "epsilon", (0, -0.04), guess=1.2)
_, E6 = link("k6", 0.00706, 5.667e-7, (0.00579, 0), H, "omega", (0.02, 0), guess=-0.2)

for name, end in (("pin3", E3), ("pin4", E4), ("pin6", E6)):
    m.loop(name, E2, end, "revolute", "z")

m.spring("coil", C, D, stiffness=m.parameter("stiffness", 4530, "N/m"), length=0.07785)
m.shape("spring", C, 0.003, to=D)
m.joint_load(crank, m.parameter("torque", 0.033, "N.m"))

m.output("beta", crank.q, "rad", "Angle of the crank")
m.sensor("energy", "energy")
