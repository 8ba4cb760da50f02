"""Copying the files that a model reads, such as its tables, into its module."""

from __future__ import annotations

import html
import json
import os
import re
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

from om2rt import _system
from om2rt._build.inputs import Inputs
from om2rt._errors import Error
from om2rt._toolchain.session import unescape
from om2rt._translate.request import PREFIX

FOLDER = "resources"
FORMAT = 1
LARGEST_TOTAL = 4 << 30
_SCHEME = "modelica://"


def strings(generated: Path) -> list[str]:
    """Return the start values and the literals of a model that are strings."""
    init = os.fsdecode((generated / f"{PREFIX}_init.xml").read_bytes())
    literals = os.fsdecode((generated / f"{PREFIX}_literals.h").read_bytes())
    found = [*map(html.unescape, re.findall(r'<String start="([^"]*)"', init))]
    found += map(unescape, re.findall(r'_data "((?:[^"\\]|\\.)*)"', literals))
    return sorted(set(found))


def _named_paths(generated: Path, resolve: Callable[[str], str]) -> dict[str, tuple[str, str]]:
    """Return the path behind each string that may name a file, and where its copy belongs.

    omc has made paths of the constant URIs. The others are looked up when the module runs.
    """
    texts = strings(generated)
    named = {s: (s, os.path.normpath(s).lstrip("/")) for s in texts if s.startswith("/")}
    uris = [s for s in texts if s.lower().startswith(_SCHEME)]
    if uris and any(b"uriToFilename(" in file.read_bytes() for file in generated.glob("*.c")):
        for uri in uris:
            if path := resolve(uri):
                named[uri] = (path, os.path.normpath(f"/modelica:/{uri[len(_SCHEME) :]}")[1:])
    return named


def copy_resources(
    generated: Path,
    module: Path,
    roots: Iterable[Path],
    inputs: Inputs,
    resolve: Callable[[str], str],
) -> None:
    """Copy each file that the model names, and each folder inside one of the libraries `roots`.

    The copy of /a/b is `resources/a/b`, which is all that the module's C needs to know.
    `resources/index.json` maps each path, as the model has it, to one relative to `resources/`.
    """
    libraries = set(roots)
    index: dict[str, str] = {}
    copies: dict[str, str] = {}
    for name, (path, relative) in _named_paths(generated, resolve).items():
        if not _system.is_stored(path):
            continue
        if os.path.isfile(path) and os.access(path, os.R_OK):
            copies[relative], index[name] = path, relative
        elif os.path.isdir(path) and libraries.intersection(Path(path).resolve().parents):
            index[name] = relative
            files = inputs.add_listing(Path(path))
            copies |= {f"{relative}/{os.path.relpath(f, path)}": f for f in files}
        elif not os.path.exists(path):
            inputs.add_files([path])
    if not index:
        return
    if sum(map(os.path.getsize, copies.values())) > LARGEST_TOTAL:
        raise Error(
            f"The files that the model names are over {LARGEST_TOTAL >> 30} GB, too much to copy "
            f"into a module. The largest is {max(copies.values(), key=os.path.getsize)}: name it "
            "by a relative path, and it is read where it lies."
        )
    inputs.add_files(copies.values())
    (module / FOLDER).mkdir()
    for relative, original in copies.items():
        (module / FOLDER / relative).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(original, module / FOLDER / relative)
    text = json.dumps({"format": FORMAT, "paths": index}, indent=1)
    (module / FOLDER / "index.json").write_text(text + "\n")
