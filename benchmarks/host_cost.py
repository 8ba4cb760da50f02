"""Times one step of a ring of small wired modules, in om2rt's host and in OMSimulator.

OMSimulator gets omc's co-simulation FMUs, and writes no result. Its own cost is its time less that
of a bare C loop over the same FMUs. om2rt's time counts whole, with its models. Both take Euler
steps, and must first reach the same values.
"""

from __future__ import annotations

import argparse
import sys
import tempfile
import zipfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.sax.saxutils import quoteattr

import harness
import numpy as np
import omc_builds
from harness import HERE, Case, Column

import om2rt
from om2rt._build import cmake
from om2rt._rig import loading
from om2rt._rig.plan import Request
from om2rt._rig.rig import Rig
from om2rt._toolchain.omc import find_omc

COLUMNS = (
    Column("om2rt_ns", "om2rt ns", ".0f"),
    Column("omsimulator_ns", "OMSimulator ns", ".0f"),
    Column("fmus_ns", "Its FMUs alone ns", ".0f"),
    Column("own_ns", "Its own ns", ".0f"),
    Column("ratio", "Ratio", ".1f"),
)
LINK = HERE / "rig" / "Link.mo"
STEP = 2.0**-14  # which sums without rounding, so that both sides take the same steps

Turn = tuple[float, list[float]]  # the seconds, and the outputs at the end


def our_turn(folder: Path, count: int, steps: int) -> Turn:
    parts = [
        f'<model name="m{i}" source={quoteattr(str(LINK))} solver="euler">'
        f'<set name="drive" value="{i + 1}"/></model>'
        f'<connect from="m{i}.y" to="m{(i + 1) % count}.u"/>'
        for i in range(count)
    ]
    text = f'<rig step="{STEP!r}">{"".join(parts)}</rig>'
    plan = loading.load(Request(folder / "ring.xml", {folder / "ring.xml": text}))
    with Rig(plan, 0) as rig:
        rig.run(steps)
        rig.wait_until_still()
        outputs = rig.read([plan.scalar(f"m{i}.y") for i in range(count)])
        return rig.timing()[0].total / 1e9, list(map(float, outputs))


def _archive(fmu: omc_builds.Fmu, folder: Path) -> Path:
    with zipfile.ZipFile(folder / "Link.fmu", "w") as archive:
        archive.write(fmu.folder / "modelDescription.xml", "modelDescription.xml")
        archive.write(fmu.library, "binaries/linux64/fmu.so")
        for path in fmu.folder.glob("resources/*"):
            archive.write(path, f"resources/{path.name}")
    return folder / "Link.fmu"


def _job(options: argparse.Namespace) -> dict[str, Any] | None:
    prefix = find_omc().executable.resolve().parents[1]
    library = next(prefix.glob("lib/**/libOMSimulator.so"), None)
    if not library:
        raise om2rt.Error("This omc comes without OMSimulator. Use conda-forge's `openmodelica`.")
    fmu = omc_builds.fmu(Case(str(LINK)), options.builds, frozen=False, interface="cs")
    if options.prepare:
        return None
    paths = {"FMI_INCLUDE_DIR": fmu.include_dir, "OMC_PREFIX": prefix, "OMSIMULATOR": library}
    loops = cmake.build_cached("bare-loops", HERE / "bare_loops", paths)
    variables = ElementTree.parse(fmu.folder / "modelDescription.xml").iter("ScalarVariable")
    references = {v.attrib["name"]: v.attrib["valueReference"] for v in variables}
    count, steps, times = options.modules, options.steps, []
    bare = [loops / "fmus", fmu.library, fmu.guid, (fmu.folder / "resources").as_uri()]
    bare += map(str, (count, STEP, steps, references["u"], references["y"]))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        command = [loops / "omsimulator", _archive(fmu, folder), *map(str, (count, STEP, steps))]
        for _ in range(options.repeats):
            ours, our_outputs = our_turn(folder, count, steps)
            said = harness.run("OMSimulator", command, folder)
            theirs, *their_outputs = map(float, said.splitlines()[-1].split())
            if not np.allclose(our_outputs, their_outputs, rtol=1e-9, atol=0):
                raise om2rt.Error(f"The two differ: {our_outputs[:3]} and {their_outputs[:3]}.")
            times.append((ours, theirs, float(harness.run("The bare loop", bare))))
    our_ns, their_ns, bare_ns = (1e9 * np.min(times, axis=0) / steps).tolist()
    return {
        "om2rt_ns": our_ns,
        "omsimulator_ns": their_ns,
        "fmus_ns": bare_ns,
        "own_ns": their_ns - bare_ns,
        "ratio": (their_ns - bare_ns) / our_ns,
    }


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the benchmark. The status is 1 if it could not be measured."""
    parser = harness.new_parser(__doc__, repeats=5, models=False)
    omc_builds.add_options(parser)
    add = parser.add_argument
    add("--modules", type=harness.positive, default=10, metavar="N", help="(%(default)s)")
    add("--steps", type=harness.positive, default=50_000, metavar="N", help="(%(default)s)")
    options = harness.parse(parser, arguments)
    meaning = "OMSimulator's own time / om2rt's whole time"
    report = harness.Report("One step of a ring", meaning, COLUMNS, subject="Ring")
    report.measure(f"{options.modules} modules", "step", partial(_job, options))
    return int(bool(report.failures)) if options.prepare else report.finish(options)


if __name__ == "__main__":
    sys.exit(main())
