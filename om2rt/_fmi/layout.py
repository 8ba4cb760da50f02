"""From an FMU's variables to om2rt's: scalars of four types, each with a place in the context."""

from __future__ import annotations

import enum
import itertools
import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from om2rt._description import Kind, Scalar, Settable, Stage, Storage, Type, Variable
from om2rt._errors import Error
from om2rt._fmi.reading import Declared

MOST_SCALARS = 2_000_000
_LARGEST_CONTEXT = 1 << 30
_STRING_SIZE = 1024
_SIGNAL_STRING_SIZE = 16384  # if it has only few strings
_FEW_STRINGS = 16

# As fmu_type in table.h counts them.
TYPES = (
    *("Float64", "Float32"),
    *(f"{sign}Int{bits}" for bits in (8, 16, 32, 64) for sign in ("", "U")),
    *("Boolean", "String", "Binary"),
)
_TEXTS = ("String", "Binary")
_DERIVATIVE = re.compile(r"((?:der\()+)(.*?)(\)+)")


class Group(enum.IntEnum):
    """fmu_group of table.h."""

    CONTINUOUS_INPUTS = 0
    DISCRETE_INPUTS = 1
    TUNABLE = 2
    FIXED = 3
    STRUCTURAL = 4
    START_VALUES = 5
    CALCULATED = 6
    OUTPUTS = 7
    OTHERS = 8


@dataclass(eq=False)
class Block:
    """The cells of one value reference, in one group."""

    group: Group
    type: int
    reference: int
    size: int
    name: str
    offset: int = 0


@dataclass(eq=False)
class _Family:
    """The variables that share a value reference. The first is the one that the others follow."""

    members: list[Any]
    shape: tuple[int, ...]
    block: Block = field(init=False)
    start: Block | None = None
    is_state: bool = False
    first_state: int = -1  # in the solver's vector
    first_bit: int = -1  # among the inputs
    is_derivative: bool = False

    @property
    def size(self) -> int:
        return math.prod(self.shape)


