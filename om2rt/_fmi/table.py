"""The file from which the adapter's C learns an FMU. wrappers/fmu_import/table.h describes it."""

from __future__ import annotations

import itertools
import struct
import zlib
from array import array
from collections.abc import Iterable

from om2rt._description import Description, Scalar, Variable
from om2rt._errors import Error
from om2rt._fmi.layout import TYPES, Group, Layout
from om2rt._fmi.reading import Declared
from om2rt._translate.structure import coloured

FILE_NAME = "fmu.table"
FORMAT = 1

_UNSET = b"\xa5"
# The standard's categories of the messages that a user should see.
_CATEGORIES = ("logStatusWarning", "logStatusDiscard", "logStatusError", "logStatusFatal")


def _flags(declared: Declared, layout: Layout, isolated: bool) -> int:
    can, steps = declared.abilities, declared.cosimulates
    discrete = [TYPES[b.type] for b in layout.blocks if b.group == Group.DISCRETE_INPUTS]
    in_order = (
        steps,
        isolated,
        can.canBeInstantiatedOnlyOncePerProcess,
        can.canGetAndSetFMUstate,
        can.canGetAndSetFMUstate and can.canSerializeFMUstate,
        not steps and can.needsCompletedIntegratorStep,
        steps and not can.canHandleVariableCommunicationStepSize,
        steps and can.hasEventMode,
        any(name.startswith("Float") for name in discrete),
        can.needsExecutionTool,
        declared.is_of_omc,
    )
    return sum(1 << bit for bit, is_set in enumerate(in_order) if is_set)


def _defaults(layout: Layout, presets: Iterable[tuple[Variable, Scalar]]) -> bytes:
    context = bytearray(_UNSET * layout.offsets[Group.OUTPUTS])
    for variable, value in presets:
        try:
            if isinstance(value, str):
                cell = value.encode() + b"\0"
            else:
                cell = struct.pack({"Real": "=d", "Boolean": "=i"}.get(variable.type, "=q"), value)
        except (struct.error, UnicodeError):
            raise Error(f"{variable.name} cannot hold {value!r:.60}.") from None
        if len(cell) > layout.string_size:
            raise Error(f"{variable.name} holds at most {layout.string_size - 1} bytes.")
        offset = variable._storage.start_offset
        context[offset : offset + len(cell)] = cell
    return bytes(context)


def _runs(layout: Layout) -> tuple[list[int], list[int]]:
    """Return the fields of all runs, and the index of each group's first."""
    fields: list[int] = []
    counts = [0] * len(Group)
    first = 0
    for (group, type_), members in itertools.groupby(layout.blocks, lambda b: (b.group, b.type)):
        blocks = list(members)
        fields += [type_, first, len(blocks), sum(b.size for b in blocks), blocks[0].offset]
        counts[group] += 1
        first += len(blocks)
    return fields, list(itertools.accumulate(counts, initial=0))


def dumps(
    declared: Declared,
    layout: Layout,
    description: Description,
    library: str,
    presets: Iterable[tuple[Variable, Scalar]],
) -> bytes:
    """Return the file. `library` is a path from the module's folder."""
    assert description.fmu
    sparsity = coloured(layout.state_columns())
    runs, first_runs = _runs(layout)
    categories = [c.name for c in declared.model.logCategories if c.name in _CATEGORIES]
    words = [
        *(declared.version, _flags(declared, layout, description.fmu.isolated), layout.string_size),
        *(len(layout.state_names), layout.indicator_count),
        *(len(sparsity.rows), max(sparsity.colours, default=-1) + 1),
        *(len(layout.blocks), len(categories), layout.nominal_offset),
        *first_runs,
        *layout.offsets,
        *runs,
        *(block.reference for block in layout.blocks),
        *(block.size for block in layout.blocks),
        *(*sparsity.starts, *sparsity.rows, *sparsity.colours),
    ]
    texts = [
        *(description.name, description.fingerprint, declared.model.guid or ""),
        *(declared.identifier, library, *categories),
        *layout.state_names,
        *(block.name for block in layout.blocks),
    ]
    body = array("I", words).tobytes() + _defaults(layout, presets)
    body += b"".join(text.encode() + b"\0" for text in texts)
    return struct.pack("=II", FORMAT, zlib.adler32(body)) + body
