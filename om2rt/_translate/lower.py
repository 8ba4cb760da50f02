"""Lowers the statements of omc's C, and replaces its idioms by what they mean.

    static int tmp3 = 0;
    if (!tmp3) { if (!(x < 9)) { FILE_INFO info = {...}; omc_assert_warning(...); tmp3 = 1; } }

becomes

    If(!(x < 9), [Raise("warn", ...)])
"""

from __future__ import annotations

import re

from pycparser import c_ast

from om2rt._translate import tree as t
from om2rt._translate.concealment import MESSAGES
from om2rt._translate.lower_expressions import Expressions, Unit, c_text
from om2rt._translate.lower_types import integer, named_type
from om2rt._translate.refusal import Unknown
from om2rt._translate.request import PREFIX

# By omc's name: the verdict, and the position of the message among the arguments.
_RAISES: dict[str, tuple[t.Verdict, int]] = {
    "omc_assert": ("reject", 2),
    "omc_assert_withEquationIndexes": ("reject", 3),
    "omc_assert_warning": ("warn", 1),
    "omc_assert_warning_withEquationIndexes": ("warn", 2),
    "omc_terminate": ("terminate", 1),
    "throwStreamPrint": ("fault", 1),
    "throwStreamPrintWithEquationIndexes": ("fault", 3),
    "errorStreamPrint": ("fault", 2),
}
_VIOLATED = "The following assertion has been violated"
_CONVERSION = re.compile(r"%([-+ #0]*\d*(?:\.\d+)?)l{0,2}([dieEfgGs%])|%")
_BOOKKEEPING_TYPES = {"DATA", "threadData_t", "JACOBIAN", "RESIDUAL_USERDATA"}
_BOOKKEEPING = re.compile(
    r"equationIndexes\[|data->simulationInfo->(discreteCall|callStatistics)"
    r"|data->modelData->samplesInfo\[i\]\.index"
)
_COUNTERS = ("baseClockIndex", "subClockIndex", "current_index", "start_index")
_LISTS = re.compile(rf"{PREFIX}_\w+|function(ODE|Alg)_system\d+")


