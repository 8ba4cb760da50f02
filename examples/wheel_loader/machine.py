"""The bodies of a wheel loader: articulated frame, swinging rear axle and Z-bar linkage.

om2rt view machine.py

WheelLoader.mo extends it. Each frame has its origin in the articulation hinge, at the height of the
axles. The points and masses of the linkage are those that PyMbs publishes, with its letters.
"""

import math

import sympy

from om2rt import mbs

mechanism = m = mbs.Mechanism("Machine", description="The bodies of a wheel loader")

AXLE, TRACK = 1.7, 2.1  # from the hinge to each axle, and between the wheels of one
LUG = math.radians(113)  # from the bucket's floor to the line from L to K


def stops(name, joint, low, high, stiffness):
    """Add steel stops. Their damping grows with their deflection, so the torque never jumps."""
    over = sympy.Max(joint.q - math.radians(high), 0)
    under = sympy.Max(math.radians(low) - joint.q, 0)
    torque = under * sympy.Max(1 - 2 * joint.v, 0) - over * sympy.Max(1 + 2 * joint.v, 0)
    m.joint_load(joint, stiffness * torque)
    m.output(name, over - under, "rad", f"How far {joint.name} presses into its stops")


def pin(body, x, z):
    return body.frame((x, 0, z))


# The frames. The wheels' masses are in their axles.
rear = m.body("rear", 9000, (-2.1, 0, 0.55), (5000, 13000, 12000))
front = m.body("front", 3200, (1.35, 0, 0.15), (1900, 1300, 2600))
axle = m.body("axle", 2000, inertia=(1500, 300, 1500))
m.joint("ride", m.world, rear, "Tx Ty Tz Rz Ry Rx", q=(0, 0, 0.7676, 0, 0, 0))
m.revolute("articulation", rear, front, "z", limits=(-0.66, 0.66))
swing = m.revolute("swing", pin(rear, -AXLE, 0), axle, "x", limits=(-0.21, 0.21))
stops("swingStop", swing, -12, 12, 4e6)
for side, y in (("Left", 1), ("Right", -1)):
    m.flange(f"steer{side}", rear.frame((-1.15, 0.42 * y, 0)), front.frame((0.12, 0.36 * y, 0)))
    m.port(f"front{side}", front.frame((AXLE, y * TRACK / 2, 0)))
    m.port(f"rear{side}", axle.frame((0, y * TRACK / 2, 0)))

# The Z-bar. Its coordinates are the angles of the arm and of the bucket, and the crank follows.
# The other way round, the solution would end where the link lines up with the bucket's lug.
arm = m.body("arm", 1500, (1.5, 0, 0), (500, 1000, 1400))
crank = m.body("crank", 500, inertia=(10, 120, 120))
link = m.body("link", 100, (0.4, 0, 0), (1, 10, 10))
bucket = m.body("bucket", 3000, (0.5, 0, 0), (2500, 1000, 2600))
m.revolute("armPin", pin(front, 0.71, 1.08), arm, "y", q=0.38, limits=(-0.72, 0.52))  # B
tip = m.revolute("bucketPin", pin(arm, 3.05, 0), bucket, "y", q=-0.38, limits=(-1.08, 1.53))  # L
rock = m.revolute("crankPin", pin(arm, 1.96, 0.62), crank, "y", guess=1.3)  # H
pull = m.revolute("linkPin", pin(crank, 0.9, 0), link, "y", guess=-1.8)  # I
lug = pin(bucket, 0.4 * math.cos(LUG), 0.4 * math.sin(LUG))  # K
m.loop("zBar", pin(link, 0.8, 0), lug, solve=[rock, pull])
stops("bucketStop", tip, -62, 88, 1e7)

for name, a, b, barrel, rod in (
    ("liftRam", pin(front, 0.67, 0.35), pin(arm, 1.67, 0), 30, 0.6),  # from C to F
    ("tiltRam", pin(front, 1.21, 1.17), pin(crank, -0.9, 0), 20, 0.5),  # from A to G
):
    m.cylinder(
        name,
        a,
        b,
        "y",
        barrel={"mass": 150, "centre": (0.6, 0, 0), "inertia": (0, barrel, barrel)},
        rod={"mass": 100, "centre": (-rod, 0, 0), "inertia": (0, 20, 20)},
    )

carried = m.input("carried", "kg", "The mass in the bucket")
load = m.body("load", carried, inertia=(0.8 * carried, 0.2 * carried, 0.8 * carried))
m.fixed("seated", pin(bucket, 0.65, 0.1), load)

for body in (rear, front, bucket):
    m.port(f"{body.name}Body", body)

head = rear.frame((-0.7, 0, 1.95))
m.sensor("headAcceleration", "acceleration", head, axes=rear, output=False)
m.sensor("rearSpin", "angular_velocity", rear, axes=rear, output=False)
m.sensor("rearVelocity", "velocity", pin(rear, -AXLE, 0), axes=rear, output=False)
