"""What `om2rt verify` is pointed at, and which of its examples are to run."""

from __future__ import annotations

import fnmatch
import importlib.metadata
import os
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from om2rt._analysis import references
from om2rt._analysis.outcomes import Job, Journal
from om2rt._build import source as sources
from om2rt._build import syntax
from om2rt._build.inputs import digest, files_under, stamp
from om2rt._build.libraries import SearchPath, install_advice
from om2rt._build.source import Source
from om2rt._errors import Error, nearest
from om2rt._files.atomic import StrPath
from om2rt._files.text import read_text
from om2rt._toolchain import settings
from om2rt._toolchain.omc import Omc, find_omc
from om2rt._toolchain.settings import Progress

Writing = Literal["none", "missing", "all"]

_FIRST_WORD = re.compile(r"""\s*"?((?:'(?:[^'\\]|\\.)*'|[^\s,;"'])+)""")


@dataclass(frozen=True)
class Package:
    """A class that holds examples."""

    name: str
    source: Source
    search: SearchPath
    root: Path  # the main file of the library that it is in


@dataclass(frozen=True)
class Library:
    """One package, or all those in the folder of a checkout."""

    packages: list[Package]
    folders: list[str]  # where the libraries that they use are looked for
    omc: Omc

    def title(self, jobs: Sequence[Job]) -> str:
        """Name the packages that have some of the jobs."""
        names = [package.name for package in self.packages]
        used = (n for n in names if any(f"{job.name}.".startswith(f"{n}.") for job in jobs))
        return ", ".join(dict.fromkeys(used))


def open_library(text: str, folders: Sequence[str], progress: Progress) -> Library:
    """Find the packages that LIBRARY means, without starting omc."""
    path = Path(os.path.expanduser(text))
    places: list[StrPath] = [text]
    if text and path.is_dir() and not (path / "package.mo").is_file():
        places = [*sorted([*path.glob("*/package.mo"), *path.glob("*.mo")])] or places
    resolved = [sources.resolve(place, None) for place in places]
    omc = find_omc(progress)
    packages = [_package(source, SearchPath(folders, source.beside, omc)) for source in resolved]
    return Library(packages, [os.path.abspath(os.path.expanduser(f)) for f in folders], omc)


def _package(source: Source, search: SearchPath) -> Package:
    if source.file and source.root:
        header = syntax.read_header(source.file, name_only=True)
        if not header.name:
            raise Error(f"{source.file} does not begin with a class. Give a Modelica package.")
        return Package(".".join([*header.within, header.name]), source, search, source.root)
    found = search.find(source.library)
    if not found:
        raise Error(
            f"There is no folder {source.name} and no library {source.library}."
            f"{nearest(source.library, search.names())} {install_advice(source.library)}"
        )
    return Package(source.name or source.library, source, search, found.file)


def read_list(path: StrPath) -> list[str]:
    """Return the first word of each line, so that a table with further columns will do."""
    lines = (line for line in read_text(path).splitlines() if not line.lstrip().startswith("#"))
    words = [found[1] for line in lines if (found := _FIRST_WORD.match(line))]
    if words and words[0].lower() in ("model", "name", "class", "example"):
        del words[0]
    if not words:
        raise Error(f"{path} names no example. Put one name or pattern on each line.")
    return words