class Statements(Expressions):
    """Lowers one function: a Modelica function, or else one that holds equations."""

    def __init__(self, unit: Unit, site: t.Site, *, is_function: bool = False) -> None:
        super().__init__(unit, site)
        self._is_function = is_function
        self._in_when = 0
        self._once_flags: set[str] = set()
        self._position = site

    def function(self, node: c_ast.FuncDef) -> t.Function:
        """Lower a Modelica function or a helper. The first parameter is always `w`."""
        declarator = node.decl.type
        parameters = [
            t.Declare(self.unit.types.lower(parameter), self.local(parameter.name))
            for parameter in (declarator.args.params if declarator.args else [])
        ]
        if not parameters or parameters[0].name != "w":
            parameters.insert(0, t.Declare(t.Type("work", 1), "w"))
        result = self.unit.types.lower(declarator.type)
        return t.Function(node.decl.name, self.site, result, parameters, self.body(node.body))

    def body(self, node: c_ast.Node | None) -> list[t.Stmt]:
        """Lower a statement or the statements of a block."""
        if node is None:
            return []
        items = (node.block_items or []) if isinstance(node, c_ast.Compound) else [node]
        return [lowered for item in items for lowered in self._statement(item)]

    def _statement(self, node: c_ast.Node) -> list[t.Stmt]:
        if isinstance(node, c_ast.Decl):
            return self._declaration(node)
        if isinstance(node, c_ast.EmptyStatement):
            return []
        if isinstance(node, c_ast.Compound):
            body = self.body(node)
            return [t.Block(body)] if any(isinstance(s, t.Declare) for s in body) else body
        if isinstance(node, c_ast.If):
            return self._if(node)
        if isinstance(node, c_ast.For | c_ast.While):
            return self._loop(node)
        if isinstance(node, c_ast.Switch):
            return self._switch(node)
        if isinstance(node, c_ast.Break | c_ast.Continue):
            return [t.Jump("break" if isinstance(node, c_ast.Break) else "continue")]
        if isinstance(node, c_ast.Goto):
            return [t.Jump("goto", node.name)]
        if isinstance(node, c_ast.Label):
            return [t.Label(node.name), *self._statement(node.stmt)]
        if isinstance(node, c_ast.Return):
            value = self.lower(node.expr) if node.expr else None
            return [t.Return(value)] if self._is_function else []
        if isinstance(node, c_ast.FuncCall) and isinstance(node.name, c_ast.ID):
            return self._call(node)
        return self._expression(node)

    def _declaration(self, node: c_ast.Decl) -> list[t.Stmt]:
        name, kind = node.name, named_type(node)
        if name == "eqFunctions":
            return [t.Run(item.name) for item in node.init.exprs]
        if kind == "FILE_INFO":
            file, line = self.text(node.init.exprs[0]), integer(node.init.exprs[1])
            self._position = t.Site(self.site.subject, file, line) if file else self.site
            return []
        if not self._is_function:
            if kind in _BOOKKEEPING_TYPES or name in ("equationIndexes", "index"):
                return []
            if name in _COUNTERS or (name == "i" and kind == "long"):
                self.constants[name] = t.Const(integer(node.init) if node.init else 0)
                return []
        if "static" in node.storage and kind == "int":
            self._once_flags.add(name)  # The context has a flag for each warning instead.
            self.constants[name] = t.Const(0)
            return []
        if name == "assert_cond" or ("static" in node.storage and kind == "char"):
            self.constants[name] = self.lower(node.init)
            return []
        value = self.lower(node.init) if node.init else None
        self.constants.pop(name, None)
        return [t.Declare(self.unit.types.lower(node), self.local(name), value)]

    def _expression(self, node: c_ast.Node) -> list[t.Stmt]:
        target = node.lvalue if isinstance(node, c_ast.Assignment) else getattr(node, "expr", None)
        if isinstance(target, c_ast.ID) and target.name in self._once_flags:
            return []
        if isinstance(target, c_ast.ID) and target.name in self.constants:
            if isinstance(node, c_ast.Assignment):
                self.constants[target.name] = self.lower(node.rvalue)
            else:
                self.constants[target.name] = t.Const(self._counter(target.name) + 1)
            return []
        is_part = isinstance(target, c_ast.StructRef | c_ast.ArrayRef)
        if is_part and _BOOKKEEPING.match(c_text(target)):
            return []
        lowered = self.lower(node)
        if lowered == t.Assign(t.Slot("iterate"), t.Const(0)):
            return []
        return [t.Do(lowered)]

    def _if(self, node: c_ast.If) -> list[t.Stmt]:
        if isinstance(node.cond, c_ast.StructRef) and node.cond.field.name == "evalSelection":
            return []  # The loop over `eqFunctions`, whose declaration already ran them.
        if power := self._power(node):
            return [power]
        condition = self.lower(node.cond)
        if isinstance(condition, t.Const):
            chosen = node.iftrue if condition.value else node.iffalse
            return self._statement(chosen) if chosen else []
        when = not self._is_function and t.only_at_events(condition)
        self._in_when += when
        then = self.body(node.iftrue)
        self._in_when -= when
        return [t.If(condition, then, self.body(node.iffalse))]

    def _switch(self, node: c_ast.Switch) -> list[t.Stmt]:
        """Lower the choice of an element from an array constructor."""
        subject, chain = self.lower(node.cond), list[t.Stmt]()
        for case in reversed(node.stmt.block_items):
            body = self.body(c_ast.Compound(case.stmts))
            while body and isinstance(body[-1], t.Block):
                body = body[:-1] + body[-1].body
            if body[-1:] == [t.Jump("break")]:
                body.pop()
            elif chain:
                raise Unknown("a case that runs on into the next")
            if isinstance(case, c_ast.Case):
                body = [t.If(t.Binary("==", subject, self.lower(case.expr)), body, chain)]
            chain = body
        return chain

    def _power(self, node: c_ast.If) -> t.Stmt | None:
        """Recognise the forty lines with which omc takes odd roots of negative numbers."""
        first = getattr(node.iftrue, "block_items", None) or [None]
        plain = getattr(node.iffalse, "block_items", None) or [None]
        if _assigned_call(first[0]) != "modf" or _assigned_call(plain[0]) != "pow":
            return None
        operands = [self.lower(operand) for operand in plain[0].rvalue.args.exprs]
        return t.Do(t.Assign(self.lower(plain[0].lvalue), t.Call("maths", "power", operands)))

    def _loop(self, node: c_ast.For | c_ast.While) -> list[t.Stmt]:
        if isinstance(node, c_ast.While):
            return [t.Loop(self.lower(node.cond), None, self.body(node.stmt))]
        first = (getattr(node.stmt, "block_items", None) or [None])[0]
        if isinstance(first, c_ast.FuncCall) and c_text(first.name) == "eqFunctions[id]":
            return []
        if isinstance(first, c_ast.If) and c_text(first.cond).startswith("isinf(xloc[i])"):
            return []  # The loop solvers never try a value that is not finite.
        starts = node.init.decls if isinstance(node.init, c_ast.DeclList) else [node.init]
        start = [statement for item in starts for statement in self.body(item)]
        condition = self.lower(node.cond) if node.cond else t.Const(1)
        step = self.lower(node.next) if node.next else None
        return [t.Block([*start, t.Loop(condition, step, self.body(node.stmt))])]

    def _call(self, node: c_ast.FuncCall) -> list[t.Stmt]:
        name: str = node.name.name
        given = node.args.exprs if node.args else []
        if name in _RAISES:
            return self._raise(name, given)
        if name == "MMC_THROW_INTERNAL":
            text = "the ranges of a reduction differ in length"
            return [t.Raise("fault", False, self.site, text, [])]
        if not self._is_function and _LISTS.fullmatch(name) and name in self.unit.source.functions:
            return [t.Run(name)]
        if name == "copy_real_array_data_mem":
            return self._reinit_array(*map(self.lower, given))
        if name == "assertStreamPrint":
            failure = self._raise("throwStreamPrint", given[1:])
            return [t.If(t.Unary("!", self.lower(given[1])), failure, [])]
        return [t.Do(self.lower(node))]

    def _reinit_array(self, values: t.Expr, target: t.Expr) -> list[t.Stmt]:
        match target:
            case t.Unary("&", t.Slot("real", first, _, None)):
                return [
                    t.Do(
                        t.Assign(
                            t.Slot("real", first + i),
                            t.Call("runtime", "real_get", [values, t.Const(i)]),
                        )
                    )
                    for i in range(self.unit.init.extent("real", first))
                ]
        raise Unknown("a copy of an array to the model's variables")

    def _raise(self, name: str, given: list[c_ast.Node]) -> list[t.Stmt]:
        verdict, position = _RAISES[name]
        message, rest = self.lower(given[position]), given[position + 1 :]
        if rest and isinstance(message, t.Const):
            form = str(message.value)
            if form.startswith(_VIOLATED) and len(rest) == 2:
                return []  # only a heading for the message that follows
            form, rest = _reword(form, rest)
            form, arguments = _checked_format(form, [self.lower(item) for item in rest])
        else:
            form, arguments = "%s", [message]
        site, self._position = self._position, self.site
        if verdict == "reject" and (self._is_function or self.in_loop_equations):
            verdict = "fault"
        watched = verdict != "fault" and not self._is_function and not self._in_when
        if self.unit.conceals:
            form, arguments = MESSAGES[verdict], []
        return [t.Raise(verdict, watched, site, form, arguments)]


