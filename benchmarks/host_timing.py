"""Runs a plant and a controller on the clock with viewers connected, beside an empty timer loop.

The loop runs at the same time, at the same rate and priority, so both meet the same load. The
viewers take the stream that a page takes, and one of them moves a slider. Less is better.
"""

from __future__ import annotations

import argparse
import contextlib
import json
import math
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import harness
import numpy as np
import psutil
from harness import HERE, Column
from websockets.exceptions import WebSocketException
from websockets.sync.client import connect

import om2rt
from om2rt._build import cmake
from om2rt._dashboard.client import SOCKET_PATH

COLUMNS = (
    Column("step_p99_us", "Step time p99 µs", ".1f"),
    Column("median_us", "Lateness: median µs", ".1f"),
    Column("p99_us", "p99 µs", ".1f"),
    Column("loop_median_us", "Empty loop: median µs", ".1f"),
    Column("loop_p99_us", "p99 µs", ".1f"),
    Column("ratio", "Ratio", ".2f"),
    Column("overruns", "Overruns", "d"),
    Column("loop_overruns", "Loop's", "d"),
    Column("early_mb", "MB at 1/6", ".1f"),
    Column("late_mb", "MB at end", ".1f"),
)
SIGNALS = ["demand.y", "control.voltage", "control.integral", "motor.w", "motor.i", "motor.load"]


def _view(url: str, moves_slider: bool, frames: list[int], place: int) -> None:
    address = url.replace("http", "ws", 1).rstrip("/") + SOCKET_PATH
    with (
        contextlib.suppress(WebSocketException, OSError),
        connect(address, max_size=None, proxy=None) as socket,
    ):
        socket.send(json.dumps({"id": 0, "op": "watch", "arguments": {"names": SIGNALS}}))
        for message in socket:
            if isinstance(message, bytes):
                frames[place] += 1
                if moves_slider:
                    values = {"motor.load": 0.1 * math.sin(time.monotonic())}
                    socket.send(
                        json.dumps({"id": 1, "op": "write", "arguments": {"values": values}})
                    )


def _job(rate: int, options: argparse.Namespace) -> dict[str, Any]:
    timer = cmake.build_cached("bare-loops", HERE / "bare_loops", {}) / "timer"
    command = [sys.executable, "-m", "om2rt", "run", str(HERE / "rig" / "loop.xml"), "--headless"]
    command += ["--paused", "--port=0", f"--step={1 / rate!r}"]
    frames, count = [0] * options.viewers, rate * options.seconds
    with contextlib.ExitStack() as stack:
        samples = Path(stack.enter_context(tempfile.TemporaryDirectory()), "lateness")
        server = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        stack.callback(server.terminate)
        url = (server.stdout.readline() if server.stdout else "").rpartition(" ")[2].strip()
        rig = stack.enter_context(om2rt.connect(url))
        for place in range(options.viewers):
            threading.Thread(
                target=_view, args=(url, not place, frames, place), daemon=True
            ).start()
        words = (round(1e9 / rate), count, rig.report()["priority"], samples)
        loop = stack.enter_context(subprocess.Popen([timer, *map(str, words)]))
        rig.start()
        time.sleep(options.seconds / 6)
        early = psutil.Process(server.pid).memory_info().rss
        if loop.wait():
            raise om2rt.Error("The timer loop has failed.")
        report, late = rig.report(), psutil.Process(server.pid).memory_info().rss
        lateness = np.fromfile(samples, np.int64) / 1e3
    if report["state"] != "running" or not all(frames):
        raise om2rt.Error(f"The rig is {report['state']}, and its viewers got {frames} frames.")
    loop_p99 = float(np.quantile(lateness, 0.99))
    return {
        "step_p99_us": report["step_time_us"]["p99"],
        "median_us": report["lateness_us"]["median"],
        "p99_us": report["lateness_us"]["p99"],
        "loop_median_us": float(np.median(lateness)),
        "loop_p99_us": loop_p99,
        "ratio": report["lateness_us"]["p99"] / loop_p99,
        "overruns": report["overruns"],
        "loop_overruns": int((lateness > 1e6 / rate).sum()),
        "early_mb": early / 1e6,
        "late_mb": late / 1e6,
        "priority": report["priority"],
        "frames": frames,
    }


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the benchmark. The status is 1 if a rate could not be measured."""
    parser = harness.new_parser(__doc__, repeats=1, models=False)
    add = partial(parser.add_argument, type=harness.positive, help="(%(default)s)")
    add("--rates", nargs="+", default=[1000, 10_000], metavar="HZ")
    add("--seconds", default=60, metavar="N")
    add("--viewers", default=5, metavar="N")
    options = harness.parse(parser, arguments)
    meaning = "99th percentile of lateness: om2rt / empty loop"
    report = harness.Report("On the clock", meaning, COLUMNS, subject="Rate")
    for rate in options.rates * options.repeats:
        report.measure(f"{rate} Hz", f"{rate} Hz", partial(_job, rate, options))
    return report.finish(options)


if __name__ == "__main__":
    sys.exit(main())
