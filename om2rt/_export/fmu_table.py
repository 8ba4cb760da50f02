"""The table through which an FMU's binary finds its variables: om2rt_fmu_table, in C."""

from __future__ import annotations

from om2rt._description import Variable
from om2rt._export import c_text
from om2rt._export.binary import PLUGIN
from om2rt._export.interface import Entry, Interface
from om2rt._export.subject import Subject


def _role(entry: Entry) -> str:
    if entry.causality == "input":
        return "AS_INPUT" if entry.variability == "continuous" else "AS_DISCRETE_INPUT"
    if not entry.is_given:
        return "AS_RESULT"
    return "AS_TUNABLE" if entry.variability == "tunable" else "AS_START"


def write(subject: Subject, interface: Interface, token: str, *, reads_files: bool) -> str:
    """Return the C."""
    rows: list[str] = []
    givens: list[str] = []
    first_rows, texts = [], 0

    def row(entry: Entry, variable: Variable, state: Variable | None) -> str:
        nonlocal texts
        storage, given = variable._storage, len(givens) if entry.is_given else 0
        offset = storage.state if storage.stage == "state" else storage.offset
        source = f"OM2RT_STAGE_{storage.stage.upper()}"
        if state:
            given, source = state._storage.state, "FROM_DERIVATIVES"
        if entry.is_given:
            value = c_text.c_value(variable, subject.start_of(variable))
            literals = len(variable.literals)
            givens.append(f"{{{{{c_text.start_place(variable)}, {value}}}, {texts}, {literals}}}")
            texts += variable.type == "String"
        kind = f"OM2RT_{c_text.c_type(variable).upper()}"
        return f"{{{offset}, {given}, {kind}, {source}, {int(variable.negated)}, {_role(entry)}}}"

    for entry in interface.referenced:
        first_rows.append(len(rows))
        if not entry.scalars:
            source = "FROM_TIME" if entry.indicator is None else "FROM_INDICATORS"
            rows.append(f"{{{entry.indicator or 0}, 0, OM2RT_REAL, {source}, 0, AS_RESULT}}")
        for i, variable in enumerate(entry.scalars):
            state = entry.derivative_of.scalars[i] if entry.derivative_of else None
            rows.append(row(entry, variable, state))
    return c_text.render(
        "fmu_table.c",
        subject,
        token=token,
        plugin=PLUGIN,
        rows=rows,
        first_rows=[*first_rows, len(rows)],
        givens=givens,
        texts=texts,
        reads_files=reads_files,
    )
