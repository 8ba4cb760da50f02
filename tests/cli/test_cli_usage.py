"""Command lines that are refused before any model is built."""

import importlib.metadata
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from om2rt import Error
from om2rt._cli import COMMANDS, main
from om2rt._description import Storage, Variable
from om2rt._text_values import is_literal, parse_array, parse_scalar


def parameter(type="Real", unit=""):
    return Variable("p", type, "parameter", Storage("held", 0), unit=unit)


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help(command, capsys):
    assert main([command, "--help"]) == 0
    assert capsys.readouterr().out.startswith(f"usage: om2rt {command}")


def test_version(cli):
    assert cli("--version").out == f"om2rt {importlib.metadata.version('om2rt')}\n"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "Give a command"),
        ("simulat M.mo", "Did you mean simulate?"),
        ("simulate", "MODEL"),
        ("simulate M.mo A B", "B is one argument too many"),
        ("simulate M.mo --stp 1", "--stop"),
        ("simulate M.mo --solver rk5", "Did you mean rk4"),
        ("simulate M.mo --step 0", "more than zero"),
        ("simulate M.mo --step 1,5ms", "decimal point"),
        ("simulate M.mo --stop nan", "must be a time"),
        ("simulate M.mo --start -1ms --stop -2ms", "before --start"),
        ("simulate M.mo --tolerance 2", "--tolerance"),
        ("simulate M.mo --set k", "NAME=VALUE"),
        ("simulate M.mo --max-events 1.5", "whole number"),
        ("simulate M.mo --solver rosenbrock --jacobian-every 0", "once"),
        ("simulate M.mo --solver rk4 --fast-states p", "It is for mixed"),
        ("compare M.mo --solvers euler,dasl", "Did you mean dassl"),
        ("compare M.mo --solvers ,", "There is no solver"),
        ("advise M.mo --solvers dassl", "no fixed step"),
        ("build M.mo --keep k", "needs --freeze"),
        ("build M.mo --without hoits", "Did you mean hoist"),
        ("verify Lib", "--references"),
        ("verify Lib --references r -j 0", "from 1 to 1024"),
        ("verify Lib --references r --write --resume", "not allowed"),
    ],
)
def test_wrong_usage(line, message, capsys):
    assert main(line.split()) == 2
    printed = capsys.readouterr()
    assert message in printed.err and printed.out == ""


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("simulate M.mo", "There is no file or folder M.mo"),
        ("simulate M.mo -o r.xlsx", "must end in .csv or .mat"),
        ("simulate M.mo -o no/r.csv", "there is no folder"),
        ("simulate M.mo --plot r.jpg", "must end in .png or .svg"),
        ("simulate M.mo --input absent.csv", "There is no file absent.csv"),
        ("simulate M.mo --input u.csv -o ./u.csv", "would overwrite"),
        ("verify Absent --references .", "om2rt install Absent"),
    ],
)
def test_failures_before_the_work(line, message, capsys, tmp_path):
    (tmp_path / "u.csv").write_text("time,u\n0,1\n")
    assert main(line.split()) == 1
    assert message in capsys.readouterr().err
    assert os.listdir(tmp_path) == ["u.csv"]


@pytest.mark.parametrize(("words", "status"), [(["M.mo"], 1), ([], 2)])
def test_a_failure_is_a_json_document_too(cli, words, status):
    ran = cli("info", *words, "--json", status=status)
    assert ran.err == f"om2rt: {ran.json['error']}\n"


@pytest.mark.parametrize(
    ("text", "variable", "value"),
    [
        (" 1e-3 ", parameter(), 0.001),
        ("700 ms", parameter(unit="s"), 0.7),
        ("2bar", parameter(unit="Pa"), 2e5),
        ("20degC", parameter(unit="K"), 293.15),
        ("5%", parameter(), 0.05),
        ("TRUE", parameter("Boolean"), True),
        ("9007199254740993", parameter("Integer"), 2**53 + 1),
        ('"a\\"b"', parameter("String"), 'a"b'),
        ("C:\\data", parameter("String"), "C:\\data"),
    ],
)
def test_values(text, variable, value):
    assert parse_scalar("p", text, variable) == value


@pytest.mark.parametrize(
    ("text", "variable"),
    [
        ("1,5", parameter()),
        ("1e999", parameter()),
        ("2*3", parameter()),
        ("1Hz", parameter(unit="rad/s")),
        ("1.5", parameter("Integer")),
        ("2", parameter("Boolean")),
    ],
)
def test_bad_values(text, variable):
    with pytest.raises(Error, match=r"^p "):
        parse_scalar("p", text, variable)


@given(st.lists(st.lists(st.integers(-9, 9), min_size=2, max_size=2), min_size=2, max_size=4))
def test_a_matrix_reads_the_same_in_each_notation(rows):
    braces = str(rows).replace("[", "{").replace("]", "}")
    matlab = "[" + "; ".join(f"{a},{b}" for a, b in rows) + "]"
    for text in (str(rows), braces, matlab):
        assert parse_array("p", text, parameter()) == rows
        assert is_literal(text)


@pytest.mark.parametrize("text", ["{1,2", "{1,,2}", "{{1},{1,2}}", "{1}{2}", "{" * 5000])
def test_bad_arrays(text):
    with pytest.raises(Error):
        parse_array("p", text, parameter())
