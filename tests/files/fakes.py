"""Results and variables made without a model."""

import numpy as np

from om2rt._description import Storage, Variable


def variable(name, type="Real", kind="algebraic", **attributes):
    return Variable(name, type, kind, Storage("held", 0), **attributes)


class Table:
    def __init__(self, time, *signals):
        self.time = np.array(time, dtype=float)
        self.variables = {v.name: v for v, _ in signals}
        self.names = list(self.variables)
        self.values = {v.name: np.array(values) for v, values in signals}

    def __getitem__(self, name):
        return self.values[name]
