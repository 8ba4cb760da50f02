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
import urllib.parse
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from om2rt._description import Description, Variable
from om2rt._errors import Error
from om2rt._scene import format as scenes
from om2rt._scene import meshes, visual_xml
from om2rt._scene.format import Scene

CARRIER = "om2rtScene"
_FOLDER = "meshes"
_DECLARED_IN = re.compile(rf'\bname = "((?:[^"]*\.)?{CARRIER})"[^<]*?\bfileName = "([^"]*)"')


def add_scene(
    description: Description,
    generated: Path,
    module: Path,
    used: Callable[[list[str]], None],
    warn: Callable[[str], None],
    own_sources: Iterable[Path],
) -> Description:
    """Write a model's scene, if it has one. Return its description without the mechanisms' texts.

    `generated` is omc's folder and prefix. `used` is told of the files that have been looked at.
    `own_sources` are those outside the standard library.
    """
    variables = {variable.name: variable for variable in description.variables}
    carriers = [v for v in description.variables if v.name.rpartition(".")[2] == CARRIER]
    found = visual_xml.parse(Path(f"{generated}{visual_xml.SUFFIX}"))
    scene = visual_xml.read(found, variables, _path_of, warn)
    sources = _sources(Path(f"{generated}_init.xml")) if carriers else {}
    for carrier in carriers:
        own = _carried(carrier, variables, sources.get(carrier.name, Path.cwd()))
        if not scene.shapes:
            scene.up = own.up
        scene.take(own, carrier.name.removesuffix(CARRIER))
        variables[carrier.name] = dataclasses.replace(carrier, description="")
    used([shape.file for shape in scene.shapes if shape.file])
    meshes.keep_usable(scene, warn)
    if owned := visual_xml.owned(found, variables):
        # The library protects its own shapes. One that a user declares may be public.
        hides = not any(b"Advanced" in file.read_bytes() for file in own_sources)
        _undo_flag(owned, variables, scene.variables(), hides)
    if scene.shapes:
        _write(_without_aliases(scene, variables), module, used)
    return dataclasses.replace(description, variables=tuple(variables.values()))


def _undo_flag(
    owned: list[str], variables: dict[str, Variable], needed: list[str], hides: bool
) -> None:
    """Keep the shapes' variables out of results, but for those without which none could play."""
    for name in owned:
        own = variables[name] = dataclasses.replace(variables[name], protected=hides)
        if own.type == "String":
            why_not = "the scene has its value built in."
            variables[name] = dataclasses.replace(
                own, settable="never", _why_not=why_not, _rebuild_helps=True
            )
    recorded = {v.alias_of or v.name for v in variables.values() if not v.protected}
    for name in needed:
        target = variables.get(variables[name].alias_of or name, variables[name])
        if target.name not in recorded and not scenes.is_steady(target):
            variables[name] = dataclasses.replace(variables[name], protected=False)
            recorded.add(target.name)


def _path_of(uri: str) -> str:
    """omc has made a file: URI of a modelica: one."""
    path = re.sub(r"(?i)^file://", "", uri)
    return os.path.abspath(path if os.path.exists(path) else urllib.parse.unquote(path))


def _sources(init_file: Path) -> dict[str, Path]:
    """Return the folder of the file that declares each carrier."""
    found = _DECLARED_IN.findall(os.fsdecode(init_file.read_bytes()))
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


def _write(scene: Scene, module: Path, used: Callable[[list[str]], None]) -> None:
    copies: dict[str, str] = {}
    for number, shape in enumerate(scene.shapes):
        if not shape.file:
            continue
        if shape.file not in copies:
            original = Path(shape.file)
            copies[shape.file] = f"{_FOLDER}/{len(copies) + 1}-{original.name[-100:]}"
            (module / _FOLDER).mkdir(exist_ok=True)
            shutil.copyfile(original, module / copies[shape.file])
            used(list(map(str, meshes.material_files(original))))
        scene.shapes[number] = dataclasses.replace(shape, file=copies[shape.file])
    (module / scenes.FILE_NAME).write_text(scenes.dumps(scene) + "\n")
