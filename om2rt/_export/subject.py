"""A model that is to be exported, with the choices that all kinds of export share."""

from __future__ import annotations

import functools
import hashlib
import json
import re
import warnings
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from om2rt import _solver_list
from om2rt._build import externals, project
from om2rt._build.resources import FOLDER
from om2rt._build.syntax import split_name
from om2rt._description import Scalar, Variable
from om2rt._errors import Error, ModelWarning
from om2rt._export import dependencies
from om2rt._simulation.module import Module
from om2rt._simulation.settings import default_interval
from om2rt._translate.spelling import c_name

if TYPE_CHECKING:
    from om2rt import Model

_BLANK: dict[str, Scalar] = {"Real": 0.0, "Boolean": False, "String": "", "Integer": 0}

# Its files would take the place of the example, of the C library's headers, or of ours.
_TAKEN = re.compile(
    r"main|assert|ctype|errno|features|float|limits|math|setjmp|signal|std(arg|bool|def|int|io|lib)"
    r"|strings?|time|om2rt|OM2RT|ModelicaUtilities"
)


def _warn(text: str) -> None:
    warnings.warn(text, ModelWarning, stacklevel=2)


@dataclass
class Subject:
    """`shown` names all that a protected export shows. `warn` gets what the user should know."""

    model: Model
    solver: _solver_list.Solver
    step: float
    shown: Collection[str] | None = None
    warn: Callable[[str], None] = _warn

    @staticmethod
    def of(model: Model, solver: str | None, step: float | None, *, fixed: bool = False) -> Subject:
        """Fill in the defaults: a variable-step solver, unless there is a step or must be one."""
        if hasattr(model._module, "compiled"):
            raise Error(
                f"{model.name} is extended by a config, and only a model by itself can be "
                "exported. Give its source, with what the config adds written in Modelica."
            )
        if type(model._module) is not Module or not (model.path / "src" / "model.h").is_file():
            raise Error(
                f"{model.name} cannot be exported: only a model that om2rt has built from its "
                "equations can, with the folder src/ of its module. Give the model's source."
            )
        chosen = _solver_list.find(solver or ("rk4" if fixed or step is not None else None))
        if fixed and not chosen.fixed_step:
            names = ", ".join(s.name for s in _solver_list.SOLVERS.values() if s.fixed_step)
            raise Error(f"Stand-alone C takes fixed steps, and {solver} does not. Choose {names}.")
        return Subject(model, chosen, step or default_interval(model.experiment))

    @property
    def is_protected(self) -> bool:
        return self.shown is not None

    @functools.cached_property
    def identifier(self) -> str:
        """The model's name in C and in file names."""
        name = c_name(split_name(self.model.name)[-1])[:60]
        return name if name[:1].isalpha() and not _TAKEN.fullmatch(name) else f"Model{name}"

    @property
    def name(self) -> str:
        return self.identifier if self.is_protected else self.model.name

    @property
    def source_folder(self) -> Path:
        return self.model.path / "src"

    @functools.cached_property
    def sections(self) -> dict[str, list[str]]:
        """The module's sources, include folders and libraries."""
        return project.read_project(self.source_folder)

    @property
    def libraries(self) -> list[str]:
        """What it links. The module's copies of shared libraries outlast the originals."""
        names = self.sections.get("LIBRARIES", ())
        copies = (self.model.path / externals.FOLDER / Path(name).name for name in names)
        return [str(c) if c.is_file() else name for name, c in zip(names, copies, strict=True)]

    @functools.cached_property
    def graph(self) -> dependencies.Graph | None:
        return dependencies.read(self.model.path)

    @functools.cached_property
    def resources(self) -> dict[str, Path]:
        """The module's copy of each file or folder, by the path that the model has for it."""
        index = self.model.path / FOLDER / "index.json"
        paths = json.loads(index.read_bytes())["paths"] if index.exists() else {}
        return {name: index.parent / relative for name, relative in paths.items()}

    @functools.cached_property
    def new_paths(self) -> dict[str, str]:
        """A path or URI that tells nothing, for each resource of a protected model."""
        found = {}
        for number, (name, copy) in enumerate(self.resources.items() if self.is_protected else ()):
            start = "/" if name.startswith("/") else "modelica://"
            end = "/" * name.endswith("/") if copy.is_dir() else copy.suffix
            found[name] = f"{start}{number + 1}{end}"
        return found

    @functools.cached_property
    def variables(self) -> list[Variable]:
        """Those that the export shows."""
        everything = self.model.variables.values()
        if self.shown is not None:
            return [variable for variable in everything if variable.name in self.shown]
        return [v for v in everything if not v.protected or v.kind in ("state", "derivative")]

    @functools.cached_property
    def _bound_starts(self) -> dict[str, Scalar]:
        bound = self.graph.bound_starts if self.graph else ()
        inputs = [v.name for v in self.variables if v.kind == "input" and v.name in bound]
        try:
            sim = self.model.instantiate(solver="euler") if inputs else None
            return {name: sim[name] for name in inputs} if sim else {}
        except Error:  # It may need other values to start.
            return {}

    def start_of(self, variable: Variable) -> Scalar:
        """Return the value that a variable which can be set has if it is not."""
        start = self._bound_starts.get(variable.name, variable.start)
        if variable.type == "Enumeration":
            return start or 1
        if isinstance(start, str):
            return self.new_paths.get(start, start)
        return _BLANK[variable.type] if start is None else start

    def token(self, *choices: object) -> str:
        """Return a GUID that differs between exports whose binaries or descriptions do."""
        facts = (self.model._description.fingerprint, self.solver.name, self.step, choices)
        names = [variable.name for variable in self.variables]
        h = hashlib.sha256(repr((facts, names, self.is_protected)).encode()).hexdigest()
        return f"{{{h[:8]}-{h[8:12]}-{h[12:16]}-{h[16:20]}-{h[20:32]}}}"
