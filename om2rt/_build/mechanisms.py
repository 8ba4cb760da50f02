"""Mechanisms as sources. Their Modelica is written into the cache, by a process of its own.

`mechanisms/REQUEST/record.json` names the latest file, and all that it was made from.
"""

from __future__ import annotations

import contextlib
import json
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

from om2rt import _system
from om2rt._build.inputs import Inputs, digest, files_under, stamp
from om2rt._errors import Error
from om2rt._files.atomic import write_text
from om2rt._toolchain import settings

SUFFIXES = (".py", ".json", ".urdf")

_DEFINES = re.compile(rb"^[^#\n]*\bmechanism\b[\w ,:.]*=|^from .* import .*\bmechanism\b", re.M)
_RECORD = "record.json"
_SEARCH_PATHS = ("PYTHONPATH", "ROS_PACKAGE_PATH", "AMENT_PREFIX_PATH")


def is_mechanism(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES and os.path.isfile(path)


def defines_mechanism(path: Path) -> bool:
    """Tell from its text alone whether a script is one, so that no other is ever run."""
    try:
        if not path.is_file():
            return False
        with open(path, "rb") as file:
            return bool(_DEFINES.search(file.read(2**22).replace(b"\xef\xbb\xbf", b"")))
    except OSError:
        return False


def modelica_of(source: Path, *, partial: bool) -> Path:
    """Return the file of a whole model, or of a partial one that is named after the source."""
    package = Path(__file__).parent.parent
    own = [file for name in ("_mbs", "mbs", "_scene") for file in files_under(package / name)]
    request = [source, partial, sys.executable, *map(os.environ.get, _SEARCH_PATHS)]
    folder = settings.cache_folder() / "mechanisms"
    folder /= digest(request, [stamp(file).split()[:2] for file in own])
    if found := _current(folder):
        return found
    with _system.locked(folder), tempfile.TemporaryDirectory(dir=folder) as scratch:
        if found := _current(folder):
            return found
        answer = Path(scratch, "answer.json")
        command = [sys.executable, "-P", "-B", "-m", "om2rt._mbs.script", str(source), str(answer)]
        output = _system.run([*command, str(int(partial))], folder=source.parent)[1]
        if not answer.exists():
            raise Error(f"Python ended while it worked on {source}.\n{output[-2000:]}".strip())
        record = json.loads(answer.read_text())
        if "error" in record:
            raise Error(record["error"])
        # Equal text keeps its path, and with that the modules that were built from it.
        text = record.pop("text")
        record["file"] = f"{digest(text)}/{record['name']}.mo"
        file = folder / record["file"]
        file.parent.mkdir(exist_ok=True)
        write_text(file, text)
        write_text(folder / _RECORD, json.dumps(record))
        earlier = [x for x in folder.iterdir() if x.is_dir() and x != Path(scratch)]
        for old in sorted(earlier, key=os.path.getmtime)[:-8]:
            shutil.rmtree(old, ignore_errors=True)
    from om2rt._build.cache import prune  # which imports this module

    prune(folder.parent)
    return folder / str(record["file"])


def _current(folder: Path) -> Path | None:
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError, IndexError):
        record = json.loads((folder / _RECORD).read_text())
        file = folder / str(record["file"])
        if file.is_file() and Inputs(**record["inputs"]).unchanged():
            with contextlib.suppress(OSError):
                os.utime(folder)
            return file
    return None


def originals(files: list[Path]) -> list[Path]:
    """Put the files that it was made from in the place of each generated one."""
    found = []
    for file in files:
        record = file.parent.parent / _RECORD
        if file.parents[min(2, len(file.parents) - 1)].name == "mechanisms" and record.is_file():
            inputs = json.loads(record.read_text())["inputs"]["files"]
            found += [Path(path) for path, (_, content) in inputs.items() if content]
        else:
            found.append(file)
    return found
