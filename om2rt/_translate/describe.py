"""The variables of a module's description: where each lies, and whether it can be set."""

from __future__ import annotations

from om2rt._description import Kind, Settable, Stage, Storage, Type, Variable
from om2rt._translate.facts import Facts
from om2rt._translate.init_file import Declared, InitFile, Key
from om2rt._translate.mechanisms import is_temporary
from om2rt._translate.record_copies import built_in_copies
from om2rt._translate.start import Start

_TYPES: dict[str, Type] = {
    "real": "Real",
    "integer": "Integer",
    "boolean": "Boolean",
    "string": "String",
}
_KINDS: dict[str, Kind] = {"Sta": "state", "Der": "derivative", "Par": "parameter"}


def listed(init: InitFile) -> list[Declared]:
    """Return the variables to describe. Of those that omc made up, only the needed ones are."""
    targets = {v.alias_of for v in init.variables if not (v.name[0] == "$" or is_temporary(v))}
    return [
        v
        for v in init.variables
        if not (v.name.startswith(("$", "der($")) or is_temporary(v))
        or v.role in ("Sta", "Der")
        or v.name in targets
    ]


def storage_key(init: InitFile, variable: Declared) -> Key:
    """Return the slot of a variable, or of its target if it is an alias."""
    if variable.alias_of == "time":
        return "now", 0
    return init.by_name[variable.alias_of].key if variable.alias_of else variable.key


def input_keys(facts: Facts, variables: list[Declared]) -> list[Key]:
    """Return the slots of the description's `free_inputs`."""
    return [
        v.key for v in variables if v.role == "Alg" and not v.alias_of and v.key in facts.inputs
    ]


class Describer:
    """Needs the layout to be closed."""

    def __init__(
        self,
        facts: Facts,
        start: Start,
        stages: dict[Key, Stage],
        starts: set[Key],
        early: set[Key],
        follows: dict[Key, int],
    ) -> None:
        """`starts` have a start value that matters, and `early` shape only the initial values."""
        self._facts = facts
        self._start = start
        self._stages = stages
        self._starts = starts
        self._early = early
        self._follows = follows
        self._copied = built_in_copies(facts.init, start)

    def variable(self, declared: Declared) -> Variable:
        facts = self._facts
        key = storage_key(facts.init, declared)
        target = facts.init.stored.get(key, declared)
        settable, why_not, rebuild_helps = self._settable(declared, target, key)
        offset, start_offset = facts.layout.offset(key), -1
        if settable != "never":
            if target.role == "Par" or key in facts.inputs:
                start_offset = offset
            elif key in self._starts:
                start_offset = facts.layout.offset((key[0] + "_start", key[1]))
        state = key[1] if facts.is_state(key) else -1
        stage = "state" if state >= 0 else self._stages.get(key, "held")
        kind = _KINDS.get(declared.role, "algebraic")
        if declared.role == "Alg" and key in facts.inputs:
            kind = "input"
        start = declared.start
        if declared.role == "Par" and (known := facts.known.get(key)):
            start = known.value
        return Variable(
            declared.name,
            "Enumeration" if declared.enumeration or target.enumeration else _TYPES[declared.type],
            kind,
            Storage(stage, offset, state, start_offset),
            output=declared.causality == "output",
            discrete=declared.role != "Par" and (declared.discrete or key in facts.discrete),
            protected=declared.protected or declared.name.startswith(("$", "der($")),
            description=declared.description,
            unit=declared.attributes.get("unit", ""),
            display_unit=declared.attributes.get("displayUnit", ""),
            start=start,
            fixed=declared.attributes.get("fixed") == "true",
            min=declared.number("min"),
            max=declared.number("max"),
            nominal=declared.number("nominal"),
            alias_of=declared.alias_of,
            negated=declared.negated,
            settable=settable,
            _why_not=why_not,
            _rebuild_helps=rebuild_helps,
            _follows=self._follows.get(key, 0),
        )

    def _settable(
        self, declared: Declared, target: Declared, key: Key
    ) -> tuple[Settable, str, bool]:
        facts, start = self._facts, self._start
        # Whether a start value that is built in would take effect where one at run time cannot.
        is_fixed = target.attributes.get("fixed") == "true"
        builds = is_fixed and key not in self._starts and not declared.alias_of
        if facts.is_state(key):
            return "always", "", builds
        if declared.alias_of and (key not in self._starts):
            return "never", f"it is computed from {declared.alias_of}.", False
        if key in facts.inputs:
            return "always", "", False
        if target.role != "Par":
            if key in self._starts:
                return "start", "", False
            reason = "its start value is built in." if builds else "the model computes it."
            return "never", reason, builds
        if key in start.frozen:
            return "never", "the module is frozen, and it was not kept with `--keep`.", True
        if start.is_tunable(key) and key in self._copied:
            return "never", f"omc has built its value in, as {self._copied[key]}.", True
        if start.is_tunable(key):
            return "start" if key in self._early else "always", "", False
        if target.attributes.get("fixed") == "false":
            return "never", "the initial equations compute it.", False
        if (key in start.bound and key not in start.literal) or key in start.solved:
            return "never", "it is bound to an expression of other parameters.", True
        return "never", "omc has built its value into the equations.", True
