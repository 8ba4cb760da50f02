"""Putting a module into the folder that the user asked for, without harm to their own files."""

from __future__ import annotations

import contextlib
import itertools
import json
import os
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from om2rt import _system
from om2rt._build.inputs import files_under
from om2rt._config import sample
from om2rt._errors import Error

MANIFEST = "manifest.json"
_FORMAT = 1


@dataclass(frozen=True)
class Folder:
    """A kind of folder that om2rt fills."""

    what: str  # with its article
    name: str
    sign: str  # a file that each one has


MODULE = Folder("a module", "module", "module.so")


def _relative_files(folder: Path) -> list[str]:
    return [os.path.relpath(path, folder) for path in files_under(folder)]


def write_manifest(module: Path) -> None:
    """List a module's files. A later build replaces these and no others."""
    files = sorted({*_relative_files(module), MANIFEST})
    (module / MANIFEST).write_text(json.dumps({"format": _FORMAT, "files": files}, indent=1) + "\n")


def owned_files(folder: Path, kind: Folder = MODULE) -> set[str]:
    """Return the files of the module in a folder. A folder of other things is an error."""
    try:
        if not folder.exists() or not any(folder.iterdir()):
            return set()
    except OSError as error:
        raise Error(
            f"Cannot put {kind.what} at {folder}: {error.strerror}. Name a folder."
        ) from None
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError, RecursionError):
        manifest = json.loads((folder / MANIFEST).read_bytes())
        paths = [PurePosixPath(name) for name in manifest["files"]]
        inside = not any(path.is_absolute() or ".." in path.parts for path in paths)
        if manifest["format"] == _FORMAT and inside and kind.sign in manifest["files"]:
            return set(map(str, paths))
    raise Error(
        f"{folder} holds files and is not {kind.what}, so om2rt will not write into it. "
        f"Name a new or empty folder, such as {folder / kind.name}."
    )


def publish(
    module: Path, output: Path, step: float | None = None, kind: Folder = MODULE
) -> str | None:
    """Copy a module to `output`. If that fails, what was there stays as it was.

    Every file is a new one, so a program that has the old module loaded is not disturbed. The
    sample config gets `step`. If the user has one of that name, a sentence on that is returned.
    """
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        with _system.locked_folder(output.parent):
            old = {
                name for name in owned_files(output, kind) if not _is_edited_config(output, name)
            }
            # The parent may be closed to us or on another device.
            usable = not output.exists() or (
                os.access(output.parent, os.W_OK) and not os.path.ismount(output)
            )
            place = output.parent if usable else output
            with tempfile.TemporaryDirectory(prefix=".om2rt-", dir=place) as name:
                staged = Path(name, "new")
                shutil.copytree(module, staged, copy_function=shutil.copy)
                remark = _fit_sample(staged, output, old, step)
                if not output.exists():
                    staged.rename(output)
                elif not (usable and _is_all_ours(output, old) and _swap(staged, output)):
                    _replace_files(staged, output, old, Path(name, "old"))
                return remark
    except OSError as error:
        raise Error(
            f"Cannot write the {kind.name} to {output}: {error.strerror or error}. "
            "Check the permissions and the free space."
        ) from None


def _is_edited_config(folder: Path, name: str) -> bool:
    return name.endswith(".xml") and "/" not in name and sample.is_edited(folder / name)


def _fit_sample(staged: Path, output: Path, old: set[str], step: float | None) -> str | None:
    """Give the sample config its step, and a name that no file of the user's has."""
    for config in staged.glob("*.xml"):
        if step is not None:
            config.write_text(sample.with_step(config.read_text("utf-8"), step), "utf-8")
        numbers = itertools.count(2)
        others = (f"{config.stem}.sample{n}.xml" for n in itertools.chain([""], numbers))
        names = itertools.chain([config.name], others)
        name = next(n for n in names if n in old or not os.path.lexists(output / n))
        if name != config.name:
            config.rename(staged / name)
            write_manifest(staged)
            return f"{config.name} has been edited, so it is kept. The new sample config is {name}."
    return None


def _is_all_ours(folder: Path, files: set[str]) -> bool:
    ours = files | {str(parent) for name in files for parent in PurePosixPath(name).parents}
    if Path.cwd().is_relative_to(folder):
        return False
    return all(os.path.relpath(path, folder) in ours for path in folder.rglob("*"))


def _swap(staged: Path, output: Path) -> bool:
    shutil.copymode(output, staged)
    return _system.exchange(staged, output)


def _replace_files(staged: Path, output: Path, old: set[str], backup: Path) -> None:
    new = _relative_files(staged)
    for name in new:
        if name not in old and os.path.lexists(output / name):
            raise Error(
                f"The module needs {output / name}, which is a file of yours. Move it away."
            )
    # The description leaves first and arrives last, so nobody can load half of each module.
    # The manifest is never absent, so that a build that is killed here can be repeated.
    leaving = sorted(old - {MANIFEST}, key=lambda name: name != "description.json")
    arriving = sorted(set(new) - {MANIFEST}, key=lambda name: name == "description.json")
    moves = [(output / n, backup / n) for n in leaving if os.path.isfile(output / n)]
    moves += [(staged / name, output / name) for name in arriving]
    moves.append((staged / MANIFEST, output / MANIFEST))
    begun = []
    try:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            begun.append((source, target))
            source.rename(target)
    except BaseException:
        if (staged / MANIFEST).exists():
            for source, target in reversed(begun):
                if not source.exists():
                    target.rename(source)
        raise
    for name in sorted(old - set(new), reverse=True):
        with contextlib.suppress(OSError):
            os.removedirs((output / name).parent)
