"""Puts the nodes of one C function in order, and finds under which conditions each is needed."""

from __future__ import annotations

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass

from om2rt._translate.graph import Literal, Node, guard_of, ordered

Scope = frozenset[Literal]
_EVERYWHERE: Scope = frozenset()
_LONGEST = 12  # operations in one expression


@dataclass
class Schedule:
    """The nodes that get a statement. Each of the others is spelt out inside its only user."""

    statements: list[Node]
    scopes: dict[Node, list[Literal]]  # from the outermost condition inward
    sizes: dict[Node, int]  # in operations
    results: dict[Node, list[Node]]  # those of each call that are used


def schedule(
    roots: Sequence[Node], is_leaf: Callable[[Node], bool], named: Container[Node], sink: bool
) -> Schedule:
    """Order what the roots need. With `sink`, what only one branch needs is computed there."""
    order = ordered(roots, is_leaf)
    position = {node: i for i, node in enumerate(order)}
    inner = [node for node in order if node.op in ("act", "call") or node.args]
    inner = [node for node in inner if not is_leaf(node)]
    scopes, uses = _scopes(roots, inner, sink)

    # A slot that the function also writes is read before anything else happens.
    stored = {root.value[0].key for root in roots if root.op == "act"}
    early = [node for node in order if node.op == "load" and node.value in stored]
    results: dict[Node, list[Node]] = {}
    sizes: dict[Node, int] = dict.fromkeys(early, 1)
    open_sizes: dict[Node, int] = {}
    for node in inner:
        size = 1 + sum(open_sizes.get(arg, 0) for arg in node.args)
        if node.op == "result":
            results.setdefault(node.args[0], []).append(node)
        elif node.type == "void" or uses[node] > 1 or size > _LONGEST or node in named:
            sizes[node] = size + len(node.args) // 4
        else:
            open_sizes[node] = size
    for scope in {scopes[node] for node in sizes if node in scopes}:
        for condition, _ in scope:
            # The last condition of a check is spelt out in its `if`.
            if condition in open_sizes and not (
                uses[condition] == 1 and _is_last(condition, scope)
            ):
                sizes[condition] = open_sizes[condition]

    def place(literal: Literal) -> tuple[int, bool]:
        return -1 if _is_optional(literal[0]) else position[literal[0]], literal[1]

    listed = {scope: sorted(scope, key=place) for scope in set(scopes.values())}
    nested = {node: listed[scopes[node]] if node.op != "load" else [] for node in sizes}
    statements = [node for node in inner if node in sizes]
    # What an optional result alone needs comes after all the rest, and in one piece.
    statements.sort(key=lambda node: _stage(nested[node]))
    return Schedule([*early, *statements], nested, sizes, results)


def _is_last(condition: Node, scope: Scope) -> bool:
    return condition.op in ("eq", "lt", "le", "text") and all(not a.args for a in condition.args)


def _stage(scope: list[Literal]) -> str:
    return str(scope[0][0].value) if scope and _is_optional(scope[0][0]) else ""


def _is_optional(condition: Node) -> bool:
    """Whether a condition is a pointer argument, which says that the caller wants a result."""
    return condition.op == "given" and condition.value.isidentifier()


def _scopes(
    roots: Sequence[Node], inner: list[Node], sink: bool
) -> tuple[dict[Node, Scope], dict[Node, int]]:
    scopes: dict[Node, Scope] = dict.fromkeys(roots, _EVERYWHERE)
    uses: dict[Node, int] = {}

    def need(node: Node, scope: Scope) -> None:
        old = scopes.get(node)
        scopes[node] = scope if old is None or old is scope else old & scope
        uses[node] = uses.get(node, 0) + 1

    for node in reversed(inner):
        scope, operands = scopes[node], node.args
        if node.op == "select" and sink:
            condition = operands[0]
            need(condition, scope)
            need(operands[1], scope | {(condition, True)})
            need(operands[2], scope | {(condition, False)})
            continue
        if node.op in ("act", "call"):
            guard = guard_of(node)
            for literal in guard:
                need(literal[0], scope)
                scope = scope | {literal}
            scopes[node], operands = scope, operands[len(guard) :]
        for operand in operands:
            need(operand, scope)
    return scopes, uses
