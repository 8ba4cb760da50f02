"""The C of a module and the files that it reads, as they go into an export."""

from __future__ import annotations

import re
from pathlib import Path

from om2rt._build.inputs import files_under
from om2rt._build.resources import FOLDER
from om2rt._errors import Error
from om2rt._export.subject import Subject
from om2rt._translate.spelling import c_string

_READERS = re.compile(r"om2rt_(time_table|table_|lookup|uri_)|Modelica(IO|Internal)_")


def _new_paths(subject: Subject) -> dict[str, str]:
    """Return a path that tells nothing for each that a protected model has."""
    paths = (name for name in subject.resources if name.startswith("/") and subject.is_protected)
    return {name: f"/{number}{Path(name).suffix}" for number, name in enumerate(paths, 1)}


def c_files(subject: Subject) -> dict[str, str]:
    """Return the module's sources and its header, by name."""
    names = [name for heat in ("HOT", "WARM", "COLD") for name in subject.sections.get(heat, ())]
    files = {}
    for name in ("model.h", *names):
        try:
            text = (subject.source_folder / name).read_text("utf-8", "surrogateescape")
        except OSError as error:
            raise Error(
                f"Cannot read {error.filename}: {error.strerror}. Build the model again."
            ) from None
        for old, new in _new_paths(subject).items():
            text = text.replace(c_string(old), c_string(new))
        files[name] = text
    return files


def reads_files(files: dict[str, str]) -> bool:
    """Say whether some C may look for a resource."""
    return any(map(_READERS.search, files.values()))


def resource_files(subject: Subject) -> dict[str, Path]:
    """Return the files for the export's folder of resources, by their paths in it."""
    renamed = _new_paths(subject)
    files: dict[str, Path] = {}
    for name, copy in subject.resources.items():
        place = renamed.get(name, "").lstrip("/") or copy.relative_to(subject.model.path / FOLDER)
        inside = map(Path, files_under(copy)) if copy.is_dir() else [copy]
        files |= {str(Path(place, file.relative_to(copy))): file for file in inside}
    return {re.sub(r"[:\\]", "_", name): file for name, file in files.items()}  # as files.c does
