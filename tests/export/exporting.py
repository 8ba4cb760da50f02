"""Exports that the tests share, and FMPy's view of them."""

import functools
import math
import os
import subprocess
import tempfile
from pathlib import Path

import fmpy
import numpy as np

from om2rt._export.fmu import export_fmu
from om2rt._simulation.model import open_model

ROOT = Path(__file__).parents[2]
MODELS = Path(__file__).parent / "models"
ME, CS = "ModelExchange", "CoSimulation"


@functools.cache
def built(source, name=None):
    return open_model(source, name)


@functools.cache
def exported(source, version, name=None, **options):
    """Return the path of an FMU, which is also unpacked beside it, under the same stem."""
    os.makedirs(os.environ["OM2RT_TEST_SOURCES"], exist_ok=True)
    path = Path(tempfile.mkdtemp(dir=os.environ["OM2RT_TEST_SOURCES"]), "exported 1%.fmu")
    export_fmu(built(source, name), path, version=version, **options)
    fmpy.extract(path, path.with_suffix(""))
    return path


def simulate(path, interface, **settings):
    """Return FMPy's run: the times, and each variable by the names of its scalars."""
    description = fmpy.read_model_description(path, validate=False)
    variables = [v for v in description.modelVariables if v.type != "String" and v.name != "time"]
    rows = fmpy.simulate_fmu(
        path, fmi_type=interface, output=[v.name for v in variables], validate=False, **settings
    )
    signals = {}
    for variable in variables:
        values = rows[variable.name]
        stem = variable.name.rstrip(")")
        for index in np.ndindex(values.shape[1:]):
            subscripts = f"[{','.join(str(i + 1) for i in index)}]" * bool(index)
            name = stem + subscripts + variable.name[len(stem) :]
            signals[name] = values[(slice(None), *index)].astype(float)
    return rows["time"], signals


def native_at(model, times, names, **settings):
    """Return om2rt's own values at some times, each just before, at and just after it."""
    settings |= {"stop": times[-1], "interval": (times[-1] - times[0]) / 25000 or None}
    result = model.simulate(**{"tolerance": 1e-10, **settings})
    nudges = np.array([-2e-6, -1e-12, 0, 2e-6]) * (times[-1] - times[0])
    return {
        name: np.array([np.interp(times + h, result.time, result[name]) for h in nudges])
        for name in names
    }


def mismatches(model, times, signals, tolerance, **settings):
    """Return the signals that differ from om2rt's by more than a share of their size."""
    names = [name for name in signals if name in model.variables]
    assert names
    found = {}
    for name, band in native_at(model, times, names, **settings).items():
        apart = np.maximum(band.min(axis=0) - signals[name], signals[name] - band.max(axis=0))
        if not (share := apart.max() / max(abs(band).max(), 1e-3)) <= tolerance:
            found[name] = (float(share), float(times[apart.argmax()]))
    return found


class Fmu:
    """An instance under FMPy, with the same words for both versions, and its log."""

    def __init__(self, path, interface, **options):
        folder = path.with_suffix("")
        self.description = fmpy.read_model_description(folder, validate=False)
        self.variables = {v.name: v for v in self.description.modelVariables}
        self.is_3 = self.description.fmiVersion == "3.0"
        self.is_me = interface == ME
        self.log, self.time = [], 0.0
        self.calls = fmpy.instantiate_fmu(
            folder, self.description, interface, logger=self._note, **options
        )
        if not self.is_3:  # FMPy goes on calling FMI 2's latest logger, even once that is freed.
            Fmu.latest = self

    def _note(self, *arguments):
        self.log.append((arguments[-3], arguments[-1].decode()))

    def __getattr__(self, name):
        return getattr(self.calls, name)

    def _accessor(self, verb, variable):
        enumeration = "Int64" if self.is_3 else "Integer"
        return getattr(self.calls, verb + variable.type.replace("Enumeration", enumeration))

    def __getitem__(self, name):
        variable = self.variables[name]
        get = self._accessor("get", variable)
        if variable.shape:
            return get([variable.valueReference], math.prod(variable.shape))
        value = get([variable.valueReference])[0]
        return value.decode() if isinstance(value, bytes) else value

    def __setitem__(self, name, value):
        variable = self.variables[name]
        values = list(value) if variable.shape else [value]
        self._accessor("set", variable)([variable.valueReference], values)

    def references(self, *names):
        return [self.variables[name].valueReference for name in names]

    def enter(self, start=0.0, **experiment):
        self.time = start
        if self.is_3:
            self.calls.enterInitializationMode(startTime=start, **experiment)
        else:
            self.calls.setupExperiment(startTime=start, **experiment)
            self.calls.enterInitializationMode()
        return self

    def start(self, **experiment):
        self.enter(**experiment).exitInitializationMode()
        if self.is_me:
            self.update()
            self.calls.enterContinuousTimeMode()
        return self

    def update(self):
        return self.calls.updateDiscreteStates() if self.is_3 else self.calls.newDiscreteStates()

    def step(self, length, count=1):
        for _ in range(count):
            result = self.calls.doStep(self.time, length)
            self.time = result[3] if self.is_3 else self.time + length
        return result

    def save(self):
        return self.calls.getFMUState() if self.is_3 else self.calls.getFMUstate()

    def restore(self, state, time):
        self.time = time
        (self.calls.setFMUState if self.is_3 else self.calls.setFMUstate)(state)

    def as_bytes(self, state):
        return (self.calls.serializeFMUState if self.is_3 else self.calls.serializeFMUstate)(state)

    def from_bytes(self, data):
        calls = self.calls
        return (calls.deserializeFMUState if self.is_3 else calls.deSerializeFMUstate)(data)


def run(*command, cwd=None):
    """Run a program that must succeed, and return what it prints."""
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, (done.stdout + done.stderr)[-4000:]
    return done.stdout
