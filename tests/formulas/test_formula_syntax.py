"""Reading formulas, and their values on arrays."""

import math
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from om2rt._formulas.arrays import evaluate
from om2rt._formulas.parser import DEEPEST, LONGEST, MOST_NESTED, parse
from om2rt._formulas.tree import FormulaError

VALUES = {"x": 3.0, "a.b[1,2].c": 5.0, "der(x)": 7.0, "'odd name'": 11.0, "on": True}


def value(text, **functions):
    return evaluate(parse(text), VALUES.__getitem__, functions)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 + 2*3 - 4/8", 6.5),
        ("-x^2", -9),
        ("2^-1 * 3", 1.5),
        ("8/2/2 - 1 - 1", 0),
        ("8/-2/2", -2),
        ("x .* 2. + .5e1", 11),
        ("a.b[1, 2].c + der(x) + 'odd name'", 23),
        ("not x > 4 and on or false", 1),
        ("if x < 1 then 1 elseif x < 4 then 2 else 3", 2),
        ("if x < 1 then 1 else if x < 2 then 2 else 3 + 1", 4),
        ("if on then if x > 5 then 1 else 2 else 3", 2),
        ("mod(-3, 1.4) /* the examples of the specification */", 1.2),
        ("rem(-3, 1.4) + div(-7, 2) + integer(-1.5)", -5.2),
        ("atan2(1, 1) - pi/4 + Modelica.Math.cos(0)", 1),
        ("72'km/h' + 2 'bar' + 20'degC'", 20 + 2e5 + 293.15),
        ("60'rpm'", 2 * math.pi),
    ],
)
def test_values(text, expected):
    assert value(text) == pytest.approx(expected, rel=1e-14, abs=1e-15)


def test_arrays_and_added_functions():
    x = np.array([-1.0, 4.0])
    formula = parse("max(if x > 0 then sqrt(x) else 0) + max(x, 0)")
    assert formula.names() == ["x"]
    assert evaluate(formula, {"x": x}.__getitem__, {"max": lambda y: y.max()}).tolist() == [2, 6]


@pytest.mark.parametrize(
    ("text", "column", "words"),
    [
        ("", 1, "empty"),
        ("1 +", 4, "a value must follow"),
        ("(1 + 2", 7, ") must follow"),
        ("1 + 2)", 6, "closes none"),
        ("2 * y", 5, "no variable y"),
        ("sine(x)", 1, "Did you mean sin"),
        ("1 + sin(x, 2)", 5, "1 argument"),
        ("x ** 2", 3, "Write ^"),
        ("x != 2", 3, "Write <>"),
        ("1,5", 2, "decimal point"),
        ("2^3^4", 4, "parentheses"),
        ("1 < x < 4", 7, "chained"),
        ("2 * if on then 1 else 2", 5, "parentheses"),
        ("if on then 1", 13, "else"),
        ("3 bar", 3, "3'bar'"),
        ("1 + 3'furlongz'", 5, "no unit"),
        ("a[i]", 3, "whole number"),
        ("1e999", 1, "too large"),
        ('__import__("os")', 1, "no function"),
        ("(" * 51 + "1" + ")" * 51, MOST_NESTED + 1, "nested"),
        ("1" + "+1" * 300, 2 * DEEPEST + 2, "operations"),
        (" " * LONGEST + "1", LONGEST + 1, "characters"),
    ],
    ids=lambda item: str(item)[:20],
)
def test_errors_point_at_the_column(text, column, words):
    with pytest.raises(FormulaError) as caught:
        value(text)
    assert caught.value.column == column
    assert words in str(caught.value)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_the_caret_stands_under_the_fault():
    with pytest.raises(FormulaError) as caught:
        value("x + " * 40 + "? + x")
    _, line, caret = str(caught.value).splitlines()
    assert line[caret.index("^")] == "?"


def test_the_limits_themselves_are_allowed():
    assert value("1" + "+1" * DEEPEST) == DEEPEST + 1
    assert value("1 or 1 and not 1 < 1 + -(" * 30 + "1" + ")" * 30) == 1
    assert value("abs(" * (MOST_NESTED - 1) + "-2" + ")" * (MOST_NESTED - 1)) == 2


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"x1()+-*^<,.['\" ", "if ", " then ", " else ", "not ", "min"])))
def test_any_text_has_a_value_or_a_column(pieces):
    text = "".join(pieces)
    try:
        assert isinstance(value(text), float)
    except FormulaError as error:
        assert 1 <= error.column <= len(text) + 1
