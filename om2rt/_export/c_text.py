"""The C that an export adds to a model's own, from the files in templates/."""

from __future__ import annotations

from pathlib import Path

from om2rt._description import Scalar, Variable
from om2rt._export.subject import Subject
from om2rt._templates import environment
from om2rt._translate.spelling import c_comment, c_constant, c_string

_ENVIRONMENT = environment(Path(__file__).with_name("templates"))
_ENVIRONMENT.filters |= {"string": c_string, "comment": c_comment, "constant": c_constant}


def render(template: str, subject: Subject, **values: object) -> str:
    """Fill in a template."""
    solver = "om2rt_" + subject.solver.name.replace("-", "_")
    values |= {"subject": subject, "id": subject.identifier, "solver": solver}
    return _ENVIRONMENT.get_template(f"{template}.j2").render(values)


def c_type(variable: Variable) -> str:
    """Return the member of om2rt_value that holds a variable."""
    return "integer" if variable.type == "Enumeration" else variable.type.lower()


def c_value(variable: Variable, value: Scalar) -> str:
    """Return an om2rt_value."""
    return f"{{.{c_type(variable)} = {c_constant(value)}}}"


def start_place(variable: Variable) -> str:
    """Return the om2rt_place where a variable's value is put before the start."""
    kind = f"OM2RT_{c_type(variable).upper()}"
    offset, is_parameter = variable._storage.start_offset, int(variable.kind != "input")
    return f"{{{offset}, {kind}, OM2RT_STAGE_HELD, {int(variable.negated)}, {is_parameter}}}"