def _assigned_call(node: c_ast.Node | None) -> str:
    if isinstance(node, c_ast.Assignment) and isinstance(node.rvalue, c_ast.FuncCall):
        return str(getattr(node.rvalue.name, "name", ""))
    return ""


def _reword(form: str, rest: list[c_ast.Node]) -> tuple[str, list[c_ast.Node]]:
    """Drop from a message what om2rt says itself, and what speaks of omc's C."""
    if form.startswith(_VIOLATED) and len(rest) == 4:
        return "%s; the condition is %s", [rest[3], rest[2]]
    if form.startswith("%s:%d: Invalid root"):
        return "(%g)^(%g) has no finite real value", rest[2:]
    if form == "Division by zero %s in function context":
        return "division by zero in %s", rest
    return form.removeprefix("Model error: "), rest


def _checked_format(form: str, given: list[t.Expr]) -> tuple[str, list[t.Expr]]:
    """Return a format whose conversions are sure to fit their arguments.

    omc pastes Modelica text into formats, so a stray % may be a user's.
    """
    arguments: list[t.Expr] = []
    conversions = [m for m in _CONVERSION.finditer(form) if m[2] and m[2] != "%"]
    real = {match.start() for match in conversions[len(conversions) - len(given) :]}
    if len(conversions) < len(given):
        raise Unknown(f"the message {form[:80]}")

    def convert(match: re.Match[str]) -> str:
        if match.start() not in real:
            return "%%" if match[2] in (None, "%") else "%" + match[0]
        argument = given[len(arguments)]
        if match[2] == "s":
            arguments.append(argument)
            return "%s"
        whole = match[2] in "di"
        arguments.append(t.Cast(t.Type("integer" if whole else "real"), argument))
        return f"%{match[1]}{'lld' if whole else match[2]}"

    return _CONVERSION.sub(convert, form), arguments