class Layout:
    """An FMU's variables, for some values of its structural parameters."""

    def __init__(self, declared: Declared, structural: Mapping[str, Scalar]) -> None:
        self._declared = declared
        self._structural = structural
        model = declared.model
        self._families: dict[tuple[int, int], _Family] = {}
        self._listed = [
            v
            for v in model.modelVariables
            if v.causality != "independent" and v.name != "time" and 0 not in self._shape(v)
        ]
        if sum(math.prod(self._shape(v)) for v in self._listed) > MOST_SCALARS:
            raise Error(f"The FMU has over {MOST_SCALARS} scalar variables, which is the limit.")
        for variable in self._listed:
            family = _Family([], self._shape(variable))
            self._families.setdefault(self._key(variable), family).members.append(variable)

        self._derivatives = [u for u in model.derivatives if self._family(u.variable)]
        self.state_names: list[str] = []
        self._find_states()
        self.indicator_count = 0 if declared.cosimulates else self._count_indicators()
        self.string_size = self._choose_string_size()
        self.blocks: list[Block] = []
        self.offsets: list[int] = []  # of each group, and of the end
        self.nominal_offset = 0
        self._place()
        self.variables = tuple(self._describe())

    def _shape(self, variable: Any) -> tuple[int, ...]:
        sizes = (
            self._structural.get(d.variable.name, d.variable.start) if d.variable else d.start
            for d in variable.dimensions
        )
        return tuple(max(int(size), 0) for size in sizes)

    def _key(self, variable: Any) -> tuple[int, int]:
        enumeration = "Int32" if self._declared.version == 2 else "Int64"
        own = {"Real": "Float64", "Integer": "Int32", "Enumeration": enumeration}
        return TYPES.index(own.get(variable.type, variable.type)), variable.valueReference

    def _family(self, variable: Any) -> _Family | None:
        return self._families.get(self._key(variable))

    def _find_states(self) -> None:
        for unknown in self._derivatives:
            derivative, state = unknown.variable, unknown.variable.derivative
            own = self._families[self._key(derivative)]
            family = self._family(state) if state else None
            own.is_derivative = True
            if family and not family.is_state and family.shape == own.shape:
                family.is_state = True
                family.members.sort(key=lambda member: member is not state)
                if not self._declared.cosimulates:
                    family.first_state = len(self.state_names)
            if not self._declared.cosimulates:
                self.state_names += _element_names((state or derivative).name, own.shape)

    def _count_indicators(self) -> int:
        model = self._declared.model
        count = int(model.numberOfEventIndicators)
        if self._declared.version == 3:
            count = sum(math.prod(self._shape(u.variable)) for u in model.eventIndicators)
        if count > MOST_SCALARS:
            raise Error(f"The FMU has over {MOST_SCALARS} event indicators, which is the limit.")
        return count

    def _choose_string_size(self) -> int:
        texts = [v for v in self._listed if v.type in _TEXTS]
        is_few = sum(math.prod(self._shape(v)) for v in texts) <= _FEW_STRINGS
        longest = max((len((v.start or "").encode()) for v in texts), default=0)
        return max(_SIGNAL_STRING_SIZE if is_few else _STRING_SIZE, (longest + 8) // 8 * 8)

    def cell_size(self, block: Block) -> int:
        """Return the bytes that one scalar has in the context."""
        name = TYPES[block.type]
        return self.string_size if name in _TEXTS else 4 if name == "Boolean" else 8

    def _place(self) -> None:
        for (type_, reference), family in self._families.items():
            family.members.sort(key=_rank)
            head = family.members[0]
            family.block = Block(_group(family), type_, reference, family.size, head.name)
            self.blocks.append(family.block)
            if family.block.group > Group.START_VALUES and any(map(_takes_start, family.members)):
                family.start = Block(Group.START_VALUES, type_, reference, family.size, head.name)
                self.blocks.append(family.start)
        self.blocks.sort(key=lambda block: (block.group, block.type))

        end = 0
        for group in Group:
            if group == Group.OUTPUTS:
                self.nominal_offset, end = end, end + 8 * len(self.state_names)
            self.offsets.append(end)
            own = (block for block in self.blocks if block.group == group)
            for _, run in itertools.groupby(own, lambda block: block.type):
                for block in run:
                    block.offset, end = end, end + block.size * self.cell_size(block)
                end += -end % 8
        self.offsets.append(end)
        if end > _LARGEST_CONTEXT:
            raise Error(f"The FMU's variables need over {_LARGEST_CONTEXT >> 30} GiB, the limit.")

    # What depends on what

    def _mask(self, dependencies: list[Any] | None, every: int) -> int:
        """Return some inputs as a mask. An FMU that lists none may depend on all."""
        if dependencies is None:
            return every
        mask = 0
        for family in filter(None, map(self._family, dependencies)):
            if family.first_bit >= 0:
                mask |= (1 << family.size) - 1 << family.first_bit
        return mask

    def state_columns(self) -> list[list[int]]:
        """Return, for each state, the derivatives that depend on it."""
        columns: list[list[int]] = [[] for _ in self.state_names]
        first = 0
        for unknown in self._derivatives if columns else ():
            rows = range(first, first := first + self._families[self._key(unknown.variable)].size)
            states = set(range(len(columns))) if unknown.dependencies is None else set()
            for family in filter(None, map(self._family, unknown.dependencies or ())):
                if family.first_state >= 0:
                    states.update(range(family.first_state, family.first_state + family.size))
            for state in states:
                columns[state] += rows
        return columns

    # om2rt's variables

    def _describe(self) -> Iterator[Variable]:
        bits = 0
        for variable in self._listed:
            family = self._families[self._key(variable)]
            if family.block.group <= Group.DISCRETE_INPUTS and variable is family.members[0]:
                family.first_bit, bits = bits, bits + family.size
        every = (1 << bits) - 1
        follows = {
            self._family(unknown.variable): self._mask(unknown.dependencies, every)
            for unknown in (*self._derivatives, *self._declared.model.outputs)
            if unknown.dependencies is not None
        }
        for variable in self._listed:
            family = self._families[self._key(variable)]
            is_still = family.is_state or family.block.group < Group.OUTPUTS
            yield from self._elements(variable, family, follows.get(family, every * (not is_still)))

    def _elements(self, variable: Any, family: _Family, follows: int) -> Iterator[Variable]:
        head, block, step = family.members[0], family.block, self.cell_size(family.block)
        attributes = _attributes(variable)
        settable, why_not = _settable(family)
        given = block if block.group < Group.START_VALUES else family.start
        stage: Stage = "held" if block.group < Group.OUTPUTS else "variables"
        stage = "outputs" if block.group == Group.OUTPUTS else stage
        starts = _starts(variable if variable.start is not None else head, attributes, family.shape)
        targets = _element_names(head.name, family.shape)
        for i, name in enumerate(_element_names(variable.name, family.shape)):
            state = family.first_state + i if family.first_state >= 0 else -1
            yield Variable(
                name,
                kind=_kind(variable, family),
                _storage=Storage(
                    "state" if state >= 0 else stage,
                    block.offset + i * step,
                    state,
                    given.offset + i * step if given else -1,
                ),
                output=variable.causality == "output",
                discrete=variable.variability == "discrete",
                start=starts[i],
                fixed=variable.initial == "exact" and variable.causality != "input",
                alias_of=None if variable is head else targets[i],
                settable=settable,
                _why_not=why_not,
                _rebuild_helps=block.group == Group.STRUCTURAL,
                _follows=1 << family.first_bit + i if family.first_bit >= 0 else follows,
                **attributes,
            )


def _rank(variable: Any) -> int:
    return 0 if variable.causality in ("input", "parameter", "structuralParameter") else 1


def _takes_start(variable: Any) -> bool:
    return variable.initial in ("exact", "approx") and variable.variability != "constant"


def _group(family: _Family) -> Group:
    head = family.members[0]
    if head.causality == "input":
        is_continuous = head.variability == "continuous" and _type(head) == "Real"
        return Group.CONTINUOUS_INPUTS if is_continuous else Group.DISCRETE_INPUTS
    if head.causality == "parameter":
        return Group.TUNABLE if head.variability == "tunable" else Group.FIXED
    if head.causality == "structuralParameter":
        return Group.STRUCTURAL
    if any(member.causality == "output" for member in family.members):
        return Group.OUTPUTS
    varies = any(member.variability in ("continuous", "discrete") for member in family.members)
    return Group.OTHERS if varies or family.is_state else Group.CALCULATED


def _kind(variable: Any, family: _Family) -> Kind:
    group, is_head = family.block.group, variable is family.members[0]
    if group <= Group.DISCRETE_INPUTS:
        return "input" if is_head else "algebraic"
    if group < Group.OUTPUTS:
        return "parameter"
    if family.is_state and is_head:
        return "state"
    return "derivative" if family.is_derivative and variable.derivative else "algebraic"


def _settable(family: _Family) -> tuple[Settable, str]:
    group = family.block.group
    if group <= Group.TUNABLE or family.first_state >= 0:
        return "always", ""
    if group == Group.STRUCTURAL:
        return "never", "it is a structural parameter of the FMU"
    if group == Group.FIXED or family.start:
        return "start", ""
    is_constant = family.members[0].variability == "constant"
    return "never", "it is a constant" if is_constant else "the FMU computes it"


def _element_names(name: str, shape: tuple[int, ...]) -> list[str]:
    """Spell an array's elements as Modelica does, such as der(x[1])."""
    if not shape:
        return [name]
    inside = _DERIVATIVE.fullmatch(name)
    before, after = (inside[1] + inside[2], inside[3]) if inside else (name, "")
    indices = itertools.product(*(map(str, range(1, size + 1)) for size in shape))
    return [f"{before}[{','.join(index)}]{after}" for index in indices]


def _type(variable: Any) -> Type:
    if variable.type == "Real" or variable.type.startswith("Float"):
        return "Real"
    if variable.type in _TEXTS:
        return "String"
    return "Boolean" if variable.type == "Boolean" else "Integer"


def _number(text: object) -> float | None:
    try:
        number = float(str(text))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def _attributes(variable: Any) -> dict[str, Any]:
    """Return the fields of a Variable that a declared type may supply."""

    def own(name: str) -> Any:
        value = getattr(variable, name)
        return getattr(variable.declaredType, name, None) if value is None else value

    found = {
        "type": _type(variable),
        "description": variable.description or "",
        "unit": own("unit") or "",
        "display_unit": own("displayUnit") or "",
        **{name: _number(own(name)) for name in ("min", "max", "nominal")},
    }
    if variable.type == "Enumeration" and variable.declaredType:
        items = sorted((int(item.value), str(item.name)) for item in variable.declaredType.items)
        numbers = [number for number, _ in items]
        if items and numbers == list(range(1, len(items) + 1)):
            found |= {"type": "Enumeration", "literals": tuple(name for _, name in items)}
        elif items:  # om2rt's enumerations count from 1
            meanings = ", ".join(f"{number}: {name}" for number, name in items)
            found["description"] = f"{found['description']} ({meanings})".lstrip()
        found |= {"min": numbers[0], "max": numbers[-1]} if items else {}
    return found


def _starts(
    variable: Any, attributes: Mapping[str, Any], shape: tuple[int, ...]
) -> list[Scalar | None]:
    """Return a start value for each element, as far as the description tells."""
    size, kind = math.prod(shape), attributes["type"]
    if variable.start is None or (kind == "String" and shape):
        return [None] * size
    words = [variable.start] if kind == "String" else variable.start.split()
    values = [_scalar(word, kind) for word in words]
    if len(values) == 1:
        return values * size
    is_known = len(shape) == 1 or shape == tuple(variable.shape)
    return (values * is_known + [None] * size)[:size]


def _scalar(word: str, kind: Type) -> Scalar | None:
    if kind == "String":
        return word
    if kind == "Boolean":
        return word in ("true", "1")
    return _number(word) if kind == "Real" else int(word)
