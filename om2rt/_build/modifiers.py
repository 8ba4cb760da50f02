"""Applying users' values as Modelica modifiers, so that omc sees them before it evaluates any.

    {"n": 3, "pump.k[2]": 5, "x": 0.1}

becomes

    package om2rt_modified package Plant model Rig
      extends .Plant.Rig(n = 3, pump(k = {1.0, 5.0, 2.0 * pump.k0}), x(start = 0.1));
      annotation(...);  // that of Plant.Rig
    end Rig; end Plant; end om2rt_modified;

Modelica cannot modify one element, so the others are given the expressions that they had.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping
from typing import Any

from om2rt._build import flat, syntax, values
from om2rt._build.flat import Declaration, Index, Path
from om2rt._build.options import Scalar, Value
from om2rt._build.workspace import Workspace
from om2rt._errors import Error, nearest
from om2rt._toolchain.session import quote

PACKAGE = "om2rt_modified"
_DEFAULTS = {"Real": "0.0", "Integer": "0", "Boolean": "false", "String": '""'}
_Members = list[tuple[list[Index], Declaration]]


def apply(workspace: Workspace, model: str, parameters: Mapping[str, Value]) -> str:
    """Define a class that is `model` with other values, and return its name."""
    modified = _Modified(workspace, model)
    references = {name: _reference(name) for name in parameters}
    declared = modified.declarations(model)
    # Whole variables come first. They may be sizes and switches that decide what else exists.
    whole = [
        name
        for name, (path, indices) in references.items()
        if not any(indices) and (declared is None or _strip_start(path) in declared)
    ]
    for name in whole:
        path = references[name][0]
        members = declared[_strip_start(path)] if declared else None
        modified.set_whole(name, path, parameters[name], members)
    rest = [name for name in parameters if name not in whole]
    if rest:
        if whole:
            declared = modified.declarations(modified.define(), must_work=True)
        elif declared is None:
            declared = modified.declarations(model, must_work=True)
        assert declared is not None
        for name in rest:
            modified.set_part(name, *references[name], parameters[name], declared)
    return modified.define()


def modified_name(model: str) -> str:
    """Return the name of the class that `apply` defines."""
    return f"{PACKAGE}.{model}"


def _reference(name: str) -> tuple[Path, list[Index]]:
    parts = flat.split_reference(name.strip()) if len(name) < 2000 else None
    if not parts:
        raise Error(f"{name[:200]} is not the name of a variable, such as k, pump.k or k[2].")
    return tuple(identifier for identifier, _ in parts), [index for _, index in parts]


def _strip_start(path: Path) -> Path:
    return path[:-1] if path[1:][-1:] == ("start",) else path


class _Modified:
    def __init__(self, workspace: Workspace, model: str) -> None:
        self._workspace = workspace
        self._model = model
        self._whole: dict[Path, str] = {}
        self._elements: dict[Path, dict[Index, str]] = {}
        self._enumerations: dict[str, str] = {}
        count = workspace.call(f"getAnnotationCount({model})").value
        annotations = (
            workspace.call(f"getNthAnnotationString({model}, {i + 1})").strings()
            for i in range(int(count) if count.isdigit() else 0)
        )
        self._annotations = "\n".join(itertools.chain(*annotations))
        self._description = "".join(workspace.call(f"getClassComment({model})").strings())

    def declarations(self, model: str, *, must_work: bool = False) -> dict[Path, _Members] | None:
        """Return a model's scalars, or None if it lacks a value that it needs to have any."""
        reply = self._workspace.elaborate(f"instantiateModel({model})")
        if text := "".join(reply.strings()):
            return flat.read_declarations(text)
        if must_work:
            raise self._workspace.failure(f"Cannot set the values in {self._model}", reply)
        return None

    def set_whole(self, name: str, path: Path, value: Value, members: _Members | None) -> None:
        if members:
            indices, declaration = members[0]
            rank = sum(map(len, indices))
            value = _with_rank(name, value, rank)
            path = _target(name, path, declaration)
        else:
            if isinstance(value, str) and value.lstrip()[:1] in ("{", "["):
                value = values.parse_array(name, value)
            declaration = Declaration(name, values.guess_type(value), True, "")
        self._whole[path] = self._expression(name, value, declaration)

    def set_part(
        self,
        name: str,
        path: Path,
        indices: list[Index],
        value: Value,
        declared: Mapping[Path, _Members],
    ) -> None:
        """Set the elements that `name` selects."""
        if path not in declared and _strip_start(path) in declared:
            indices = indices[:-1]
        members = declared.get(path) or declared.get(_strip_start(path), [])
        chosen = [
            (own, declaration)
            for own, declaration in members
            if all(_begins(a, b) for a, b in zip(own, indices, strict=True))
        ]
        if not chosen:
            known = (d.name for group in declared.values() for _, d in group)
            raise Error(f"{self._model} has no parameter or variable {name}.{nearest(name, known)}")
        if not any(indices):
            self.set_whole(name, path, value, members)
            return
        free = [
            tuple(s for a, b in zip(own, indices, strict=True) for s in a[len(b) :])
            for own, _ in chosen
        ]
        sizes = tuple(len(set(column)) for column in zip(*free, strict=True))
        value = _with_rank(name, value, len(sizes))
        if values.shape(name, value) != sizes:
            raise Error(f"{name} has the size {list(sizes)}, and its value has another.")
        target = _target(name, path, chosen[0][1])
        if target not in self._elements:
            as_start = len(target) > len(members[0][0])
            self._elements[target] = {
                sum(own, ()): self._current(declaration, as_start) for own, declaration in members
            }
        for (own, declaration), scalar in zip(chosen, _scalars(value), strict=True):
            self._elements[target][sum(own, ())] = self._expression(name, scalar, declaration)

    def _current(self, declaration: Declaration, as_start: bool) -> str:
        text = ("" if as_start else declaration.binding) or declaration.attribute("start")
        if literals := declaration.literals:
            last = syntax.split_name(text)[-1] if text else literals[0]
            if last in literals:
                return self._expression(declaration.name, last, declaration)
        return text or _DEFAULTS[declaration.type]

    def _expression(self, name: str, value: Value, declaration: Declaration) -> str:
        if isinstance(value, list):
            sizes = values.shape(name, value)
            if 0 in sizes:
                filler = _DEFAULTS.get(declaration.type) or self._expression(name, 1, declaration)
                return f"fill({filler}, {', '.join(map(str, sizes))})"
            return "{" + ", ".join(self._expression(name, v, declaration) for v in value) + "}"
        if declaration.literals:
            # Enumerations with the same literals are the same type, whatever their names.
            own = self._enumerations.setdefault(
                declaration.type, f"om2rt_E{len(self._enumerations)}"
            )
            return f"{own}.{values.enumeration_literal(name, value, declaration.literals)}"
        if declaration.type not in _DEFAULTS:
            raise Error(f"{name} is a {declaration.type}. Set the parameters that it is made from.")
        return values.literal(name, value, declaration.type)

    def define(self) -> str:
        """Load the class as it stands, and return its name."""
        tree: dict[str, Any] = {}
        arrays = {path: _array(list(cells.items())) for path, cells in self._elements.items()}
        for path, expression in (self._whole | arrays).items():
            node = tree
            for identifier in path:
                node = node.setdefault(identifier, {})
            node["="] = expression
        *packages, last = PACKAGE, *syntax.split_name(self._model)
        lines = [f"package {package}" for package in packages]
        lines += [f"type {name} = {text};" for text, name in self._enumerations.items()]
        lines += [f"model {last} {quote(self._description)}"]
        lines += [f"extends .{self._model}{_modification(tree)};", self._annotations]
        lines += [f"end {name};" for name in (last, *reversed(packages))]
        self._workspace.define("\n".join(lines))
        return modified_name(self._model)


