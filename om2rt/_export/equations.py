"""The C of a module and the files that it reads, as they go into an export."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path

from om2rt._build.inputs import files_under
from om2rt._build.resources import FOLDER
from om2rt._errors import Error
from om2rt._export.subject import Subject
from om2rt._translate.spelling import c_string

_READERS = re.compile(r"om2rt_(time_table|table_|lookup|uri_|open_file)|Modelica(IO|Internal)_")
_USERS_START = '#include "ModelicaUtilities.h"\n'  # The model's own C follows it in external.c.
_OPENING = """
FILE *om2rt_open_file(const char *path, const char *mode);
#undef fopen
#define fopen om2rt_open_file
"""
_SOURCES = (".mo", ".order", ".c", ".h", ".cpp", ".hpp", ".f", ".f90")


def _renamed(text: str, names: Mapping[str, str]) -> str:
    """Return C with new names in the strings that are these paths, or lie below them."""
    new = {c_string(old)[:-1]: c_string(name)[:-1] for old, name in names.items()}
    starts = "|".join(map(re.escape, sorted(new, key=len, reverse=True)))
    return re.sub(rf'(?:{starts})(?:(?<=/)|(?=["/]))', lambda m: new[m[0]], text) if new else text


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
        if name == "external.c" and subject.resources:
            text = text.replace(_USERS_START, _USERS_START + _OPENING, 1)
        files[name] = _renamed(text, subject.new_paths)
    return files


def reads_files(files: dict[str, str]) -> bool:
    """Say whether some C may look for a resource."""
    return any(map(_READERS.search, files.values()))


def resource_files(subject: Subject) -> dict[str, Path]:
    """Return the files for the export's folder of resources, by their paths in it."""
    files: dict[str, Path] = {}
    for name, copy in subject.resources.items():
        new = subject.new_paths.get(name, "").lstrip("/")
        place = new or copy.relative_to(subject.model.path / FOLDER)
        inside = list(map(Path, files_under(copy))) if copy.is_dir() else [copy]
        if subject.is_protected and copy.is_dir():
            inside = [file for file in inside if file.suffix.lower() not in _SOURCES]
        files |= {str(Path(place, file.relative_to(copy))): file for file in inside}
    return {re.sub(r"[:\\]", "_", name): file for name, file in files.items()}  # as files.c does
