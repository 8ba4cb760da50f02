"""From the text of a scalar Modelica expression to its tree."""

from __future__ import annotations

import math
import re
from typing import NamedTuple

from om2rt._errors import Error
from om2rt._formulas.tree import (
    RELATIONS,
    Call,
    Formula,
    FormulaError,
    Name,
    Number,
    Operation,
    Part,
    Text,
    Truth,
)

LONGEST = 20_000  # characters
MOST_NESTED = 50  # parentheses, calls and if-expressions
DEEPEST = 250  # operations that each wait for the one before

_TOKEN = re.compile(
    r"""(?P<space>\s+|/\*.*?\*/)
      | (?P<number>(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
      | (?P<word>[A-Za-z_][A-Za-z0-9_]*|'(?:[^'\\]|\\.)+')
      | (?P<text>"(?:[^"\\]|\\.)*")
      | (?P<sign><=|>=|==|<>|!=|&&|\|\||\*\*|\.?[-+*/^]|[<>()\[\],.])""",
    re.VERBOSE | re.DOTALL,
)
_KEYWORDS = {"if", "then", "elseif", "else", "and", "or", "not", "true", "false"}
_NOT, _RELATION, _SUM, _PRODUCT, _POWER = 3, 4, 5, 6, 7
_STRENGTHS = {"or": 1, "and": 2, "+": _SUM, "-": _SUM, "*": _PRODUCT, "/": _PRODUCT, "^": _POWER}
_STRENGTHS |= dict.fromkeys(RELATIONS, _RELATION)
_FOREIGN = {"!=": "<>", "&&": "and", "&": "and", "||": "or", "|": "or", "**": "^", "!": "not"}
_FOREIGN |= {"=": "==", "%": "mod(a, b)", "\N{MINUS SIGN}": "-", "\N{MULTIPLICATION SIGN}": "*"}


class _Token(NamedTuple):
    kind: str  # a group of _TOKEN, or "end". A keyword is a "sign".
    text: str
    at: int


def parse(text: object) -> Formula:
    """Return the tree of a formula, or raise an error that points at the column of its fault."""
    if not isinstance(text, str):
        raise Error(f'A formula is text, such as "2*x + 1", not {text!r:.60}.')
    if len(text) > LONGEST:
        problem = f"a formula has at most {LONGEST} characters. Give parts of it names."
        raise FormulaError(problem, text, LONGEST)
    return Formula(text, _Parser(text).whole())


def _tokens(text: str) -> list[_Token]:
    tokens, at = [], 0
    while at < len(text):
        found = _TOKEN.match(text, at)
        word = found[0] if found else text[at]
        if word in _FOREIGN:
            raise FormulaError(f"Modelica has no {word} here. Write {_FOREIGN[word]}.", text, at)
        if not found:
            problem = f"{word!r} cannot be part of a formula. Remove it."
            if word in "'\"":
                problem = "this quotation mark is not closed. Close it."
            elif word == "{":
                problem = "a formula is a scalar. Write one for each element of an array."
            raise FormulaError(problem, text, at)
        kind = "sign" if word in _KEYWORDS else str(found.lastgroup)
        if kind != "space":
            is_elementwise = kind == "sign" and len(word) == 2 and word[0] == "."
            tokens.append(_Token(kind, word[is_elementwise:], at))
        at = found.end()
    return [*tokens, _Token("end", "", len(text))]


