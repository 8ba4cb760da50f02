"""Finding libraries and classes, and what omc's errors look like."""

import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import om2rt
from om2rt._build.libraries import SearchPath
from om2rt._build.syntax import parse_header


def library(name, version, body="", more=""):
    return f'package {name} {body} annotation(version = "{version}"{more}); end {name};'


def test_the_order_of_the_places(write, monkeypatch, tmp_path):
    places = ["given", "beside", "path", "omcs", "home/.openmodelica/libraries"]
    files = [write(f"{place}/A/package.mo", library("A", "1.0")) for place in places]
    monkeypatch.setenv("MODELICAPATH", f"/no/such/folder::{tmp_path}/path")
    monkeypatch.setenv("OPENMODELICALIBRARY", "omcs")
    for file in files:
        assert SearchPath(["given"], tmp_path / "beside", None).find("A").file == file
        file.unlink()


@pytest.mark.parametrize(
    ("wanted", "found"),
    [
        ("", "2.10.0+build"),
        ("1.0.0", "1.0"),
        ("2.10.0", "2.10.0+build"),
        ("1.5", "2.9.0"),
        ("1.7", "1.0"),
        ("0.3", "0.3"),
    ],
)
def test_the_version_that_suits_best(write, wanted, found):
    write("first/A 1.0/package.mo", library("A", "1.0"))
    write("first/A 2.9.0.mo", library("A", "2.9.0", more=', conversion(noneFromVersion = "1.5")'))
    write("first/A 2.10.0+build/package.mo", "package A end A;")
    write("second/A.mo", library("A", "0.3"))
    assert SearchPath(["first", "second"], None, None).find("A", wanted).version == found


def test_a_header_is_read_past_comments_and_strings():
    header = parse_header(
        """// package Wrong
        within Outer.'a b'; /* annotation(version = "0") */
        encapsulated package Right "annotation(version = \\"0\\")"
          model Inner annotation(version = "1"); end Inner;
          annotation(uses(A(version = "1.2"), B()), version = "3");
        end Right;"""
    )
    assert (header.within, header.name, header.version) == (["Outer", "'a b'"], "Right", "3")
    assert header.uses == {"A": "1.2", "B": ""}


WORDS = ["within", "package", "annotation", "uses", "version", "A", *"();=.'\"\\", "/*", '"1"']


@given(st.lists(st.sampled_from(WORDS), max_size=20))
def test_any_text_has_a_header(words):
    text = " ".join(words)
    assert parse_header(text).name in text


def test_libraries_are_loaded_by_uses_and_by_need(write, generate):
    for version in ("1.0", "2.0"):
        body = f"constant Real k = {version} * B.k;"
        write(f"libs/A {version}.mo", library("A", version, body, ', uses(B(version = "4"))'))
    write("libs/B/package.mo", library("B", "5", "constant Real k = 10;"))
    write("libs/Undeclared.mo", library("Undeclared", "1", "constant Real k = 7;"))
    write(
        "M.mo",
        """model M parameter Real a = A.k; parameter Real u = Undeclared.k;
        annotation(uses(A(version = "1.0"), Unneeded(version = "1"))); end M;""",
    )
    done = generate("M.mo", libraries=["libs"])
    assert (float(done.start["a"]), float(done.start["u"])) == (10, 7)
    assert "A uses B 4, but gets 5" in done.messages
    assert "`om2rt install Unneeded 1`" in done.messages


@pytest.fixture
def checkout(write):
    """A library in a folder that is named after its repository."""
    write("plant-main/package.mo", library("Plant", "1.0", "constant Real k = 3;"))
    write("plant-main/Examples/package.mo", "within Plant; package Examples end Examples;")
    for name in ("Motor", "Pump"):
        text = f"within Plant.Examples; model {name} parameter Real p = k; end {name};"
        write(f"plant-main/Examples/{name}.mo", text)


