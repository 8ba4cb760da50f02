"""From a config to a plan, with all of its problems found in one go."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from om2rt._config import reading
from om2rt._config.grammar import MODULE_TAGS
from om2rt._config.reading import Node, Place, Problems, TooManyProblems, default_node
from om2rt._errors import Error, nearest
from om2rt._files.atomic import check_output
from om2rt._rig import motion, order, panel, shown, wiring
from om2rt._rig.data_sets import Files, Given
from om2rt._rig.makers import Maker
from om2rt._rig.plan import DEFAULT_STEP, Plan, Recorder, Request, Signal
from om2rt._scene.composing import compose

MOST_MODULES = 2000
MOST_THREADS = 256
MOST_RECORDED = 50_000
RECORDING_SUFFIXES = (".om2rec", ".csv")


class BadConfig(Error):
    """A config that cannot be run. Its text lists the problems."""

    def __init__(self, plan: Plan, problems: Problems) -> None:
        self.plan = plan  # as far as it could be made
        count = "1 problem" if len(problems) == 1 else f"{len(problems)} problems"
        super().__init__(f"The config has {count}:\n{problems}")


@dataclass
class Scope:
    """The root of one file, as a part of the rig. Its names begin with `prefix`."""

    node: Node
    prefix: str
    step: float | None  # of its modules, unless they say otherwise


def load(request: Request, progress: Callable[[str], None] | None = None) -> Plan:
    """Return the plan of a config that has no problem."""
    plan, problems = check(request, progress)
    if problems:
        raise BadConfig(plan, problems)
    return plan


def check(request: Request, progress: Callable[[str], None] | None = None) -> tuple[Plan, Problems]:
    """Return as much of a plan as can be made, and what is wrong with the config."""
    loader = _Loader(request, progress)
    with contextlib.suppress(TooManyProblems):
        loader.run()
    return loader.plan, loader.problems


class _Loader:
    def __init__(self, request: Request, progress: Callable[[str], None] | None) -> None:
        self.problems = Problems()
        self.plan = Plan(request, default_node("clock", Place(request.file)))
        self._files = Files(request.texts, self.problems)
        self.plan.texts = self._files.texts
        self._progress = progress
        self._scopes: list[Scope] = []
        self._declared: dict[str, tuple[Node, Scope]] = {}
        self._taken: dict[str, Node] = {}  # by the full names of modules, includes and ports
        self._given: list[Given] = []  # with full names; the later ones count

    def run(self) -> None:
        plan, problems = self.plan, self.problems
        root = None
        with problems.at(plan.place):
            root = self._read(plan.request.file, ())
        if not root:
            return
        self._settle_times(root)
        self._gather(Scope(root, "", None), ())
        self._given += [Given(*item, plan.place) for item in plan.request.settings.items()]
        if not self._declared and not problems:
            problems.add(root.place, "The rig has no module. Add one, such as a <model>.")
        self._make_modules()
        for blank in (given for given in self._given if given.is_blank):
            with contextlib.suppress(Error):
                plan.select(blank.name)
                problems.add(blank.place, f"{blank.name} has no value. Give it one, or remove it.")
        self._settle_clock(root)
        for scope, node in self._each("port"):
            with problems.at(node.place):
                plan.select(scope.prefix + node["name"])
        for scope, node in self._each("connect"):
            with problems.at(node.place):
                wiring.connect(plan, node, scope.prefix)
        for scope, node in self._each("safe"):
            with problems.at(node.place):
                wiring.declare_safe(plan, node, scope.prefix)
        motion.settle(plan, problems)
        plan.order = order.schedule(plan, problems, self._progress)
        plan.scene_nodes = [(scope.prefix, node) for scope, node in self._each("scene")]
        shown.choose_units(plan, root, problems)
        if not plan.request.replays:
            self._settle_recorders(root)
            plan.scene = compose(plan, problems)
        dashboards = [(scope.prefix, node) for scope, node in self._each("dashboard")]
        plan.panel = panel.lay_out(plan, dashboards, problems)

    def _read(self, path: Path, around: tuple[Path, ...]) -> Node | None:
        return reading.read(self._files.text(path, "XML", around), path, "rig", self.problems)

    def _each(self, tag: str) -> Iterator[tuple[Scope, Node]]:
        return ((scope, node) for scope in self._scopes for node in scope.node.all(tag))

    def _settle_times(self, root: Node) -> None:
        plan, request = self.plan, self.plan.request
        plan.title = root["title"] or request.file.stem
        plan.start, plan.step = root["start"], request.step or root["step"] or DEFAULT_STEP
        plan.stop = root["stop"] if request.stop is None else request.stop
        if plan.stop is not None and plan.stop < plan.start:
            self.problems.add(root.place, "The stop time is before the start time. Move one.")

    def _gather(self, scope: Scope, around: tuple[Path, ...]) -> None:
        """Collect the modules, ports and values of a file, and of those that it includes."""
        self._scopes.append(scope)
        around = (*around, scope.node.place.file)
        scope.node.children = [own for node in scope.node.children for own in self._expanded(node)]
        for node in scope.node.children:
            if node.tag == "include" and not node["name"] and node.is_whole:
                self._include(node, "", scope, around)
            if node.tag not in (*MODULE_TAGS, "system", "include", "port") or not node["name"]:
                continue
            name = scope.prefix + node["name"]
            if (first := self._taken.setdefault(name, node)) is not node:
                where = f"Line {first.place.line}"
                if first.place.file != node.place.file:
                    where += f" of {first.place.file.name}"
                self.problems.add(
                    node.place, f"{where} has the name {node['name']} too. Change one."
                )
            elif not node.is_whole:
                self.plan.broken[name] = node
            elif node.tag == "port":
                self.plan.ports[name] = scope.prefix + node["signal"]
            elif node.tag == "include":
                self._include(node, name, scope, around)
            elif len(self._declared) >= MOST_MODULES:
                self.problems.add(
                    node.place, f"A rig has at most {MOST_MODULES} modules. Split it."
                )
                raise TooManyProblems
            else:
                self._declared[name] = (node, scope)
                self._take_values(node, f"{name}.")
        self._take_values(scope.node, scope.prefix)

    def _expanded(self, node: Node) -> list[Node]:
        """Put an SSP system's elements in its place. Its junction has the tag too."""
        if node.tag != "system":
            return [node]
        from om2rt._ssp.translation import elements_of

        return elements_of(node, self.problems, self._progress) if node.is_whole else []

    def _include(self, node: Node, name: str, outer: Scope, around: tuple[Path, ...]) -> None:
        """Without a name, what it brings in keeps its own names."""
        root, prefix = None, f"{name}." if name else outer.prefix
        with self.problems.at(node.place):
            root = self._read(node.path("file"), around)
        if not root:
            if name:
                self.plan.broken[name] = node
            return
        self._gather(Scope(root, prefix, root["step"] or outer.step), around)
        inner = [own for own in (*self._declared, *self.plan.broken) if own.startswith(prefix)]
        if name and len(inner) == 1 and not root.all("include"):
            self.plan.lone.setdefault(prefix, inner[0])
        self._take_values(node, prefix)

    def _take_values(self, node: Node, prefix: str) -> None:
        self._given += [replace(g, name=prefix + g.name) for g in self._files.given(node)]

    def _values_by_module(self) -> dict[str, dict[str, Given]]:
        found: dict[str, dict[str, Given]] = {name: {} for name in self._declared}
        for given in (given for given in self._given if not given.is_blank):
            name = self.plan.behind_ports(given.name)
            heads = (name[:at] for at, letter in enumerate(name) if letter == ".")
            owner = next((h for h in heads if h in found or h in self.plan.broken), None)
            if owner is None and len(found) == 1:
                (owner,) = found
                name = f"{owner}.{name}"
            if owner in found:
                own = name[len(owner) + 1 :]
                found[owner].pop(own, None)
                found[owner][own] = given
            elif owner is None:
                hint = nearest(name.partition(".")[0], found)
                problem = f"{name[:200]} begins with no module's name.{hint}"
                if name.rpartition(".")[2].startswith("<"):
                    problem = "This belongs to one module. Move the <data> for it into that."
                self.problems.add(given.place, problem)
        return found

    def _make_modules(self) -> None:
        plan = self.plan
        folders = [node.path("path") for _, node in self._each("library")]
        libraries = [*plan.request.libraries, *map(str, folders)]
        maker = Maker(plan, libraries, self._files, self.problems, self._progress)
        values = self._values_by_module()
        # Equations can name the signals of all that is made before them.
        for name in sorted(self._declared, key=lambda n: self._declared[n][0].tag == "equations"):
            node, scope = self._declared[name]
            period = substeps = 1
            with self.problems.at(node.place):
                period, substeps = _rate(_step_of(node, scope) or plan.step, plan.step)
            plan.broken[name] = node
            with self.problems.at(node.place):
                plan.modules[name] = maker.make(name, node, values[name], period, substeps)
                del plan.broken[name]
                maker.connect(plan.modules[name])
                plan.configured |= {f"{name}.{k}": v for k, v in plan.modules[name].values.items()}

    def _settle_clock(self, root: Node) -> None:
        plan, problems = self.plan, self.problems
        plan.clock, *others = root.all("clock") or [plan.clock]
        for other in others:
            problems.add(other.place, f"Line {plan.clock.place.line} has a <clock> too. Keep one.")
        if plan.clock["speed"] <= 0:
            problems.add(plan.clock.place, "speed must be more than zero. --fast leaves the clock.")
        name = plan.clock["trigger"]
        if name and name not in plan.broken:
            with problems.at(plan.clock.place):
                self._settle_trigger(name)

        for module in plan.modules.values():
            if thread := module.node.values.get("thread"):
                plan.threads[thread] = default_node("thread", module.node.place)
        if len(plan.threads) > MOST_THREADS:
            problems.add(root.place, f"A rig has at most {MOST_THREADS} threads. Share some.")
        for _, node in reversed(list(self._each("thread"))):
            if node["name"] in plan.threads:
                plan.threads[node["name"]] = node
            elif not plan.broken:
                hint = nearest(node["name"], plan.threads)
                problems.add(node.place, f"No module names the thread {node['name']}.{hint}")

    def _settle_trigger(self, name: str) -> None:
        module = self.plan.modules.get(name)
        if not module:
            raise Error(f"There is no module {name[:200]}.{nearest(name, self.plan.modules)}")
        if not module.can_wait:
            raise Error(f"{name} cannot be a clock. Name a udp-in, or a C module that has `wait`.")
        if (module.period, module.substeps) != (1, 1) or module.node["thread"]:
            raise Error(f"{name} is the clock, so it can have no step and no thread of its own.")
        self.plan.trigger = module

    def _settle_recorders(self, root: Node) -> None:
        for node in root.all("recorder"):
            signals: list[Signal] = []
            for child in node.all("signal"):
                with self.problems.at(child.place):
                    signals += self.plan.matching(child["name"])
            with self.problems.at(node.place):
                add_recorder(self.plan, node.path("file"), signals, node["interval"])


