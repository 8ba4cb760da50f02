"""Writes the graph as C functions, cut to sizes that a compiler handles well, and files."""

from __future__ import annotations

import re
from collections import ChainMap
from collections.abc import Iterable, Mapping, Sequence

from om2rt._translate import functions
from om2rt._translate import tree as t
from om2rt._translate.callee import Callee
from om2rt._translate.facts import Facts
from om2rt._translate.graph import Literal, Node
from om2rt._translate.layout import slot_text
from om2rt._translate.roll import roll
from om2rt._translate.schedule import Schedule, schedule
from om2rt._translate.spelling import bare, c_comment, c_constant, c_name, fill, operation

HEATS = ("hot", "warm", "cold")
ROUTINE = "om2rt_work *w, double t, const double *restrict x"
_PART = {"hot": 5000, "warm": 2500, "cold": 2500}  # operations in one function
_CONTEXT = "context *const c = w->context;"


class Emitter:
    """Collects the C of a module. Hotter code is added first, since it decides for shared code."""

    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self.heat = HEATS[0]
        self.code: dict[str, list[str]] = {heat: [] for heat in HEATS}
        self.declarations: list[str] = []
        self.externals: set[str] = set()
        self.spill = 0  # values that pass between the parts of a function
        self.uses_arena = False
        self._defined: set[str] = set()

    def need_callee(self, callee: Callee) -> None:
        if callee.define and callee.name not in self._defined:
            self._defined.add(callee.name)
            self.declarations.append(callee.header)
            self.code[self.heat].append(callee.define(self))

    def need_functions(self, calls: Iterable[t.Call | t.FunctionName]) -> None:
        names, externals = self.facts.reached(calls)
        self.externals |= externals
        self.uses_arena = True
        for name in sorted(names - self._defined):
            self._defined.add(name)
            self.declarations.append(functions.prototype(self.facts.program.function(name)) + ";")
            self.code[self.heat].append(functions.definition(self.facts, name))

    def local(
        self,
        name: str,
        parameters: str,
        start: str,
        roots: Sequence[Node],
        leaves: Mapping[Node, str],
    ) -> str:
        """Return a function that only its own file sees. `start` opens each of its parts."""
        parts = _Function(self, roots, leaves, _PART[self.heat]).parts()
        return "static inline " + self._joined(name, parameters, start, parts)

    def routine(self, name: str, roots: Sequence[Node], leaves: Mapping[Node, str]) -> str:
        """Add a routine of the engine. Return its name, or NULL if it has nothing to do."""
        return self.pieces(name, _Function(self, roots, leaves, _PART[self.heat]).parts(), False)

    def piece(self, site: t.Site, roots: Sequence[Node], condition: str = "") -> list[str]:
        """Return the lines of a block that passes nothing on but what it stores."""
        (lines,) = _Function(self, roots, {}, None).parts() or [[]]
        if len(lines) <= 1 and not condition:
            return lines
        opening = f"  {f'if ({condition}) ' if condition else ''}{{ {c_comment(site.subject)}"
        return [opening, *("  " + line for line in lines), "  }"]

    def pieces(self, name: str, pieces: Iterable[list[str]], pack: bool = True) -> str:
        """Add a routine that is made of blocks. Return its name, or NULL if there are none."""
        parts: list[list[str]] = []
        for lines in filter(None, pieces):
            if not (pack and parts and len(parts[-1]) < _PART[self.heat] // 4):
                parts.append([])
            parts[-1] += lines
        if not parts:
            return "NULL"
        name = "model_" + name
        self.declarations.append(f"om2rt_routine {name};")
        self.code[self.heat].append(self._joined(name, ROUTINE, "", parts))
        return name

    def _joined(self, name: str, parameters: str, start: str, parts: list[list[str]]) -> str:
        def text(own_name: str, lines: list[str]) -> str:
            opening = [
                f"om2rt_status {own_name}({parameters}) {{",
                f"  {_CONTEXT} {start}".rstrip(),
            ]
            return "\n".join([*opening, *lines, "  return OM2RT_OK;", "}", ""])

        if len(parts) <= 1:
            return text(name, parts[0] if parts else [])
        arguments = ", ".join(re.findall(r"(\w+)(?:,|$)", parameters))
        calls = []
        for number, lines in enumerate(parts, 1):
            self.declarations.append(f"om2rt_status {name}_{number}({parameters});")
            self.code[self.heat].append("OM2RT_APART " + text(f"{name}_{number}", lines))
            calls.append(f"  OM2RT_TRY({name}_{number}({arguments}));")
        return text(name, calls)


class _Function:
    """The statements of one function."""

    def __init__(
        self, emitter: Emitter, roots: Sequence[Node], leaves: Mapping[Node, str], limit: int | None
    ) -> None:
        self._emitter = emitter
        self._facts = facts = emitter.facts
        self._leaves = leaves
        if "roll" not in facts.without:
            roots = roll(facts.g, roots, leaves)
        roots = [root for root in roots if root is not facts.g.nothing]
        self._named = ChainMap(facts.names, facts.labels)
        sink = "sink" not in facts.without
        self._plan: Schedule = schedule(roots, leaves.__contains__, self._named, sink)
        self._limit = limit
        self._part = 0
        self._locals: dict[Node, tuple[str, int]] = {}  # the name, and the part that has it
        self._spilled: dict[Node, str] = {}

    def parts(self) -> list[list[str]]:
        """Return the lines of each part."""
        plan, total = self._plan, sum(self._plan.sizes.values())
        share = total / -(-total // self._limit) if self._limit and total else total
        groups: list[list[tuple[Node, list[str], list[str]]]] = [[]]
        done = 0
        for node in plan.statements:
            if done > share * len(groups):
                groups.append([])
                self._part += 1
            done += plan.sizes[node]
            conditions = [self._condition(literal) for literal in plan.scopes[node]]
            groups[-1].append((node, conditions, self._statement(node)))
        return [self._lines(group) for group in groups if group]

    def _condition(self, literal: Literal) -> str:
        text = self._operand(literal[0])
        return bare(text) if literal[1] else "!" + text

    def _lines(self, group: list[tuple[Node, list[str], list[str]]]) -> list[str]:
        declared: list[str] = []
        lines: list[str] = []
        inside: list[str] = []
        for node, conditions, texts in group:
            while inside != conditions[: len(inside)]:
                inside.pop()
                lines.append("  " * len(inside) + "  }")
            for condition in conditions[len(inside) :]:
                lines.append(f"{'  ' * len(inside)}  if ({condition}) {{")
                inside.append(condition)
            for value in self._plan.results.get(node, [node] if node.type != "void" else []):
                name, c_type = self._locals[value][0], t.C_TYPES[value.type]
                if inside or node.op == "call":
                    declared.append(f"  {c_type} {name} = 0;")
                else:
                    texts[0] = f"{c_type} {texts[0]}"
                if value in self._spilled:
                    texts.append(f"{self._spilled[value]} = {name};")
            lines += ["  " * len(inside) + "  " + text for text in texts]
        return [*declared, *lines, *("  " * depth + "}" for depth in range(len(inside), 0, -1))]

    def _name(self, node: Node) -> str:
        key = self._named.get(node)
        stem = c_name(self._facts.init.stored[key].name)[-40:] if key else ""
        name = f"{stem if stem[:1].isalpha() else 'v' + stem}_{len(self._locals)}_"
        self._locals[node] = (name, self._part)
        return name

    def _statement(self, node: Node) -> list[str]:
        if node.type != "void":
            text = bare(self._expression(node))
            return [f"{self._name(node)} = {text};"]
        what, guard, _ = node.value
        operands = [self._operand(arg) for arg in node.args[len(guard) :]]
        if node.op == "act":
            return [fill(what.text, map(bare, operands) if what.key else operands)]
        self._emitter.need_callee(what)
        lines = [what.declaration]
        lines += [f"io.{a} = {bare(b)};" for a, b in zip(what.inputs, operands, strict=True)]
        lines.append(f"OM2RT_TRY({what.invoke});")
        for result in self._plan.results.get(node, []):
            lines.append(f"{self._name(result)} = io.{what.outputs[result.value]};")
        return ["{", *("  " + line for line in lines), "}"]

    def _operand(self, node: Node) -> str:
        local = self._locals.get(node)
        if local is None:
            return self._leaves.get(node) or self._expression(node)
        if local[1] == self._part:
            return local[0]
        if node not in self._spilled:
            self._spilled[node] = f"w->spill[{self._emitter.spill}].{node.type}"
            self._emitter.spill += 1
        return self._spilled[node]

    def _expression(self, node: Node) -> str:
        op = node.op
        if op == "const":
            return c_constant(node.value)
        if op == "load":
            return slot_text(node.value)
        if op == "given":
            return str(node.value)
        return operation(node, [self._operand(arg) for arg in node.args])
