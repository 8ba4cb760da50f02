"""Evaluating mechanisms through their NumPy functions, which needs no build."""

import runpy
import tempfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from scipy.integrate import solve_ivp

EXAMPLES = Path(__file__).parents[2] / "examples" / "multibody"


class Functions(SimpleNamespace):
    def __init__(self, mechanism, formalism="recursive"):
        with tempfile.TemporaryDirectory() as folder:
            errors = mechanism.write(f"{folder}/functions.py", formalism=formalism)
            super().__init__(**runpy.run_path(f"{folder}/functions.py"), errors=errors)

    def state(self, values, p=None):
        """Return the start, with some states changed."""
        x = self.start(p)
        for name, value in values.items():
            x[self.STATES.index(name)] = value
        return x

    def read(self, x=None, u=None, p=None, t=0.0):
        """Return the outputs, the states and their derivatives by name, and vectors as arrays."""
        x = self.start(p) if x is None else x
        values = dict(zip(self.OUTPUTS, self.outputs(t, x, u, p), strict=True))
        values |= zip(self.STATES, x, strict=True)
        values |= zip((f"der {n}" for n in self.STATES), self.derivatives(t, x, u, p), strict=True)
        for name in {name.partition("[")[0] for name in values if "[" in name}:
            values[name] = np.array([v for n, v in values.items() if n.startswith(f"{name}[")])
        return values

    def run(self, stop, p=None):
        """Return what `read` gives at the end of a run."""
        path = solve_ivp(
            self.derivatives,
            (0, stop),
            self.start(p),
            "DOP853",
            args=(None, p),
            rtol=1e-10,
            atol=1e-10,
        )
        return self.read(path.y[:, -1], p=p, t=stop)
