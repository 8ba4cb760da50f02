"""`om2rt linearize`"""

from __future__ import annotations

import argparse
import dataclasses
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from om2rt import Model
from om2rt._analysis.covariance import Covariance
from om2rt._analysis.eigenvalues import neutral_size
from om2rt._analysis.linear import SUFFIXES, LinearModel
from om2rt._analysis.linear_plot import plot_linear, plot_locus
from om2rt._analysis.locus import MOST_VALUES, Recipe, RootLocus, locus
from om2rt._analysis.modes import Mode
from om2rt._analysis.ports import select_inputs
from om2rt._cli import studies
from om2rt._cli.arguments import Parser, UsageError, setting_type
from om2rt._cli.console import Console, counted, shown, table
from om2rt._errors import Error
from om2rt._files.atomic import check_output, replacing
from om2rt._files.results import write_columns
from om2rt._files.signals import Floats
from om2rt._studies import ranges

_LARGEST_SHOWN = 12  # rows or columns of a matrix
_MOST_LISTED = 40
_MOST_VALUES_SHOWN = 21
_AXES = {
    "A": ("states", "states"),
    "B": ("states", "inputs"),
    "C": ("outputs", "states"),
    "D": ("outputs", "inputs"),
}


def add_arguments(parser: Parser) -> None:
    studies.add_common(parser, "the same as --to")
    parser.description = (
        f"{parser.description} The operating point is the start, or where a run to --stop ends. "
        "A trim moves on from there."
    )
    add = parser.add_argument_group("the linear model").add_argument

    def repeated(option: str, metavar: str, meaning: str, **more: Any) -> None:
        add(option, metavar=metavar, action="append", help=f"{meaning}; may be repeated", **more)

    repeated("--from", "PATTERN", "its inputs, or parameters (default: all inputs)", dest="sources")
    repeated("--to", "PATTERN", "its outputs: any variables (default: all outputs)", dest="record")
    repeated("--states", "PATTERN", "its states: the others are held (default: all states)")
    noise = "white noise of this intensity, for the covariance"
    repeated("--noise", "INPUT=Q", noise, type=_noise, default=[])
    vary = studies.vary_type("k=0.1:3:100")
    add("--vary", metavar="NAME=LOW:HIGH:COUNT", type=vary, action="append", help="a root locus")
    rate = studies.number_type("--slower-than", 0, math.inf, "15")
    slower = "plot only the modes of a root locus that decay slower than this, in 1/s"
    add("--slower-than", metavar="RATE", type=rate, help=slower)
    add("-o", dest="output", metavar="FILE", help="a .mat or .npz file, or with --vary a .csv file")

    add = parser.add_argument_group("trimming, which each of these turns on").add_argument
    add("--trim", action="store_true", help="find a steady state first")
    repeated("--free", "PATTERN", "inputs or parameters that the trim may change")
    target = setting_type("--target", "w=100")
    repeated("--target", "NAME=VALUE", "a value that a variable must have", type=target, default=[])
    repeated("--hold", "PATTERN", "states that keep their values, and must be steady")
    repeated("--drift", "PATTERN", "states that keep their values, and need not be steady")


def _noise(text: str) -> tuple[str, float]:
    name, value = setting_type("--noise", "u=1e-3")(text)
    return name, studies.number_type("--noise", 0, math.inf, "the 1e-3 in u=1e-3")(value)


def run(arguments: argparse.Namespace, console: Console) -> bool:
    noise = studies.once_each(arguments.noise, "--noise")
    targets = studies.once_each(arguments.target, "--target")
    vary = arguments.vary or []
    if len(vary) > 1 or any(studies.lacks_count(values) for _, values in vary):
        raise UsageError("A root locus takes one --vary, with a count, such as k=0.1:3:100.")
    if arguments.slower_than is not None and not (vary and arguments.plot):
        raise UsageError("--slower-than cuts the plot of a root locus. Add --vary and --plot.")
    studies.check_paths(arguments, {})
    if arguments.output is not None:
        check_output(arguments.output, (".csv",) if vary else SUFFIXES)

    model, settings = studies.open_study(arguments, console)
    _note_what_is_held(model, console)
    trim: dict[str, Any] | None = None
    if arguments.trim or targets or arguments.free or arguments.hold or arguments.drift:
        trim = {key: getattr(arguments, key) or () for key in ("free", "hold", "drift")}
        trim["targets"] = {n: ranges.number(model.variables[n], x) for n, x in targets.items()}
    sources = arguments.sources
    if sources is None:
        sources = [variable.name for variable in select_inputs(model._module, None, "inputs")]
    recipe = Recipe(
        model,
        studies.without_rows(arguments, settings),
        arguments.stop,
        trim,
        [*sources, *noise],
        arguments.record,
        arguments.states,
    )
    if vary:
        _over_values(recipe, vary[0][0], vary[0][1], noise, arguments, console)
    else:
        _at_one_point(recipe, noise, arguments, console)
    studies.report_files(console, arguments.output, arguments.plot)
    return True


