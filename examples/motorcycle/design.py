"""Design the rider's gains from linear models of the machine, and write RiderGains.mo.

Run it again after a change to the chassis or the tyres:

python design.py
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, optimize

import om2rt

Matrix = NDArray[np.float64]

HERE = Path(__file__).parent
SPEEDS = (3, 4, 5.5, 8, 12, 18, 27, 40, 55)
G = 9.81
# What the rider feels, in the order of the gains, and how much of each is as bad as TORQUE.
FELT = {
    "ride.q[5]": 0.08,
    "ride.v[5]": 0.6,
    "column.q": 1.0,
    "column.v": 1.5,
    "ride.v[4]": 0.8,
    "ride.v[2]": 10.0,
}
SUMMED_ERROR, TORQUE = 0.12, 10.0
HEADING = "ride.q[4]"
SIDEWAYS = [*FELT, HEADING, "waist.q", "waist.v", "*.tyre.mu[2]"]


def plant(model: om2rt.Model, speed: float) -> tuple[Matrix, Matrix]:
    """Return A and B of straight running with no rider's control. The felt states come first."""
    sim = model.instantiate(step=1, parameters={"startSpeed": speed})
    sim.advance(60)
    linear = sim.linearize(inputs="push", states=SIDEWAYS)
    first = [linear.states.index(name) for name in FELT]
    heading = linear.states.index(HEADING)
    order = first + [i for i in range(len(linear.states)) if i not in (*first, heading)]
    # The rider feels the side speed in the machine's own heading, which then drops out.
    a, side = linear.A.copy(), first[-1]
    a[side] -= sim["speed"] * a[heading]
    return a[np.ix_(order, order)], linear.B[order]


def gains(a: Matrix, b: Matrix) -> Matrix:
    """Return the gains of least quadratic cost, on the felt states and the integral of the roll."""
    n = len(a)
    a, b = np.pad(a, (0, 1)), np.pad(b, ((0, 1), (0, 0)))
    a[n, 0] = 1
    felt = np.eye(n + 1)[[*range(len(FELT)), n]]
    sizes = np.array([*FELT.values(), SUMMED_ERROR])
    q, r = felt.T @ np.diag(sizes**-2) @ felt, TORQUE**-2
    upsets = felt.T @ np.diag([0.1, 0.3, 0.01, 1, 0.1, 0.1, 0.05]) ** 2 @ felt

    def cost(k: Matrix) -> tuple[float, Matrix]:
        row = k[None] @ felt
        closed = a - b @ row
        if np.linalg.eigvals(closed).real.max() >= 0:
            return 1e9, np.zeros_like(k)
        p = linalg.solve_continuous_lyapunov(closed.T, -q - r * row.T @ row)
        spread = linalg.solve_continuous_lyapunov(closed, -upsets)
        return np.trace(p @ upsets), 2 * ((r * row - b.T @ p) @ spread @ felt.T)[0]

    # The search starts from the regulator that knows all states, with the others taken as settled.
    full = b.T @ linalg.solve_continuous_are(a, b, q, np.array([[r]])) / r
    unfelt = slice(len(FELT), n)
    settled = felt.T.copy()
    settled[unfelt] = -np.linalg.solve(a[unfelt, unfelt], a[unfelt] @ felt.T)
    start = min((full @ settled)[0], (full @ felt.T)[0], key=lambda k: cost(k)[0])
    found = optimize.minimize(cost, start, jac=True, method="BFGS", options={"gtol": 1e-9})
    if found.fun >= 1e9:
        raise SystemExit("No gains were found that balance the machine. Change the weights.")
    return np.asarray(found.x)


def row(model: om2rt.Model, speed: float) -> list[float]:
    """Return the schedule's row for a speed."""
    a, b = plant(model, speed)
    k = gains(a, b)
    # The steady turn at a roll of 1: its other states, and its torque.
    *others, torque = np.linalg.solve(np.hstack([a[:, 1:], b]), -a[:, 0])
    ahead = torque + k[1:6] @ others[:5]
    # The mean delay of the roll behind the wanted lean, without the integral part.
    closed = a - b @ np.pad(k[:6], (0, len(a) - 6))[None]
    steady = np.linalg.solve(closed, b)
    delay = -np.linalg.solve(closed, steady)[0, 0] / steady[0, 0]
    return [speed, *k, ahead, -G / (speed * others[3]), delay]


def schedule() -> Matrix:
    """Return a row for each of the speeds."""
    model = om2rt.load(HERE / "straight.xml")
    return np.array([row(model, speed) for speed in SPEEDS])


if __name__ == "__main__":
    rows = ";\n".join("    " + ", ".join(f"{x:7.4g}" for x in line) for line in schedule())
    (HERE / "RiderGains.mo").write_text(f"""package RiderGains "Written by design.py"
  // Speed. Gains on the roll, its rate, the steer, its rate, the yaw rate, the side speed and the
  // integral of the roll. Torque to add for each unit of tan(lean). tan(lean) for each g of turn.
  // Delay of the roll.
  constant Real schedule[:, 11] = [
{rows}];
end RiderGains;
""")
