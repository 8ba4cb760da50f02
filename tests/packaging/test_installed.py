"""The product as users get it: installed from a wheel or a git URL, and run somewhere else."""

import ast
import csv
import importlib.metadata
import math
import os
import re
import shutil
import subprocess
import sys
import tomllib
import venv
import zipfile
from pathlib import Path

import pytest

from om2rt import _system
from om2rt._build import cmake
from om2rt._toolchain.tools import find_cmake

ROOT = Path(__file__).parents[2]
DECAY = "model Decay Real x(start = 1, fixed = true); equation der(x) = -x; end Decay;"


def run(*command, **settings):
    done = subprocess.run(command, capture_output=True, text=True, timeout=900, **settings)
    assert done.returncode == 0, done.stdout + done.stderr


def through_a_wheel(checkout):
    # `build` makes the wheel from the source distribution, so that is tested too.
    run(sys.executable, "-m", "build", "--no-isolation", cwd=checkout)
    (wheel,) = checkout.glob("dist/*.whl")
    names = zipfile.ZipFile(wheel).namelist()
    assert {"LICENSE", "NOTICE", "index.html", "licences.md"} < {Path(name).name for name in names}
    assert {name.split("/")[0].split("-")[0] for name in names} == {"om2rt"}
    return f"{wheel}[all]"


def through_git(checkout):
    who = ("-c", "user.name=Test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false")
    for words in (["init"], ["add", "."], [*who, "commit", "-m", "All"]):
        run("git", *words, cwd=checkout)
    return f"git+{checkout.as_uri()}"


@pytest.mark.parametrize("requirement", [through_a_wheel, through_git])
def test_it_builds_and_simulates_with_an_empty_home(tmp_path, requirement):
    checkout, prefix, home = tmp_path / "checkout", tmp_path / "a venv", tmp_path / "home"
    skip = shutil.ignore_patterns(
        ".git", ".venv", "build", "dist", "tests", "node_modules", ".*_cache", "*.pyc"
    )
    shutil.copytree(ROOT, checkout, ignore=skip)
    # The new environment borrows this one's packages, but not its editable om2rt.
    venv.create(prefix, symlinks=True)
    (packages,) = prefix.glob("lib/python*/site-packages")
    borrowed = (entry for entry in sys.path if entry.endswith("-packages"))
    (packages / "borrowed.pth").write_text("\n".join(borrowed))
    options = ["--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed"]
    run(prefix / "bin/python", "-m", "pip", "install", *options, requirement(checkout))
    shutil.rmtree(checkout)

    home.mkdir()
    (home / "Decay.mo").write_text(DECAY)
    variables = {name: os.environ[name] for name in ("PATH", "OM2RT_OMC", "OM2RT_SUNDIALS")}
    variables |= {"HOME": str(home), "OM2RT_OFFLINE": "1"}
    command = ["simulate", "Decay.mo", "--solver", "cvode", "--tolerance", "1e-9", "-o", "x.csv"]
    run(prefix / "bin/om2rt", *command, cwd=home, env=variables)
    with (home / "x.csv").open() as file:
        assert float([*csv.DictReader(file)][-1]["x"]) == pytest.approx(1 / math.e)
    (project,) = home.glob(".cache/om2rt/modules/*/*/src/CMakeLists.txt")
    assert str(packages) in project.read_text()

    found = subprocess.check_output([prefix / "bin/om2rt", "--cmake-dir"], text=True).strip()
    example = shutil.copytree(ROOT / "examples/cmake", home / "oven")
    for words in (
        ["-B", "b", f"-Dom2rt_DIR={found}"],
        ["--build", "b"],
        ["--build", "b", "-t", "test"],
    ):
        run(find_cmake(), *words, cwd=example, env=variables)
    assert f"{prefix}/bin/om2rt" in (example / "b/CMakeCache.txt").read_text()


def test_every_import_is_a_declared_dependency():
    imported = set()
    for file in ROOT.glob("om2rt/**/*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.split(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.split(".")[0])
    imported -= {"om2rt", *sys.stdlib_module_names}
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    in_all = re.fullmatch(r"om2rt\[(.*)\]", *extras["all"])[1].split(",")
    lines = project["dependencies"] + [line for name in in_all for line in extras[name]]
    declared = {re.match(r"[\w-]+", line)[0].lower() for line in lines}
    providers = importlib.metadata.packages_distributions()
    assert "numpy" in imported
    assert {providers[name][0].lower().replace("_", "-") for name in imported} <= declared


def test_the_plug_in_compiles_without_warnings(tmp_path, each_sundials):
    definitions = {
        "SUNDIALS_INCLUDE_DIR": each_sundials.include_dir,
        "SUNDIALS_LIBRARY_DIR": each_sundials.library_dir,
        "CMAKE_C_FLAGS": "-Wall -Wextra -Werror",
    }
    cmake.build("it", _system.c_sources() / "wrappers/solvers/sundials", tmp_path, definitions)
    assert (tmp_path / "om2rt_sundials.so").exists()


def test_a_machine_without_node_gets_it_for_the_dashboard(tmp_path):
    tools = tmp_path / "bin"
    tools.mkdir()
    for name in ("sh", "sleep"):
        (tools / name).symlink_to(shutil.which(name))
    variables = {"PATH": str(tools), "OM2RT_CACHE": os.environ["OM2RT_TEST_TOOLS"]}
    variables["OM2RT_OFFLINE"] = os.environ["OM2RT_TEST_OFFLINE"]
    run(sys.executable, ROOT / "web/build.py", tmp_path / "web", env=os.environ | variables)
    assert "<title>om2rt" in (tmp_path / "web/dist/index.html").read_text()
