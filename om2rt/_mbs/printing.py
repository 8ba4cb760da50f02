"""Writing a graph as assignments, in which whatever is used twice has a name."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from om2rt._mbs.graph import CONDITIONS, FUNCTIONS, Node, Value, ordered

_LONGEST = 400  # characters in an expression, before it gets a name
_SUM, _PRODUCT, _ATOM = range(3)


@dataclass(frozen=True)
class Language:
    temporary: str  # the pattern of a name
    forms: Mapping[str, str] = field(default_factory=dict)  # of operations that are not plain calls


class Printer:
    """After `prepare`, `steps` holds the named parts in order, and calling it gives any value."""

    def __init__(self, language: Language, leaf: Callable[[str], str]) -> None:
        self._language, self._leaf = language, leaf
        self._texts: dict[Node, tuple[str, int]] = {}
        self.steps: list[tuple[str, str]] = []

    def prepare(self, roots: Iterable[Value], *, naming: bool = True) -> Printer:
        roots = list(roots)
        nodes = ordered(roots, self._texts)
        uses = Counter(roots)
        for node in reversed(nodes):
            # Signs and conditions are written anew at each use, and with them their arguments.
            repeats = uses[node] if node.op == "neg" or node.op in CONDITIONS else 1
            for arg in node.args:
                uses[arg] += repeats
        for node in nodes:
            text, level = self._written(node)
            may = naming and node.args and node.op != "neg" and node.op not in CONDITIONS
            if may and (uses[node] > 1 or len(text) > _LONGEST):
                self.steps.append((self._language.temporary.format(len(self.steps) + 1), text))
                text, level = self.steps[-1][0], _ATOM
            self._texts[node] = text, level
        return self

    def __call__(self, value: Value, least: int = _SUM) -> str:
        if isinstance(value, Node):
            text, level = self._texts[value]
        else:
            number = repr(float(value)) if math.isfinite(value) else "(1e308*1e308)"
            text, level = number, _SUM if number[0] == "-" else _ATOM
        return text if level >= least else f"({text})"

    def _written(self, node: Node) -> tuple[str, int]:
        op, args = node.op, node.args
        if op == "leaf":
            return self._leaf(node.name), _ATOM
        if op == "neg":
            return f"-{self(args[0], _PRODUCT)}", _SUM
        if op in ("+", "-"):
            return f"{self(args[0])} {op} {self(args[1], _PRODUCT)}", _SUM
        if op in ("*", "/"):
            return f"{self(args[0], _PRODUCT)}{op}{self(args[1], _ATOM)}", _PRODUCT
        if op in ("<", "<="):
            return f"({self(args[0])} {op} {self(args[1])})", _ATOM
        form = self._language.forms.get(op) or f"{op}({', '.join(['{}'] * len(args))})"
        return form.format(*map(self, args)), _ATOM


def compiled(values: Sequence[Value], arguments: Sequence[str]) -> Callable[[Any], list[float]]:
    """Return a function from the numbers of some leaves to those of the values."""
    places = {name: f"x[{i}]" for i, name in enumerate(arguments)}
    forms = {"if": "({1} if {0} else {2})", "and": "({} and {})", "or": "({} or {})"}
    printer = Printer(Language("s{}", forms), places.__getitem__).prepare(values)
    lines = [f" {name} = {text}" for name, text in printer.steps]
    source = "\n".join(["def f(x):", *lines, f" return [{', '.join(map(printer, values))}]"])
    names: dict[str, Any] = dict(FUNCTIONS)
    exec(source, names)  # The source holds only numbers and the names that are made above.
    function: Callable[[Any], list[float]] = names["f"]
    return function
