"""Times an RK4 step of a model with a config's formulas, and with an opened variable.

The peer is the same thing compiled: the controller written in Modelica, or the model with nothing
opened. The two must first end at the same distance.
"""

from __future__ import annotations

import argparse
import math
import sys
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import harness
from harness import Column

import om2rt

HERE = Path(__file__).parent
EXAMPLE = HERE.parent / "examples" / "procedure"
COLUMNS = (
    Column("compiled_ns", "Compiled ns", ".0f"),
    Column("own_ns", "At run time ns", ".0f"),
    Column("ratio", "Ratio", ".2f"),
)
CONTROLLER = """
<parameter name="target" value="22"/><parameter name="kp" value="0.8"/>
<parameter name="ki" formula="kp/2"/>
<variable name="wish" formula="kp*(target - measured) + ki*integral"/>
<state name="integral" der="target - measured + (pedal - wish)/kp"/>
<import name="pedal" formula="min(1, max(0, wish))"/>"""


def _run(model: om2rt.Model, steps: int) -> tuple[float, float]:
    sim = model.instantiate(solver="rk4", step=1e-3)
    started = time.process_time()
    sim.advance(steps * 1e-3)
    return (time.process_time() - started) / steps, sim["s"]


def _job(opens: bool, options: argparse.Namespace) -> dict[str, Any]:
    compiled = om2rt.build(HERE / "Cruise.mo", libraries=[EXAMPLE])
    if opens:
        own = om2rt.build(HERE / "Cruise.mo", libraries=[EXAMPLE], open=["van.measured"])
    else:
        own = om2rt.build(EXAMPLE / "Van.mo").extend(CONTROLLER)
    turns = [[_run(m, options.steps) for m in (compiled, own)] for _ in range(options.repeats)]
    if not math.isclose(turns[0][0][1], turns[0][1][1], rel_tol=1e-9):
        raise om2rt.Error("the two end at different distances.")
    theirs, ours = (min(turn[side][0] for turn in turns) for side in (0, 1))
    return {"compiled_ns": 1e9 * theirs, "own_ns": 1e9 * ours, "ratio": ours / theirs}


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the benchmark. The status is 1 if a case could not be measured."""
    parser = harness.new_parser(__doc__, repeats=10, models=False)
    parser.add_argument("--steps", type=harness.positive, default=200_000, metavar="N")
    options = harness.parse(parser, arguments)
    settings = {"steps": options.steps}
    report = harness.Report("One step", "time / time when compiled", COLUMNS, settings, "Case")
    report.measure("Controller in a config", "formulas", partial(_job, False, options))
    report.measure("One variable opened", "import", partial(_job, True, options))
    return report.finish(options)


if __name__ == "__main__":
    sys.exit(main())
