"""Sources and tables as Modelica models, so that a package can have them as FMUs.

At each step they have the values of wrappers/modules/source.c and table.c.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from om2rt._config.grammar import SHAPES
from om2rt._description import Scalar, Type
from om2rt._errors import Error
from om2rt._rig.plan import Module
from om2rt._toolchain.session import quote

MOST_NUMBERS = 20_000  # in a table
# What the model of a table uses, and so no column can be called.
OWN_NAMES = ("Table", "column", "slack", "time", "size", "floor", "div", "integer")

_NUMBERED = ", ".join(f"{number}: {shape}" for number, shape in enumerate(SHAPES[:-1]))
_SOURCE = f"""
  parameter Integer shape = 0 "{_NUMBERED}";
  parameter Real amplitude = 1, offset = 0, duty = 0.5, phase(unit = "rad") = 0;
  parameter Real begin(unit = "s") = 0, duration(unit = "s") = 0;
  parameter Real frequency(unit = "Hz") = 1, last_frequency(unit = "Hz") = 1;
protected
  function wave
    input Integer shape;
    input Real t, slack, duration, frequency, last_frequency, phase, duty;
    output Real y;
  protected
    Real elapsed = max(t, 0), turn = 2 * acos(-1), sweep = 0, share;
  algorithm
    if shape == {SHAPES.index("chirp")} and duration > 0 then
      sweep := (last_frequency - frequency) / duration;
    end if;
    share := phase / turn + (frequency + sweep * elapsed / 2) * elapsed;
    if shape == {SHAPES.index("constant")} or t + slack < 0 then
      y := 0;
    elseif shape == {SHAPES.index("ramp")} then
      y := if duration > elapsed then elapsed / duration else 1;
    elseif duration > 0 and elapsed + slack >= duration then
      y := 0;
    elseif shape == {SHAPES.index("step")} then
      y := 1;
    elseif shape == {SHAPES.index("square")} then
      y := if mod(share + slack * frequency, 1) < duty then 1 else 0;
    elseif shape == {SHAPES.index("triangle")} then
      y := 1 - 4 * abs(mod(share + 0.25, 1) - 0.5);
    else
      y := sin(turn * mod(share, 1));
    end if;
  end wave;

  function rounded
    input Real x;
    output Real y;
  algorithm
    y := if x < 0 then -floor(0.5 - x) else floor(x + 0.5);
  end rounded;
"""
_WAVE = "wave(shape, time - begin, slack, duration, frequency, last_frequency, phase, duty)"
_COLUMN = """
protected
  function column
    input Real t, slack, times[:], values[:];
    input Boolean repeats, holds;
    output Real y;
  protected
    Integer rows = size(times, 1), row = 1, last = rows, middle;
    Real at = t, span = times[rows] - times[1];
  algorithm
    if repeats and span > 0 and t > times[1] then
      at := t - floor((t + slack - times[1]) / span) * span;
    end if;
    while row < last loop
      middle := div(row + last + 1, 2);
      if times[middle] <= at + slack then
        row := middle;
      else
        last := middle - 1;
      end if;
    end while;
    y := values[row];
    if not holds and row < rows and at > times[row] + slack then
      y := y + (at - times[row]) / (times[row + 1] - times[row]) * (values[row + 1] - y);
    end if;
  end column;
"""


def is_stimulus(module: Module) -> bool:
    return not module.model and module.code in ("source", "table")


def check(module: Module) -> None:
    """Refuse one that cannot be written as a model."""
    if module.code == "source" and module.type_name == "noise":
        raise Error(f"{module.name} is noise, which is not exported. Put a table in its place.")
    if len(module.setup) > MOST_NUMBERS:
        raise Error(f"{module.name} has over {MOST_NUMBERS} numbers to export. Thin its rows out.")


def values_of(module: Module) -> dict[str, list[Scalar]]:
    """Return the parameters that make the model of a source this one."""
    if module.code != "source":
        return {}
    values: dict[str, list[Scalar]] = {"shape": [SHAPES.index(module.type_name)]}
    for name, variable in module.names.items():
        if not variable.output:
            values["offset" if name == "value" else name] = [float(module.start_of(variable))]
    return values


def model_of(module: Module, outputs: Mapping[str, tuple[str, Type]], step: float) -> str:
    """Return the text. `outputs` has the name and the type that each output is to have."""
    declarations, equations = "", ""
    wave = f"offset + amplitude * {_WAVE}"
    wave = f"rounded({wave})" if module.outputs[0].type == "Integer" else wave
    formulas = _columns(module) if module.code == "table" else [wave]
    for variable, formula in zip(module.outputs, formulas, strict=True):
        name, type_ = outputs[variable.name]
        unit = f"(unit = {quote(variable.unit)})" if variable.unit and type_ == "Real" else ""
        typed = {"Real": "{}", "Boolean": "{} > 0.5"}.get(type_, "integer({} + 0.5)")
        declarations += f"  output {type_} {name}{unit};\n"
        equations += f"  {name} = {typed.format(formula)};\n"
    name, body = ("Table", _COLUMN) if module.code == "table" else ("Source", _SOURCE)
    slack = f"  constant Real slack = {1e-6 * step!r};\n"
    return f"model {name}\n{declarations}{body}{slack}equation\n{equations}end {name};\n"


def _columns(table: Module) -> Iterable[str]:
    count = len(table.outputs)
    repeats, *holds = (str(bool(flag)).lower() for flag in table.setup[1 : 2 + count])
    rows = table.setup[2 + count :].reshape(1 + count, -1).tolist()
    times, *columns = ("{" + ", ".join(map(repr, numbers)) + "}" for numbers in rows)
    for values, held in zip(columns, holds, strict=True):
        yield f"column(time, slack, {times}, {values}, {repeats}, {held})"