@pytest.mark.parametrize(
    ("model", "name", "libraries"),
    [
        ("Plant.Examples.Pump", None, ["plant-main"]),
        ("plant-main", "Examples.Pump", []),
        ("plant-main/Examples", "Pump", []),
        ("plant-main/Examples/Pump.mo", None, []),
    ],
)
def test_the_ways_to_name_a_model(checkout, generate, model, name, libraries):
    done = generate(model, name, libraries)
    assert (done.name, float(done.start["p"])) == ("Plant.Examples.Pump", 3)


@pytest.mark.parametrize(
    ("model", "name", "message"),
    [
        ("plant-main", None, "Name the one to build: Plant.Examples.Motor, Plant.Examples.Pump."),
        ("plant-main", "Pmup", "Did you mean Pump?"),
        ("Plant.Exampels.Pump", None, "Did you mean Plant.Examples.Pump?"),
        ("Plamt.Examples.Pump", None, "Did you mean Plant?"),
        ("Modelica.Blocks.Examples.Filter", None, "`om2rt install Modelica`"),
        ("plant-main/Examples/Punp.mo", None, "Did you mean Pump.mo"),
        ("plant-main", "X); quit(", "is not a Modelica class name"),
        (".", None, "has no package.mo"),
    ],
)
def test_a_wrong_name_gets_help(checkout, generate, model, name, message):
    with pytest.raises(om2rt.Error, match=re.escape(message)):
        generate(model, name, ["plant-main"])


@pytest.mark.parametrize(
    ("text", "place", "message"),
    [
        ("model M\n  Real x;\nequation\n  x = 1 +* 2;\nend M;", "4:10", "  x = 1 +* 2;\n"),
        ("\n\nmodel M\n  Real x, y;\nequation\n  der(x) = y;\nend M;", "3:1", "under-determined"),
        ("model M\n  Modelica.Units.SI.Time t = 1;\nend M;", "2:3", "`om2rt install Modelica`"),
        ('// é\r\nmodel M\r\n  Real x = "é";\r\nend M;'.encode("cp1252"), "3:3", "Type mismatch"),
        ("model M\n  Real\xa0x;\nend M;", "2:7", "allows NO-BREAK SPACE only in strings"),
    ],
    ids=["syntax", "unbalanced", "library", "windows", "pasted"],
)
def test_errors_have_file_and_line(write, generate, each_omc, text, place, message):
    file = write("my models/M.mo", text)
    with pytest.raises(om2rt.Error) as caught:
        generate(file)
    assert f"\n{file}:{place}: error: " in str(caught.value)
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")]
)
def test_files_as_editors_save_them(write, generate, encoding, newline):
    text = '// a comment\nmodel M\n  parameter String s = "90 °C";\nend M;\n'
    write("M.mo", text.replace("\n", newline).encode(encoding))
    assert generate("M.mo").start["s"] == "90 °C"


@pytest.mark.parametrize("content", [b"", b"PK\3\4\0\0", b"time,x\n0,1\n", b"// nothing\n"])
def test_other_files_are_refused(write, generate, content):
    with pytest.raises(om2rt.Error, match=r"M\.mo"):
        generate(write("M.mo", content))


def test_a_generic_modelica_services_resolves_uris(write, generate, each_omc):
    services = """constant String target = "Default";
      package ExternalReferences
        function loadResource input String uri; output String path; algorithm path := uri;
        end loadResource;
      end ExternalReferences;"""
    write("libs/ModelicaServices/package.mo", library("ModelicaServices", "4.1.0", services))
    body = """model M parameter String file =
      ModelicaServices.ExternalReferences.loadResource("modelica://A/Resources/t.txt"); end M;"""
    write("libs/A/package.mo", library("A", "1", body, ', uses(ModelicaServices(version="4.1.0"))'))
    table = write("libs/A/Resources/t.txt", "")
    done = generate("A.M", libraries=["libs"])
    assert Path(done.start["file"]) == table
    assert "ModelicaServices" not in done.messages


def test_a_state_machine_is_flattened(write, generate, each_omc):
    text = """model M
      block Counter output Integer n(start = 0); equation n = previous(n) + 1; end Counter;
      Counter a, b;
    equation
      initialState(a);
      transition(a, b, a.n > 2, immediate = false);
    end M;"""
    assert "smOf.a.activeState" in generate(write("M.mo", text)).start
