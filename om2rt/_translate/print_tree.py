"""Prints lowered statements as C that needs only the support library."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from om2rt._translate import runtime_calls
from om2rt._translate import tree as t
from om2rt._translate.builtin_externals import BUILTIN
from om2rt._translate.facts import Facts
from om2rt._translate.graph import HOLE
from om2rt._translate.maths import MATHS
from om2rt._translate.refusal import Unknown, unsupported
from om2rt._translate.spelling import c_constant, c_name, c_string, fill, message_arguments


def function_name(name: str) -> str:
    """Return our name for one of omc's functions."""
    return "f_" + name.removeprefix("omc_").replace("$", "_S_")


def declaration(type_: t.Type, name: str = "") -> str:
    """Return a declarator, or without a name the type as a cast has it."""
    stars = "*" * type_.pointers
    if type_.base == "function":
        result, *parameters = map(declaration, type_.signature)
        return f"{result} ({stars}{name})({', '.join(parameters) or 'void'})"
    length = "" if type_.length is None else f"[{type_.length or ''}]"
    return f"{t.C_TYPES.get(type_.base, type_.base)} {stars}{name}{length}".strip()


def history_call(history: t.History, site: int) -> str:
    """Return the C for an operation on a history, with a hole for each of its arguments."""
    holes, index = ", ".join(HOLE * len(history.arguments)), history.index
    operation = history.operation
    if operation == "delayed":
        return f"om2rt_delayed(w, &c->delay[{index}], {holes})"
    if operation.startswith("transported"):
        return f"om2rt_transported(w, &c->transport[{index}], {operation[-1]}, {holes})"
    area = operation.partition("_")[0]
    if operation == "transport_start":
        return f"om2rt_transport_begin(w, {site}, &c->transport[{index}], {holes})"
    return f"om2rt_{operation}(w, {site}, &c->{area}[{index}], {holes})"


