"""Writing a model as a folder of plain C, or if it is protected as a header and a library."""

from __future__ import annotations

import functools
import os
import tempfile
from pathlib import Path

from om2rt._build import project
from om2rt._build.output import Folder, owned_files, publish, write_manifest
from om2rt._export import binary, c_text, equations, fields, licences, sources
from om2rt._export.subject import Subject
from om2rt._files.archives import Contents
from om2rt._simulation.solvers import code_of

FOLDER = Folder("an export", "export", "CMakeLists.txt")
_ARENA = 64 << 10
_WRITE_SIZE = 32  # of an om2rt_write, at most


def write_standalone(subject: Subject, folder: Path) -> None:
    """Fill a folder. A later export replaces these files and leaves others alone."""
    target = Path(os.path.realpath(folder))
    owned_files(target, FOLDER)  # refuse before the work
    with tempfile.TemporaryDirectory(prefix="om2rt-") as name:
        staged = Path(name, "export")
        for relative, content in _contents(subject, Path(name)).items():
            (staged / relative).parent.mkdir(parents=True, exist_ok=True)
            data = content if isinstance(content, bytes) else content.read_bytes()
            (staged / relative).write_bytes(data)
        write_manifest(staged)
        publish(staged, target, kind=FOLDER)


def _contents(subject: Subject, scratch: Path) -> Contents:
    name, structs = subject.identifier, fields.structs(subject)
    files = equations.c_files(subject)
    resources = equations.resource_files(subject)
    scalars = sum(len(m.scalars) for key in ("parameters", "inputs") for m in structs[key])
    block = subject.model._module.code.instance_size(code_of(subject.solver))
    experiment = subject.model.experiment
    render = functools.partial(
        c_text.render,
        subject=subject,
        structs=structs,
        row=functools.partial(fields.row, subject),
        literals=fields.literals(structs),
        heading=_heading,
        reads_files=equations.reads_files(files),
        has_resources=bool(resources),
        # Other targets have no wider pointers than this machine, but may pad a little more.
        memory=block + _WRITE_SIZE * scalars + 512,
        arena=_ARENA * ("support/arrays.h" in files["model.h"]),
        steps=max(round((experiment.stop - experiment.start) / subject.step), 1),
    )
    files |= {f"{name}.h": render("api.h"), f"{name}.c": render("api.c")}

    contents: Contents
    if subject.is_protected:
        built = binary.build(subject, files, [f"{name}_create", f"{name}_*"], scratch)
        contents = {f"{name}.h": files[f"{name}.h"].encode(), f"lib{name}.so": built.path}
        contents |= built.carried
        compiled, libraries = [], [f"lib{name}.so"]
        notices = licences.files(subject, built.carried)
    else:
        gathered = sources.gather(subject, files, [], scratch)
        contents, compiled, libraries = gathered.files, gathered.compiled, []
        for library in gathered.libraries:
            copy = f"lib/{os.path.basename(library)}" if os.path.isabs(library) else library
            libraries.append(copy)
            contents |= {copy: Path(library)} if copy != library else {}
        if libraries:
            subject.warn(
                f"The model links {', '.join(libraries)}. Another kind of target needs its own "
                "build of that, in CMakeLists.txt."
            )
        notices = licences.files(subject, {})
    here = "${CMAKE_CURRENT_SOURCE_DIR}/"
    linked = [
        project.quote(n) if n[0] == "-" else f'"{here}{project.quote(n)[1:]}' for n in libraries
    ]
    cmake = render("CMakeLists.txt", compiled=list(map(project.quote, compiled)), linked=linked)
    contents |= {"CMakeLists.txt": cmake.encode(), "main.c": render("main.c").encode()}
    contents |= {f"resources/{relative}": path for relative, path in resources.items()}
    return contents | notices


def _heading(name: str) -> str:
    """Return a name as a cell of CSV."""
    return '"' + name.replace('"', '""') + '"' if set(name) & set(',"') else name
