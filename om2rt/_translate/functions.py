"""Emits the Modelica functions that were not inlined, and the way to external C."""

from __future__ import annotations

import re
from collections.abc import Iterable

from om2rt._translate import tree as t
from om2rt._translate.builtin_externals import BUILTIN
from om2rt._translate.facts import Facts
from om2rt._translate.print_tree import Printer, declaration, function_name
from om2rt._translate.refusal import unsupported

_NUMBERS = ("real", "integer", "boolean", "int", "void", "object", "work")
_IN_PLACE = re.compile(r"indexed_assign|.*_array_get|.*_copy_data|index_alloc|size")


def prototype(function: t.Function) -> str:
    parameters = ", ".join(declaration(p.type, p.name) for p in function.parameters)
    return f"{declaration(function.result)} {function_name(function.name)}({parameters})"


def definition(facts: Facts, name: str) -> str:
    """Return a function. It gives back to the arena all that its results cannot point to."""
    function = facts.program.function(name)
    printer = Printer(facts, function.site)
    items = list(t.walk(*function.body))
    allocates = any(isinstance(i, t.Call) and i.kind != "maths" for i in items)
    start = "  context *const c = w->context;\n"
    if name in facts.reached(facts.callees(name))[0] or t.IndirectCall in map(type, items):
        start += "  om2rt_check_stack(w);\n"
    results = [function.result, *(p.type for p in function.parameters if p.type.pointers)]
    numeric = all(_is_numeric(facts, type_) for type_ in results)
    body = function.body
    if allocates and numeric and all(p.type != t.Type("void", 1) for p in function.parameters):
        # A returned expression is a number that has been computed already, or a call.
        start += "  const size_t mark = w->arena_used;\n"
        if not any(isinstance(i, t.Return) and isinstance(i.value, t.Call) for i in items):
            printer.before_return = "w->arena_used = mark; "
    if not any(isinstance(i, t.Call) and i.name.endswith("flexible") for i in items):
        types = {i.name: i.type for i in [*function.parameters, *items] if isinstance(i, t.Declare)}
        printer.releases = lambda loop: _leaves_nothing(facts, types, loop)
    return f"{prototype(function)} {{\n{start}{printer.body(body)}}}\n"


def _is_numeric(facts: Facts, type_: t.Type) -> bool:
    fields = facts.program.types.records.get(type_.base)
    if fields is None:
        return type_.base in _NUMBERS
    return all(_is_numeric(facts, field) for field in fields.values())


def _leaves_nothing(facts: Facts, types: dict[str, t.Type], loop: t.Loop) -> bool:
    """Whether all that a loop allocates in one round is dead in the next."""
    if not any(
        isinstance(item, t.Call) and ("alloc" in item.name or item.kind == "function")
        for item in t.walk(*loop.body)
    ):
        return False

    def lasts(expression: t.Expr, in_place: bool) -> bool:
        if isinstance(expression, t.Call):
            return not expression.name.startswith(("real_", "integer_", "boolean_"))
        if not isinstance(expression, t.Name):
            return True
        type_ = types.get(expression.name, t.Type("box"))
        kept = in_place and type_.base == "array"
        return not (expression.name.startswith("tmp") or kept or _is_numeric(facts, type_))

    for item in t.walk(*loop.body):
        if isinstance(item, t.Assign) and lasts(item.target, False):
            return False
        if isinstance(item, t.Call) and item.kind != "maths":
            if item.name.startswith(("generic", "string_array", "indexed_assign_string")):
                return False
            in_place = bool(_IN_PLACE.match(item.name))
            for argument in item.arguments:
                addressed = isinstance(argument, t.Unary) and argument.op == "&"
                if addressed and lasts(argument.operand, in_place):  # type: ignore[attr-defined]
                    return False
            target = item.arguments[-1]
            if item.name.endswith("copy") and lasts(target, False):
                return False
            if item.name.endswith("copy_data") and lasts(target, True):
                return False
    return True


def records(facts: Facts) -> list[str]:
    """Return the C type of each record."""
    texts = []
    for name, fields in facts.program.types.records.items():
        members = "".join(f" {declaration(kind, field)};" for field, kind in fields.items())
        texts.append(f"typedef struct {{{members} }} {name};")
    return texts


def external_calls(facts: Facts, names: Iterable[str]) -> tuple[list[str], str]:
    """Return the prototypes of the calls of users' C, and a file with those and the users' text.

    Their text gets a file of its own, so that its names and macros meet none of the model's.
    """
    prototypes = []
    definitions = [text for text in records(facts) if text.endswith("_external;")]
    for name in sorted(set(names) - BUILTIN.keys()):
        original = facts.program.prototypes.get(name, "")
        plain = re.sub(r"\(\*.*?\*\)|/\*.*?\*/", "", original)
        found = re.search(rf"extern (.*?){name}\((.*)\);", plain)
        if not found:
            raise unsupported("an external function with no prototype", f"the function {name}")
        result = found[1].strip()
        types = [part.strip() for part in found[2].split(",") if part.strip() not in ("", "void")]
        if not all(re.fullmatch(r"(const |void|char|int|double|size_t|[ *])+", k) for k in types):
            types = [_struct_as_pointer(name, kind) for kind in types]
        parameters = "".join(f", {kind} om2rt_{i}" for i, kind in enumerate(types))
        record = f"record_{result}" if f"record_{result}" in facts.program.types.records else ""
        head = f"{record or result} external_{name}(struct om2rt_work *om2rt_w{parameters})"
        call = f"{name}({', '.join(f'om2rt_{i}' for i in range(len(types)))});"
        declared = plain + "\n" if original.startswith("extern") else ""
        body = "return " * (result != "void") + call
        if record:  # The user's struct has the same members under another name.
            declared = declared.replace(result, record, 1)
            body = (
                f"const __auto_type om2rt_given = {call}\n  {record} om2rt_result;\n"
                "  _Static_assert(sizeof om2rt_given == sizeof om2rt_result, "
                f'"the result of {name} differs from its Modelica record");\n'
                "  memcpy(&om2rt_result, &om2rt_given, sizeof om2rt_result);\n"
                "  return om2rt_result;"
            )
        prototypes.append(head + ";")
        definitions.append(f"{declared}{head} {{\n  om2rt_enter_external(om2rt_w);\n  {body}\n}}\n")
    return prototypes, "\n".join(definitions)


def _struct_as_pointer(name: str, kind: str) -> str:
    if re.fullmatch(r"(const |void|char|int|double|size_t|[ *])+", kind):
        return kind
    if kind.endswith("*"):
        return "void *"
    raise unsupported(f"an argument of the C type {kind}", f"the external function {name}")


def users_text(includes: str) -> str:
    """Return the model's Include annotations without what omc puts around them."""
    return re.sub(r'^#include "openmodelica\.h".*$', "", includes, flags=re.MULTILINE)