def _begins(own: Index, given: Index) -> bool:
    """Say whether subscripts start with the given ones. `Axis.x` is also `x`."""
    pairs = zip(own, given, strict=False)
    return len(given) <= len(own) and all(a.split(".")[-1] == b.split(".")[-1] for a, b in pairs)


def _target(name: str, path: Path, declaration: Declaration) -> Path:
    """Return what to modify: a parameter itself, and the start value of anything else."""
    if len(path) > len(flat.split_reference(declaration.name) or ()):
        return path
    if not declaration.is_parameter:
        return (*path, "start")
    if declaration.attribute("fixed") == "false":
        raise Error(
            f"{name} cannot be set: it has fixed = false, so the initial equations compute it. "
            f"Set {name}.start to give them a first guess."
        )
    return path


def _with_rank(name: str, value: Value, rank: int) -> Value:
    if rank and isinstance(value, str) and value.lstrip()[:1] in ("{", "["):
        bracketed = value.lstrip()[0] == "["
        value = values.parse_array(name, value)
        sizes = values.shape(name, value)
        if bracketed and (rank, len(sizes)) == (2, 1):
            value = [value]  # a matrix of one row
    if value == [] and rank > 1:
        raise Error(f"{name} has {rank} dimensions, and an empty value does not give their sizes.")
    if len(values.shape(name, value)) != rank:
        example = "{" * rank + "1, 2" + "}" * rank
        kind = f"an array: give a value like {example}, or set one element" if rank else "no array"
        raise Error(f"{name} is {kind}.")
    return value


def _scalars(value: Value) -> Iterator[Scalar]:
    if isinstance(value, list):
        for item in value:
            yield from _scalars(item)
    else:
        yield value


def _array(cells: list[tuple[Index, str]], depth: int = 0) -> str:
    if depth == len(cells[0][0]):
        return cells[0][1]
    rows: dict[str, list[tuple[Index, str]]] = {}
    for cell in cells:
        rows.setdefault(cell[0][depth], []).append(cell)
    return "{" + ", ".join(_array(row, depth + 1) for row in rows.values()) + "}"


def _modification(node: Mapping[str, Any]) -> str:
    inner = ", ".join(name + _modification(child) for name, child in node.items() if name != "=")
    return (f"({inner})" if inner else "") + (f" = {node['=']}" if "=" in node else "")
