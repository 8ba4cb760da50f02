"""What `MODEL [CLASS]` refers to, as far as the file system tells."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from pathlib import Path

from om2rt._build.mechanisms import is_mechanism, modelica_of
from om2rt._build.syntax import CLASS_NAME, read_header, split_name
from om2rt._errors import Error, nearest

INIT_SUFFIX = "_init.xml"
_LONGEST_NAME = 2000
_FILE_SUFFIXES = (".mo", ".mos", ".mol", ".fmu", ".ssp", ".ssd", ".py", ".xml")


@dataclass(frozen=True)
class Source:
    """Where a model is to be found."""

    file: Path | None  # the file that the user means, unless they gave only a class name
    root: Path | None  # what to load: that file, or the top `package.mo` above it
    library: str  # a library to look for: that of the class name, or the one `root` is within
    name: str | None  # the class, which may be relative to the classes of `file`
    beside: Path  # the folder where libraries may lie next to it


def resolve(model: str | os.PathLike[str], name: str | None) -> Source:
    """Work out what to load. An existing path beats a class name."""
    text = os.fspath(model)
    if name is not None and not _is_class_name(name):
        raise Error(f"{name[:200]} is not a Modelica class name, such as Library.Examples.Motor.")
    path = os.path.expanduser(text)
    if is_mechanism(Path(path)):
        return _from_file(modelica_of(Path(path).resolve(), partial=False), name)
    if text and os.path.exists(path):
        return _from_file(_main_file(Path(path)), name)
    if not _is_class_name(text) or text.lower().endswith(_FILE_SUFFIXES):
        raise Error(no_such_file(text, Path(path)))
    parts = split_name(text)
    if name and split_name(name)[: len(parts)] != parts:
        name = f"{text}.{name}"
    return Source(None, None, parts[0], name or text, Path.cwd())


def is_fmu(model: str | os.PathLike[str]) -> bool:
    """Tell whether MODEL is meant as an FMU."""
    return os.fspath(model).lower().endswith(".fmu") and not os.path.isdir(model)


def is_generated(model: str | os.PathLike[str]) -> bool:
    """Tell whether MODEL is a folder that omc has written C into."""
    path = Path(os.path.expanduser(model))
    is_other = (
        not os.fspath(model) or not os.path.isdir(path) or os.path.exists(path / "package.mo")
    )
    return not is_other and any(path.glob(f"*{INIT_SUFFIX}"))


def _is_class_name(text: str) -> bool:
    return len(text) <= _LONGEST_NAME and bool(re.fullmatch(CLASS_NAME, text))


def no_such_file(text: str, path: Path) -> str:
    """Return the message for a MODEL that is not there."""
    try:
        near = nearest(path.name, os.listdir(path.parent))
    except (OSError, ValueError):
        near = ""
    advice = near or " Give a .mo file, a package's folder, an FMU, or a library's class."
    return f"There is no file or folder {text[:500] or 'with an empty name'}.{advice}"


def _main_file(path: Path) -> Path:
    if path.is_dir():
        if os.path.isfile(path / "package.mo"):
            return path.resolve() / "package.mo"
        inside = sorted([*path.glob("*.mo"), *(p.parent for p in path.glob("*/package.mo"))])
        advice = f"It holds {', '.join(map(str, inside[:8]))}." if inside else "Give a .mo file."
        raise Error(f"{path} is not a Modelica package: it has no package.mo. {advice}")
    if not path.is_file():
        raise Error(f"{path} is not an ordinary file. Save the model as a .mo file.")
    return path.resolve()


def _from_file(file: Path, name: str | None) -> Source:
    within = read_header(file, name_only=True).within
    own = file.parent if file.name == "package.mo" else file
    folders = own.parents[: len(within)]
    if within and all((folder / "package.mo").is_file() for folder in folders):
        root = folders[-1] / "package.mo"
        if read_header(root, name_only=True).name == within[0]:
            return Source(file, root, "", name, folders[-1].parent)
    return Source(file, file, within[0] if within else "", name, own.parent)
