"""A module's description: its variables, and where an instance keeps each of them."""

from __future__ import annotations

import dataclasses
import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from om2rt._errors import Error

FILE_NAME = "description.json"
FORMAT = 1
BASE_UNITS = ("kg", "m", "s", "A", "K", "mol", "cd", "rad")  # as FMI and SSP define units

Scalar = float | int | bool | str
Type = Literal["Real", "Integer", "Boolean", "String", "Enumeration"]
Kind = Literal["state", "derivative", "algebraic", "parameter", "input"]
Stage = Literal["held", "state", "outputs", "variables"]
Settable = Literal["always", "start", "never"]


@dataclass(frozen=True, slots=True)
class Storage:
    """How an instance reaches a variable. An alias has the storage of its target."""

    # "held": always current in the context. "state": element `state` of the state vector.
    # "outputs", "variables": current after the model's operation of that name; "variables" also
    # stores all that "outputs" does.
    stage: Stage
    offset: int  # in bytes, from the start of the context
    state: int = -1
    # Where a value is written before initialisation: `offset` itself for a parameter or an
    # input, and the start attribute for others. It is -1 if no such write could take effect.
    start_offset: int = -1


@dataclass(frozen=True, slots=True)
class Variable:
    """One scalar of a model. Attributes that depend on parameters are None, but inputs' bounds."""

    name: str
    type: Type
    kind: Kind
    _storage: Storage = field(repr=False)
    output: bool = False
    discrete: bool = False
    protected: bool = False  # also set for what the compiler added
    description: str = ""
    unit: str = ""
    display_unit: str = ""
    start: Scalar | None = None
    fixed: bool = False
    min: float | None = None
    max: float | None = None
    nominal: float | None = None
    literals: tuple[str, ...] = ()  # of an enumeration, if the model has one that can be set
    alias_of: str | None = None
    negated: bool = False  # minus the target, or its negation if Boolean
    # "always": before and during a run. "start": only before it, since it shapes nothing but the
    # initial values. "never": `_why_not` completes the sentence "NAME cannot be set: ...".
    settable: Settable = "never"
    _why_not: str = field(default="", repr=False)
    # Whether a build can give it a value, or a start value, that a built module refuses.
    _rebuild_helps: bool = field(default=False, repr=False)
    # The inputs that it follows with no time passing, as a mask over `free_inputs`.
    _follows: int = field(default=0, repr=False)


def free_inputs(variables: Iterable[Variable]) -> list[Variable]:
    """Return the inputs that are no aliases."""
    return [v for v in variables if v.kind == "input" and v.alias_of is None]


@dataclass(frozen=True, slots=True)
class Experiment:
    """The model's `experiment` annotation, with omc's defaults where it is silent."""

    start: float = 0.0
    stop: float = 1.0
    interval: float = 0.002
    tolerance: float = 1e-6


@dataclass(frozen=True, slots=True)
class Cost:
    """An equation's estimated share of one evaluation of the derivatives."""

    subject: str
    file: str
    line: int
    share: float


@dataclass(frozen=True, slots=True)
class Fmu:
    """How an imported FMU is run."""

    version: int
    interface: str  # "me" or "cs"
    isolated: bool
    snapshots: bool
    units: dict[str, list[float]]  # the powers of BASE_UNITS, then the factor and the offset
    step: float | None = None  # that it asks for, if it takes only steps of one size


@dataclass(frozen=True, slots=True)
class Description:
    """All that is known of a built model without loading its code."""

    name: str
    fingerprint: str
    variables: tuple[Variable, ...]
    description: str = ""
    experiment: Experiment = Experiment()
    frozen: bool = False
    generator: str = ""  # the omc that translated it
    # Counts for `om2rt info`, such as "linear loops", by their names in words.
    structure: dict[str, int] = field(default_factory=dict)
    # External functions that may keep state which a snapshot or a second instance cannot have.
    foreign_state: tuple[str, ...] = ()
    # Others' C functions that a step may call, and which may allocate or block.
    external_functions: tuple[str, ...] = ()
    costs: tuple[Cost, ...] = ()  # the largest, in falling order
    fmu: Fmu | None = None


_DEFAULTS = {f.name: f.default for f in dataclasses.fields(Variable)}


def dumps(description: Description) -> str:
    """Return the text of a description file: JSON, with a line for each variable."""
    head = dataclasses.asdict(dataclasses.replace(description, variables=()))
    del head["variables"]
    rows = ",\n".join(json.dumps(_row(variable)) for variable in description.variables)
    return json.dumps({"format": FORMAT, **head})[:-1] + f', "variables": [\n{rows}\n]}}\n'


def _row(variable: Variable) -> dict[str, Any]:
    values = ((name, getattr(variable, name), default) for name, default in _DEFAULTS.items())
    row = {name.lstrip("_"): value for name, value, default in values if value != default}
    storage = variable._storage
    row["storage"] = [storage.stage, storage.offset, storage.state, storage.start_offset]
    if variable._follows:
        row["follows"] = f"{variable._follows:x}"
    return row


def _variable(row: dict[str, Any]) -> Variable:
    return Variable(
        _storage=Storage(*row.pop("storage")),
        _why_not=row.pop("why_not", ""),
        _rebuild_helps=row.pop("rebuild_helps", False),
        _follows=int(row.pop("follows", "0"), 16),
        literals=tuple(row.pop("literals", ())),
        **row,
    )


def read(folder: Path) -> Description:
    """Read the description of the module in a folder."""
    path = folder / FILE_NAME
    try:
        fields = json.loads(path.read_bytes())
        version = fields.pop("format")
        if version != FORMAT:
            raise Error(
                f"{folder} has module format {version}, and this om2rt reads format {FORMAT}. "
                "Upgrade om2rt, or build the model again."
            )
        fields["variables"] = tuple(map(_variable, fields["variables"]))
        fields["experiment"] = Experiment(**fields["experiment"])
        fields["foreign_state"] = tuple(fields["foreign_state"])
        fields["external_functions"] = tuple(fields["external_functions"])
        fields["costs"] = tuple(Cost(**cost) for cost in fields["costs"])
        fields["fmu"] = Fmu(**fields["fmu"]) if fields.get("fmu") else None
        return Description(**fields)
    except OSError as error:
        raise Error(
            f"{folder} is not a built module: cannot read {FILE_NAME} ({error.strerror}). "
            "Make one with `om2rt build MODEL -o DIR`."
        ) from None
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise Error(f"{path} is damaged ({error}). Build the model again.") from None