def _note_what_is_held(model: Model, console: Console) -> None:
    sampled = [
        name
        for name, v in model.variables.items()
        if v.discrete and v.type == "Real" and v.kind == "algebraic" and not v.protected
    ]
    held = sampled[:3] + ["the other discrete variables"] * (len(sampled) > 3)
    held += ["the outputs of delays"] * bool(model._description.structure.get("delays"))
    if held:
        console.note(f"These are held, so a loop through them is open: {', '.join(held)}.")


# One operating point


def _at_one_point(
    recipe: Recipe, noise: dict[str, float], arguments: argparse.Namespace, console: Console
) -> None:
    sim = recipe.instance()
    linear = sim.linearize(recipe.sources, recipe.outputs, recipe.states)
    freed = select_inputs(recipe.model._module, arguments.free or (), "free variables")
    point = linear.operating_point | {variable.name: sim[variable.name] for variable in freed}
    covariance = linear.covariance(noise) if noise else None
    if arguments.json:
        document = {"format": 1, "model": recipe.model.name, "time": linear.time}
        document |= {key: getattr(linear, key) for key in ("states", "inputs", "outputs")}
        document |= {key: getattr(linear, key).tolist() for key in "ABCD"}
        document |= {"operating_point": point, **_mode_keys(linear)}
        if covariance:
            document["covariance"] = {
                "states": covariance.states.tolist(),
                "outputs": covariance.outputs.tolist(),
                "deviations": covariance.deviations,
            }
        console.json(document)
    else:
        console.print(_text(recipe, linear, point, covariance))
    if arguments.output:
        linear.save(arguments.output)
    if arguments.plot:
        plot_linear(arguments.plot, linear, covariance, _title(recipe, linear))


def _mode_keys(linear: LinearModel) -> dict[str, Any]:
    return {
        "eigenvalues": [[value.real, value.imag] for value in linear.eigenvalues.tolist()],
        "modes": [
            {
                "real": mode.eigenvalue.real,
                "imag": mode.eigenvalue.imag,
                "frequency": mode.frequency,
                "damping": mode.damping,
                "states": [{"name": name, "share": share} for name, share in mode.states.items()],
            }
            for mode in linear.modes
        ],
    }


def _title(recipe: Recipe, linear: LinearModel) -> str:
    return f"{recipe.model.name} at {linear.time:g} s" + ", trimmed" * (recipe.trim is not None)


def _text(
    recipe: Recipe, linear: LinearModel, point: dict[str, float], covariance: Covariance | None
) -> str:
    sizes = [counted(len(getattr(linear, f"{k}s")), k) for k in ("state", "input", "output")]
    parts = [f"{_title(recipe, linear)}: {', '.join(sizes)}."]

    rates = {f"der({name})": name for name in linear.states}
    rows = [["variable", "value", "", "rate", "deviation" if covariance else ""]]
    for name, value in point.items():
        if name not in rates or name in linear.outputs:
            rate = point.get(f"der({name})") if name in linear.states else None
            deviation = covariance.deviations.get(name) if covariance else None
            cells = [shown(value + 0), _unit(recipe.model, name), _brief(rate), _brief(deviation)]
            rows.append([name, *cells])
    parts.append("Operating point\n" + _cut(rows, "<><>>"))

    for key, (down, across) in _AXES.items():
        matrix: Floats = getattr(linear, key)
        if matrix.size and max(matrix.shape) > _LARGEST_SHOWN:
            parts.append(f"{key} is {len(matrix)} by {matrix.shape[1]}. -o or --json gives it.")
        elif matrix.size:
            rows = [[key, *getattr(linear, across)]]
            for name, row in zip(getattr(linear, down), matrix.tolist(), strict=True):
                rows.append([f"  der({name})" if key in "AB" else f"  {name}", *map(_brief, row)])
            parts.append(table(rows, "<" + ">" * matrix.shape[1]))
    if linear.modes:
        neutral = neutral_size(linear.eigenvalues)
        rows = [["eigenvalue [1/s]", "frequency [Hz]", "damping", "", "states"]]
        if zeros := int((np.abs(linear.eigenvalues) <= neutral).sum()):
            still = [m for m in linear.modes if abs(m.eigenvalue) <= neutral]
            names = list({name: None for mode in still for name in mode.states})
            listed = ", ".join(names[:4]) + ", ..." * (len(names) > 4)
            rows.append([f"0, {zeros} times" if zeros > 1 else "0", "", "", "drifts", listed])
        rows += [_mode_row(m, neutral) for m in linear.modes if abs(m.eigenvalue) > neutral]
        parts.append("Modes\n" + _cut(rows, "<>><<"))
    return "\n\n".join(parts)


def _unit(model: Model, name: str) -> str:
    return model.variables[name].unit if name in model.variables else ""


def _brief(value: float | None) -> str:
    return "" if value is None else f"{value:z.6g}"


def _cut(rows: Sequence[Sequence[str]], align: str) -> str:
    more = len(rows) - 1 - _MOST_LISTED
    return table(rows[: _MOST_LISTED + 1], align, "  ") + f"\n  and {more} more" * (more > 0)


