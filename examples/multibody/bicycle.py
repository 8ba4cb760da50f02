"""The Whipple bicycle, from four bodies and two rolling contacts. x is forward and z down.

The data are from Meijaard, Papadopoulos, Ruina and Schwab, Proc. R. Soc. A 463 (2007) 1955-1982.

om2rt simulate bicycle.py --set push=0.5 --record lean --plot lean.png
python bicycle.py    # finds the speeds between which it balances itself
"""

from math import cos, pi, sin

from om2rt import mbs

mechanism = m = mbs.Mechanism("Bicycle", gravity=(0, 0, 9.81))
m.experiment(stop=5)

speed = m.parameter("speed", 4.6, "m/s", "Speed at the start")
push = m.parameter("push", 0, "rad/s", "Rate of lean at the start")
wheelbase, trail, tilt, rear_radius, front_radius = 1.02, 0.08, pi / 10, 0.3, 0.35

# The two frames have their origins where the rear wheel touches the ground when it stands upright.
rear_frame = m.body("rear_frame", 85, (0.3, 0, -0.9), (9.2, 11, 2.8, 0, 2.4, 0))
fork = m.body("fork", 4, (0.9, 0, -0.7), (0.05892, 0.06, 0.00708, 0, -0.00756, 0))
rear_wheel = m.body("rear_wheel", 2, inertia=(0.0603, 0.12, 0.0603))
front_wheel = m.body("front_wheel", 3, inertia=(0.1405, 0.28, 0.1405))
rear_axle = rear_frame.frame((0, 0, -rear_radius))
front_axle = fork.frame((wheelbase, 0, -front_radius))
head = (wheelbase + trail, 0, 0)

ride = m.joint(
    "ride",
    m.world,
    rear_axle,
    "Tx Ty Tz Rz Rx Ry",  # then yaw, lean and pitch
    q=(0, 0, None, 0, 0, None),
    v=(speed, None, None, None, push, None),
    guess=(0, 0, -rear_radius, 0, 0, 0),
)
steering = m.revolute(
    "steering", rear_frame.frame(head), fork.frame(head), (sin(tilt), 0, cos(tilt)), q=0, v=0
)
m.revolute("rear_hub", rear_axle, rear_wheel, "y")
m.revolute("front_hub", front_axle, front_wheel, "y")
m.rolling("rear_contact", rear_wheel, rear_radius, "y", normal="-z")
m.rolling("front_contact", front_wheel, front_radius, "y", normal="-z")

m.joint_load(steering, m.input("steer_torque", "N.m"))
m.output("lean", ride.q[4], "rad", "To the right")
m.output("steer", steering.q, "rad", "To the right")
m.sensor("energy", "energy")

top = (wheelbase + trail - 0.9 * sin(tilt), 0, -0.9 * cos(tilt))
seat = rear_frame.frame((0.25, 0, -0.85))
for wheel, radius in ((rear_wheel, rear_radius), (front_wheel, front_radius)):
    disc = wheel.frame(rotation=mbs.rotation("x", pi / 2))
    m.shape("cylinder", disc, (radius, 0.02), colour=(0.2, 0.2, 0.2, 0.7))
    m.shape("box", wheel, (2 * radius, 0.025, 0.02), colour="silver")
for a, b in ((rear_axle, seat), (seat, rear_frame.frame(top)), (rear_axle, rear_frame.frame(top))):
    m.shape("cylinder", a, 0.018, to=b, colour="crimson")
m.shape("cylinder", front_axle, 0.015, to=fork.frame(top), colour="crimson")
m.shape("box", fork.frame(top), (0.025, 0.55, 0.025), colour="black")


def eigenvalues(model, speed):
    """Return those of lean and steer, in straight running."""
    import numpy as np

    sim = model.instantiate(parameters={"speed": speed})
    linear = sim.linearize(outputs=["*_contact.*"])
    # The contacts tie the other speeds, the height and the pitch to the states that stay free.
    kept = ["ride.q[5]", "steering.q", "ride.v[5]", "steering.v"]
    still = ["ride.q[1]", "ride.q[2]", "ride.q[4]", "rear_hub.q", "front_hub.q", "ride.v[1]"]
    free = [linear.states.index(name) for name in kept]
    tied = [i for i, name in enumerate(linear.states) if name not in kept + still]
    following = -np.linalg.solve(linear.C[:, tied], linear.C[:, free])
    return np.linalg.eigvals(linear.A[free][:, free] + linear.A[free][:, tied] @ following)


def stable_speeds(model):
    """Return the weave speed and the capsize speed."""
    from scipy.optimize import brentq

    def growth(speed):
        return eigenvalues(model, speed).real.max()

    return brentq(growth, 3, 5, xtol=1e-12), brentq(growth, 5, 7, xtol=1e-12)


if __name__ == "__main__":
    import om2rt

    print("It balances from {:.8f} to {:.8f} m/s.".format(*stable_speeds(om2rt.build(__file__))))
