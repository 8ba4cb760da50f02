"""The structs of a stand-alone model's header: its parameters, inputs and outputs."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from om2rt._description import Variable
from om2rt._export import c_text
from om2rt._export.subject import Subject
from om2rt._simulation.names import Names
from om2rt._translate.spelling import c_name

_C_TYPES = {"Real": "double ", "Boolean": "bool ", "String": "const char *"}
# The keywords of C and C++, and the macros in lower case that their compilers and headers have.
_RESERVED = """
    alignas alignof and and_eq asm assert auto bitand bitor bool break case catch char class compl
    complex concept const consteval constexpr constinit continue decltype default delete do double
    else enum errno explicit export extern false float for friend goto i386 if imaginary inline int
    linux long math_errhandling mutable namespace new noexcept noreturn not not_eq nullptr operator
    or or_eq private protected public register requires restrict return short signed sizeof static
    static_assert stderr stdin stdout struct switch template this thread_local throw true try
    typedef typeid typename typeof union unix unsigned using virtual void volatile while xor xor_eq
    NULL EOF NAN INFINITY BUFSIZ HUGE HUGE_VAL HUGE_VALF HUGE_VALL MAXFLOAT DOMAIN OVERFLOW
    UNDERFLOW EDOM ERANGE EILSEQ L_tmpnam L_ctermid L_cuserid P_tmpdir DECIMAL_DIG
""".split()  # noqa: SIM905
_TAKEN = re.compile(r"(om2rt|OM2RT|M|FP|L?DBL|FLT|EXIT|SEEK)_\w+|\w+_(t|MAX|MIN)")

_API = "default_parameters default_inputs use_resources next_note ARENA_SIZE MEMORY_SIZE".split()  # noqa: SIM905


@dataclass
class Member:
    """One member of a struct. An array has its `scalars` in C's order."""

    name: str
    modelica_name: str
    scalars: list[Variable]
    shape: tuple[int, ...]

    @property
    def declaration(self) -> str:
        sizes = "".join(f"[{size}]" for size in self.shape)
        return f"{_C_TYPES.get(self.scalars[0].type, 'int64_t ')}{self.name}{sizes};"

    @property
    def remark(self) -> str:
        first = self.scalars[0]
        parts = [self.modelica_name] * (self.modelica_name != self.name)
        parts += filter(None, [first.description, first.unit and f"[{first.unit}]"])
        is_fixed = first.kind != "input" and first.settable == "start"
        return " ".join([*parts, *["(only at the start)"] * is_fixed])

    def elements(self) -> list[tuple[str, Variable]]:
        """Return each scalar with its designator in C."""
        indices = itertools.product(*map(range, self.shape))
        names = (self.name + "".join(f"[{i}]" for i in index) for index in indices)
        return list(zip(names, self.scalars, strict=True))


def _members(
    variables: Iterable[Variable], suffix: str = "", taken: Iterable[str] = ()
) -> list[Member]:
    names = Names.of(variables)
    arrays = {
        found.variables[0].name: (name, found)
        for name in names.arrays()
        if name not in names and (found := names.find(name))
    }
    inside = {v.name for _, found in arrays.values() for v in found.variables[1:]}
    members, used = [], {*_RESERVED, *taken}
    for first in (name for name in names if name not in inside):
        name, found = arrays.get(first) or (first, names.select(first))
        stem = c_name(name) + suffix
        stem = stem if stem[:1].isalpha() else f"v{stem}"
        spellings = itertools.chain([stem, stem + "_"], (f"{stem}_{n}" for n in itertools.count(2)))
        chosen = next(
            s for s in spellings if s not in used and not (s == stem and _TAKEN.fullmatch(s))
        )
        used.add(chosen)
        members.append(Member(chosen, name, found.variables, found.shape))
    return members


def structs(subject: Subject) -> dict[str, list[Member]]:
    """Return the members of each struct. A model with no output shows its states."""
    shown = subject.variables
    given = [v for v in shown if v._storage.start_offset >= 0 and not v.alias_of]
    parameters = _members(v for v in given if v.kind == "parameter")
    if subject.is_protected:
        outputs = [v for v in shown if v not in given or v.kind not in ("parameter", "input")]
    else:
        starts = (v for v in given if v.fixed and v.kind not in ("parameter", "input"))
        parameters += _members(starts, "_start", (member.name for member in parameters))
        outputs = [v for v in shown if v.output] or [v for v in shown if v.kind == "state"]
    inputs = _members(v for v in given if v.kind == "input")
    return {"parameters": parameters, "inputs": inputs, "outputs": _members(outputs)}


def literals(structs: Mapping[str, list[Member]]) -> dict[str, list[list[str]]]:
    """Return the constants of each struct's enumerations, as they follow the model's name."""
    used = set(_API)

    def constant(member: Member, literal: str, value: int) -> str:
        name = f"{member.name}_{c_name(literal)}" + f"_{value}" * (literal != c_name(literal))
        while name in used:
            name += "_"
        used.add(name)
        return name

    return {
        struct: [
            [constant(member, literal, value) for value, literal in enumerate(names, 1)]
            for member in members
            if (names := member.scalars[0].literals)
        ]
        for struct, members in structs.items()
    }


def row(subject: Subject, struct: str, designator: str, variable: Variable) -> str:
    """Return the om2rt_field of a scalar."""
    storage, kind = variable._storage, f"OM2RT_{c_text.c_type(variable).upper()}"
    offset = storage.state if storage.stage == "state" else storage.offset
    flags = f"{int(variable.negated)}, {int(variable.kind == 'parameter')}"
    place = f"{{{offset}, {kind}, OM2RT_STAGE_{storage.stage.upper()}, {flags}}}"
    start = place if struct == "outputs" else c_text.start_place(variable)
    value = "{0}" if struct == "outputs" else c_text.c_value(variable, subject.start_of(variable))
    is_tunable = variable.settable == "always" and variable.kind in ("parameter", "input")
    at = f"offsetof({subject.identifier}_{struct}, {designator})"
    return f"{{{at}, {place}, {{{start}, {value}}}, {len(variable.literals)}, {int(is_tunable)}}}"
