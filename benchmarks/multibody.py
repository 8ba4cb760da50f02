"""Times om2rt.mbs: an arm's dynamics against Pinocchio's, a long chain's build against a short
one's, and a suspension with exact kinematics against the tabulated one."""

from __future__ import annotations

import importlib.metadata
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import harness
import numpy as np
from harness import Column, Report

import om2rt
from om2rt import _system, mbs
from om2rt._build.inputs import compiler_identity, digest
from om2rt._toolchain import settings

PARTS = ("arm", "chain", "suspension")
EXAMPLES = harness.HERE.parent / "examples" / "multibody"
STATES = 1000


def links(count: int) -> list[tuple[int, Any, float, Any, Any]]:
    """Return the axis, place, mass, centre and moments of each link. None of them has a zero."""
    random, found = np.random.default_rng(0), []
    for i in range(count):
        points = random.normal(size=(4, 3)) * 0.1
        inertia = np.eye(3) * (points**2).sum() - points.T @ points
        moments = inertia[[0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]]
        place, centre = random.normal(size=(2, 3)) * 0.1 + (0, 0, 0.1)
        found.append((2 - i % 2, place, random.uniform(1, 4), centre, moments))
    return found


def save_chain(count: int, path: Path, *, tunable: bool = False) -> Path:
    m = mbs.Mechanism("Chain")
    parent: Any = m.world
    for i, (axis, *data) in enumerate(links(count)):
        if tunable:
            data = [
                np.reshape([m.parameter(f"p{i}_{j}_{k}", x) for k, x in enumerate(np.ravel(d))], -1)
                for j, d in enumerate(data)
            ]
            data[1] = data[1][0]
        body = m.body(f"link{i}", *data[1:])
        joint = m.revolute(f"joint{i}", parent.frame(data[0]), body, "xyz"[axis])
        m.joint_load(joint, m.input(f"torque{i}", "N.m"))
        parent = body
    m.save(path)
    return path


def pinocchio_loop() -> Path:
    """Compile Pinocchio's headers for this processor, as a module is. That is done once."""
    try:
        pin, eigen = (importlib.metadata.distribution(name) for name in ("pin", "cmeel-eigen"))
    except importlib.metadata.PackageNotFoundError:
        raise om2rt.Error("This needs Pinocchio: pip install pin cmeel-eigen") from None
    source = harness.HERE / "multibody_loop" / "main.cpp"
    key = digest(source.read_text(), pin.version, eigen.version, compiler_identity())
    program = settings.cache_folder() / "benchmarks" / f"pinocchio-{key}"
    if not program.exists():
        program.parent.mkdir(parents=True, exist_ok=True)
        headers = Path(str(pin.locate_file("cmeel.prefix/include")))
        command = [
            *(os.environ.get("CXX", "c++"), "-std=c++17", "-O3", "-march=native", "-DNDEBUG"),
            *(f"-DBOOST_MPL_LIMIT_{name}_SIZE=30" for name in ("LIST", "VECTOR")),
            *("-DBOOST_MPL_CFG_NO_PREPROCESSED_HEADERS", "-DBOOST_FUSION_INVOKE_MAX_ARITY=12"),
            *(f"-isystem{folder}" for folder in (headers, headers / "eigen3")),
            f"-I{_system.c_sources()}/wrappers/include",
        ]
        harness.run("The C++ compiler", [*command, source, "-ldl", "-o", f"{program}.new"])
        os.replace(f"{program}.new", program)
    return program


def arm(folder: Path, repeats: int, *, tunable: bool) -> dict[str, Any]:
    count = 7
    model = om2rt.build(save_chain(count, folder / "arm.json", tunable=tunable))
    storage = {name: variable._storage for name, variable in model.variables.items()}
    numbers = [
        count,
        *(x for link in links(count) for part in link for x in np.ravel(part).tolist()),
        STATES,
        *np.random.default_rng(1).uniform(-3, 3, STATES * 3 * count).tolist(),
        *(storage[f"torque{i}"].offset for i in range(count)),
        *(storage[f"joint{i}.{letter}"].state for letter in "qv" for i in range(count)),
        20 * repeats,
    ]
    command, text = [pinocchio_loop(), model.path / "module.so"], " ".join(map(str, numbers))
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    if done.returncode:
        raise om2rt.Error(f"The loop failed: {done.stderr}")
    theirs, ours, difference = map(float, done.stdout.split())
    if not difference < 1e-9:
        raise om2rt.Error(f"The accelerations differ by {difference:.2g}.")
    return {"first": theirs, "second": ours, "unit": "ns", "ratio": theirs / ours}


def chain(folder: Path, lengths: Sequence[int]) -> dict[str, Any]:
    """Time whole commands on files that the cache has not seen."""
    seconds = []
    for count in lengths:
        source = save_chain(count, folder / f"chain{count}.json")
        started = time.perf_counter()
        command = [sys.executable, "-m", "om2rt", "build", source, "-o", folder / f"chain{count}"]
        harness.run("The build", command)
        seconds.append(time.perf_counter() - started)
    return {
        "first": seconds[1],
        "second": seconds[0],
        "unit": "s",
        "ratio": seconds[1] / seconds[0],
    }


def suspension(repeats: int) -> dict[str, Any]:
    steps, costs = 20_000, []
    for name in ("five_link.py", "five_link_tabulated.py"):
        sim, best = om2rt.build(EXAMPLES / name).instantiate(solver="rk4", step=1e-3), np.inf
        for _ in range(repeats):
            sim.reset()
            started = time.process_time()
            sim.advance(steps * 1e-3)
            best = min(best, time.process_time() - started)
        costs.append(best / steps * 1e9)
    return {"first": costs[0], "second": costs[1], "unit": "ns", "ratio": costs[0] / costs[1]}


def main(arguments: Sequence[str] | None = None) -> int:
    parser = harness.new_parser(__doc__, 10, models=False)
    parser.add_argument("--only", choices=PARTS, action="append", help="measure just this part")
    parser.add_argument("--links", type=harness.positive, nargs=2, default=(5, 50), metavar="N")
    options = harness.parse(parser, arguments)
    columns = [
        Column("kind", "Compared"),
        Column("first", "First", ".4g"),
        Column("second", "Second", ".4g"),
        Column("unit", "Unit"),
        Column("ratio", "Ratio", ".2f"),
    ]
    report = Report("Mechanisms", "the first over the second", columns, subject="What")
    parts, repeats, (few, many) = options.only or PARTS, options.repeats, options.links
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if "arm" in parts:
            for name, tunable in (("numbers", False), ("parameters", True)):
                report.measure(
                    f"Forward dynamics of 7 joints, with {name}",
                    "Pinocchio, om2rt",
                    lambda tunable=tunable: arm(folder, repeats, tunable=tunable),
                )
        if "chain" in parts:
            kind = f"{many} links, {few} links"
            report.measure("Generating and building", kind, lambda: chain(folder, options.links))
        if "suspension" in parts:
            report.measure(
                "A step of the suspension", "exact, tabulated", lambda: suspension(repeats)
            )
    return report.finish(options)


if __name__ == "__main__":
    sys.exit(main())
