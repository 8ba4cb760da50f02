"""Builds the dashboard for the wheel: `python build.py SCRATCH`, which fills SCRATCH/dist.

With `--checks` it lints and tests the sources where they are. A machine that has no recent Node
gets one from conda-forge, in the user's cache.
"""

from __future__ import annotations

import hashlib
import os
import re
import shutil
import subprocess
import sys
import types
from pathlib import Path

HERE = Path(__file__).resolve().parent
_SOURCES = (
    "index.html",
    "view.html",
    "package.json",
    "package-lock.json",
    "tsconfig.json",
    "vite.config.ts",
)


def _has_recent_node() -> bool:
    if not (shutil.which("node") and shutil.which("npm")):
        return False
    said = subprocess.run(["node", "--version"], capture_output=True, text=True, check=False).stdout
    version = tuple(map(int, re.findall(r"[0-9]+", said)))
    return (20, 19) <= version < (21,) or version >= (22, 12)  # as Vite asks


def _provide_node() -> None:
    if _has_recent_node():
        return
    # The package is not installed yet, so its installer is taken from the sources.
    package = sys.modules["om2rt"] = types.ModuleType("om2rt")
    package.__path__ = [str(HERE.parent / "om2rt")]
    from om2rt._errors import Error
    from om2rt._toolchain import conda

    bundle = conda.Bundle("nodejs-22", "Node 22, to build the dashboard", ("nodejs >=22.12,<23",))
    try:
        prefix = conda.install(bundle, otherwise="Or install Node 22 yourself.")
    except Error as error:
        sys.exit(str(error))
    os.environ["PATH"] = f"{prefix / 'bin'}{os.pathsep}{os.environ.get('PATH', '')}"


def _npm(folder: Path, *words: str) -> None:
    if subprocess.run(["npm", *words], cwd=folder, check=False).returncode:
        sys.exit(f"`npm {' '.join(words)}` has failed in {folder}. Its messages are above.")


def _install(folder: Path, *options: str) -> None:
    marker = folder / "node_modules" / ".installed"
    wanted = hashlib.sha256((folder / "package-lock.json").read_bytes()).hexdigest()
    if not marker.exists() or marker.read_text() != wanted:
        _npm(
            folder,
            "ci",
            "--ignore-scripts",
            "--prefer-offline",
            "--no-audit",
            "--no-fund",
            *options,
        )
        marker.write_text(wanted)


def main(argument: str) -> None:
    _provide_node()
    os.environ["NPM_CONFIG_UPDATE_NOTIFIER"] = "false"
    if argument == "--checks":
        _install(HERE, "--include=dev")
        _npm(HERE, "run", "lint")
        _npm(HERE, "test")
        return
    scratch = Path(argument).absolute()
    shutil.rmtree(scratch / "src", ignore_errors=True)
    shutil.copytree(HERE / "src", scratch / "src")
    for name in _SOURCES:
        shutil.copy(HERE / name, scratch)
    _install(scratch, "--omit=dev")
    _npm(scratch, "run", "build")


if __name__ == "__main__":
    main(sys.argv[1])
