"""What the benchmarks share: their arguments, their way through the models, and their reports."""

from __future__ import annotations

import argparse
import dataclasses
import json
import os
import platform
import re
import statistics
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import om2rt
from om2rt import _system
from om2rt._files.atomic import check_output, write_text
from om2rt._files.plots import check_plot, drawing
from om2rt._toolchain.omc import find_omc
from om2rt._toolchain.tools import find_compiler

HERE = Path(__file__).resolve().parent
FORMAT = 1
SUITE = tuple(
    f"Modelica.{name}"
    for name in (
        "Mechanics.MultiBody.Examples.Elementary.DoublePendulum",
        "Mechanics.MultiBody.Examples.Loops.Fourbar1",
        "Mechanics.Rotational.Examples.CoupledClutches",
        "Electrical.Analog.Examples.ChuaCircuit",
        "Electrical.Analog.Examples.Rectifier",
        "Electrical.Machines.Examples.InductionMachines.IMC_DOL",
        "Thermal.HeatTransfer.Examples.Motor",
        "Fluid.Examples.DrumBoiler.DrumBoiler",
        "Fluid.Examples.Tanks.ThreeTanks",
        "Mechanics.MultiBody.Examples.Systems.RobotR3.FullRobot",
        "Mechanics.MultiBody.Examples.Loops.EngineV6",
    )
)


@dataclass(frozen=True)
class Case:
    """A model as `om2rt build` takes it."""

    source: str
    name: str | None = None
    libraries: tuple[Path, ...] = ()

    @property
    def label(self) -> str:
        if self.name or not os.path.exists(self.source):
            return (self.name or self.source).rpartition(".")[2]
        return Path(self.source).resolve().stem

    def build(self, *, freeze: bool = False) -> om2rt.Model:
        return om2rt.build(self.source, self.name, libraries=self.libraries, freeze=freeze)

    def arguments(self) -> list[str]:
        """Return the words that name it on om2rt's command line."""
        return [self.source, *filter(None, [self.name]), *(f"-L{p}" for p in self.libraries)]


def positive(text: str) -> int:
    """Read an option that counts something."""
    if not re.fullmatch(r"[0-9]{1,9}", text) or not int(text):
        raise argparse.ArgumentTypeError(f"give a whole number from 1 on, not {text!r}")
    return int(text)


def new_parser(description: str | None, repeats: int, *, models: bool) -> argparse.ArgumentParser:
    """Return a parser with the options that all benchmarks have."""
    parser = argparse.ArgumentParser(description=description)
    add = parser.add_argument
    if models:
        add("models", nargs="*", metavar="MODEL", help="FILE, FILE:CLASS or CLASS (the examples)")
        add("--suite", action="store_true", help="add eleven models of the standard library")
        add("-L", "--library", action="append", default=[], type=Path, metavar="DIR")
    add("--repeats", type=positive, default=repeats, metavar="N", help="turns (%(default)s)")
    add("--json", type=Path, metavar="FILE", help="also write the results here")
    add("--plot", type=Path, metavar="FILE", help="draw the ratios into a .png or .svg file")
    return parser


def parse(parser: argparse.ArgumentParser, arguments: Sequence[str] | None) -> argparse.Namespace:
    """Read the arguments, and refuse before the work what could not be written after it."""
    options = parser.parse_intermixed_args(arguments)
    try:
        if options.json:
            check_output(options.json)
        if options.plot:
            check_plot(options.plot)
    except om2rt.Error as error:
        parser.error(str(error))
    return options


def cases(options: argparse.Namespace) -> list[Case]:
    """Return the models that the arguments name."""
    texts = [*options.models, *(SUITE if options.suite else ())]
    libraries = tuple(folder.absolute() for folder in options.library)
    found = []
    for text in texts or sorted(map(str, HERE.parent.glob("examples/*.mo"))):
        source, name = (
            text.rsplit(":", 1) if ":" in text and not os.path.exists(text) else (text, "")
        )
        source = os.path.abspath(source) if os.path.exists(source) else source
        found.append(Case(source, name or None, libraries))
    return found


def run(
    what: str,
    command: Sequence[str | Path],
    folder: Path | None = None,
    environment: Mapping[str, str] | None = None,
) -> str:
    """Run a program that must succeed, and return what it printed."""
    done, said = _system.run(command, folder=folder, environment=environment)
    if not done:
        raise om2rt.Error(f"{what} failed: {said.strip()[-1000:]}")
    return said


@dataclass(frozen=True)
class Column:
    """A key of the rows, with its heading and format in the table."""

    key: str
    heading: str
    style: str = ""  # none for text


