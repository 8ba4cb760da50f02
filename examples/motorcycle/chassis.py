"""The frames, the steering and the suspension of a motorcycle, with its rider's upper body.

Masses and geometry are those of Sharp's machine of 1994, which has no suspension. The fork and the
swinging arm are added so that it stands in Sharp's pose under its own weight. x is forward, y left
and z up, from the ground under the rear frame's centre of mass. Motorcycle.mo adds the wheels.

om2rt view chassis.py
"""

from math import cos, hypot, sin

import numpy as np
from sympy import Max, Min

from om2rt import mbs

G = 9.81
mechanism = m = mbs.Mechanism("Chassis")

RAKE, TRAIL = 0.47, 0.094
FRONT_AXLE, REAR_AXLE = np.array([0.807, 0, 0.336]), np.array([-0.628, 0, 0.321])
PIVOT, HIP = np.array([-0.1, 0, 0.39]), np.array([-0.28, 0, 0.8])
SHOCK_TOP, SHOCK_FOOT = np.array([-0.42, 0, 0.72]), np.array([-0.54, 0, 0.36])
FORK_TRAVEL, SHOCK_TRAVEL, LOCK = (-0.04, 0.08), (-0.055, 0.035), 0.6

start_speed = m.parameter("startSpeed", 0, "m/s", "Speed at the start")
steering_damping = m.parameter("steeringDamping", 6, "N.m.s/rad", "With the hands on the bars")
fork_rate = m.parameter("forkRate", 20e3, "N/m", "Of both legs")
fork_damping = m.parameter("forkDamping", 1500, "N.s/m", "Of both legs")
shock_rate = m.parameter("shockRate", 40e3, "N/m", "Of both rear springs")
shock_damping = m.parameter("shockDamping", 3000, "N.s/m", "Of both rear dampers")


def end_stops(x, v, low, high, rate):
    """Return the tension of two rubber stops. Their damping sets in without a jump."""
    return rate * (Max(x - high, 0) * Max(1 + v / 2, 0) + Min(x - low, 0) * Max(1 - v / 2, 0))


def about_origin(mass, centre):
    """Return what a point mass adds to an inertia."""
    return mass * (centre @ centre * np.eye(3) - np.outer(centre, centre))


# The front bodies have z along the steering axis, and their origin on it, level with the axle.
TILT = np.array([[cos(RAKE), 0, -sin(RAKE)], [0, 1, 0], [sin(RAKE), 0, cos(RAKE)]])
offset = FRONT_AXLE[2] * sin(RAKE) - TRAIL * cos(RAKE)
axle = np.array([offset, 0, 0])
head = FRONT_AXLE - TILT @ axle

# Sharp's front frame is one body. The upper part is what the wheel and the sliders leave of it.
front_mass, front_place = 40.59, np.array([0.6997, 0, 0.527])
lower_mass, lower_inertia = 17, np.diag([0.4, 0.11, 0.31])
front_centre = TILT.T @ (front_place - head)
upper_mass = front_mass - lower_mass
upper_centre = (front_mass * front_centre - lower_mass * axle) / upper_mass
upper_inertia = (
    np.diag([3.97, 3.5, 0.91])
    - lower_inertia
    - about_origin(lower_mass, axle - front_centre)
    - about_origin(upper_mass, upper_centre - front_centre)
)

# The wheels' spin inertia belongs to the wheels in Motorcycle.mo, so it is missing from each yy.
arm_mass, arm_place = 25, np.array([-0.62, 0, 0.33])
frame_mass, rider_mass, frame_centre = 170.3, 50, (0, 0, 0.438)
frame = m.body("frame", frame_mass, frame_centre, (7.43, 18, 11.63, 0, -7.4, 0))
torso = m.body("torso", rider_mass, (0, 0, 0.4), (1.96, 1.9, 0.55, 0, -0.26, 0))
yoke = m.body("yoke", upper_mass, upper_centre, upper_inertia)
slider = m.body("slider", lower_mass, axle, lower_inertia)
arm = m.body("arm", arm_mass, arm_place - PIVOT, (0.4, 0.1, 0.4))