def _step_of(node: Node, scope: Scope) -> float | None:
    """A module whose element takes no step goes with every tick."""
    return node["step"] or scope.step if node.tag != "motion" else None


def _rate(step: float, tick: float) -> tuple[int, int]:
    """Return the ticks in a module's step, and its steps in a tick."""
    ratio = max(step / tick, tick / step)
    if ratio > 1e9 or not math.isclose(ratio, round(ratio), rel_tol=1e-9):
        raise Error(
            f"The step of {step:.9g} s is neither a whole multiple nor a whole fraction of the "
            f"rig's step of {tick:.9g} s. Change one of them."
        )
    return (round(ratio), 1) if step >= tick else (1, round(ratio))


def add_recorder(plan: Plan, file: Path, signals: list[Signal], interval: float | None) -> None:
    """Add a recorder of some signals, or else of the principal ones."""
    chosen = list({signal.name: signal for signal in signals or plan.principal()}.values())
    every = max(1, plan.ticks(interval or plan.step, "The interval"))
    if len(chosen) > MOST_RECORDED:
        raise Error(f"A recorder takes at most {MOST_RECORDED} signals. Choose fewer.")
    if file.suffix.lower() not in RECORDING_SUFFIXES:
        raise Error(f"The name of {file} must end in {' or '.join(RECORDING_SUFFIXES)}.")
    read = [*plan.texts, *(path for module in plan.modules.values() for path in module.sources)]
    if file.resolve() in (path.resolve() for path in read if path.name == file.resolve().name):
        raise Error(f"The recording would overwrite {file}, which the rig reads. Use another name.")
    if any(file.resolve() == other.file.resolve() for other in plan.recorders):
        raise Error(f"Two recorders write {file}. Give each a file of its own.")
    check_output(file)
    plan.recorders.append(Recorder(file, chosen, every))
