"""Copying the files that a model reads, such as its tables, into its module."""

from __future__ import annotations

import html
import json
import os
import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from om2rt import _system
from om2rt._build.inputs import Inputs
from om2rt._errors import Error
from om2rt._toolchain.session import unescape
from om2rt._translate.request import PREFIX

FOLDER = "resources"
FORMAT = 1
LARGEST_TOTAL = 4 << 30


def _named_paths(generated: Path) -> list[str]:
    """Return the absolute paths among a model's strings. By now its URIs are such paths."""
    init = os.fsdecode((generated / f"{PREFIX}_init.xml").read_bytes())
    literals = os.fsdecode((generated / f"{PREFIX}_literals.h").read_bytes())
    paths = [*map(html.unescape, re.findall(r'<String start="(/[^"]*)"', init))]
    paths += map(unescape, re.findall(r'_data "(/(?:[^"\\]|\\.)*)"', literals))
    return sorted(set(paths))


def copy_resources(generated: Path, module: Path, roots: Iterable[Path], inputs: Inputs) -> None:
    """Copy each file that the model names, and each folder inside one of the libraries `roots`.

    The copy of /a/b is `resources/a/b`, which is all that the module's C needs to know.
    `resources/index.json` maps each path, as the model has it, to one relative to `resources/`.
    """
    libraries = set(roots)
    index: dict[str, str] = {}
    copies: dict[str, str] = {}
    for path in _named_paths(generated):
        relative = os.path.normpath(path).lstrip("/")
        if not _system.is_stored(path):
            continue
        if os.path.isfile(path) and os.access(path, os.R_OK):
            copies[path] = index[path] = relative
        elif os.path.isdir(path) and libraries.intersection(Path(path).resolve().parents):
            index[path] = relative
            files = inputs.add_listing(Path(path))
            copies |= {f: f"{relative}/{os.path.relpath(f, path)}" for f in files}
        elif not os.path.exists(path):
            inputs.add_files([path])
    if not index:
        return
    if sum(map(os.path.getsize, copies)) > LARGEST_TOTAL:
        raise Error(
            f"The files that the model names are over {LARGEST_TOTAL >> 30} GB, too much to copy "
            f"into a module. The largest is {max(copies, key=os.path.getsize)}: name it by a "
            "relative path, and it is read where it lies."
        )
    inputs.add_files(copies)
    (module / FOLDER).mkdir()
    for original, relative in copies.items():
        (module / FOLDER / relative).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(original, module / FOLDER / relative)
    text = json.dumps({"format": FORMAT, "paths": index}, indent=1)
    (module / FOLDER / "index.json").write_text(text + "\n")