ride = m.joint(
    "ride",
    m.world,
    frame.frame(frame_centre),
    "Tx Ty Tz Rz Rx Ry",  # then yaw, roll and pitch
    q=(0, 0, frame_centre[2], 0, 0, 0),
    v=(start_speed, 0, 0, 0, 0, 0),
)
waist = m.revolute("waist", frame.frame(HIP), torso, "x", limits=(-0.3, 0.3))
column = m.revolute("column", frame.frame(head, TILT), yoke, "z", limits=(-LOCK, LOCK))
fork = m.prismatic("fork", yoke, slider, "z", limits=FORK_TRAVEL)
swing = m.revolute("swing", frame.frame(PIVOT), arm, "y", limits=(-0.08, 0.13))

# The springs are preloaded with what they carry at rest.
weight = G * (frame_mass + rider_mass + front_mass + arm_mass)
moment = G * (rider_mass * HIP[0] + front_mass * front_place[0] + arm_mass * arm_place[0])
front_load = (moment - weight * REAR_AXLE[0]) / (FRONT_AXLE - REAR_AXLE)[0]
fork_preload = (front_load - G * lower_mass) * cos(RAKE)
shock_length = hypot(*(SHOCK_TOP - SHOCK_FOOT))
shock_lever = np.cross(SHOCK_FOOT - PIVOT, SHOCK_TOP - SHOCK_FOOT)[1] / shock_length
shock_preload = (
    (weight - front_load) * (PIVOT - REAR_AXLE)[0] - G * arm_mass * (PIVOT - arm_place)[0]
) / shock_lever

m.spring("legs", fork, stiffness=lambda x: fork_preload + fork_rate * x, damping=fork_damping)
m.joint_load(fork, -end_stops(fork.q, fork.v, *FORK_TRAVEL, 3e5))
shock_ends = frame.frame(SHOCK_TOP), arm.frame(SHOCK_FOOT - PIVOT)
shock = m.spring(
    "shock",
    *shock_ends,
    length=shock_length,
    stiffness=lambda x: shock_rate * x - shock_preload,
    damping=shock_damping,
)
m.line_force(*shock_ends, -end_stops(shock.x, shock.v, *SHOCK_TRAVEL, 6e5))
m.spring("back", waist, stiffness=10e3, damping=85)
m.spring("damper", column, damping=steering_damping)
m.joint_load(column, -end_stops(column.q, column.v, -LOCK, LOCK, 5e3))
# These two act only in a crash. They keep the machine from tumbling, where its angles would fail.
m.joint_load(ride.q[4], -end_stops(ride.q[4], ride.v[4], -1.25, 1.25, 1e5))
m.joint_load(ride.q[5], -end_stops(ride.q[5], ride.v[5], -0.6, 0.6, 5e4))

m.joint_load(column, m.input("barTorque", "N.m", "Of the rider's hands, to the left"))
m.joint_load(ride.q[4], m.input("footTorque", "N.m", "Of the rider's feet, about the roll axis"))
m.port("frontAxle", slider.frame(axle))
m.port("rearAxle", arm.frame(REAR_AXLE - PIVOT))
m.port("fairing", frame.frame((0.1, 0, 0.6)))

eyes = torso.frame((0.17, 0, 0.72))
m.sensor("headAcceleration", "acceleration", eyes, axes=frame, output=False)
m.sensor("angularVelocity", "angular_velocity", frame, axes=frame)

# The moving parts. bike.xml adds the wheels, the bodywork and the rider.
for y in (-0.1, 0.1):
    top, middle = yoke.frame((offset / 2, y, 0.72)), yoke.frame((offset * 0.85, y, 0.2))
    m.shape("cylinder", top, 0.02, to=middle, colour="#dfe3e8")
    lower = slider.frame((offset, y, -0.03))
    m.shape("cylinder", lower, 0.028, to=slider.frame((offset * 0.8, y, 0.28)), colour="#c9a23a")
    side = np.array([0, 1.35 * y, 0])
    m.shape(
        "cylinder", arm.frame(side), 0.032, to=arm.frame(REAR_AXLE - PIVOT + side), colour="grey"
    )
    a, b = frame.frame(SHOCK_TOP + side), arm.frame(SHOCK_FOOT - PIVOT + side)
    m.shape("spring", a, (0.03, 9), to=b, colour="#f2c21a")
    m.shape("cylinder", a, 0.015, to=b, colour="#dfe3e8")
