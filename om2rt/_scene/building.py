"""The scene of a model that is being built, and its files in the module.

A model has the shapes that omc finds, and those of the mechanisms in it. A mechanism's Modelica has
its scene as the description of a parameter, which goes wherever the class is extended or used.
"""

from __future__ import annotations

import dataclasses
import html
import os
import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from om2rt._build import flat
from om2rt._build.inputs import Inputs
from om2rt._build.workspace import Workspace
from om2rt._description import Description, Variable
from om2rt._errors import Error
from om2rt._scene import format as scenes
from om2rt._scene import meshes, visual_xml
from om2rt._scene.format import CARRIER, Scene
from om2rt._toolchain.settings import Progress
from om2rt._translate.request import PREFIX

_TURNED = re.compile(r'\bname = "([^"]*)\.R\.T\[1,1\]"')
_TYPED = re.compile(r'\bname = "([^"]*)\.shapeType"')
_FOLDER = "meshes"
_DECLARED_IN = re.compile(rf'\bname = "((?:[^"]*\.)?{CARRIER})"[^<]*?\bfileName = "([^"]*)"')


class SceneMaker:
    """It is made while omc still runs, and used when the model has been translated."""

    def __init__(self, workspace: Workspace, model: str, generated: Path) -> None:
        self._init = os.fsdecode((generated / f"{PREFIX}_init.xml").read_bytes())
        listing = generated / f"{PREFIX}{visual_xml.SUFFIX}"
        self._found = visual_xml.parse(listing, workspace.resolve)
        self._listed = visual_xml.names(self._found)
        self._unlisted: list[str] = []  # shapes whose types omc cannot evaluate
        if listing.exists():
            typed, turned = ({*each.findall(self._init)} for each in (_TYPED, _TURNED))
            self._unlisted = sorted({*map(html.unescape, typed & turned)} - {*self._listed})
        # omc's flag has made the variables of shapes public. The flat model tells which were not.
        self._protected: set[str] = set()
        if self._listed or self._unlisted:
            text = "".join(workspace.call(f"instantiateModel({model})").strings())
            declared = (
                each for group in flat.read_declarations(text).values() for _, each in group
            )
            self._protected = {_tight(each.name) for each in declared if each.is_protected}

    def add(
        self, description: Description, module: Path, inputs: Inputs, progress: Progress
    ) -> Description:
        """Write the scene, if there is one. Return the description as it is without shapes."""

        def warn(text: str) -> None:
            progress(f"warning: {text}")

        variables = {variable.name: variable for variable in description.variables}
        carriers = [v for v in description.variables if v.name.rpartition(".")[2] == CARRIER]
        scene = visual_xml.read(self._found, variables, warn)
        for name in self._unlisted:
            warn(f"The shape {name} is left out: omc needs a plain string as its shapeType.")
        sources = _sources(self._init) if carriers else {}
        for carrier in carriers:
            own = _carried(carrier, variables, sources.get(carrier.name, Path.cwd()))
            if not scene.shapes:
                scene.up = own.up
            scene.take(own, carrier.name.removesuffix(CARRIER))
            variables[carrier.name] = dataclasses.replace(carrier, description="")
        inputs.add_files(shape.file for shape in scene.shapes if shape.file)
        meshes.keep_usable(scene, warn)
        shapes = tuple(f"{name}." for name in (*self._listed, *self._unlisted))
        for name, variable in variables.items():
            if name.startswith(shapes):
                variables[name] = _without_flag(variable, _tight(name) in self._protected)
        if scene.shapes:
            _write(_without_aliases(scene, variables), module, inputs)
        return dataclasses.replace(description, variables=tuple(variables.values()))


def _tight(name: str) -> str:
    """The flat model has spaces between subscripts."""
    return name.replace(", ", ",")


def _without_flag(variable: Variable, is_protected: bool) -> Variable:
    """Return a variable of a shape as it is when omc lists no shapes."""
    own = dataclasses.replace(variable, protected=variable.protected or is_protected)
    if (
        own.kind == "parameter"
        and own.settable != "never"
        and (is_protected or own.type == "String")
    ):
        why_not = "the scene has its value built in."
        return dataclasses.replace(own, settable="never", _why_not=why_not, _rebuild_helps=True)
    return own


def _sources(init: str) -> dict[str, Path]:
    """Return the folder of the file that declares each carrier."""
    found = _DECLARED_IN.findall(init)
    return {html.unescape(name): Path(html.unescape(file)).parent for name, file in found}


def _carried(carrier: Variable, variables: Mapping[str, Variable], folder: Path) -> Scene:
    remedy = "Generate the mechanism's Modelica again."
    scene = scenes.loads(carrier.description, f"The description of {carrier.name}", remedy)
    prefix = carrier.name.removesuffix(CARRIER)
    for name in scene.variables():
        if prefix + name not in variables:
            raise Error(f"The model lacks {prefix}{name}, which its shapes follow. {remedy}")
    scene.shapes = [
        dataclasses.replace(shape, file=shape.file and os.path.normpath(folder / shape.file))
        for shape in scene.shapes
    ]
    return scene


def _without_aliases(scene: Scene, variables: Mapping[str, Variable]) -> Scene:
    """Have one name for each value, so that it is read and sent once."""
    negations: dict[str, str] = {}

    def first(name: str) -> str:
        target = variables[name].alias_of
        if target is None or target not in variables:
            return name
        return negations.setdefault(target, name) if variables[name].negated else target

    return scene.renamed(first)


def _write(scene: Scene, module: Path, inputs: Inputs) -> None:
    copies: dict[str, str] = {}
    for number, shape in enumerate(scene.shapes):
        if not shape.file:
            continue
        if shape.file not in copies:
            original = Path(shape.file)
            copies[shape.file] = f"{_FOLDER}/{len(copies) + 1}-{original.name[-100:]}"
            (module / _FOLDER).mkdir(exist_ok=True)
            shutil.copyfile(original, module / copies[shape.file])
            inputs.add_files(meshes.material_files(original))
        scene.shapes[number] = dataclasses.replace(shape, file=copies[shape.file])
    (module / scenes.FILE_NAME).write_text(scenes.dumps(scene) + "\n")