def _eigenvalue(value: complex) -> str:
    return f"{value.real:z.6g}" + f" +/- {abs(value.imag):.6g}i" * bool(value.imag)


def _mode_row(mode: Mode, neutral: float) -> list[str]:
    states = ", ".join(f"{name} {share:.0%}" for name, share in mode.states.items())
    verdict = "unstable" * (mode.eigenvalue.real > neutral)
    cells = [f"{mode.frequency:.5g}", f"{mode.damping:z.2%}", verdict, states]
    return [_eigenvalue(mode.eigenvalue), *cells]


# A root locus


def _over_values(
    recipe: Recipe,
    name: str,
    text: str,
    noise: dict[str, float],
    arguments: argparse.Namespace,
    console: Console,
) -> None:
    variable = recipe.model.variables[name]
    axis = ranges.read(variable, text)
    assert not isinstance(axis, ranges.Distribution) and axis.count
    if axis.count > MOST_VALUES:
        raise Error(f"A root locus takes at most {MOST_VALUES} values.")
    freed = select_inputs(recipe.model._module, arguments.free or (), "free variables")
    sources = [*(recipe.sources or ()), *(variable.name for variable in freed)]
    found = locus(
        dataclasses.replace(recipe, sources=sources),
        name,
        axis.at(np.arange(axis.count)),
        lambda done: console.status(f"Linearising: {done} of {axis.count}"),
    )

    first = found.models[0]
    panels: dict[str, dict[str, list[float]]] = {}
    if recipe.trim is not None:
        names = [n for n in (*first.inputs, *first.outputs, *first.states) if n != name]
        curves = {n: [linear.operating_point[n] for linear in found.models] for n in names}
        panels["steady state"] = curves
    deviations = [_deviations(linear, noise) for linear in found.models] if noise else []
    if noise:
        curves = {n: [row.get(n, math.inf) for row in deviations] for n in first.outputs}
        panels["standard deviation"] = curves

    if arguments.json:
        points = [
            {"value": value, "operating_point": linear.operating_point, **_mode_keys(linear)}
            for value, linear in zip(found.values.tolist(), found.models, strict=True)
        ]
        for point, row in zip(points, deviations, strict=False):
            point["deviations"] = row
        document = {"format": 1, "model": recipe.model.name, "vary": name, "states": first.states}
        crossings = [dataclasses.asdict(crossing) for crossing in found.crossings]
        console.json(document | {"crossings": crossings, "locus": points})
    else:
        console.print(_locus_text(recipe, found, panels.get("standard deviation", {})))
    if arguments.output:
        _save_locus(arguments.output, found, panels)
    if arguments.plot:
        plot_locus(arguments.plot, found, panels, _title(recipe, first), arguments.slower_than)


def _deviations(linear: LinearModel, noise: dict[str, float]) -> dict[str, float]:
    try:
        return linear.covariance(noise).deviations
    except Error:  # it is unstable at this value
        return dict.fromkeys(linear.outputs + linear.states, math.inf)


def _locus_text(recipe: Recipe, found: RootLocus, deviations: dict[str, list[float]]) -> str:
    values, name = found.values, found.name
    title = f"{_title(recipe, found.models[0])}, over {counted(len(values), 'value')} of {name}."
    rows = [[name, "rightmost eigenvalue [1/s]", "least damping"]]
    rows[0] += [f"deviation of {key}" for key in deviations]
    for k in np.unique(np.linspace(0, len(values) - 1, _MOST_VALUES_SHOWN).round().astype(int)):
        neutral = neutral_size(found.eigenvalues[k])
        modes = [mode for mode in found.models[k].modes if abs(mode.eigenvalue) > neutral]
        rightmost = max((mode.eigenvalue for mode in modes), key=np.real, default=0j)
        least = f"{min(mode.damping for mode in modes):z.2%}" if modes else ""
        cells = [_brief(curve[k]) for curve in deviations.values()]
        rows.append([shown(float(values[k])), _eigenvalue(rightmost), least, *cells])

    notes = [
        f"At {name} = {crossing.value:z.8g}, "
        + (f"a mode of {crossing.frequency:.5g} Hz" if crossing.frequency else "a real mode")
        + f" turns {'unstable' if crossing.grows else 'stable'}."
        for crossing in found.crossings
    ] or ["No mode changes its stability."]
    for key, curve in deviations.items():
        if min(curve) < max(curve):
            notes.append(f"{key} deviates least at {name} = {values[np.argmin(curve)]:.6g}.")
    return "\n\n".join([title, table(rows, ">" * len(rows[0])), "\n".join(notes)])


def _save_locus(path: str, found: RootLocus, panels: dict[str, dict[str, list[float]]]) -> None:
    columns = {found.name: found.values}
    for number, branch in enumerate(found.eigenvalues.T, 1):
        columns |= {f"real({number})": branch.real, f"imag({number})": branch.imag}
    for title, curves in panels.items():
        form = "deviation({})" if title == "standard deviation" else "{}"
        columns |= {form.format(name): np.array(curve) for name, curve in curves.items()}
    with replacing(path) as file:
        write_columns(file, list(columns), list(columns.values()))
