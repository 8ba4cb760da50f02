"""Building a module from Modelica sources, or finding it in the cache."""

from __future__ import annotations

import importlib
import os
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Self

from om2rt import _system
from om2rt._build import source as sources
from om2rt._build.cache import Entry, files_behind
from om2rt._build.inputs import compiler_identity, files_under, stamp
from om2rt._build.libraries import SearchPath
from om2rt._build.mechanisms import originals
from om2rt._build.options import Options
from om2rt._build.output import owned_files, publish
from om2rt._errors import Error
from om2rt._toolchain import settings
from om2rt._toolchain.omc import Omc, find_omc
from om2rt._toolchain.settings import Progress

if TYPE_CHECKING:
    from om2rt._build.workspace import Workspace

PathLike = str | os.PathLike[str]


def build_module(
    model: PathLike,
    name: str | None = None,
    *,
    output: PathLike | None = None,
    libraries: Iterable[PathLike] = (),
    parameters: Mapping[str, object] | None = None,
    freeze: bool = False,
    keep: Iterable[str] = (),
    without: Iterable[str] = (),
    optimise: bool = True,
    progress: Progress | None = None,
    step: float | None = None,
    sources: list[Path] | None = None,
    interface: str | None = None,
    isolate: bool = False,
    open: Iterable[str] = (),
    show: Iterable[str] | None = None,
) -> Path:
    """Return the folder of a module: `output`, or else one in the cache, which must not be changed.

    `model` is a file, a package's folder or the name of a class in a library; `name` picks a class
    in it. `without` names passes of the optimiser to leave out, and `optimise=False` leaves out
    all. `progress` gets a line for each stage, and omc's warnings. `step` is that of the sample
    config in `output`. The files that the module was built from are added to `sources`.
    `interface` and `isolate` are for an FMU. With `show`, the build is for a protected export.
    """
    without = without if optimise else "all"
    options = Options.of(
        parameters=parameters,
        freeze=freeze,
        keep=keep,
        without=without,
        interface=interface,
        isolate=isolate,
        open=open,
        show=show,
    )
    with Builder(libraries, progress, once=True) as builder:
        return builder.build(model, name, options, output, step, sources)


class Builder:
    """Builds modules one after another. omc keeps a library loaded while its models are built."""

    def __init__(
        self,
        libraries: Iterable[PathLike] = (),
        progress: Progress | None = None,
        *,
        once: bool = False,
    ) -> None:
        """With `once`, omc loads only what one model needs, and ends when it has done its part."""
        self._once = once
        self._libraries = [libraries] if isinstance(libraries, str | os.PathLike) else [*libraries]
        self._progress = progress
        self._workspace: Workspace | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End omc. A later build starts it again."""
        if self._workspace:
            self._workspace.close()
            self._workspace = None

    def build(
        self,
        model: PathLike,
        name: str | None = None,
        options: Options | None = None,
        output: PathLike | None = None,
        step: float | None = None,
        files: list[Path] | None = None,
    ) -> Path:
        """Build one module. See `build_module`."""
        options = options or Options()
        if options.open and sources.is_fmu(model):
            raise Error(f"{model} is an FMU, so nothing in it can be opened. Drive its inputs.")
        if (options.interface or options.isolate) and not sources.is_fmu(model):
            raise Error(f"{model} is no FMU, so it takes neither `interface` nor `isolate`.")
        if output is not None and not os.fspath(output):
            raise Error("The name of the output folder is empty.")
        target = None if output is None else Path(os.path.realpath(os.path.expanduser(output)))
        if target:
            owned_files(target)  # refuse before the work, not after it
        try:
            if sources.is_fmu(model):
                from om2rt._fmi.importing import module_of

                module = module_of(os.fspath(model), name, options, self._progress)
            elif sources.is_generated(model):
                module = self._from_generated(Path(model).expanduser().resolve(), name, options)
            else:
                module = self._cached(sources.resolve(model, name), options)
        except OSError as error:
            raise settings.storage_error(error) from None
        if files is not None:
            files += originals(files_behind(module))
        if target and (kept := publish(module, target, step)) and self._progress:
            self._progress(kept)
        return target or module

    def _cached(self, source: sources.Source, options: Options) -> Path:
        tools = compiler_identity()  # a missing compiler shows before omc is downloaded
        omc = find_omc(self._progress)
        search = SearchPath(self._libraries, source.beside, omc)
        entry = Entry(
            [
                [source.file, source.root, source.name, source.library],
                vars(options),
                tools,
                [(file, stamp(file).split()[:2]) for file in omc.files()],
                _own_code(),
            ]
        )
        if module := entry.find(search):
            return module

        progress = self._progress or (lambda text: None)
        with entry.building(progress) as scratch:
            if module := entry.find(search):  # made while this one waited
                return module

            def make(shapes: bool) -> Path:
                workspace = self._workspace_for(omc, source, search, progress, shapes)
                from om2rt._build.pipeline import make_module

                try:
                    module, inputs = make_module(
                        workspace, source, options, scratch, progress, last=self._once
                    )
                except Error as error:
                    if not workspace.may_blame_shapes(error):
                        raise
                    progress("warning: omc has failed. It tries again without the 3D shapes.")
                    for folder in ("omc", "module"):
                        shutil.rmtree(scratch / folder, ignore_errors=True)
                    return make(shapes=False)
                return entry.store(module, inputs, workspace.lookups)

            return make(shapes=options.show is None)

    def _from_generated(self, folder: Path, name: str | None, options: Options) -> Path:
        present = sorted(path.name for path in folder.iterdir())
        entry = Entry([folder, present, name, vars(options), compiler_identity(), _own_code()])
        progress = self._progress or (lambda text: None)
        with entry.building(progress) as scratch:
            if module := entry.find(None):
                return module
            from om2rt._build.generated import make_module

            return entry.store(*make_module(folder, name, options, scratch, progress), {})

    def _workspace_for(
        self, omc: Omc, source: sources.Source, search: SearchPath, progress: Progress, shapes: bool
    ) -> Workspace:
        from om2rt._build.workspace import Workspace

        old = self._workspace
        if old and old.wants_shapes == shapes and old.serves(omc, source, search):
            return old
        self.close()
        self._workspace = Workspace(
            omc,
            source,
            search,
            progress,
            whole=not self._once,
            shapes=shapes,
            meanwhile=_import_stages,
        )
        return self._workspace


def _import_stages() -> None:
    """Import what a cached build does without."""
    for name in ("om2rt._build.pipeline", "om2rt._translate.translator"):
        importlib.import_module(name)


def _own_code() -> list[object]:
    """Return the state of the parts of om2rt that shape a module."""
    package, c = Path(__file__).parent.parent, _system.c_sources()
    folders = [
        package / name for name in ("_build", "_config", "_scene", "_toolchain", "_translate")
    ]
    folders += [c / name for name in ("cmake", "lib", "wrappers/include", "wrappers/support")]
    files = [
        *sorted(map(str, package.glob("_*.py"))),
        *(f for folder in folders for f in files_under(folder)),
    ]
    return [(file, stamp(file).split()[:2]) for file in files]
