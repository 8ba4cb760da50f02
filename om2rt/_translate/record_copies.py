"""Finds the parameters whose values omc has built in by way of a copy of their record.

With `part(data = data)`, omc may evaluate `part.data.a`. It then leaves `data.a` changeable, though
a change no longer reaches the part, and its files say nothing of that. The other fields give it
away: they are still bound to the same record.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from om2rt._translate.init_file import Declared, InitFile, Key
from om2rt._translate.start import Start


def built_in_copies(init: InitFile, start: Start) -> dict[Key, str]:
    """Return such parameters, each with the name of the copy that omc has evaluated."""
    copies = {
        init.stored[key].name: init.stored[value.value].name
        for piece in (*start.bind, *start.rebind)
        for key, value in piece.writes.items()
        if value.op == "load" and key in init.stored and value.value in init.stored
    }
    pairs = {pair for copy, source in copies.items() for pair in _records(copy, source)}
    wanted = {name for pair in pairs for name in pair}
    fields: dict[str, dict[str, Declared]] = defaultdict(dict)
    for variable in init.variables if pairs else ():
        for at, sign in enumerate(variable.name):
            if sign == "." and variable.name[:at] in wanted:
                fields[variable.name[:at]][variable.name[at:]] = variable

    found: dict[Key, str] = {}
    for copy, source in sorted(pairs):
        own, theirs = fields[copy], fields[source]
        if own.keys() != theirs.keys() or any(v.role != "Par" for v in own.values()):
            continue
        cut = [(own[f], theirs[f]) for f in own if copies.get(copy + f) != source + f]
        if all(_may_be_evaluated_from(*each, start) for each in cut):
            for evaluated, origin in cut:
                found |= dict.fromkeys(start.sources({origin.key}), evaluated.name)
    return found


def _records(copy: str, source: str) -> Iterator[tuple[str, str]]:
    """Give each two names that are left when the same fields are taken off the ends of both."""
    while True:
        (copy, _, field), (source, _, other) = copy.rpartition("."), source.rpartition(".")
        if not (copy and source and field == other):
            return
        yield copy, source


def _may_be_evaluated_from(copy: Declared, source: Declared, start: Start) -> bool:
    is_computed = copy.key in start.bound or copy.key in start.solved
    is_literal = copy.key in start.literal or not is_computed
    is_same = copy.start == source.start or not start.is_tunable(source.key)
    return is_literal and is_same and not copy.changeable
