"""Emits all routines, and fills in the templates around them."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from om2rt import _system, _templates
from om2rt._description import Description
from om2rt._translate import functions, structure
from om2rt._translate import tree as t
from om2rt._translate.builtin_externals import BUILTIN, RANDOM_STATE
from om2rt._translate.emit import ROUTINE, Emitter
from om2rt._translate.evaluation import Shared
from om2rt._translate.graph import DISCRETE, PARAMETER, ordered
from om2rt._translate.hoist import Hoister
from om2rt._translate.init_file import Key
from om2rt._translate.layout import VARIABLES, slot_text, type_of
from om2rt._translate.print_tree import function_name
from om2rt._translate.regroup import regroup
from om2rt._translate.request import Translation
from om2rt._translate.running import Running
from om2rt._translate.spelling import c_comment, c_constant, c_string
from om2rt._translate.start import Piece, Start

_FILE_SIZE = {"hot": 120_000, "warm": 200_000, "cold": 700_000}  # in characters
# The areas that the engine reaches, each with the count of omc that sizes it.
_ENGINE_AREAS = {
    **dict.fromkeys(("initial", "terminal", "iterate", "lambda", "longest_step", "next_event"), ""),
    **dict.fromkeys(("real", "slack", "timer", "selection", "drift", "state_nominal"), ""),
    **dict.fromkeys(("sample", "sample_start", "sample_interval", "sample_next"), "sample"),
    **dict.fromkeys(("clock_fired", "clock_interval"), "clock_fired"),
    **dict.fromkeys(("clock_state", "tick_count", "tick_interval", "tick_last"), ""),
    **dict.fromkeys(("integer", "integer_pre", "random_state"), ""),
}
_CLOCK_STATE = 5  # reals in om2rt_clock_state
_RANDOM_STATE = 20  # reals in OM2RT_RANDOM_STATE_SIZE


class Frame:
    """The whole C of a module."""

    def __init__(
        self, shared: Shared, start: Start, running: Running, seeded: set[Key], read: set[Key]
    ) -> None:
        self._shared = shared
        self._facts = facts = shared.facts
        self._program = facts.program
        self._running = running
        self.emitter = Emitter(facts)
        self._routines: dict[str, str] = {}
        self._step = self._emit_running()
        self._emit_start(start, seeded)
        self._destructors = self._program.destructors()
        if self._destructors:
            self.emitter.need_functions(map(t.FunctionName, self._destructors.values()))
        self._homotopy = start.homotopy
        read = read.union(*(piece.reads for piece in start.bind))
        self._defaults = self._default_values(read)
        self._defaults |= dict.fromkeys(seeded & facts.inputs, math.nan)
        self._suspects = [
            (facts.site(facts.origins[node]), facts.names[node])
            for node in ordered(running.derivatives, lambda node: node.rate <= DISCRETE)
            if node.type == "real" and node in facts.names
        ]
        self._areas = self._close_layout()

    def _emit_running(self) -> str:
        emitter, hoister = self.emitter, Hoister(self._facts)
        routines = dict(self._running.routines)
        roots = regroup(self._facts, routines.pop("step"), DISCRETE)
        parameters = f"{ROUTINE}, double *restrict dx, double *restrict g"
        step = emitter.local("evaluate", parameters, "", roots, hoister.leaves(roots, DISCRETE))

        def add(name: str, rate: int | None) -> None:
            roots = routines.pop(name)
            leaves = hoister.leaves(roots, rate) if rate else {}
            self._routines[name] = emitter.routine(name, roots, leaves)

        for name in ("record", "survey", "follow"):
            add(name, DISCRETE)
        emitter.heat = "warm"
        for name in ("outputs", "variables", "before", "assertions", "pass_jumps", "plan"):
            add(name, DISCRETE)
        routines["settle"] = routines["settle"] + hoister.stores[DISCRETE]
        for name in [name for name in routines if not name.startswith(("first", "prepare"))]:
            add(name, PARAMETER)
        emitter.heat = "cold"
        routines["prepare"] = routines["prepare"] + hoister.stores[PARAMETER]
        for name in list(routines):
            add(name, None)
        return step

    def _emit_start(self, start: Start, seeded: set[Key]) -> None:
        emitter, facts = self.emitter, self._facts
        seeds = []
        for key in sorted(seeded):
            value = facts.load((key[0] + "_start", key[1]))
            if key in facts.inputs:  # NaN says that no one has written it
                value = facts.g.select(
                    facts.g.maths("isnan", facts.load(key)), value, facts.load(key)
                )
            seeds.append(facts.store(key, value))
        self._routines["seed"] = emitter.routine("seed", seeds, {})
        lists = {
            "bind": start.bind,
            "rebind": start.rebind,
            "first_histories": start.histories,
            "simplified": start.simplified,
            "initial": start.initial,
            "consistent": start.checks,
        }
        again = {id(piece): self._condition(piece, True) for piece in (*start.bind, *start.rebind)}

        def condition(piece: Piece, name: str) -> str:
            if name.endswith("bind"):
                return again[id(piece)]
            # An initial equation always runs, and leaves its mark for the time when it is repeated.
            mark = again.get(id(piece), "")
            return self._condition(piece, False) or (mark and f"({mark}, 1)")

        for name, pieces in lists.items():
            texts = [emitter.piece(p.site, p.roots, condition(p, name)) for p in pieces]
            self._routines[name] = emitter.pieces(name, texts)

    def _condition(self, piece: Piece, again: bool) -> str:
        """Return when to run a piece. One with an effect runs again only for new arguments."""
        made = [index for area, index in piece.writes if area == "object"]
        if not made and not (again and piece.has_effect):
            return ""
        mark = "1"
        for area, first, count in _runs(piece.reads):
            place = slot_text((area, first))
            if area == "object":
                place = f"w->object_marks[{first}]"
            size = f"strlen({place})" if type_of(area) == "string" else f"{count} * sizeof {place}"
            mark = f"om2rt_mix({mark}, &{place}, {size})"
        if made:
            return f"om2rt_object_is_stale(w, {made[0]}, {mark})"
        return f"om2rt_is_new(&c->integer_mark[{self._facts.layout.take('integer_mark')}], {mark})"

    def _default_values(self, read: set[Key]) -> dict[Key, Any]:
        facts, values = self._facts, {}
        hidden = facts.known.keys() - read if self._program.conceals else set()
        for (area, index), declared in facts.init.stored.items():
            facts.layout.fit(declared.start)
            if declared.start and (area in VARIABLES or (area, index) not in hidden):
                values[area, index] = declared.start
                if (area + "_start", index) in read:
                    values[area + "_start", index] = declared.start
        return values

    def _close_layout(self) -> list[tuple[str, str, int, int]]:
        layout, program = self._facts.layout, self._program
        for area, size in program.init.sizes.items():
            layout.need(area, size)
            if area in VARIABLES:
                layout.need(area + "_pre", size)
        for area, count in _ENGINE_AREAS.items():
            layout.need(area, max(program.counts.get(count, 1), 1))
        for area in ("relation", "latch"):
            layout.need(area, program.counts[area])
            layout.need(area + "_before", program.counts[area])
        for area in ("tick_count", "tick_interval", "tick_last"):
            layout.need(area, len(program.sub_clocks))
        layout.need("real_pre", 1)
        layout.need("now", 1)
        layout.need("clock_state", _CLOCK_STATE * len(program.clocks))
        layout.need("random_state", _RANDOM_STATE * bool(self.emitter.externals & RANDOM_STATE))
        for area in ("delay", "transport"):
            header = _system.c_sources() / "wrappers" / "support" / f"{area}.h"
            size = re.findall(rf"#define OM2RT_{area.upper()}_SIZE (\d+)", header.read_text())[0]
            layout.structures(area, int(size), program.counts[area])
        return layout.close()

    def identity(self) -> str:
        """Return a text that differs between modules whose contexts mean different things."""
        code = [text for texts in self.emitter.code.values() for text in texts]
        return "".join([repr(self._areas), repr(self._defaults), self._step, *code])

    def _spans(self, keys: Iterable[Key], suffix: str = "_pre") -> list[tuple[int, int, int]]:
        layout = self._facts.layout
        return [
            (layout.offset((a, i)), layout.offset((a + suffix, i)), count * layout.element(a)[1])
            for a, i, count in _runs(keys, join_strings=True)
        ]

    def _tables(self) -> dict[str, Any]:
        facts, running, program = self._facts, self._running, self._program
        layout, init = facts.layout, facts.init
        changing = {(a, i) for a in ("relation", "latch") for i in range(program.counts[a])}
        ignored = {key for key in running.compared if init.stored[key].name.startswith("$cse")}
        compared = self._spans(running.compared - ignored) + self._spans(changing, "_before")
        shown = running.computed & set(facts.names.values())
        defaults: dict[str, list[tuple[int, str]]] = {type_: [] for type_ in VARIABLES}
        for key, value in self._defaults.items():
            defaults[type_of(key[0])].append((layout.offset(key), c_constant(value)))
        return {
            "spans": {
                "all": self._spans(key for key in init.stored if key[0] in VARIABLES),
                "left": self._spans(running.left),
                "compared": compared,
                "copied": self._spans((running.kept - running.compared) | ignored),
            },
            "discrete": [
                (*self._spans([key]), facts.public(init.stored[key].name))
                for key in sorted(running.compared)
                if not init.stored[key].name.startswith("$")
            ],
            "defaults": defaults,
            "suspects": [
                (site, layout.offset(key)) for site, key in self._suspects if key in shown
            ],
            "sparsity": structure.sparsity(running.derivatives),
            "state_names": [
                facts.public(init.stored["real", i].name) for i in range(init.state_count)
            ],
            "destructors": {index: function_name(n) for index, n in self._destructors.items()},
        }

    def translation(self, description: Description) -> Translation:
        """Return the files."""
        facts, emitter, program = self._facts, self.emitter, self._program
        environment = _templates.environment(Path(__file__).with_name("templates"))
        environment.filters |= {"string": c_string, "comment": c_comment, "listed": _listed}
        prototypes, calls = functions.external_calls(facts, emitter.externals)
        values = {
            "description": description,
            "name": facts.public(description.name),
            "program": program,
            "running": self._running,
            "layout": facts.layout,
            "areas": self._areas,
            "engine_areas": list(_ENGINE_AREAS),
            "records": functions.records(facts),
            "declarations": [*prototypes, *emitter.declarations],
            "routines": self._routines,
            "step": self._step,
            "emitter": emitter,
            "sites": list(facts.sites),
            "homotopy": self._homotopy,
            "largest_loop": self._shared.loops.largest,
            "users_text": functions.users_text(program.includes),
            "external_calls": calls,
            **self._tables(),
        }
        result = Translation(description, {})
        result.external_functions = sorted(emitter.externals - BUILTIN.keys())
        names = {"model.h": [], "step.c": result.hot, "module.c": result.cold}
        for name, listed in (names | ({"external.c": result.hot} if calls else {})).items():
            result.files[name] = environment.get_template(name + ".j2").render(values)
            listed.append(name)
        # A small model is quicker to build from fewer files.
        for heat, first in (("hot", "step.c"), ("warm", ""), ("cold", "module.c")):
            name = first
            for text in emitter.code[heat]:
                if not name or len(result.files[name]) > _FILE_SIZE[heat]:
                    name = f"{heat}_{len(getattr(result, heat)) + 1}.c"
                    result.files[name] = '#include "model.h"\n'
                    getattr(result, heat).append(name)
                result.files[name] += "\n" + text
        return result


def _runs(keys: Iterable[Key], join_strings: bool = False) -> list[tuple[str, int, int]]:
    """Return slots as stretches, each with its area, first index and length."""
    runs: list[tuple[str, int, int]] = []
    for area, index in sorted(keys):
        joins = join_strings or type_of(area) != "string"
        if joins and runs and runs[-1][0] == area and sum(runs[-1][1:]) == index:
            runs[-1] = (area, runs[-1][1], runs[-1][2] + 1)
        else:
            runs.append((area, index, 1))
    return runs


def _listed(items: Iterable[Any]) -> str:
    """Return the inside of an initialiser, which always has a last, unused element."""
    texts = ["{" + ", ".join(map(str, i)) + "}" if isinstance(i, tuple) else str(i) for i in items]
    rows = [", ".join(texts[at : at + 8]) + ",\n    " for at in range(0, len(texts), 8)]
    return "".join(rows) + "0"
