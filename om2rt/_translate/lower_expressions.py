"""Lowers the expressions of omc's C.

    relationhysteresis(data, &tmp1, S$real$0, 0.1, 1.0, 0.1, 7, Less, LessZC)

becomes

    Assign(tmp1, Relation("<", Slot("real", 0), 0.1, nominal, Slot("relation", 7)))
"""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, field

from pycparser import c_ast, c_generator

from om2rt._translate import runtime_calls
from om2rt._translate import tree as t
from om2rt._translate.c_source import Source
from om2rt._translate.concealment import DIVISOR
from om2rt._translate.init_file import InitFile
from om2rt._translate.lower_types import Types, integer, named_type, number
from om2rt._translate.maths import MATHS
from om2rt._translate.refusal import Unknown

_COMPARISONS = {"Less": "<", "LessEq": "<=", "Greater": ">", "GreaterEq": ">="}
_ROUNDINGS = {"_event_floor": "floor", "_event_ceil": "ceil", "_event_integer": "floor"}
_NAMED_NUMBERS = {"DBL_MAX": 1.7976931348623157e308, "INFINITY": math.inf, "NAN": math.nan}
_INFO = "data->simulationInfo->"
_SUB_CLOCK = _INFO + "baseClocks[baseClockIndex].subClocks[subClockIndex].stats."
_ARRAY_VIEW = re.compile(r"(real|integer|boolean|string)_array_create")


@dataclass
class Unit:
    """What all functions of one model share while they are lowered."""

    source: Source
    init: InitFile
    types: Types
    counts: dict[str, int]  # by area, for those that the init file does not list
    externals: frozenset[str]
    conceals: bool = False
    sub_clocks: dict[tuple[int, int], int] = field(default_factory=dict)
    literals: dict[str, t.Expr] = field(default_factory=dict)


def c_text(node: c_ast.Node) -> str:
    """Return a C expression as text."""
    return str(c_generator.CGenerator().visit(node))


