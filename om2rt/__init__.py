"""om2rt turns a Modelica model into a small, fast, self-contained real-time module."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING

from om2rt._errors import Error, ModelWarning

if TYPE_CHECKING:
    from om2rt._analysis.linear import LinearModel
    from om2rt._analysis.locus import root_locus
    from om2rt._analysis.lyapunov import lyapunov_exponent
    from om2rt._dashboard.client import Client, connect
    from om2rt._description import Variable
    from om2rt._files.units import define_unit
    from om2rt._rig.recording import Recording, read_recording
    from om2rt._simulation.instance import Instance, Snapshot
    from om2rt._simulation.model import Model, build, load
    from om2rt._simulation.result import Interrupted, Result, SimulationError
    from om2rt._studies.environment import environment
    from om2rt._studies.fit import Fit, fit
    from om2rt._studies.sweep import Sweep, sweep

__all__ = [
    "Client",
    "Error",
    "Fit",
    "Instance",
    "Interrupted",
    "LinearModel",
    "Model",
    "ModelWarning",
    "Recording",
    "Result",
    "SimulationError",
    "Snapshot",
    "Sweep",
    "Variable",
    "build",
    "connect",
    "define_unit",
    "environment",
    "fit",
    "load",
    "lyapunov_exponent",
    "read_recording",
    "root_locus",
    "sweep",
]

# These are imported on first use, so that a command which needs no NumPy starts without it.
_HOMES = {
    "om2rt._analysis.linear": ("LinearModel",),
    "om2rt._analysis.locus": ("root_locus",),
    "om2rt._analysis.lyapunov": ("lyapunov_exponent",),
    "om2rt._dashboard.client": ("Client", "connect"),
    "om2rt._description": ("Variable",),
    "om2rt._files.units": ("define_unit",),
    "om2rt._rig.recording": ("Recording", "read_recording"),
    "om2rt._simulation.instance": ("Instance", "Snapshot"),
    "om2rt._simulation.model": ("Model", "build", "load"),
    "om2rt._simulation.result": ("Interrupted", "Result", "SimulationError"),
    "om2rt._studies.environment": ("environment",),
    "om2rt._studies.fit": ("Fit", "fit"),
    "om2rt._studies.sweep": ("Sweep", "sweep"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name == "mbs":
            return importlib.import_module("om2rt.mbs")
        for home, names in _HOMES.items():
            if name in names:
                globals()[name] = getattr(importlib.import_module(home), name)
                return globals()[name]
        raise AttributeError(f"module 'om2rt' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
