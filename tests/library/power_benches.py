"""Runs of the test benches for Mechanics, Drivetrain and Hydraulics, which share one build."""

import functools
from pathlib import Path

import numpy as np

import om2rt

MODELS = Path(__file__).parent / "models"
BAR, LPM, RPM = 1e5, 1e-3 / 60, np.pi / 30


@functools.cache
def benches():
    return om2rt.build(MODELS / "PowerBenches.mo", "PowerBenches.All")


class Bench:
    """One bench over 6 s, at the step that the library is made for."""

    def __init__(self, name, **parameters):
        self.name = name
        self.run = benches().simulate(
            stop=6,
            solver="rk4",
            step=1e-3,
            interval=1e-3,
            record=f"{name}.*",
            parameters={f"{name}.{key}": value for key, value in parameters.items()},
        )
        self.time = self.run.time

    def __getitem__(self, name):
        return self.run[f"{self.name}.{name}"]

    def at(self, name, time):
        return np.interp(time, self.time, self[name])

    def slope(self, name, start, stop):
        return (self.at(name, stop) - self.at(name, start)) / (stop - start)


def settled(name, **parameters):
    """Return a function that reads a bench's variables, once a spool has had time to move."""
    values = {f"{name}.{key}": value for key, value in parameters.items()}
    sim = benches().instantiate(solver="rk4", step=1e-3, parameters=values)
    sim.advance(0.5)
    return lambda variable: sim[f"{name}.{variable}"]
