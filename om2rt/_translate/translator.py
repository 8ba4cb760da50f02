"""From omc's output to the C of a module. docs/translator.md walks through the stages."""

from __future__ import annotations

import gc
import hashlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from om2rt._description import Description, Stage
from om2rt._translate import concealment, dependencies, describe, structure
from om2rt._translate.blocks import Blocks
from om2rt._translate.builtin_externals import BUILTIN, EFFECTS, STATELESS
from om2rt._translate.evaluation import Shared
from om2rt._translate.events import Events
from om2rt._translate.facts import Facts
from om2rt._translate.feed_through import followed_inputs
from om2rt._translate.frame import Frame
from om2rt._translate.graph import loaded, ordered
from om2rt._translate.init_file import Key
from om2rt._translate.layout import VARIABLES
from om2rt._translate.loops import Loops
from om2rt._translate.opening import Opener, is_substituted
from om2rt._translate.program import Program
from om2rt._translate.refusal import damaged, unsupported
from om2rt._translate.request import DEPENDENCIES, Request, Translation
from om2rt._translate.running import Running
from om2rt._translate.samples import Sampler
from om2rt._translate.start import Start

_DEEPEST = 50_000  # Python's frames; a sum of n terms takes about 3 n


def translate(request: Request) -> Translation:
    """Translate the model that omc has generated."""
    with _room():
        try:
            return _translate(request)
        except RecursionError:
            raise unsupported("an expression that is nested too deeply", "the model") from None
        except (LookupError, AttributeError, TypeError, ValueError, AssertionError) as error:
            # Each part was read well, but they do not fit together.
            raise damaged("the model", f"its parts do not fit together ({error!r})") from error


def needs_all_variables(request: Request) -> bool:
    """Tell whether omc has to translate again, with KEEPING_FLAGS, for the variables to open."""
    with _room():
        return is_substituted(Program(request.folder, request.compiler), request.open)


@contextmanager
def _room() -> Iterator[None]:
    """Millions of small objects stay alive to the end, so collecting would only cost time."""
    limit, collecting = sys.getrecursionlimit(), gc.isenabled()
    sys.setrecursionlimit(max(limit, _DEEPEST))
    gc.disable()
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)
        if collecting:
            gc.enable()


def _translate(request: Request) -> Translation:
    program = Program(request.folder, request.compiler, request.show is not None)
    init, opener = program.init, Opener(program, request.open)
    facts = Facts(program, request.without)
    shared = Shared(facts, Events(facts), Blocks(), Loops(Sampler(facts)))
    variables, keep = describe.listed(init), request.keep
    if request.show is not None:
        keep = concealment.kept(variables, keep)
        variables = concealment.listed(variables, request.show)
    shown = {describe.storage_key(init, v) for v in variables}
    outputs = {describe.storage_key(init, v) for v in variables if v.causality == "output"}

    start = Start(shared, request.freeze, keep)
    running = Running(shared, shown, outputs)

    # Which start values and parameters matter, and to what.
    in_run = loaded(node for roots in running.routines.values() for node in roots)
    in_start = start.consumed()
    solved = {key for piece in start.initial for key in piece.writes}
    starts = {
        key
        for key, declared in init.stored.items()
        if key[0] in VARIABLES and key not in facts.inputs and key not in facts.bound
        if declared.changeable and (key[0] + "_start", key[1]) not in start.bound
        if key not in solved
        or any((key[0] + s, key[1]) in in_start for s in ("", "_pre", "_start"))
    }
    seeded = starts | {(area[:-6], i) for area, i in start.bound if area.endswith("_start")}
    seeded = {key for key in seeded if key[0] in VARIABLES} - facts.bound
    seeded -= facts.inputs & facts.discrete
    in_start |= {(area + "_start", index) for area, index in seeded}
    early = start.sources(in_start) - start.sources(in_run)

    graph = dependencies.as_text(facts, start, running, variables)

    read = in_run | {(area.removesuffix("_pre"), index) for area, index in in_run}
    start.prune({key for key in running.values if not facts.is_state(key)} - facts.discrete - read)

    needed = in_run | in_start
    if program.conceals:
        needed |= concealment.shown_slots(init, request.show or ())
        start.forget_folded(needed)

    frame = Frame(shared, start, running, seeded, needed)
    stages: dict[Key, Stage] = dict.fromkeys(running.computed, "variables")
    stages |= dict.fromkeys([*(outputs & running.computed), ("now", 0)], "outputs")
    follows = followed_inputs(facts, running, describe.input_keys(facts, variables))
    describer = describe.Describer(facts, start, stages, starts, early, follows)
    described = opener.completed(map(describer.variable, variables))
    digest = hashlib.sha256(repr([(v.name, v._storage) for v in described]).encode())
    digest.update(frame.identity().encode(errors="replace"))
    fingerprint = digest.hexdigest()[:32]

    called = frame.emitter.externals - BUILTIN.keys()
    calls = [node.value[0] for node in ordered(running.routines["step"]) if node.op == "call"]
    counts = {
        "event indicators": len(running.indicators),
        "time events": len(running.timers) + program.counts["sample"],
        "linear loops": len(shared.loops.linear),
        "nonlinear loops": len(shared.loops.nonlinear),
        "delays": program.counts["delay"] + program.counts["transport"],
        "clocks": len(program.sub_clocks),
        "dynamic state sets": len(running.state_sets),
        "external objects": program.counts["object"],
    }
    description = Description(
        init.name,
        fingerprint,
        described,
        init.description,
        init.experiment,
        request.freeze,
        init.generator,
        counts,
        foreign_state=tuple(sorted(called - STATELESS - EFFECTS)),
        external_functions=tuple(
            sorted(called.intersection(n for c in calls for n in c.externals))
        ),
        costs=structure.costs(facts, running.derivatives),
    )
    translation = frame.translation(description)
    translation.files[DEPENDENCIES] = graph
    translation.warnings += opener.warnings
    return translation