def plan_jobs(
    library: Library,
    folder: Path,
    *,
    only: Sequence[str],
    listed: Sequence[str],
    skip: Sequence[str],
    write: Writing,
    options: dict[str, Any],
    progress: Progress,
) -> list[Job]:
    """Return a job for each chosen example. `options` are those of `Model.simulate`."""
    folder = Path(os.path.abspath(folder))
    if not folder.is_dir() and (write == "none" or folder.exists()):
        raise Error(f"There is no folder {folder}. Name that of the references, or use --write.")
    jobs = {}
    for package in library.packages:
        stored = references.find_references(folder, package.name)
        examples = _experiments(library, package, progress) if write != "none" else []
        for name in sorted({*stored, *examples}):
            jobs[name] = Job(
                name=name,
                source=str(package.source.file) if package.source.file else None,
                root=str(package.root.parent),
                libraries=library.folders,
                reference=str(stored.get(name) or references.reference_path(folder, name)),
                options=options,
                write=write == "all" or name not in stored,
            )
    if not jobs:
        raise Error(_nothing_to_run(library, folder, write))
    chosen = set(jobs) - _matching(skip, jobs)
    for patterns in filter(None, (only, listed)):
        chosen &= _matching(patterns, jobs)
    if not chosen:
        raise Error("No example is left to run. Loosen --filter, --examples or --skip.")
    return [job for name, job in jobs.items() if name in chosen]


def _nothing_to_run(library: Library, folder: Path, write: Writing) -> str:
    names = [package.name for package in library.packages]
    if write != "none":
        return f"{' or '.join(names)} has no model with an experiment annotation. Give some one."
    example = references.reference_path(folder, f"{names[0]}.Examples.Demo")
    return (
        f"{folder} holds no reference of {' or '.join(names)}. That of {names[0]}.Examples.Demo "
        f"would be {example}. With --write, om2rt makes them."
    )


def _experiments(library: Library, package: Package, progress: Progress) -> list[str]:
    """Ask omc for the models with an experiment annotation."""
    from om2rt._build.classes import _models, _passing
    from om2rt._build.workspace import Workspace

    workspace = Workspace(library.omc, package.source, package.search, progress)
    try:
        inside = workspace.class_names(package.name, recursive=True)
        names = list(dict.fromkeys([package.name, *inside]))
        return _models(workspace, _passing(workspace, "isExperiment", names))
    finally:
        workspace.close()


def _matching(patterns: Iterable[str], names: Collection[str]) -> set[str]:
    """Return the names of which a pattern matches some whole parts in a row."""
    found = set()
    for pattern in patterns:
        if pattern in names:
            found.add(pattern)
            continue
        match = re.compile(fnmatch.translate(f"*.{pattern}.*".replace("[", "[[]"))).match
        hits = {name for name in names if match(f".{name}.")}
        if not hits:
            parts = dict.fromkeys(part for name in names for part in syntax.split_name(name))
            near = nearest(pattern, names if "." in pattern else parts)
            raise Error(f"No example with a reference matches {pattern[:200]}.{near}")
        found |= hits
    return found


def open_journal(library: Library, folder: Path, jobs: Sequence[Job]) -> Journal:
    """Return the journal of this library, these references and these options."""
    request = digest(
        [package.root for package in library.packages], os.path.abspath(folder), jobs[0].options
    )
    shared = digest(
        importlib.metadata.version("om2rt"),
        [(str(file), stamp(file)) for file in library.omc.files()],
        [(file, stamp(file).split()[:2]) for file in _sources(library, os.path.abspath(folder))],
    )

    def own(reference: Path) -> str:
        return digest(shared, stamp(reference), stamp(reference.parent / references.SETTINGS_FILE))

    path = settings.cache_folder() / "verify" / f"{request}.jsonl"
    return Journal(path, {job.name: own(Path(job.reference)) for job in jobs})


def _sources(library: Library, reference_folder: str) -> list[str]:
    """List the files of the packages, and of the libraries that they use."""
    roots = {package.root: package.search for package in library.packages}
    pending = list(roots)
    for root in pending:
        for name, version in syntax.read_header(root).uses.items():
            used = roots[root].find(name, version)
            if used and used.file not in roots:
                roots[used.file] = roots[root]
                pending.append(used.file)
    files = {str(package.source.file or package.root) for package in library.packages}
    for root in roots:
        files.add(str(root))
        if root.name == "package.mo":
            files.update(files_under(root.parent, package=True))
            resources = files_under(root.parent / "Resources")
            files.update(f for f in resources if not f.startswith(reference_folder + os.sep))
    return sorted(files)
