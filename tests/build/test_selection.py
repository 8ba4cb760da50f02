"""Of a large library, only the files that a model can reach are loaded."""

import pytest

import om2rt
from om2rt._build.builder import Builder, build_module
from om2rt._build.selection import SMALL
from om2rt._build.workspace import Workspace

CLASSES = {
    "package": 'package Big constant Real k = 1; annotation(version = "1"); end Big;',
    "Values": "package Values constant Real k = 2; end Values;",
    "Parts/package": "package Parts end Parts;",
    # This hides Big.Values, so leaving it out would give another value and no error.
    "Parts/Values": "package Values constant Real k = 3; end Values;",
    "Parts/Gain": """model Gain "not \\" Spare0" /* Spare1 */ // Spare2
        parameter Real 'a"b' = 1, k = Values.k; output Real y = k * (1 + time); end Gain;""",
    "Parts/Other": "model Other output Real y = 4 + time; end Other;",
    "Data/package": "package Data end Data;",
    **{f"Spare{i}": f"model Spare{i} end Spare{i};" for i in range(SMALL)},
}


@pytest.fixture
def big(write):
    for name, text in CLASSES.items():
        within = ".".join(["Big", *name.split("/")][: -2 if name.endswith("package") else -1])
        write(f"Big/{name}.mo", f"within {within};\n{text}")
    write("Big/Parts/package.order", "Other\r\nGain\r\nValues\r\n")


@pytest.mark.parametrize(
    "words", [("Big.Parts.Gain",), ("Big", "Parts.Gain"), ("Big/Parts/Gain.mo",), ("User.mo",)]
)
def test_what_is_out_of_reach_is_not_read(big, write, generate, words):
    write("User.mo", "model User extends Big.Parts.Gain; end User;")
    for name in ("Spare0", "Spare1", "Spare2", "Parts/Other"):
        write(f"Big/{name}.mo", "not Modelica")
    done = generate(*words)
    assert (float(done.start["k"]), done.messages) == (3, "")


def test_a_library_that_is_found_late_reaches_more(big, write, generate):
    write("Late.mo", "package Late extends Big.Parts; constant Real k = Values.k; end Late;")
    text = "model User parameter Real k = Late.k; annotation(uses(Big)); end User;"
    assert float(generate(write("User.mo", text)).start["k"]) == 3


def test_short_names_and_advice_see_it_all(big, generate):
    assert generate("Big", "Other").name == "Big.Parts.Other"
    with pytest.raises(om2rt.Error, match=r"Did you mean Big\.Parts\.Other"):
        generate("Big.Other")


def test_errors_name_the_users_own_file(big, write, generate):
    file = write("Big/Parts/Values.mo", "within Big.Parts;\npackage Values\n  constant Real k = q;")
    with pytest.raises(om2rt.Error, match=f"{file}:3:"):
        generate("Big.Parts.Gain")


@pytest.mark.parametrize(
    ("uri", "uses"), [("modelica://Big.Data/t.txt", ""), ('modelica://" + "Big.Data/t.txt', "Big")]
)
def test_a_uri_reaches_a_package(big, write, generate, uri, uses):
    table = write("Big/Data/t.txt", "")
    text = f"""model User parameter String s = OpenModelica.Scripting.uriToFilename("{uri}");
      annotation(uses({uses})); end User;"""
    assert generate(write("User.mo", text)).start["s"] == str(table)


def test_a_series_of_builds_loads_the_library_once(big, monkeypatch):
    commands, call = [], Workspace.call
    monkeypatch.setattr(Workspace, "call", lambda w, text: commands.append(text) or call(w, text))
    with Builder() as builder:
        modules = [builder.build(f"Big.Parts.{name}") for name in ("Gain", "Other")]
    assert [om2rt.load(module).simulate()["y"][0] for module in modules] == [3, 4]
    assert sum(command.startswith("loadFile") for command in commands) == 1


def test_the_cache_follows_what_was_reached(big, write):
    first = build_module("Big.Parts.Gain")
    assert om2rt.load(first).simulate()["y"][0] == 3
    write("Big/Spare0.mo", "within Big; model Spare0 Real x; end Spare0;")
    assert build_module("Big.Parts.Gain") == first
    write(
        "Big/Parts/Values.mo", "within Big.Parts; package Values constant Real k = 5; end Values;"
    )
    assert om2rt.build("Big.Parts.Gain").simulate()["y"][0] == 5