class _Parser:
    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens = _tokens(text)[::-1]
        self._nesting = 0
        self._depths: dict[int, int] = {}

    @property
    def _next(self) -> _Token:
        return self._tokens[-1]

    def _error(self, problem: str, at: int | None = None) -> FormulaError:
        return FormulaError(problem, self._text, self._next.at if at is None else at)

    def _lacks(self, wanted: str) -> FormulaError:
        if self._next.kind == "end":
            return self._error(f"the formula ends, and {wanted} must follow.")
        return self._error(f"{wanted} must come here, not {self._next.text[:40]}.")

    def _takes(self, sign: str) -> bool:
        return self._next[:2] == ("sign", sign) and bool(self._tokens.pop())

    def _expect(self, sign: str) -> None:
        if not self._takes(sign):
            raise self._lacks(sign)

    def _checked(self, part: Operation | Call) -> Part:
        depth = 1 + max((self._depths.get(id(own), 0) for own in part.operands), default=0)
        if depth > DEEPEST:
            problem = f"more than {DEEPEST} operations follow each other. Give parts of it names."
            raise self._error(problem, part.at)
        self._depths[id(part)] = depth
        return part

    def whole(self) -> Part:
        if self._next.kind == "end":
            raise self._error("the formula is empty. Write one, such as 2*x + 1.", 0)
        root = self._expression()
        if self._next.text == ",":
            raise self._error("a comma cannot come here. Numbers have a decimal point.")
        if self._next.text == ")":
            raise self._error("this parenthesis closes none. Remove it.")
        if self._next.text:
            raise self._lacks("an operator")
        return root

    # expression: simple | if expression then expression {elseif ... then ...} else expression
    def _expression(self) -> Part:
        self._nesting += 1
        if self._nesting > MOST_NESTED:
            raise self._error(f"this is nested more than {MOST_NESTED} deep. Give parts names.")
        branches: list[tuple[int, Part, Part]] = []
        at = self._next.at
        while self._takes("if") or (branches and self._takes("elseif")):
            condition = self._expression()
            self._expect("then")
            branches.append((at, condition, self._expression()))
            at = self._next.at
            if self._next.text != "elseif":
                self._expect("else")
        part = self._simple(1)
        for at, condition, value in reversed(branches):
            part = self._checked(Operation(at, "if", (condition, value, part)))
        self._nesting -= 1
        return part

    # simple: signed {operator simple}, with operators that bind at least so strongly
    def _simple(self, least: int) -> Part:
        left, last = self._signed(least), 0
        while self._next.kind == "sign" and (own := _STRENGTHS.get(self._next.text, 0)) >= least:
            if own == last == _POWER:
                raise self._error("a^b^c has two meanings. Add parentheses.")
            if own == last == _RELATION:
                raise self._error("comparisons cannot be chained. Join two of them with and.")
            sign, last = self._tokens.pop(), own
            left = self._checked(Operation(sign.at, sign.text, (left, self._simple(own + 1))))
        return left

    # signed: [not | + | -] primary
    def _signed(self, least: int) -> Part:
        sign = self._next
        if sign.kind != "sign" or sign.text not in ("not", "+", "-"):
            return self._primary()
        self._tokens.pop()
        if self._next.text == "not" or (sign.text != "not" and self._next.text in ("+", "-")):
            raise self._lacks("a value")
        if sign.text == "not" and least > _NOT:
            raise self._error("not cannot come here. Put it in parentheses.", sign.at)
        operand = self._simple(_RELATION if sign.text == "not" else max(least, _PRODUCT))
        if sign.text == "+":
            return operand
        return self._checked(Operation(sign.at, sign.text.replace("-", "neg"), (operand,)))

    # primary: number [unit] | text | true | false | ( expression ) | name [( arguments )]
    def _primary(self) -> Part:
        kind, text, at = self._next
        if kind == "word":
            return self._name_or_call()
        if self._takes("("):
            part = self._expression()
            self._expect(")")
            return part
        if text == "if":
            raise self._error("an if-expression inside another needs parentheses. Add them.")
        if kind not in ("number", "text") and text not in ("true", "false"):
            raise self._lacks("a value")
        self._tokens.pop()
        if kind == "text":
            return Text(at, re.sub(r"\\(.)", r"\1", text[1:-1]))
        if kind == "sign":
            return Truth(at, text == "true")
        if not math.isfinite(float(text)):
            raise self._error("this number is too large. The largest is 1.8e308.", at)
        if self._next.kind != "word":
            return Number(at, float(text))
        if not (word := self._next.text).startswith("'"):
            raise self._error(f"an operator must come here. A unit is quoted: {text}'{word:.20}'.")
        return Number(at, float(text), self._tokens.pop().text[1:-1])

    def _name_or_call(self) -> Part:
        at, name = self._next.at, self._name()
        if not self._takes("("):
            return Name(at, name)
        operands: list[Part] = []
        while not self._takes(")"):
            if operands and not self._takes(","):
                raise self._lacks("a comma or )")
            operands.append(self._expression())
        if name == "der" and len(operands) == 1 and isinstance(operands[0], Name):
            return Name(at, f"der({operands[0].name})")
        return self._checked(Call(at, name, tuple(operands)))

    # name: word [[ number {, number} ]] {. name}
    def _name(self) -> str:
        pieces: list[str] = []
        while not pieces or self._takes("."):
            if self._next.kind != "word":
                raise self._lacks("a name")
            pieces.append(self._tokens.pop().text)
            subscripts: list[str] = []
            while self._takes("," if subscripts else "["):
                if not re.fullmatch(r"[0-9]{1,9}", self._next.text):
                    raise self._lacks("a whole number")
                subscripts.append(str(int(self._tokens.pop().text)))
            if subscripts:
                self._expect("]")
                pieces[-1] += f"[{','.join(subscripts)}]"
        return ".".join(pieces)
