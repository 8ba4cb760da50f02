"""Results and variables made without a model."""

from dataclasses import replace

import numpy as np

from om2rt._description import Storage, Variable


def variable(name, type="Real", kind="algebraic", **attributes):
    return Variable(name, type, kind, Storage("held", 0), **attributes)


class Table:
    """Signals, and the same values packed as a run records them."""

    def __init__(self, time, *signals):
        self.time = np.array(time, dtype=float)
        self.variables = {v.name: v for v, _ in signals}
        self.names = list(self.variables)
        self.values = {v.name: np.array(values) for v, values in signals}
        self._columns, self._context = {}, b""
        stored = {"time": self.time}
        for name, v in self.variables.items():
            if v.type == "String":
                continue
            cells = self.values[name]
            if v.negated:
                cells = ~cells if v.type == "Boolean" else 0 - cells
            cells = cells.astype(np.float64 if v.type == "Real" else np.int64).view(np.float64)
            if v.kind == "parameter":
                self.variables[name] = replace(v, _storage=Storage("held", len(self._context)))
                self._context += cells[:1].tobytes()
            else:
                stored.setdefault(v.alias_of or name, cells)
                self._columns[name] = list(stored).index(v.alias_of or name)
        self._rows = np.stack(list(stored.values()), axis=1)

    def __getitem__(self, name):
        return self.values[name]
