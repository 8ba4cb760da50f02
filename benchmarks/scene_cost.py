"""Runs a model on the clock, by turns alone and with a 3D view that takes 60 poses a second.

The ratio is that of the median step times, with the view and without. Less is better.
"""

from __future__ import annotations

import argparse
import contextlib
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from functools import partial
from typing import Any

import harness
from harness import HERE, Column
from websockets.sync.client import connect

import om2rt

COLUMNS = (
    Column("values", "Values in a pose", "d"),
    Column("alone_us", "Step µs, alone", ".2f"),
    Column("viewed_us", "Step µs, viewed", ".2f"),
    Column("ratio", "Ratio", ".2f"),
    Column("pose_ms", "A pose takes, ms", ".2f"),
)
RATE = 60


def _run(model: str, seconds: int, is_viewed: bool) -> dict[str, Any]:
    command = [sys.executable, "-m", "om2rt", "run", model, "--headless", "--port=0"]
    with contextlib.ExitStack() as stack:
        server = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        stack.callback(server.terminate)
        url = (server.stdout.readline() if server.stdout else "").rpartition(" ")[2].strip()
        rig = stack.enter_context(om2rt.connect(url))
        address = url.replace("http", "ws", 1) + "scene"
        socket = stack.enter_context(connect(address, max_size=None, proxy=None))
        waits, pose = [], {}
        for _ in range(RATE * seconds):
            began = time.perf_counter()
            if is_viewed:
                socket.send("{}")
                if not (pose := json.loads(socket.recv()).get("pose")):
                    raise om2rt.Error(f"{model} has no shapes.")
            waits.append(time.perf_counter() - began)
            time.sleep(max(0, 1 / RATE - waits[-1]))
        report = rig.report()
    if report["state"] != "running":
        raise om2rt.Error(f"The rig is {report['state']}. {report['message']}")
    return {
        "step": report["step_time_us"]["median"],
        "values": len(pose.get("values", ())),
        "pose_ms": 1e3 * statistics.median(waits),
    }


def _job(model: str, options: argparse.Namespace) -> dict[str, Any]:
    runs = [_run(model, options.seconds, bool(i % 2)) for i in range(2 * options.repeats)]
    alone, viewed = (min(runs[first::2], key=lambda run: run["step"]) for first in (0, 1))
    times = {"alone_us": alone["step"], "viewed_us": viewed.pop("step")}
    return viewed | times | {"ratio": times["viewed_us"] / times["alone_us"]}


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the benchmark. The status is 1 if a model could not be measured."""
    parser = harness.new_parser(__doc__, repeats=3, models=False)
    usual = [str(HERE.parent / "examples" / name) for name in ("urdf/arm.urdf", "scene/drive.xml")]
    parser.add_argument("rigs", nargs="*", default=usual, metavar="CONFIG|MODEL")
    parser.add_argument("--seconds", type=harness.positive, default=3, metavar="N")
    options = harness.parse(parser, arguments)
    report = harness.Report("A 3D view", "Median step time: viewed / alone", COLUMNS)
    for model in options.rigs:
        name = model.rpartition("/")[2]
        report.measure(name, "on the clock", partial(_job, model, options))
    return report.finish(options)


if __name__ == "__main__":
    sys.exit(main())
