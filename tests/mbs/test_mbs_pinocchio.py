"""Seeded random trees, held against Pinocchio."""

import numpy as np
import pinocchio as pin
import pytest
from mechanisms import Functions
from scipy.spatial.transform import Rotation

import om2rt
from om2rt import mbs

KINDS = ("revolute", "revolute", "prismatic", "spherical", "free", "universal", "sequence", "fixed")
SENSED = ("position", "rotation", "velocity", "acceleration", "angular_velocity")


class Twins:
    """The same tree in both. Each joint has an effort, and each body a force and a torque."""

    def __init__(self, seed, count):
        self.random = random = np.random.default_rng(seed)
        self.mechanism = m = mbs.Mechanism("Tree", gravity=random.normal(size=3) * 5)
        self.model = pin.Model()
        self.model.gravity.linear = np.array(m.gravity)
        self.bodies = [(m.world, 0, pin.SE3.Identity())]  # with Pinocchio's joint, and where in it
        self.joints = []
        for i in range(count):
            self._add(i, KINDS[(seed + i) % len(KINDS)] if i < 4 else random.choice(KINDS))
        m.sensor("energy", "energy")

    def _pose(self):
        turn = Rotation.random(random_state=self.random).as_matrix()
        return pin.SE3(turn, self.random.normal(size=3) * 0.4)

    def _add(self, i, kind):
        m, random = self.mechanism, self.random
        parent, number, offset = self.bodies[random.integers(max(i - 2, 0), i + 1)]
        points = random.normal(size=(4, 3)) * 0.3
        inertia = np.eye(3) * (points**2).sum() - points.T @ points
        mass, centre = random.uniform(0.5, 3), random.normal(size=3) * 0.3
        body = m.body(f"b{i}", m.parameter(f"m{i}", mass), centre, inertia)
        outer, inner = self._pose(), self._pose()
        frames = (x.frame(p.translation, p.rotation) for x, p in ((parent, outer), (body, inner)))
        letters = {"revolute": "R", "prismatic": "T", "universal": "RR", "sequence": "RTRT"}
        moves = [(x, random.normal(size=3)) for x in letters.get(kind, "")]
        joint = m.joint(
            f"j{i}", *frames, {"free": "Tx Ty Tz ball", "spherical": "ball"}.get(kind, moves)
        )

        theirs = [
            (pin.JointModelRevoluteUnaligned if x == "R" else pin.JointModelPrismaticUnaligned)(
                axis / np.linalg.norm(axis)
            )
            for x, axis in moves
        ]
        theirs += [pin.JointModelTranslation()] * (kind == "free")
        theirs += [pin.JointModelSpherical()] * (kind in ("free", "spherical"))
        offset = offset * outer
        for each in theirs:
            number = self.model.addJoint(number, each, offset, f"{i} {number}")
            offset = pin.SE3.Identity()
        offset = offset * inner.inverse()
        self.model.appendBodyToJoint(number, pin.Inertia(mass, centre, inertia), offset)
        self.bodies.append((body, number, offset))
        self.joints.append(joint)

        if joint.starts:
            m.joint_load(joint, m.input(f"u{i}", size=len(joint.starts)))
            m.sensor(f"bearing{i}", "force", joint, axes=joint.child)
            m.sensor(f"moment{i}", "torque", joint, axes=joint.child)
        m.force(body, m.input(f"f{i}", size=3), axes=body)
        m.torque(body, m.input(f"t{i}", size=3), axes=body)
        for sensed in SENSED:
            m.sensor(f"{sensed}{i}", sensed, body)

    def draw(self):
        """Return random states and inputs by name, and what Pinocchio makes of them."""
        random, model, data = self.random, self.model, self.model.createData()
        given, q, v, tau, speeds = {}, [], [], [], []
        loads = [pin.Force.Zero() for _ in range(model.njoints)]
        for i, (joint, (_, number, offset)) in enumerate(
            zip(self.joints, self.bodies[1:], strict=True)
        ):
            names = [[x.name for x in np.atleast_1d(symbols)] for symbols in (joint.q, joint.v)]
            values = [random.normal(size=len(each)) for each in (names[0], names[1], names[1])]
            given |= zip(names[0] + names[1], [*values[0], *values[1]], strict=True)
            if len(names[0]) > len(names[1]):  # Pinocchio's quaternion has w last, and length one.
                values[0][-4:] = np.roll(values[0][-4:], -1) / np.linalg.norm(values[0][-4:])
            q, v, tau = ([*a, *b] for a, b in zip((q, v, tau), values, strict=True))
            speeds += names[1]
            force, torque = random.normal(size=(2, 3))
            for letter, vector in (("u", values[2]), ("f", force), ("t", torque)):
                given |= {f"{letter}{i}[{k + 1}]": x for k, x in enumerate(vector)}
            loads[number] += offset.act(pin.Force(force, torque))

        q, v = np.array(q), np.array(v)
        a = pin.aba(model, data, q, v, np.array(tau), loads).copy()
        expected = {f"der {name}": x for name, x in zip(speeds, a, strict=True)}
        pin.rnea(model, data, q, v, a, loads)
        for i, (joint, (_, number, _)) in enumerate(zip(self.joints, self.bodies[1:], strict=True)):
            if joint.starts:
                expected[f"bearing{i}"] = data.f[number].linear.copy()
                expected[f"moment{i}"] = data.f[number].angular.copy()
        pin.forwardKinematics(model, data, q, v, a)
        for i, (_, number, offset) in enumerate(self.bodies[1:]):
            pose, turn = data.oMi[number] * offset, (data.oMi[number] * offset).rotation
            twist, change = offset.actInv(data.v[number]), offset.actInv(data.a[number])
            acceleration = change.linear + np.cross(twist.angular, twist.linear)
            sensed = (pose.translation, turn.ravel(), turn @ twist.linear, turn @ acceleration)
            expected |= zip(
                (f"{x}{i}" for x in SENSED), (*sensed, turn @ twist.angular), strict=True
            )
        resting = model.inertias[0].mass * model.inertias[0].lever @ model.gravity.linear
        expected["energy"] = pin.computeMechanicalEnergy(model, data, q, v) - resting
        return given, expected


