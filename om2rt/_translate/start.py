"""The routines that run before the first step: bound parameters and the initial equations.

They are cold, so each equation is a piece of its own that reads and writes the context. Only
constants are carried from one to the next.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from om2rt._errors import Error
from om2rt._patterns import select
from om2rt._translate import tree as t
from om2rt._translate.evaluation import Evaluation, Mode, Shared
from om2rt._translate.facts import assigned, has_effect
from om2rt._translate.graph import TIME, Node, loaded, ordered
from om2rt._translate.init_file import Key
from om2rt._translate.layout import VARIABLES, type_of
from om2rt._translate.program import Step

_ATTRIBUTES = {"nominal": 1.0, "min": -1.7976931348623157e308, "max": 1.7976931348623157e308}


@dataclass
class Piece:
    """One step as acts, with the slots that it reads and writes."""

    site: t.Site
    roots: list[Node]
    reads: set[Key]
    writes: dict[Key, Node]
    iterates: bool
    has_effect: bool  # beyond its results and messages
    speaks: bool  # it can warn, reject or terminate


class Start:
    """Evaluates the start of a model, and so finds which of its slots are constants."""

    def __init__(self, shared: Shared, freeze: bool, keep: tuple[str, ...]) -> None:
        self._shared = shared
        self._facts = facts = shared.facts
        program, stored = facts.program, facts.init.stored
        parameters = program.section("updateBoundParameters")
        attributes = program.section("updateBoundVariableAttributes")
        initial = program.section("functionInitialEquations")
        simplified = program.section("functionInitialEquations_lambda0")

        self.bound = assigned(parameters) | {
            k for k in assigned(attributes) if k[0] not in VARIABLES
        }
        self.solved = {key for key in assigned(initial) if key[0].endswith("_parameter")}
        facts.bound = {key for key in self.bound if key[0] in VARIABLES} - facts.inputs
        self.frozen = self._frozen(keep) if freeze else set()
        self._know_literals()

        self._defined = {k for k, v in stored.items() if v.role == "Par" and v.start is not None}
        self._defined -= self.bound | self.solved
        self.bind = self._pieces("bind", parameters)
        # Those that omc has evaluated, and then assigns their value.
        self.literal = {
            key
            for step, piece in zip(parameters, self.bind, strict=True)
            if isinstance(step, t.Equation) and _is_literal(step, piece)
            for key in piece.writes
        }
        self._defined |= {key for key in stored if key[0] not in VARIABLES} - self.solved
        self.bind += self._pieces("bind", attributes, lambda key: key[0] not in VARIABLES)
        for piece in self.bind:
            shared.loops.sampler.bindings |= piece.writes
        for key in self.solved:
            facts.known.pop(key, None)

        before, defined = dict(facts.known), set(self._defined)
        self.histories = self._pieces(
            "initial", program.section("function_initSpatialDistribution")
        )
        facts.known["lambda", 0] = facts.g.zero
        self.simplified = self._pieces("initial", simplified)
        facts.known, self._defined = dict(before), defined
        self.initial = self._pieces("initial", initial)
        self.checks = self._pieces("initial", program.section("functionRemovedInitialEquations"))
        facts.known = before | {k: v for k, v in facts.known.items() if k in self.solved}
        self.homotopy = bool(simplified) or any(
            piece.iterates and ("lambda", 0) in piece.reads for piece in self.initial
        )
        # omc also has bindings among the initial equations, as those of records.
        self.rebind = [piece for piece in self.initial if piece.writes and self._is_binding(piece)]

    def _is_binding(self, piece: Piece) -> bool:
        """Whether an initial equation computes parameters from parameters alone."""
        variables = {key for key in piece.reads if key[0].removesuffix("_pre") in VARIABLES}
        results = {key for key in piece.writes if key[0] != "object"}
        if not (results <= self.solved and variables <= self._facts.bound):
            return False
        leaves = (node for node in ordered(piece.roots) if node.op == "given")
        return not any(node.rate == TIME for node in leaves)

    def is_tunable(self, key: Key) -> bool:
        """Whether a parameter has a value of its own that omc has not built into the code."""
        changeable = self._facts.init.stored[key].changeable
        return changeable and key not in self.bound and key not in self.solved

    def _frozen(self, keep: tuple[str, ...]) -> set[Key]:
        parameters = {v.name: k for k, v in self._facts.init.stored.items() if v.role == "Par"}
        kept: set[Key] = set()
        for pattern in keep:
            names = select([pattern], parameters, "parameter")
            tunable = {parameters[name] for name in names if self.is_tunable(parameters[name])}
            if not tunable:
                raise Error(
                    f"{names[0]} cannot be kept tunable: it is bound to other parameters, or omc "
                    "has evaluated it. `om2rt info` on a build that is not frozen lists those "
                    "that can."
                )
            kept |= tunable
        return {key for key in parameters.values() if self.is_tunable(key)} - kept

    def _know_literals(self) -> None:
        facts, g = self._facts, self._facts.g
        for key, declared in facts.init.stored.items():
            area, index = key
            start = g.blank(declared.type)
            if declared.start is not None:
                start = g.const(declared.start, declared.type)
            literals = {} if declared.changeable else {(area + "_start", index): start}
            is_given = declared.role == "Par" and key not in self.solved
            is_fixed = key in self.frozen or not declared.changeable
            if is_given and is_fixed and declared.start is not None:
                literals[key] = start
            if declared.type in ("real", "integer"):
                for name, default in _ATTRIBUTES.items():
                    value = declared.number(name)
                    value = default if value is None else value
                    if declared.type == "integer":
                        value = min(max(value, -(2**62)), 2**62)
                    literals[f"{area}_{name}", index] = g.const(value, declared.type)
            facts.known |= {k: value for k, value in literals.items() if k not in self.bound}

    def _pieces(
        self, mode: Mode, steps: Iterable[Step], wanted: Callable[[Key], bool] | None = None
    ) -> list[Piece]:
        facts, pieces = self._facts, []
        for step in steps:
            evaluation = Evaluation(self._shared, mode)
            evaluation.defined = self._defined
            evaluation.steps([step])
            writes = evaluation.written()
            if wanted:
                writes = {key: value for key, value in writes.items() if wanted(key)}
            roots = [effect.node for effect in evaluation.effects]
            for key, value in writes.items():
                if value.op != "load" or value.value != key:
                    roots.append(facts.store(key, value, step.site))
                facts.known.pop(key, None)
                if value.op == "const" and type_of(key[0]) != "object":
                    facts.known[key] = value
            self._defined.update(writes)
            callees = [node.value[0] for node in ordered(roots) if node.op == "call"]
            iterates = any(callee.iterates for callee in callees)
            acts = any(has_effect(name) for callee in callees for name in callee.externals)
            speaks = any(effect.kind != "fault" for effect in evaluation.effects)
            pieces.append(Piece(step.site, roots, loaded(roots), writes, iterates, acts, speaks))
        return pieces

    def consumed(self) -> set[Key]:
        """Return the slots whose values from before the initial equations matter to them."""
        found: set[Key] = set()
        for pieces in (self.simplified, [*self.initial, *self.checks]):
            written: set[Key] = set()
            for piece in pieces:
                found |= piece.reads - written
                written.update(piece.writes)
        return found

    def prune(self, recomputed: set[Key]) -> None:
        """Drop the initial equations that lead only to variables which the run computes anew."""
        needed = {key for piece in self.checks for key in piece.reads}
        for pieces in (self.initial, self.simplified):
            kept = []
            for piece in reversed(pieces):
                idle = piece.writes and not (piece.has_effect or piece.speaks)
                if not (
                    idle and recomputed >= piece.writes.keys() and needed.isdisjoint(piece.writes)
                ):
                    kept.append(piece)
                    needed |= piece.reads
            pieces[:] = reversed(kept)

    def forget_folded(self, read: set[Key]) -> None:
        """Drop the bindings that only store a constant which no code reads."""
        read = read.union(*(piece.reads for piece in self.bind))

        def is_idle(piece: Piece) -> bool:
            values = piece.writes.items()
            folded = (
                k[0] not in VARIABLES and k not in read and v.op == "const" for k, v in values
            )
            return bool(values) and all(folded) and not (piece.has_effect or piece.speaks)

        self.bind = [piece for piece in self.bind if not is_idle(piece)]

    def sources(self, keys: set[Key]) -> set[Key]:
        """Return some slots, and all that they are bound to."""
        found = set(keys)
        for piece in reversed([*self.bind, *self.rebind]):
            if not found.isdisjoint(piece.writes):
                found |= piece.reads
        return found


def _is_literal(equation: t.Equation, piece: Piece) -> bool:
    slots = (item for item in t.walk(*equation.body) if isinstance(item, t.Slot))
    return all((slot.area, slot.index) in piece.writes for slot in slots)
