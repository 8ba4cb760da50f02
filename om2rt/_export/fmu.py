"""Writing an FMU."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from lxml import etree

from om2rt._export import binary, equations, fmu_table, licences, model_description, sources
from om2rt._export.interface import Interface
from om2rt._export.model_description import add
from om2rt._export.subject import Subject
from om2rt._files.archives import Contents, write_zip
from om2rt._files.atomic import check_output

if TYPE_CHECKING:
    from om2rt import Model


def export_fmu(
    model: Model, path: Path, *, version: int, solver: str | None = None, step: float | None = None
) -> None:
    """Write a model as an FMU of FMI 2 or 3, with nothing hidden."""
    write_fmu(Subject.of(model, solver, step), path, version)


def write_fmu(subject: Subject, path: Path, version: int) -> None:
    """Write an FMU. If that fails, an earlier file stays as it was."""
    check_output(path, [".fmu"])
    interface, token = Interface(subject, version), subject.token(version)
    files = equations.c_files(subject)
    reads_files = equations.reads_files(files)
    files["fmu_table.c"] = fmu_table.write(subject, interface, token, reads_files=reads_files)
    with tempfile.TemporaryDirectory(prefix="om2rt-") as scratch:
        names = [f"fmi{version}GetVersion", f"fmi{version}*"]
        built = binary.build(subject, files, names, Path(scratch))
        folder = f"binaries/{_platform(version)}"
        contents: Contents = {f"{folder}/{subject.identifier}.so": built.path}
        contents |= _under(folder, built.carried)
        contents |= _under("resources", equations.resource_files(subject))
        contents |= _under("documentation/licenses", licences.files(subject, built.carried))

        listed: list[str] = []
        if not subject.is_protected:
            gathered = sources.gather(subject, files, [f"export/fmi{version}.c"], Path(scratch))
            needed = gathered.libraries + ["SUNDIALS"] * subject.solver.plugin
            if needed:
                names = [Path(name).name for name in needed]
                subject.warn(f"The FMU has no sources, since it also needs {', '.join(names)}.")
            else:
                listed = gathered.compiled
                contents |= _under("sources", gathered.files)
                contents["sources/buildDescription.xml"] = _build_description(subject, listed)
        description = model_description.write(subject, interface, token, listed)
        write_zip(path, {"modelDescription.xml": description, **contents})


def _under(folder: str, files: Mapping[str, Path | bytes]) -> Contents:
    return {f"{folder}/{name}": content for name, content in files.items()}


def _platform(version: int) -> str:
    machine = os.uname().machine
    return f"{machine}-linux" if version == 3 else "linux64" if "64" in machine else "linux32"


def _build_description(subject: Subject, names: Sequence[str]) -> bytes:
    root = etree.Element("fmiBuildDescription", fmiVersion="3.0")
    configuration = add(root, "BuildConfiguration", modelIdentifier=subject.identifier)
    files = add(configuration, "SourceFileSet", language="C99")
    for name in names:
        add(files, "SourceFile", name=name)
    add(configuration, "Library", name="m", external=True, description="The C library's maths")
    return model_description.as_bytes(root)
