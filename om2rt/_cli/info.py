"""`om2rt info`"""

from __future__ import annotations

import argparse
import dataclasses
import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from om2rt._build.options import INTERFACES
from om2rt._cli.arguments import Parser, add_json, add_model
from om2rt._cli.console import Console, counted, shown, table
from om2rt._cli.models import open_with
from om2rt._description import Fmu, Variable

if TYPE_CHECKING:
    from om2rt import Model

_FIELDS = [field.name for field in dataclasses.fields(Variable) if not field.name.startswith("_")]


def add_arguments(parser: Parser) -> None:
    add_model(parser)
    add_json(parser)


def run(arguments: argparse.Namespace, console: Console) -> bool:
    model = open_with(arguments, console)
    if arguments.json:
        console.json(_document(model))
    else:
        console.print("\n\n".join(_sections(model)))
    return True


def _groups(variables: Iterable[Variable]) -> dict[str, list[Variable]]:
    variables = list(variables)
    return {
        "input": [v for v in variables if v.kind == "input" and not v.alias_of],
        "output": [v for v in variables if v.output],
        "state": [v for v in variables if v.kind == "state" and not v.alias_of],
        "parameter": [v for v in variables if v.kind == "parameter"],
    }


def headline(variables: Iterable[Variable]) -> str:
    """Return a line such as "1 input, 2 outputs, 2 states, 4 tunable parameters"."""
    groups = _groups(variables)
    groups["tunable parameter"] = [v for v in groups.pop("parameter") if v.settable != "never"]
    return ", ".join(counted(len(group), noun) for noun, group in groups.items())


def _document(model: Model) -> dict[str, Any]:
    description = model._description
    groups = _groups(model.variables.values())
    return {
        "format": 1,
        "name": model.name,
        "description": model.description,
        "path": str(model.path),
        "generator": description.generator,
        "frozen": description.frozen,
        "experiment": dataclasses.asdict(model.experiment),
        "structure": description.structure,
        "foreign_state": description.foreign_state,
        **({"fmu": dataclasses.asdict(description.fmu)} if description.fmu else {}),
        **{f"{noun}s": [v.name for v in group] for noun, group in groups.items()},
        "variables": [{key: getattr(v, key) for key in _FIELDS} for v in model.variables.values()],
    }


def _sections(model: Model) -> Iterable[str]:
    description, run = model._description, model.experiment
    facts = [
        ["Variables", f"{len(model.variables)}, with {headline(model.variables.values())}"],
        ["Structure", ", ".join(f"{k}: {n}" for k, n in description.structure.items() if n)],
        [
            "Experiment",
            f"{run.start:g} to {run.stop:g} s, interval {run.interval:g} s, "
            + f"tolerance {run.tolerance:g}",
        ],
        ["Module", f"{model.path}{' (frozen)' * description.frozen}"],
        ["FMU", _fmu_facts(description.fmu) if description.fmu else ""],
        ["Made with", description.generator],
        ["Shared state", ", ".join(description.foreign_state)],
    ]
    title = f"{model.name}: {model.description}" if model.description else model.name
    yield title + "\n" + table([fact for fact in facts if fact[1]], "<<", "  ")

    groups = _groups(model.variables.values())
    parameters = groups.pop("parameter")
    groups["parameter"] = [v for v in parameters if v.settable != "never"]
    for noun, group in groups.items():
        if group:
            yield f"{noun.capitalize()}s\n" + _listing(group, values=noun != "output")
    if built_in := [v for v in parameters if v._rebuild_helps and not v.protected]:
        yield "Parameters that only a new build changes\n" + _listing(built_in, values=True)
    listed = {v.name for group in (*groups.values(), built_in) for v in group}
    if rest := len(model.variables) - len(listed):
        yield f"--json also lists the {counted(rest, 'other variable')}."


def _fmu_facts(fmu: Fmu) -> str:
    facts = [f"FMI {fmu.version}", INTERFACES[fmu.interface]]
    facts += ["in a process of its own"] * fmu.isolated + ["no snapshots"] * (not fmu.snapshots)
    return ", ".join(facts)


def _listing(variables: Sequence[Variable], values: bool) -> str:
    rows = [
        [
            v.name,
            shown(v.start)[:40] if values else "",
            v.unit or (v.type if v.type != "Real" else ""),
            _bounds(v) if values else "",
            v.description,
        ]
        for v in sorted(variables, key=_natural_order)
    ]
    return table(rows, "<><<<", "  ")


def _natural_order(variable: Variable) -> str:
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), variable.name.casefold())


def _bounds(variable: Variable) -> str:
    low, high = (
        shown(bound) if bound is not None and abs(bound) < 1e60 else ""
        for bound in (variable.min, variable.max)
    )
    return f"{low} to {high}" if low and high else f">= {low}" if low else high and f"<= {high}"
