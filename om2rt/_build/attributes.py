"""What omc's files leave out about the variables that a user sets or wires, from the flat model.

That is the literals of enumerations, and the bounds of inputs that are Integers or that depend on
parameters. omc goes over the model again only if it has any of these.
"""

from __future__ import annotations

import ast
import dataclasses
import html
import json
import math
import operator
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from om2rt._build import flat
from om2rt._build.flat import Declaration
from om2rt._build.syntax import IDENTIFIER
from om2rt._build.workspace import Workspace
from om2rt._description import Description, Variable
from om2rt._translate.request import PREFIX

_STRING = r'("(?:[^"\\\n]|\\.)*+")'
_ENUMERATION = re.compile(rf'^{_STRING}:\{{.*"type":"Enumeration"', re.MULTILINE)
_INTEGER = re.compile(rf'^{_STRING}:\{{.*"type":"Integer"', re.MULTILINE)
_COMPUTED_BOUND = re.compile(rf'"section":"m(?:in|ax)","tag":"assign","defines":\[{_STRING}')
_CHANGEABLE = re.compile(
    r'\bname = "([^"]*+)"[^<>]*?causality = "(input|parameter)" isValueChangeable = "true"'
)
_OUTPUT = re.compile(r'\bname = "([^"]*+)"[^<>]*?causality = "output"')
_PART = rf"{IDENTIFIER}(?:\[[0-9, ]+\])?"
_REFERENCE = re.compile(rf"(?<![\w.]){_PART}(?:\.{_PART})*")
_OPERATORS: dict[type, Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
    ast.USub: operator.neg,
}


def find_declarations(workspace: Workspace, model: str, generated: Path) -> dict[str, Declaration]:
    """Return all declarations by name, or none if they would add nothing."""
    notes = (generated / f"{PREFIX}_info.json").read_text("utf-8", errors="replace")
    init = (generated / f"{PREFIX}_init.xml").read_text("utf-8", errors="replace")

    def named(pattern: re.Pattern[str]) -> set[str]:
        return {json.loads(name, strict=False) for name in pattern.findall(notes)}

    enumerations = named(_ENUMERATION)
    if not enumerations and 'causality = "input"' not in init:
        return {}
    changeable = {html.unescape(name): role for name, role in _CHANGEABLE.findall(init)}
    inputs = {name for name, role in changeable.items() if role == "input"}
    outputs = map(html.unescape, _OUTPUT.findall(init))
    if enumerations.isdisjoint([*changeable, *outputs]) and inputs.isdisjoint(
        named(_INTEGER) | named(_COMPUTED_BOUND)
    ):
        return {}
    text = "".join(workspace.call(f"instantiateModel({model})").strings())
    return {each.name: each for group in flat.read_declarations(text).values() for _, each in group}


def completed(description: Description, declarations: Mapping[str, Declaration]) -> Description:
    """Add the literals and the bounds. A bound is that for the parameters' defaults."""

    def complete(variable: Variable) -> Variable:
        if not (own := declarations.get(variable.name)):
            return variable
        changes: dict[str, Any] = {}
        if own.literals:
            changes = {"min": variable.min or 1, "max": variable.max or len(own.literals)}
            changes["literals"] = tuple(own.literals)
        elif variable.kind == "input":
            absent = (end for end in ("min", "max") if getattr(variable, end) is None)
            changes = {end: _number(own.attribute(end), declarations) for end in absent}
        return dataclasses.replace(variable, **changes)

    return dataclasses.replace(description, variables=tuple(map(complete, description.variables)))


def _number(expression: str, declarations: Mapping[str, Declaration]) -> float | None:
    """Return the value of arithmetic on numbers and parameters, and None for anything else."""
    known: dict[str, float] = {}

    def parameter(name: str) -> float:
        if name not in known:
            known[name] = of_text(declarations[name].binding)
        return known[name]

    def of_text(text: str) -> float:
        text = re.sub(r"/\*.*?\*/", "", text).replace("^", "**")
        numbers = _REFERENCE.sub(lambda name: f"({parameter(name[0])!r})", text)
        return of_node(ast.parse(numbers.strip(), mode="eval").body)

    def of_node(node: Any) -> float:
        if isinstance(node, ast.Constant):
            return float(node.value)  # type: ignore[arg-type]
        operands = (node.left, node.right) if isinstance(node, ast.BinOp) else (node.operand,)
        return _OPERATORS[type(node.op)](*map(of_node, operands))

    try:
        value = of_text(expression)
    except (LookupError, AttributeError, SyntaxError, ValueError, ArithmeticError, RecursionError):
        return None
    return value if math.isfinite(value) else None