class Printer:
    """Prints one function. A subclass says how slots and events are spelt."""

    def __init__(self, facts: Facts, site: t.Site) -> None:
        self.facts = facts
        self.site = site
        self.literals: dict[str, str] = {}
        self.releases: Callable[[t.Loop], bool] = lambda loop: False
        self.before_return = ""

    def body(self, statements: Sequence[t.Stmt], depth: int = 1) -> str:
        """Return statements, with the constant arrays that they use declared first."""
        try:
            lines = self._lines(statements, depth)
        except (Unknown, IndexError) as error:
            raise unsupported(str(error), str(self.site)) from None
        return "".join(f"{line}\n" for line in [*self.literals.values(), *lines])

    def _lines(self, statements: Sequence[t.Stmt], depth: int) -> list[str]:
        lines: list[str] = []
        indent = "  " * min(depth, 12)
        for statement in statements:
            match statement:
                case t.Block(body):
                    lines += [indent + "{", *self._lines(body, depth + 1), indent + "}"]
                case t.If(condition, then, otherwise):
                    lines += [f"{indent}if ({self.bare(condition)}) {{"]
                    lines += self._lines(then, depth + 1)
                    if otherwise:
                        lines += [indent + "} else {", *self._lines(otherwise, depth + 1)]
                    lines.append(indent + "}")
                case t.Loop(condition, step, body):
                    start, after = "", self.bare(step) if step else ""
                    if self.releases(statement):
                        start, after = (
                            "size_t used = w->arena_used",
                            after + ", " * bool(after) + "w->arena_used = used",
                        )
                    lines += [f"{indent}for ({start}; {self.bare(condition)}; {after}) {{"]
                    lines += [*self._lines(body, depth + 1), indent + "}"]
                case _:
                    lines.append(indent + self._simple(statement))
        return lines

    def _simple(self, statement: t.Stmt) -> str:
        match statement:
            case t.Declare(type_, name, value):
                plain = type_.length is None and (type_.pointers or type_.base in t.SCALARS)
                blank = '""' if type_ == t.Type("string") else "0" if plain else "{0}"
                return f"{declaration(type_, name)} = {self.bare(value) if value else blank};"
            case t.Do(expression):
                return self.bare(expression) + ";"
            case t.Jump(kind, label):
                return f"goto {label};" if label else f"{kind};"
            case t.Label(name):
                return f"{name}:;"
            case t.Return(value):
                return self.before_return + (f"return {self.bare(value)};" if value else "return;")
            case t.Raise(verdict, watched, site, form, arguments):
                if verdict == "fault":
                    call = f"om2rt_throw(w, {self.facts.site(site)}, {message_arguments(form)});"
                else:
                    call = self.facts.announcement(statement, form, watched)
                return fill(call, map(self.operand, arguments))
        raise Unknown(f"a statement of the kind {type(statement).__name__}")

    def bare(self, expression: t.Expr) -> str:
        """Return an expression that stands alone."""
        text = self.operand(expression)
        return text[1:-1] if isinstance(expression, t.Binary | t.Assign | t.Choice) else text

    def operand(self, expression: t.Expr) -> str:
        """Return an expression that is safe inside another."""
        show = self.operand
        match expression:
            case t.Const(value):
                return c_constant(value)
            case t.Name(name) | t.Verbatim(name):
                return name
            case t.Binary(op, left, right):
                return f"({show(left)} {op} {show(right)})"
            case t.Call():
                return self._call(expression)
            case t.Assign(target, value):
                return f"({show(target)} = {show(value)})"
            case t.Unary("&", t.ArrayLiteral() as array):
                return f"((om2rt_array[]){{{self._literal(array)}}})"
            case t.Unary(op, operand):
                return f"({show(operand)}{op[1:]})" if op[0] == "p" else f"({op}{show(operand)})"
            case t.Choice(condition, then, otherwise):
                return f"({show(condition)} ? {show(then)} : {show(otherwise)})"
            case t.Cast(type_, operand):
                return f"(({declaration(type_)}){show(operand)})"
            case t.Member(record, name):
                return f"{show(record)}.{name}"
            case t.Index(array, index):
                return f"{show(array)}[{show(index)}]"
            case t.Divide(left, right, divisor, site):
                place = f"{self.facts.site(site)}, {c_string(divisor[:200])}"
                return f"om2rt_divide(w, {show(left)}, {show(right)}, {place})"
            case t.ArrayLiteral():
                return self._literal(expression)
            case t.FunctionName(name):
                return function_name(name)
            case t.SizeOf(type_):
                return f"sizeof({declaration(type_)})"
            case t.Items(items):
                return "{" + ", ".join(map(show, items)) + "}"
            case t.IndirectCall(function, arguments):
                return f"{show(function)}({', '.join(map(show, arguments))})"
        return self.shared(expression)

    def shared(self, expression: t.Expr) -> str:
        """Return a slot or an event operator."""
        if expression == t.Slot("time"):
            return "w->time"
        if expression == t.Slot("initial"):
            return "(w->phase == OM2RT_INITIAL)"
        if expression == t.Slot("lambda"):
            return "1.0"
        raise Unknown(f"a use of the model's {getattr(expression, 'area', 'events')} in a function")

    def _call(self, call: t.Call) -> str:
        arguments = [self.operand(argument) for argument in call.arguments]
        if call.kind == "runtime":
            return runtime_calls.spell(call.name, arguments) or ""
        if call.kind == "maths":
            name = MATHS[call.name].spelling
        elif call.kind == "function":
            name = function_name(call.name)
        else:
            name = BUILTIN.get(call.name, "external_" + call.name)
            # omc casts the strings for FORTRAN, which may write to them.
            for at, argument in enumerate(call.arguments):
                if isinstance(argument, t.Cast) and argument.type == t.Type("char", 1):
                    arguments[at] = f"(char *)om2rt_string_copy(w, {arguments[at]})"
            arguments.insert(0, "w")
        return f"{name}({', '.join(arguments)})"

    def _literal(self, array: t.ArrayLiteral) -> str:
        name, element = c_name(array.name), t.C_TYPES[array.element]
        values = ", ".join(map(c_constant, array.values)) or "0"
        self.literals[name] = f"  static const {element} {name}[] = {{{values}}};"
        return array_view(name, array.element, array.dims)


def array_view(data: str, element: str, dims: Sequence[int]) -> str:
    """Return an array on elements that exist already."""
    sizes = f"(om2rt_integer[]){{{', '.join(map(str, dims))}}}"
    return f"om2rt_view(w, {data}, sizeof({t.C_TYPES[element]}), {len(dims)}, {sizes})"
