"""Times a cold `om2rt build` beside omc's own `buildModel`, with the peak memory of both.

docs/benchmarks.md describes the method.
"""

from __future__ import annotations

import argparse
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import harness
import memory
import numpy as np
import omc_builds
from harness import Case, Column

import om2rt
from om2rt._toolchain.omc import find_omc
from om2rt._toolchain.session import quote

COLUMNS = (
    Column("om2rt_s", "om2rt s", ".2f"),
    Column("omc_s", "omc s", ".2f"),
    Column("ratio", "Ratio", ".2f"),
    Column("om2rt_mb", "om2rt MB", ".0f"),
    Column("omc_mb", "omc MB", ".0f"),
)


def _cost(build: Callable[[Path], None]) -> tuple[float, int]:
    """Return the seconds and the bytes of a build in an empty folder."""
    with tempfile.TemporaryDirectory() as folder, memory.Watch() as watch:
        started = time.perf_counter()
        build(Path(folder))
        return time.perf_counter() - started, watch.peak


def _build_with_om2rt(case: Case, folder: Path) -> None:
    command = [sys.executable, "-m", "om2rt", "build", *case.arguments(), f"-o{folder}/module"]
    environment = {"OM2RT_CACHE": f"{folder}/cache", "OM2RT_OMC": str(find_omc().executable)}
    harness.run("om2rt build", command, None, environment)


def _build_with_omc(script: str, folder: Path) -> None:
    omc = find_omc()
    (folder / "build.mos").write_text(script, encoding="utf-8")
    # With its own choice of folder for libraries, omc would download what it misses.
    environment = {"OPENMODELICAHOME": str(omc.home), "OPENMODELICALIBRARY": str(folder)}
    said = harness.run("omc", [omc.executable, "build.mos"], folder, environment)
    if not (folder / omc_builds.PROGRAM).exists():
        raise om2rt.Error(f"omc's buildModel failed: {said.strip()[-1000:]}")


def _job(case: Case, options: argparse.Namespace) -> dict[str, Any]:
    # This omc only finds the files. It stays, since they may be copies in its own folder.
    with omc_builds.loaded(case) as (workspace, name):
        workspace.elaborate(f"checkModel({name})")
        commands = [f"loadFile({quote(p)}, uses=false)" for p in workspace.loaded_as.values()]
        services = workspace.call("list(ModelicaServices.ExternalReferences.loadResource)")
        for text in filter(None, services.strings()):
            text = f"within ModelicaServices.ExternalReferences;\n{text}"
            commands.append(f"loadString({quote(text)}, uses=false)")
        commands += [*omc_builds.build_commands(name, options.omc_flags), "getErrorString()"]
        script = "".join(f"{command};\n" for command in commands)
        builds = (partial(_build_with_om2rt, case), partial(_build_with_omc, script))
        turns = np.array([[_cost(build) for build in builds] for _ in range(options.repeats)])
    seconds, peaks = turns[:, :, 0].min(axis=0), turns[:, :, 1].max(axis=0) / 1e6
    return {
        "om2rt_s": seconds[0],
        "omc_s": seconds[1],
        "ratio": seconds[1] / seconds[0],
        "om2rt_mb": peaks[0],
        "omc_mb": peaks[1],
    }


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the benchmark. The status is 1 if a model could not be measured."""
    parser = harness.new_parser(__doc__, repeats=1, models=True)
    parser.add_argument("--omc-flags", default="", metavar="FLAGS", help="more for omc's compiler")
    options = harness.parse(parser, arguments)
    report = harness.Report(
        "A cold build",
        "time of omc's buildModel / time of om2rt",
        COLUMNS,
        {"omc_flags": options.omc_flags},
    )
    for case in harness.cases(options):
        report.measure(case.label, "cold build", partial(_job, case, options))
    return report.finish(options)


if __name__ == "__main__":
    sys.exit(main())
