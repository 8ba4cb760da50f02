"""Times the simulators of the examples against the clock, and checks them against a tight run.

Each FOLDER has a scripted.xml and a random.xml. docs/simulators.md describes the method.
"""

from __future__ import annotations

import json
import sys
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import harness
import numpy as np
from harness import HERE, Column
from lxml import etree
from lxml.builder import E

import om2rt

COLUMNS = (
    Column("kind", "Run"),
    Column("seconds", "Simulated s", ".1f"),
    Column("ratio", "Times real time", ".0f"),
    Column("median_us", "Median step µs", ".1f"),
    Column("costliest_us", "Costliest step µs", ".1f"),
    Column("difference", "Difference", ".2%"),
    Column("differs_in", "In"),
)
SIMULATORS = ("wheel_loader", "car", "motorcycle")
COMPARED = ("speed", "yawRate", "roll", "pLift[?]", "pTilt[?]", "pSteer[?]")
TIGHT = ("--solver=dassl", "--tolerance=1e-9")


def _run(config: Path, *words: str) -> None:
    command = [sys.executable, "-m", "om2rt", "run", config, "--headless", "--fast", *words]
    harness.run(config.name, command)


def _step_times(config: Path, repeats: int, scratch: Path) -> dict[str, Any]:
    """Time each tick in several runs, which are the same to the bit, and keep its least time."""
    laps, timed, report = (scratch / name for name in ("laps", "timed.xml", "report.json"))
    given = etree.parse(config).getroot().attrib
    timer = E("c-module", name="timer", source=str(HERE / "rig" / "lap_timer.c"))
    timer.append(E.set(name="file", value=str(laps)))
    times = {key: given[key] for key in ("step", "start", "stop") if key in given}
    rig = E.rig(E.include(name="rig", file=str(config)), timer, format="1", **times)
    timed.write_bytes(etree.tostring(rig))
    runs = []
    for _ in range(repeats):
        _run(timed, f"--report={report}")
        runs.append(np.fromfile(laps, np.float32))
    if len({len(run) for run in runs}) > 1:
        raise om2rt.Error(f"{config} does not end at the same step in each run.")
    least, step = np.min(runs, axis=0), json.loads(report.read_text())["step"]
    return {
        "seconds": step * (len(least) + 1),
        "ratio": step / min(float(run.mean(dtype=float)) for run in runs),
        "median_us": 1e6 * float(np.median(least)),
        "costliest_us": 1e6 * float(least.max()),
    }


def _difference(config: Path, scratch: Path) -> dict[str, Any]:
    """Return the largest difference from a tight run, as a share of that signal's size."""
    results = []
    for words in ((), TIGHT):
        _run(config, f"-o{scratch}/run.om2rec", *words)
        results.append(om2rt.read_recording(scratch / "run.om2rec"))
    fixed, tight = results
    rows = min(len(fixed.time), len(tight.time))
    shares = {
        name: float(abs(fixed[name][:rows] - tight[name][:rows]).max() / abs(tight[name]).max())
        for name in _compared(tight.names)
    }
    worst = max(shares, key=shares.__getitem__)
    return {"difference": shares[worst], "differs_in": worst.rpartition(".")[2], "shares": shares}


def _compared(names: Sequence[str]) -> list[str]:
    """Return the signals to compare: those of the module that has a yaw rate."""
    machines = [name.removesuffix("yawRate") for name in names if name.endswith(".yawRate")]
    if not machines:
        raise om2rt.Error("No module has the output yawRate, so there is nothing to compare.")
    machine = min(machines, key=len)
    wanted = {machine + name.replace("?", index) for name in COMPARED for index in "12"}
    return [name for name in names if name in wanted]


def _job(config: Path, repeats: int) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        row = _step_times(config, repeats, Path(folder))
        return row | _difference(config, Path(folder)) if config.stem == "scripted" else row


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the benchmark. The status is 1 if a run has failed, or one of its requirements."""
    parser = harness.new_parser(__doc__, repeats=5, models=False)
    usual = [HERE.parent / "examples" / name for name in SIMULATORS]
    parser.add_argument("folders", nargs="*", type=Path, default=usual, metavar="FOLDER")
    options = harness.parse(parser, arguments)
    report = harness.Report("The simulators", "simulated time / computing time", COLUMNS)
    for folder in map(Path.resolve, options.folders):
        for kind in ("scripted", "random"):
            job = partial(_job, folder / f"{kind}.xml", options.repeats)
            report.measure(folder.name, kind, job)
    return report.finish(options)


if __name__ == "__main__":
    sys.exit(main())
