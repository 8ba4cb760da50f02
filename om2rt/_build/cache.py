"""The cache of built modules.

`modules/REQUEST/` belongs to one way of asking: a source, options and tools. In it, `ID/` is a
module, which never changes, and `ID.json` says from which state of which files it was built.
"""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

from om2rt import _system
from om2rt._build.inputs import Inputs, digest
from om2rt._build.libraries import SearchPath
from om2rt._toolchain import settings
from om2rt._toolchain.settings import Progress

_FORMAT = 1
_VERSIONS_KEPT = 4
_DAY = 86400
_UNUSED_FOR = 30 * _DAY


class Entry:
    """The modules that one request has given."""

    def __init__(self, request: object) -> None:
        self.folder = settings.cache_folder() / "modules" / digest(_FORMAT, request)

    def _records(self) -> list[Path]:
        """Return the records, the latest used first."""
        try:
            return sorted(self.folder.glob("*.json"), key=lambda p: -p.stat().st_mtime_ns)
        except OSError:
            return []

    def find(self, search: SearchPath | None) -> Path | None:
        """Return a module that is up to date, if there is one. An FMU needs no `search`."""
        for path in self._records():
            module = path.with_suffix("")
            try:
                text = path.read_text()
                record = json.loads(text)
                if not (
                    all((module / n).stat().st_size == size for n, size in record["sizes"].items())
                    and (not search or search.agrees_with(record["lookups"]))
                    and Inputs(**record["inputs"]).unchanged()
                ):
                    continue
            except (OSError, ValueError, KeyError, TypeError, AttributeError, IndexError):
                continue  # a damaged record is no record
            with contextlib.suppress(OSError):  # the cache may be read-only
                os.utime(self.folder)
                if (fresh := json.dumps(record)) != text:  # new stamps spare the next check
                    _write(path, fresh)
                os.utime(path)
            return module
        return None

    @contextlib.contextmanager
    def building(self, progress: Progress) -> Iterator[Path]:
        """Keep other builds of the same request waiting, and give an empty folder to work in."""
        scratch = self.folder / "scratch"
        with _system.locked(self.folder, lambda: progress("Waiting for another build of it")):
            shutil.rmtree(scratch, ignore_errors=True)
            scratch.mkdir()
            try:
                yield scratch
            finally:
                shutil.rmtree(scratch, ignore_errors=True)

    def store(self, built: Path, inputs: Inputs, lookups: Mapping[str, list[str]]) -> Path:
        """Move a module into the cache, while `building`."""
        # No path is used twice, since a process that has loaded one would never load it anew.
        module = self.folder / os.urandom(8).hex()
        record = {
            "sizes": {n: (built / n).stat().st_size for n in ("description.json", "module.so")},
            "lookups": lookups,
            "inputs": vars(inputs),
        }
        built.rename(module)
        _write(module.with_suffix(".json"), json.dumps(record))
        for old in self._records()[_VERSIONS_KEPT:]:
            if _age(old) > _DAY:  # someone may still be running a younger one
                old.unlink()
                shutil.rmtree(old.with_suffix(""), ignore_errors=True)
        prune(self.folder.parent)
        return module


def files_behind(module: Path) -> list[Path]:
    """Return the files that the model of a module in the cache uses."""
    inputs = Inputs(**json.loads(module.with_suffix(".json").read_text())["inputs"])
    present = (path for path, (_, content) in inputs.files.items() if content)
    unreached = set(inputs.unreached)
    return [Path(path) for path in present if path not in unreached]


def _write(path: Path, text: str) -> None:
    temporary = path.with_suffix(f".{os.urandom(4).hex()}")
    temporary.write_text(text)
    temporary.replace(path)


def _age(path: Path) -> float:
    try:
        return time.time() - path.stat().st_mtime
    except OSError:
        return 0.0


def prune(modules: Path) -> None:
    """Remove the entries of a folder that have long been unused."""
    for entry in modules.iterdir():
        if _age(entry) > _UNUSED_FOR:
            shutil.rmtree(entry, ignore_errors=True)