@pytest.mark.parametrize("formalism", ["recursive", "explicit"])
@pytest.mark.parametrize("seed", range(8))
def test_the_numpy_functions_agree(seed, formalism):
    twins = Twins(seed, 4 + seed)
    functions = Functions(twins.mechanism, formalism)
    for _ in range(3):
        given, expected = twins.draw()
        found = functions.read(
            *([given[n] for n in x] for x in (functions.STATES, functions.INPUTS))
        )
        for name, value in expected.items():
            assert found[name] == pytest.approx(value, abs=1e-9, rel=0), name


def test_a_built_module_agrees(tmp_path):
    twins = Twins(1, 4)
    twins.mechanism.save(tmp_path / "tree.json")
    sim = om2rt.build(tmp_path / "tree.json").instantiate(solver="rk4", step=1e-3)
    for _ in range(10):
        given, expected = twins.draw()
        for name, value in given.items():
            sim[name] = value
        for name, value in expected.items():
            found = sim[name.removeprefix("der ").replace(".v", ".a")]
            assert np.ravel(found) == pytest.approx(value, abs=1e-9, rel=0), name


def test_the_mass_matrix_is_pinocchios():
    twins = Twins(0, 3)
    functions = Functions(twins.mechanism, "explicit")
    given, expected = twins.draw()
    x, u = ([given[n] for n in names] for names in (functions.STATES, functions.INPUTS))
    matrix, right = functions.mass_matrix(0, x, u)
    order = [int(name[1]) for name in functions.STATES[3:]]
    data, q = twins.model.createData(), np.array([given[f"j{i}.q"] for i in range(3)])
    efforts = [pin.rnea(twins.model, data, q, 0 * q, a).copy() for a in (0 * q, *np.eye(3))]
    theirs = np.array(efforts[1:]) - efforts[0]
    assert matrix == pytest.approx(theirs[np.ix_(order, order)], abs=1e-12)
    assert matrix @ [expected[f"der j{i}.v"] for i in order] == pytest.approx(right, abs=1e-9)


def test_the_recursion_grows_linearly(tmp_path):
    sizes = []
    for count in (10, 20, 40):
        m = mbs.Mechanism("Chain")
        end = m.world
        for i in range(count):
            body = m.body(f"b{i}", 1, (0.1, 0.2, 0.3), (2, 3, 4))
            m.revolute(f"j{i}", end, body, "xyz"[i % 3])
            end = body.frame((0.3, 0.1, 0.2))
        m.write(tmp_path / "Chain.mo")
        sizes.append(sum(map((tmp_path / "Chain.mo").read_text().count, "*/")))
    assert sizes[2] - sizes[1] == pytest.approx(2 * (sizes[1] - sizes[0]), rel=0.03)