@dataclass
class Report:
    """The rows of one benchmark. Each has at least `model`, `kind` and `ratio`."""

    title: str
    meaning: str  # of a ratio
    columns: Sequence[Column]
    settings: Mapping[str, object] = field(default_factory=dict)
    subject: str = "Model"  # the heading of the first column
    rows: list[dict[str, Any]] = field(default_factory=list)
    failures: list[dict[str, str]] = field(default_factory=list)

    def measure(self, model: str, kind: str, job: Callable[[], Mapping[str, Any] | None]) -> None:
        """Add the row that `job` returns, or else the reason why it failed."""
        print(f"{model}, {kind}", file=sys.stderr)
        try:
            if row := job():
                self.rows.append({"model": model, "kind": kind, **row})
        except (om2rt.Error, OSError) as error:
            print(f"  not measured: {error}", file=sys.stderr)
            self.failures.append({"model": model, "kind": kind, "cause": str(error)})

    def means(self) -> dict[str, float]:
        """Return the geometric mean of the ratios of each kind."""
        return {
            kind: statistics.geometric_mean(r["ratio"] for r in self.rows if r["kind"] == kind)
            for kind in dict.fromkeys(row["kind"] for row in self.rows)
        }

    def _rows_and_means(self) -> list[dict[str, Any]]:
        kinds = [row["kind"] for row in self.rows]
        means = ((kind, mean) for kind, mean in self.means().items() if kinds.count(kind) > 1)
        return [*self.rows, *({"model": "Geometric mean", "kind": k, "ratio": m} for k, m in means)]

    def table(self) -> str:
        """Return the rows as a Markdown table."""
        columns = [Column("model", self.subject), *self.columns]
        lines = [[column.heading for column in columns]]
        for row in self._rows_and_means():
            lines.append([format(row[c.key], c.style) if c.key in row else "" for c in columns])
        widths = [max(3, *map(len, cells)) for cells in zip(*lines, strict=True)]
        rule = ["-" * (w - 1) + "-:"[bool(c.style)] for w, c in zip(widths, columns, strict=True)]
        return "".join(
            f"| {' | '.join(_padded(line, widths, columns))} |\n"
            for line in [lines[0], rule, *lines[1:]]
        )

    def plot(self, path: Path) -> None:
        """Draw each ratio as a bar that starts from 1."""
        from matplotlib.ticker import LogLocator, NullFormatter

        rows = self._rows_and_means()
        models, kinds = list(dict.fromkeys(row["model"] for row in rows)), list(self.means())
        height = 0.8 / len(kinds)
        with drawing(path, 8, 1.6 + len(models) * (0.1 + 0.2 * len(kinds))) as figure:
            axes = figure.subplots()
            for k, kind in enumerate(kinds):
                own = [row for row in rows if row["kind"] == kind]
                places = [models.index(row["model"]) - 0.4 + (k + 0.5) * height for row in own]
                lengths = [row["ratio"] - 1 for row in own]
                bars = axes.barh(places, lengths, height, left=1, label=kind)
                axes.bar_label(bars, [f"{row['ratio']:.3g}" for row in own], padding=3, fontsize=8)
            ratios = [1, *(row["ratio"] for row in rows)]
            axes.set(xscale="log", xlim=(min(ratios) / 1.5, max(ratios) * 1.5), xlabel=self.meaning)
            axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
            axes.xaxis.set_major_formatter("{x:g}")
            axes.xaxis.set_minor_formatter(NullFormatter())
            axes.axvline(1, color="black", linewidth=0.8)
            axes.set_yticks(range(len(models)), models)
            axes.invert_yaxis()
            axes.grid(visible=False, axis="y")
            axes.set_title(self.title)
            figure.legend(loc="outside lower center", ncols=min(len(kinds), 3))

    def finish(self, options: argparse.Namespace) -> int:
        """Print and write the results. Return the exit status: 1 if anything failed."""
        try:
            machine = describe_machine()
            print(f"{self.title}\n{', '.join(machine.values())}\n\n{self.table()}", end="")
            for failure in self.failures:
                cause = failure["cause"].splitlines()[0]
                print(f"\nNot measured: {failure['model']}, {failure['kind']}: {cause}")
            if options.json and self.rows:
                document = {"format": FORMAT, "machine": machine, **dataclasses.asdict(self)}
                del document["columns"], document["subject"]
                document["geometric_means"] = self.means()
                write_text(options.json, json.dumps(document, indent=2) + "\n")
            if options.plot and self.rows:
                self.plot(options.plot)
        except om2rt.Error as error:
            print(error, file=sys.stderr)
            return 1
        return 1 if self.failures else 0


def _padded(cells: Iterable[str], widths: Iterable[int], columns: Iterable[Column]) -> list[str]:
    return [
        cell.rjust(width) if column.style else cell.ljust(width)
        for cell, width, column in zip(cells, widths, columns, strict=True)
    ]


def describe_machine() -> dict[str, str]:
    """Return the hardware and the tools that the figures depend on."""
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return {
        "processor": model[1] if model else platform.machine(),
        "cores": f"{_system.core_count()} cores",
        "compiler": _system.run([*find_compiler(), "--version"])[1].partition("\n")[0],
        "omc": "omc " + ".".join(map(str, find_omc().version())),
        "python": f"Python {platform.python_version()}",
    }
