"""Writing a mechanism to files, of the kinds that their names tell."""

from __future__ import annotations

import contextlib
import functools
import gc
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from om2rt._errors import Error
from om2rt._files.atomic import StrPath, check_output, write_text
from om2rt._mbs import storage
from om2rt._mbs.description import Description, check_name
from om2rt._mbs.equations import Equations
from om2rt._mbs.functions import script
from om2rt._mbs.modelica import Writer

SUFFIXES = (".mo", ".py", ".m", ".json")

_MARK = b"Written by om2rt.mbs"


@contextlib.contextmanager
def _uncollected() -> Iterator[None]:
    """All nodes live to the end, so looking for garbage among them would only cost time."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


def modelica(description: Description, name: str, formalism: str, *, partial: bool) -> str:
    with _uncollected():
        return Writer(Equations(description, formalism), name, partial=partial).text()


def write(description: Description, paths: Sequence[StrPath], formalism: str) -> dict[str, float]:
    """Write no file unless all can be made. Return the error of each tabulated coordinate."""
    equations = functools.cache(lambda: Equations(description, formalism))
    texts = {}
    with _uncollected():
        for path in paths:
            check_output(path, SUFFIXES)
            name, suffix = Path(path).stem, Path(path).suffix.lower()
            if suffix == ".json":
                continue
            _check_ours(path)
            if suffix != ".py":
                check_name(name, f"the {'model' if suffix == '.mo' else 'function'} in {path}")
            if suffix == ".mo":
                folder = Path(path).absolute().parent
                texts[path] = Writer(equations(), name, partial=True, folder=folder).text()
            else:
                texts[path] = script(equations(), name, matlab=suffix == ".m")
    for path in paths:
        if path in texts:
            write_text(path, texts[path])
        else:
            storage.save(description, path)
    fits = equations().coordinates.fits if texts else []
    return {equations().assembler.name(k): error for fit in fits for k, error in fit.errors.items()}


def _check_ours(path: StrPath) -> None:
    if os.path.isfile(path):
        with open(path, "rb") as file:
            head = file.read(1000)
        if head.strip() and _MARK not in head:
            raise Error(f"{path} was not written by om2rt.mbs, so it is kept. Choose another name.")
