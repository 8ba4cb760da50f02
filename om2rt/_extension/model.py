"""A built model with a config's formulas around it. It is used as any other model is."""

from __future__ import annotations

import dataclasses
import hashlib
import struct
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from om2rt import _core
from om2rt._description import Description, Experiment, Scalar, Variable
from om2rt._extension.compiler import Compiled, Source
from om2rt._extension.scope import packed
from om2rt._simulation import values
from om2rt._simulation.model import Model
from om2rt._simulation.module import Module
from om2rt._simulation.names import Names


@dataclass(frozen=True)
class Extension:
    """All that makes an extended model of a built one. It can be pickled, and names no folder."""

    source: Source
    compiled: Compiled
    name: str = ""  # where there is no model
    defaults: Mapping[str, Scalar] = field(default_factory=dict)
    experiment: Experiment | None = None


class ExtendedModule(Module):
    def __init__(self, base: Module | None, extension: Extension) -> None:
        self.base, self.compiled = base, extension.compiled
        self.folder = base.folder if base else Path()
        self.modifiers = base.modifiers if base else {}
        self.names = Names((base.names if base else {}) | Names.of(self.compiled.variables))
        about = base.description if base else Description(extension.name, "", ())
        self.description = about
        self.code = self._open(dict(self.compiled.presets))
        if extension.defaults:
            self.code = self._open(self.compiled.presets | self._take_defaults(extension.defaults))
        self.description = dataclasses.replace(
            about,
            fingerprint=self.code.fingerprint,
            variables=tuple(self.names.values()),
            experiment=extension.experiment or about.experiment,
        )

    def _take_defaults(self, defaults: Mapping[str, Scalar]) -> dict[int, bytes]:
        presets = {}
        for variable, value in values.start_values(self, defaults):
            presets[variable._storage.start_offset] = packed(variable, value)
            start = value.decode(errors="surrogateescape") if isinstance(value, bytes) else value
            self.names[variable.name] = dataclasses.replace(variable, start=start)
        return presets

    def _open(self, presets: dict[int, bytes]) -> _core.Extension:
        from om2rt._translate.structure import coloured

        compiled, pattern = self.compiled, coloured(self.compiled.columns)
        starts, rows, colours = (
            np.array(part, np.uint32).tobytes()
            for part in (pattern.starts, pattern.rows, pattern.colours)
        )
        patches = b"".join(struct.pack("=2I", at, len(data)) + data for at, data in presets.items())
        curves, maps = (
            tuple(p.packed for p in compiled.points.values() if p.inputs == inputs)
            for inputs in (1, 2)
        )
        digest = hashlib.sha256(self.description.fingerprint.encode())
        for part in (*compiled.programs, patches, *curves, *maps):
            digest.update(hashlib.sha256(part).digest())
        return _core.Extension(
            self.base.code if self.base else None,
            self.description.name.encode(errors="replace"),
            digest.hexdigest()[:32].encode(),
            compiled.sizes,
            compiled.inputs_need_event,
            (starts, rows, colours, max(pattern.colours, default=-1) + 1),
            compiled.programs,
            tuple(text.encode(errors="replace") for text in (*compiled.states, *compiled.texts)),
            patches,
            (curves, maps),
        )

    def is_tuned(self, variable: Variable) -> bool:
        return variable.kind == "parameter" or variable.name in self.compiled.tuned

    def note_start(self) -> bool:
        return bool(self.base and self.base.note_start())


class ExtendedModel(Model):
    """What `Model.extend` returns. Its `path` is that of the built model inside it."""

    _module: ExtendedModule

    def __init__(self, base: Model | None, extension: Extension) -> None:
        super().__init__(ExtendedModule(base._module if base else None, extension))
        self._base, self._extension = base, extension

    @property
    def _inner_variables(self) -> Mapping[str, Variable]:
        return self._base.variables if self._base else {}

    def __repr__(self) -> str:
        return f"<om2rt.Model {self.name} in {self.path}, extended>"

    def __reduce__(self) -> tuple[object, ...]:
        return ExtendedModel, (self._base, self._extension)