class Expressions:
    """Lowers the expressions of one function."""

    def __init__(self, unit: Unit, site: t.Site) -> None:
        self.unit = unit
        self.site = site
        self.locals: set[str] = set()
        self.constants: dict[str, t.Expr] = {}  # locals that never change, and loop counters
        self.in_loop_equations = False  # xloc and res are the unknowns and the residuals

    def local(self, name: str) -> str:
        """Declare a local variable, and return the name that it has from now on."""
        self.locals.add(name)
        return _local_name(name)

    def lower(self, node: c_ast.Node) -> t.Expr:
        """Return an expression in the project's own form."""
        method = getattr(self, "_" + type(node).__name__, None)
        if method is None:
            raise Unknown(f"the C expression {c_text(node)[:80]}")
        lowered: t.Expr = method(node)
        return lowered

    def text(self, node: c_ast.Node) -> str:
        """Return the value of a string constant."""
        value = self.lower(node)
        if not (isinstance(value, t.Const) and isinstance(value.value, str)):
            raise Unknown(f"the message {c_text(node)[:80]}")
        return value.value

    def indexed(self, area: str, index: t.Expr) -> t.Slot:
        """Return a slot of an area whose size omc states."""
        count = self.unit.counts[area]
        if not isinstance(index, t.Const):
            return t.Slot(area, 0, count, index)
        if not 0 <= int(index.value) < count:
            raise Unknown(f"{area} number {index.value} of {count}")
        return t.Slot(area, int(index.value))

    def _Constant(self, node: c_ast.Constant) -> t.Expr:
        return t.Verbatim(node.value) if node.type == "char" else t.Const(number(node))

    def _ID(self, node: c_ast.ID) -> t.Expr:
        name: str = node.name
        if name.startswith("S$"):
            _, area, index = name.split("$")
            return self._slot(area, int(index))
        if name in self.constants:
            return self.constants[name]
        if name in self.locals or name == "threadData":
            return t.Name(_local_name(name))
        if name.startswith("T$"):
            return t.Const(self.unit.source.string(name))
        if name.startswith("A$"):
            _, type_, kind, index, attribute = name.split("$")
            owner = self._slot(type_ + ("_parameter" if kind == "Parameter" else ""), int(index))
            return t.Slot(f"{owner.area}_{attribute}", owner.index)
        if name in self.unit.source.functions:
            return t.FunctionName(name)
        if name in _NAMED_NUMBERS:
            return t.Const(_NAMED_NUMBERS[name])
        if name in ("mmc_emptystring", "mmc_string_uninitialized"):
            return t.Const("")
        return self._literal(name)

    def _slot(self, area: str, index: int) -> t.Slot:
        if area in self.unit.counts:
            return self.indexed(area, t.Const(index))
        listed = area not in ("time", "lambda") and not area.startswith("jacobian")
        if listed and (area.removesuffix("_pre"), index) not in self.unit.init.stored:
            raise Unknown(f"{area} number {index}, which the init file does not list")
        return t.Slot(area, index)

    def _literal(self, name: str) -> t.Expr:
        if name not in self.unit.literals:
            self.unit.literals[name] = self._read_literal(name)
        return self.unit.literals[name]

    def _global(self, name: str) -> c_ast.Decl:
        text = self.unit.source.declarations.get(name)
        declaration = self.unit.source.parse(text) if text else None
        if not isinstance(declaration, c_ast.Decl) or declaration.init is None:
            raise Unknown(f"the name {name}")
        return declaration

    def _read_literal(self, name: str) -> t.Expr:
        declaration = self._global(name)
        kind = named_type(declaration)
        if kind in ("char", "double"):
            return self.lower(declaration.init)
        if kind == "void":
            tag, items = declaration.init.exprs
            fields = [self.lower(item) for item in items.exprs]
            return t.Call("runtime", f"mmc_mk_box{len(fields)}", [self.lower(tag), *fields])
        if self.unit.types.lower(declaration).base != "array":
            raise Unknown(f"the constant {name}")
        dims = tuple(map(integer, self._global(name + "_dims").init.exprs))
        element = "real" if kind == "base_array_t" else kind.removesuffix("_array")
        data = self._global(name + "_data").init.exprs if math.prod(dims) else []
        values = [item.value for item in map(self.lower, data) if isinstance(item, t.Const)]
        if len(values) != math.prod(dims):
            raise Unknown(f"the constant array {name}")
        return t.ArrayLiteral(name.lstrip("_").lower(), element, dims, tuple(values))

    def _UnaryOp(self, node: c_ast.UnaryOp) -> t.Expr:
        if node.op == "sizeof":
            return t.SizeOf(self.unit.types.lower(node.expr))
        if node.op == "&" and isinstance(node.expr, c_ast.ID) and node.expr.name.endswith("__desc"):
            return t.Const(0)  # A boxed record's description is only for printing it.
        operand = self.lower(node.expr)
        if node.op == "+":
            return operand
        if isinstance(operand, t.Const) and not isinstance(operand.value, str):
            if node.op == "-":
                return t.Const(-operand.value)
            if node.op == "!":
                return t.Const(int(not operand.value))
        return t.Unary(node.op, operand)

    def _BinaryOp(self, node: c_ast.BinaryOp) -> t.Expr:
        left, right = self.lower(node.left), self.lower(node.right)
        match node.op, left, right:
            case "&&", t.Slot("boolean") as now, t.Unary("!", t.Slot("boolean_pre") as before):
                if now.index == before.index and now.offset == before.offset:
                    return t.Edge(now, before)
            case "==" | "!=", t.Member(array, "dims"), t.Const(0):
                return t.Binary(node.op, t.Member(array, "ndims"), right)
            case "/", t.Slot("latch"), t.Slot("latch"):
                return left  # omc keeps both operands of div and mod; here it is their quotient.
            case "+" | "-" | "*" | "==", t.Const(int(a)), t.Const(int(b)):
                value = {"+": a + b, "-": a - b, "*": a * b, "==": int(a == b)}[node.op]
                if abs(value) < 2**63:
                    return t.Const(value)
        return t.Binary(node.op, left, right)

    def _TernaryOp(self, node: c_ast.TernaryOp) -> t.Expr:
        return t.Choice(self.lower(node.cond), self.lower(node.iftrue), self.lower(node.iffalse))

    def _ExprList(self, node: c_ast.ExprList) -> t.Expr:
        result = self.lower(node.exprs[0])
        for item in node.exprs[1:]:
            result = t.Binary(",", result, self.lower(item))
        return result

    def _InitList(self, node: c_ast.InitList) -> t.Expr:
        return t.Items([self.lower(item) for item in node.exprs])

    def _Cast(self, node: c_ast.Cast) -> t.Expr:
        type_, operand = self.unit.types.lower(node.to_type), self.lower(node.expr)
        if isinstance(operand, t.Const) and not type_.pointers:
            value = operand.value
            if isinstance(value, str) or (type_.base == "integer" and isinstance(value, int)):
                return operand
            if type_.base == "real":
                return t.Const(float(value))
        if isinstance(operand, t.Unary) and isinstance(operand.operand, t.Slot) and type_.pointers:
            return operand
        return t.Cast(type_, operand)

    def _Assignment(self, node: c_ast.Assignment) -> t.Expr:
        target, value = self.lower(node.lvalue), self.lower(node.rvalue)
        if isinstance(target, t.Member) and target.name == "dims" and value == t.Const(0):
            target = t.Member(target.record, "ndims")
        if isinstance(target, t.Const):
            raise Unknown(f"an assignment to {c_text(node.lvalue)[:80]}")
        return t.Assign(target, value if node.op == "=" else t.Binary(node.op[:-1], target, value))

    def _StructRef(self, node: c_ast.StructRef) -> t.Expr:
        root = node
        while isinstance(root, c_ast.StructRef | c_ast.ArrayRef):
            root = root.name
        if isinstance(root, c_ast.ID) and root.name == "data" and "data" not in self.locals:
            return self._shared(c_text(node))
        record = self.lower(node.name)
        name = "dims" if node.field.name == "dim_size" else node.field.name
        return t.Member(t.Unary("*", record) if node.type == "->" else record, name)

    def _shared(self, path: str) -> t.Expr:
        """Lower the rest of omc's shared state, which the shorthand does not cover."""
        if path == _INFO + "needToIterate":
            return t.Slot("iterate")
        if path == _INFO + "noThrowAsserts":
            return t.Const(0)
        if path in (_SUB_CLOCK + "count", _SUB_CLOCK + "previousInterval"):
            clock = (self._counter("baseClockIndex"), self._counter("subClockIndex"))
            area = "tick_count" if path.endswith("count") else "tick_interval"
            return t.Slot(area, self.unit.sub_clocks[clock])
        if path == _INFO + "discreteCall":
            return t.Const(1)  # It only guards a `when`, whose edge says the same.
        if found := re.fullmatch(r".*baseClocks\[\w+\]\.(interval|\w+Counter|resolution)", path):
            area = {"intervalCounter": "counter"}.get(found[1], found[1])
            return t.Slot("clock_" + area, self._counter("base_idx"))
        if found := re.fullmatch(r"data->modelData->samplesInfo\[i\]\.(start|interval)", path):
            index = self.indexed("sample", t.Const(self._counter("i"))).index
            return t.Slot("sample_" + found[1], index)
        raise Unknown(f"the use of {path[:120]}")

    def _counter(self, name: str) -> int:
        value = self.constants.get(name)
        if not isinstance(value, t.Const):
            raise Unknown(f"the use of {name}")
        return int(value.value)

    def _ArrayRef(self, node: c_ast.ArrayRef) -> t.Expr:
        name = node.name.name if isinstance(node.name, c_ast.ID) else ""
        index = self.lower(node.subscript)
        if name == "mmc_strings_len1":
            return t.Const(chr(integer(node.subscript)))
        if name == "gout":
            return self.indexed("crossing", index)
        if self.in_loop_equations and name in ("xloc", "res"):
            return t.Slot("unknown" if name == "xloc" else "residual", integer(node.subscript))
        if isinstance(node.name, c_ast.StructRef):
            area = {"mathEventsValuePre": "latch", "storedRelations": "relation"}.get(
                node.name.field.name
            )
            if area:
                return self.indexed(area, index)
        array = self.lower(node.name)
        if isinstance(array, t.Unary) and array.op == "&" and isinstance(array.operand, t.Slot):
            return self._element(array.operand, index)
        return t.Index(array, index)

    def _element(self, first: t.Slot, index: t.Expr) -> t.Slot:
        if first.offset is not None:
            return t.Slot(first.area, first.index, first.extent, t.Binary("+", first.offset, index))
        if (first.area.removesuffix("_pre"), first.index) not in self.unit.init.stored:
            raise Unknown(f"a subscript on {first.area} number {first.index}")
        extent = self.unit.init.extent(first.area, first.index)
        if isinstance(index, t.Const) and 0 <= int(index.value) < extent:
            return t.Slot(first.area, first.index + int(index.value))
        return t.Slot(first.area, first.index, extent, index)

    def _FuncCall(self, node: c_ast.FuncCall) -> t.Expr:
        given = node.args.exprs if node.args else []
        if isinstance(node.name, c_ast.StructRef) and runtime_calls.knows(c_text(node.name)):
            return t.Call("runtime", c_text(node.name), [self.lower(a) for a in given])
        if not isinstance(node.name, c_ast.ID):
            return t.IndirectCall(self.lower(node.name), [self.lower(a) for a in given])
        name: str = node.name.name
        source = self.unit.source
        if name not in source.functions and (special := self._operator(name, given)):
            return special
        if name in source.functions:
            kind = "function"
        elif name in MATHS and len(given) == MATHS[name].arity:
            kind = "maths"
        elif name in self.unit.externals or "extern" in source.declarations.get(name, ""):
            kind = "external"
        elif runtime_calls.knows(name):
            kind = "runtime"
        else:
            raise Unknown(f"a call of {name}")
        arguments = [self.lower(a) for a in given]
        if kind == "function" and "threadData_t" not in source.functions[name].partition("{")[0]:
            arguments.insert(0, t.Name("w"))  # Here, even a record's copy can fail.
        if _ARRAY_VIEW.fullmatch(name):
            arguments[1] = self._view(arguments[1], arguments[3:])
        return t.Call(kind, name, arguments)  # type: ignore[arg-type]

    def _view(self, first: t.Expr, dims: list[t.Expr]) -> t.Expr:
        """Give the first element of an array in the context the extent of the array."""
        match first:
            case t.Unary("&", t.Slot(area, index, _, None)):
                sizes = [int(size.value) for size in dims if isinstance(size, t.Const)]
                if len(sizes) < len(dims):
                    raise Unknown("an array of variables whose size is not a constant")
                extent = math.prod(sizes)
                self._slot(area, index + max(extent, 1) - 1)
                return t.Unary("&", t.Slot(area, index, max(extent, 1), t.Const(0)))
        return first

    def _operator(self, name: str, given: list[c_ast.Node]) -> t.Expr | None:
        """Lower a macro or runtime function that stands for one of Modelica's operators."""

        def operands(*positions: int) -> list[t.Expr]:
            return [self.lower(given[position]) for position in positions]

        if name in ("DIVISION", "DIVISION_SIM", "DIVISIONNOTIME"):
            left, right = operands(0, 1)
            divisor = DIVISOR if self.unit.conceals else self.text(given[2])
            return t.Divide(left, right, divisor, self.site)
        if name in _COMPARISONS:
            return t.Binary(_COMPARISONS[name], *operands(0, 1))
        if name.endswith("ZC") and name[:-2] in _COMPARISONS:
            left, right, first, second, slot = operands(0, 1, 2, 3, 4)
            assert isinstance(slot, t.Slot)
            nominal = _larger(first, second)
            return t.Relation(_COMPARISONS[name[:-2]], left, right, nominal, slot, True)
        if name == "relationhysteresis":
            left, right, first, second, index = operands(2, 3, 4, 5, 6)
            op, slot = _COMPARISONS[given[7].name], self.indexed("relation", index)
            relation = t.Relation(op, left, right, _larger(first, second), slot, False)
            return t.Assign(self.lower(given[1].expr), relation)
        if name.startswith("_event_"):
            return self._event(name, operands(*range(2 if name in _ROUNDINGS else 3)))
        if name in ("initial", "terminal"):
            return t.Slot(name)
        if name == "homotopyParameter":
            return t.Slot("lambda")
        if name == "homotopy":
            actual, simplified = operands(0, 1)
            blend = t.Call("maths", "blend", [actual, simplified, t.Slot("lambda")])
            return t.Choice(t.Binary("==", t.Slot("lambda"), t.Const(1.0)), actual, blend)
        if name in ("noEvent", "smooth"):
            return self.lower(given[-1])
        if name == "put_real_element" and c_text(given[2]).startswith("&A$"):
            return t.Assign(self.lower(given[2].expr), self.lower(given[0]))
        if name == "real_get" and c_text(given[0]).startswith("A$"):
            return self.lower(given[0])
        if name == "fputs":
            return t.Call("external", "ModelicaInternal_print", [*operands(0), t.Const("")])
        if name == "handleBaseClock":
            return t.Assign(self.indexed("clock_fired", self.lower(given[2])), t.Const(1))
        return self._history(name, given)

    def _event(self, name: str, operands: list[t.Expr]) -> t.Expr:
        slot = self.indexed("latch", operands[-1])
        if name in _ROUNDINGS:
            latch = t.Latch(_ROUNDINGS[name], operands[0], slot)
            return t.Cast(t.Type("integer"), latch) if name == "_event_integer" else latch
        left, right = operands[:2]
        quotient = t.Divide(
            t.Cast(t.Type("real"), left),
            right,
            DIVISOR if self.unit.conceals else "the second argument",
            self.site,
        )
        if name.startswith("_event_div"):
            result: t.Expr = t.Latch("trunc", quotient, slot)
        elif name.startswith("_event_mod"):
            result = t.Binary("-", left, t.Binary("*", t.Latch("floor", quotient, slot), right))
        else:
            raise Unknown(f"a call of {name}")
        return t.Cast(t.Type("integer"), result) if name.endswith("integer") else result

    def _history(self, name: str, given: list[c_ast.Node]) -> t.Expr | None:
        if name not in _HISTORY:
            return None
        operation, area, positions = _HISTORY[name]
        index = self.indexed(area, self.lower(given[2])).index
        arguments = [self.lower(given[position]) for position in positions]
        result: t.Expr = t.History(operation, index, arguments)
        if name == "spatialDistribution" and len(given) > 7 and self.lower(given[7]) != t.Const(0):
            far = t.Assign(self.lower(given[7].expr), t.History("transported_1", index, arguments))
            result = t.Binary(",", far, result)
        return result


# By omc's name: the operation, its kind of history, and which arguments it takes.
_HISTORY = {
    "delayImpl": ("delayed", "delay", (3, 4)),
    "storeDelayedExpression": ("delay_store", "delay", (3, 4, 5)),
    "spatialDistribution": ("transported_0", "transport", (3, 4, 5, 6)),
    "storeSpatialDistribution": ("transport_store", "transport", (3, 4, 5, 6)),
    "initSpatialDistribution": ("transport_start", "transport", (3, 4)),
}


def _larger(first: t.Expr, second: t.Expr) -> t.Expr:
    return t.Call("maths", "fmax", [t.Call("maths", "fabs", [size]) for size in (first, second)])


def _local_name(name: str) -> str:
    """Keep omc's locals clear of the names that the emitted C uses."""
    if name in ("threadData", "thData"):
        return "w"
    return name if name.startswith(("_", "tmp")) else name.replace("$", "_") + "_"
