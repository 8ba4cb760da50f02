"""A protected export works, and holds nothing that was to be hidden."""

import re
import shutil
import struct
import zipfile
from pathlib import Path

import fmpy
import pytest
from command_line import Command
from exporting import CS, MODELS, ROOT, Fmu, built, mismatches, run, simulate
from fmpy.fmi1 import FMICallException
from fmpy.validation import validate_fmu

VAULT = MODELS / "Vault"
CHOICES = ["--protect", "--keep", "gain", "--show", "pressure", "--hide", "trim", "--hide", "leak*"]
SHOWN = {"gain", "command", "flowRate", "pressure"}


def files_in(path):
    if path.is_dir():
        return {str(p.relative_to(path)): p.read_bytes() for p in path.rglob("*") if p.is_file()}
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def hidden_words():
    """Return every name in the source, and its texts and paths, less what is shown."""
    text = (VAULT / "package.mo").read_text() + (VAULT / "Resources/Include/veiled.c").read_text()
    variables = {
        part for name in built(VAULT, "Vault.Valve").variables for part in re.findall(r"\w+", name)
    }
    made_up = set(re.findall(r"\b(?:[a-z]+[A-Z]\w+|veiled\w*)", text)) - {"flowRate"}
    texts = {"Vault", "Masked", "trade secret", "confidential", "shrouded", "package.mo", str(ROOT)}
    return (variables | made_up | texts) - SHOWN - {"der"}


def found_in(path):
    everything = b"\0".join(name.encode() + b"\0" + data for name, data in files_in(path).items())
    return {word for word in hidden_words() if word.encode() in everything}


@pytest.fixture(scope="module")
def exports(tmp_path_factory):
    cli = Command(tmp_path_factory.mktemp("protected"))
    for kind, name in (("--fmi=2", "2.fmu"), ("--fmi=3", "3.fmu"), ("--source", "folder")):
        assert "warning" not in cli("export", VAULT, "Valve", kind, *CHOICES, "-o", name).err
    cli("export", VAULT, "Valve", "--fmi=2", "-o", "open.fmu")
    return cli.folder


@pytest.mark.parametrize("name", ["2.fmu", "3.fmu", "folder"])
def test_no_hidden_name_is_left(exports, name):
    assert len(found_in(exports / "open.fmu")) > 25  # so the search can find them
    assert found_in(exports / name) == set()


def test_no_symbol_and_no_value_that_was_folded_is_left(exports, tmp_path):
    binary = tmp_path / "Valve.so"
    binary.write_bytes(files_in(exports / "2.fmu")["binaries/linux64/Valve.so"])
    assert not re.search(r"\.symtab|\.debug", run("readelf", "-S", binary))
    assert all(" fmi2" in line for line in run("nm", "-D", "--defined-only", binary).splitlines())
    plain = files_in(exports / "open.fmu")["binaries/linux64/Valve.so"]
    for value in (struct.pack("d", 7.3890561), struct.pack("d", 2.7182818)):
        assert value in plain and value not in binary.read_bytes()


@pytest.mark.parametrize("name", ["2.fmu", "3.fmu"])
def test_it_shows_what_was_chosen_and_gives_the_native_result(exports, name):
    assert validate_fmu(str(exports / name)) == []
    description = fmpy.read_model_description(exports / name)
    assert {v.name for v in description.modelVariables} == SHOWN | {"time"}
    assert not description.modelExchange and not description.coSimulation.canSerializeFMUstate
    times, signals = simulate(exports / name, CS, relative_tolerance=1e-9, start_values={"gain": 3})
    model = built(VAULT, "Vault.Valve")
    assert mismatches(model, times, signals, 1e-5, parameters={"gain": 3}) == {}


def test_a_failure_says_nothing_of_the_inside(exports):
    fmpy.extract(exports / "2.fmu", exports / "2")
    fmu = Fmu(exports / "2.fmu", CS).start()
    fmu["command"] = 1000
    with pytest.raises(FMICallException):
        fmu.step(0.1)
    assert fmu.log == [(3, "At t = 0 s: an assertion has failed")]
    with pytest.raises(FMICallException):
        fmu.getReal([len(SHOWN) + 1])


def test_the_protected_folder_is_a_header_and_a_library(exports, tmp_path):
    folder = exports / "folder"
    assert sorted(path.name for path in folder.glob("*.[ch]")) == ["Valve.h", "main.c"]
    run("cmake", "-S", folder, "-B", tmp_path)
    run("cmake", "--build", tmp_path)
    header, *_, last = run(tmp_path / "Valve_example").splitlines()
    result = built(VAULT, "Vault.Valve").simulate(solver="rk4")
    expected = [1, *(result[name][-1] for name in header.split(",")[1:])]
    assert len(expected) == 3 and list(map(float, last.split(","))) == pytest.approx(expected)


def test_files_lose_their_paths_and_the_owner_is_told_what_stays(cli):
    source = shutil.copytree(ROOT / "tests/tables/models/Maps", cli.folder / "hush hush" / "Maps")
    said = cli(
        "export", source, "Maps.Files", "--fmi=3", "--protect", "--show=y", "-o", "a.fmu"
    ).err
    assert "their contents can be read" in said and "computes with these texts" in said
    files = files_in(cli.folder / "a.fmu")
    assert not any(b"hush" in name.encode() + data for name, data in files.items())
    model = built(Path(source), "Maps.Files")
    shutil.rmtree(source)
    times, signals = simulate(cli.folder / "a.fmu", CS, relative_tolerance=1e-9)
    assert mismatches(model, times, signals, 1e-5) == {}
