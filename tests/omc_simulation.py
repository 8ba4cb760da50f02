"""Runs a model with omc's own runtime, and finds where a result of om2rt differs from that.

reference = simulate_with_omc(path, "Model")
assert differences(signals_of(model.simulate(tolerance=TOLERANCE)), reference) == []
"""

import os
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import DyMat
import numpy as np

from om2rt._toolchain.omc import find_omc

TOLERANCE = 1e-9  # for the solvers of both sides
SAME_MOMENT = 2e-6  # rows that are closer in time belong to one event


@dataclass(frozen=True)
class Signals:
    """Variables over time. An event has several rows."""

    time: np.ndarray
    values: dict[str, np.ndarray]
    log: str = ""


class OmcFailed(Exception):
    """omc could not translate, compile or run the model."""


def simulate_with_omc(source, name, *, parameters=None):
    """Return what omc's executable computes, with the model's own experiment settings."""
    with tempfile.TemporaryDirectory(prefix="omc-simulation-") as place:
        folder = Path(place)
        _translate(Path(source), name, folder)
        _compile(folder)
        overrides = ",".join(f"{key}={value}" for key, value in (parameters or {}).items())
        log = _run(["./M", *([f"-override={overrides}"] if overrides else [])], folder)
        result = DyMat.DyMatFile(str(folder / "M_res.mat"))
    time = result.abscissa(2, valuesOnly=True)
    values = {
        # A parameter has only a first and a last value.
        key: result.data(key) if result.block(key) == 2 else np.full(len(time), result.data(key)[0])
        for key in result.names()
        # omc's helpers. It resets previous(x) after a tick, so that is wrong for a row or two.
        if "$" not in key and not key.startswith("previous(")
    }
    return Signals(time, values, log)


def _run(command, folder):
    # With a library path of its own, omc does not look for its package index.
    environment = {"PATH": os.environ["PATH"], "HOME": folder, "OPENMODELICALIBRARY": folder}
    done = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, timeout=300, check=False
    )
    output = (done.stdout + done.stderr).decode(errors="replace")
    if done.returncode != 0:
        raise OmcFailed(f"{command[0]} ended with status {done.returncode}:\n{_gist(output)}")
    return output


def _gist(output):
    """Cut the long lines of C that a compiler quotes."""
    return "\n".join(line[:300] for line in output.splitlines() if line.strip(" |^~"))[-3000:]


def _translate(source, name, folder):
    # A copy, so that no path needs quoting in the script or the makefile.
    if source.is_dir():
        shutil.copytree(source, folder / source.name)
    else:
        shutil.copy(source, folder)
    file = f"{source.name}/package.mo" if source.is_dir() else source.name
    (folder / "run.mos").write_text(
        f'loadFile("{file}");\n'
        f'translateModel({name}, tolerance={TOLERANCE}, fileNamePrefix="M");\n'
        "getErrorString();\n"
    )
    output = _run([find_omc().executable, "-n=1", "run.mos"], folder)
    if not (folder / "M.makefile").exists():
        raise OmcFailed(output)


def _compile(folder):
    """Use omc's makefile, but with one C file for all: reading the headers takes most time."""
    for header in folder.glob("M_*.h"):
        header.write_bytes(b"#pragma once\n" + header.read_bytes())
    files = sorted(folder.glob("M*.c"))
    (folder / "all.c").write_text("".join(f'#include "{file.name}"\n' for file in files))
    # conda's omc names the compiler of the machine that it was built on.
    settings = ["CC=cc", "OMC_CFLAGS_OPTIMIZATION=-O0 -w", "MAINOBJ=all.o", "CFILES="]
    _run(["make", "-f", "M.makefile", *settings], folder)


def signals_of(result):
    """Return a result of om2rt in the same form."""
    return Signals(result.time, {name: result[name].astype(float) for name in result.names})


def differences(ours, reference, *, accuracy=1e-5, wrong=None):
    """Describe each signal of `reference` that `ours` lacks or does not follow.

    Both must have the same output times. There, and before and after each event, a value may be
    off by `accuracy` times the signal's largest magnitude. An event that only one of them has
    must change nothing. `wrong` maps names to the times (first, last) at which the reference is
    known to be wrong.
    """
    if abs(ours.time[-1] - reference.time[-1]) > SAME_MOMENT:
        return [f"the run ends at {ours.time[-1]:.9g}, not at {reference.time[-1]:.9g}"]
    times = np.union1d(ours.time, reference.time)
    moments = times[np.diff(times, prepend=-np.inf) > SAME_MOMENT]
    our_first, our_last, we_have = _rows(ours.time, moments)
    first, last, it_has = _rows(reference.time, moments)
    shared = we_have & it_has
    if shared.sum() < 0.5 * max(we_have.sum(), it_has.sum()):
        return [f"only {shared.sum()} of {len(moments)} output times are shared"]
    before = shared & (moments > moments[0])  # om2rt has no row before the events at the start

    found = []
    for name, expected in reference.values.items():
        if name not in ours.values:
            found.append(f"{name} is missing")
            continue
        actual = ours.values[name]
        allowed = accuracy * max(np.abs(expected).max(), 1e-3)
        since, until = (wrong or {}).get(name, (np.inf, np.inf))
        trusted = (moments < since - SAME_MOMENT) | (moments > until + SAME_MOMENT)
        checks = (
            (before, actual[our_first], expected[first], "is {:.9g}, not {:.9g}, just before"),
            (shared, actual[our_last], expected[last], "is {:.9g}, not {:.9g}, at"),
            (
                ~it_has,
                actual[our_first],
                actual[our_last],
                "wrongly jumps from {:.9g} to {:.9g} at",
            ),
            (~we_have, expected[first], expected[last], "should jump from {:.9g} to {:.9g} at"),
        )
        misses = [
            (moments[at], text.format(a[at], b[at]))
            for where, a, b, text in checks
            for at in np.flatnonzero(where & trusted & ~(np.abs(a - b) <= allowed))[:1]
        ]
        if misses:
            moment, text = min(misses)
            found.append(f"{name} {text} t = {moment:.9g}")
    return found


def _rows(time, moments):
    """Return the first and the last row of each moment, and whether it has any."""
    first = np.searchsorted(time, moments)
    last = np.append(first[1:], len(time)) - 1
    return np.minimum(first, len(time) - 1), np.maximum(last, 0), last >= first
