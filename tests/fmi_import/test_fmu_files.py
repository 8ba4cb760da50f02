"""Archives and descriptions as they come: odd, damaged, or without a binary for this machine."""

import os
import random
import shutil
import struct
import subprocess
import zipfile

import pytest
from probe_fmus import PLATFORMS, SOURCE, description, files, library, pack

import om2rt
from om2rt._fmi import archive
from om2rt._toolchain.tools import find_compiler

XML, BINARY = "modelDescription.xml", "binaries/linux64/probe.so"


@pytest.fixture
def load(tmp_path):
    """Load an FMI 2 probe with some files changed. None removes one."""

    def changed(changes, version=2, **options):
        members = {k: v for k, v in (files(version) | changes).items() if v is not None}
        return om2rt.load(pack(tmp_path / "x.fmu", members), **options)

    return changed


def edited(old, new, version=2):
    assert old in description(version)
    return {XML: description(version).replace(old, new, 1)}


def works(model):
    sim = model.instantiate(step=0.1, inputs={"u": 2})
    sim.step()
    return (sim["y"], sim["resource"]) == (2, 42)


@pytest.mark.parametrize("name", ["../evil", "/tmp/evil", "a/../../evil", "..\\evil", "C:\\evil"])
def test_a_path_that_leaves_the_archive_is_refused(load, name):
    with pytest.raises(om2rt.Error, match="leads outside the archive"):
        load({name: "x"})


def link(name):
    member = zipfile.ZipInfo(name)
    member.external_attr = 0o120777 << 16
    return member


def test_a_link_is_a_copy_and_cannot_lead_outside(load):
    number = "resources/number.txt"
    assert works(load({number: None, "data": "42", link(number): "../data"}))
    with pytest.raises(om2rt.Error, match="leads outside the archive"):
        load({link("resources/up"): "../.."})
    with pytest.raises(om2rt.Error, match="leads to none of its files"):
        load({link("ring"): "ring"})


@pytest.mark.parametrize(("size", "expected"), [(2**32 - 2, "8.0 GiB"), (2**28, "times its own")])
def test_a_huge_unpacked_size_is_refused_before_unpacking(tmp_path, size, expected):
    path = pack(tmp_path / "x.fmu", {"resources/a": "", "resources/b": "", **files(2)})
    data, at = bytearray(path.read_bytes()), zipfile.ZipFile(path).start_dir
    for _ in range(2):
        struct.pack_into("<I", data, at + 24, size)
        at = data.index(b"PK\1\2", at + 4)
    path.write_bytes(data)
    with pytest.raises(om2rt.Error, match=expected):
        om2rt.load(path)


def test_too_many_files_are_refused(load, monkeypatch):
    monkeypatch.setattr(archive, "MOST_FILES", 2)
    with pytest.raises(om2rt.Error, match="has 3 files, and the limit is 2"):
        load({})


def test_a_truncated_or_spoilt_archive_is_an_error(tmp_path):
    path, chance = tmp_path / "x.fmu", random.Random(1)
    whole = pack(path, files(2)).read_bytes()
    for size in (4, len(whole) // 2, len(whole) - 5):
        path.write_bytes(whole[:size])
        with pytest.raises(om2rt.Error, match="truncated or damaged"):
            om2rt.load(path)
    refused = 0
    for at in [chance.randrange(len(whole)) for _ in range(15)] + list(range(-230, 0, 7)):
        data = bytearray(whole)
        data[at] ^= 1 << chance.randrange(8)
        path.write_bytes(data)
        try:
            om2rt.load(path)
        except om2rt.Error:
            refused += 1
    assert refused > 20


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({XML: None, f"Probe/{XML}": ""}, f"no {XML} at its top. It has Probe/"),
        ({XML: ""}, "is not valid"),
        ({XML: description(2)[:-40]}, "is not valid"),
        ({XML: "<!DOCTYPE x>" + description(2)}, "has a DOCTYPE"),
        ({XML: "<html/>"}, "names no version of FMI"),
        (edited('fmiVersion="2.0"', 'fmiVersion="1.0"'), "is of FMI 1.0"),
        (edited('valueReference="7"', 'valueReference="seven"'), r"line \d+.*seven"),
        (edited('name="e"', 'name="g"'), '"g" .* is not unique'),
        (edited('index="2"', 'index="99"'), "is not valid"),
        (edited('modelIdentifier="probe"', 'modelIdentifier="../x"'), "identifier|not valid"),
        ({BINARY: None, "binaries/win64/probe.dll": ""}, "no binary for this platform.*win64"),
        ({BINARY: None, "binaries/linux64/other.so": ""}, "lacks binaries/linux64/probe.so"),
        ({"resources": "a file"}, "as a file and a folder"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_fault_is_named(load, changes, expected):
    with pytest.raises(om2rt.Error, match=expected):
        load(changes)


def test_what_om2rt_does_not_run_is_refused_by_name(load):
    with pytest.raises(om2rt.Error, match="scheduled execution"):
        load({XML: description(3, ["se"])}, 3)
    clock = '<Clock name="tick" valueReference="99" intervalVariability="triggered"/>'
    with pytest.raises(om2rt.Error, match=r"type Clock.*: tick"):
        load(edited("</ModelVariables>", f"{clock}</ModelVariables>", 3), 3)
    with pytest.raises(om2rt.Error, match="no interface for model exchange"):
        load({XML: description(2, ["cs"])}, interface="me")
    with pytest.raises(om2rt.Error, match="over 2000000 scalar"):
        load(edited('variability="fixed" start="2"', 'start="9000000000"', 3), 3)


def test_a_bad_library_is_an_error(load):
    with pytest.raises(om2rt.Error, match="is damaged"):
        load({BINARY: library(2)[:5000]})
    with pytest.raises(om2rt.Error, match="cannot be loaded: invalid ELF header"):
        load({BINARY: "x" * 1000}).instantiate()
    with pytest.raises(om2rt.Error, match="has no function fmi2Instantiate"):
        load({BINARY: library(3)}).instantiate()
    with pytest.raises(om2rt.Error, match=r"fmi3InstantiateModelExchange.*A wrong token"):
        load(edited("{probe}", "other", 3), 3).instantiate()


def test_a_library_finds_its_neighbours(load, tmp_path):
    helper = tmp_path / "libprobehelper.so"
    words = ["-shared", f"-Wl,-soname,{helper.name}", "-o", helper, "-xc", os.devnull]
    subprocess.run([*find_compiler(), *words], check=True)
    needy = {BINARY: library(2, "-Wl,--no-as-needed", helper)}
    with pytest.raises(om2rt.Error, match=f"cannot be loaded: {helper.name}"):
        load(needy).instantiate()
    assert works(load(needy | {f"binaries/linux64/{helper.name}": helper.read_bytes()}))


def test_files_as_other_tools_write_them(load, tmp_path):
    declaration = '<?xml version="1.0" encoding="UTF-16"?>\n'
    assert works(load({XML: (declaration + description(2)).replace("\n", "\r\n").encode("utf-16")}))
    assert works(load({XML: description(2, ["cs"]).encode("utf-8-sig")}))
    windows = {"./" + name.replace("/", "\\"): content for name, content in files(2).items()}
    assert works(om2rt.load(pack(tmp_path / "WINDOWS.FMU", windows | {"resources\\": ""})))


def test_a_harmless_fault_is_a_warning(cli):
    pack(cli.folder / "x.fmu", files(2) | edited('unit="m"', 'unit="furlong"'))
    ran = cli("info", "x.fmu")
    assert 'warning: x.fmu: The unit "furlong"' in ran.err and "furlong" in ran.out


@pytest.mark.parametrize("version", [2, 3])
def test_sources_are_compiled(load, version):
    build = """<fmiBuildDescription fmiVersion="3.0"><BuildConfiguration modelIdentifier="probe">
      <SourceFileSet><SourceFile name="all.c"/><PreprocessorDefinition name="VERSION" value="3"/>
      <IncludeDirectory name="inner"/></SourceFileSet></BuildConfiguration></fmiBuildDescription>"""
    prefix = '#define VERSION 2\n#define FMI2_FUNCTION_PREFIX probe_\n#include "inner/probe.c"\n'
    changes = {
        XML: description(version, sources=True),
        f"binaries/{PLATFORMS[version]}/probe.so": None,
        "sources/all.c": prefix if version == 2 else '#include "probe.c"\n',
        "sources/inner/probe.c": SOURCE.read_text(),
        "sources/buildDescription.xml": build if version == 3 else None,
    }
    assert works(load(changes, version))
    with pytest.raises(om2rt.Error, match=r"(?s)Cannot compile the sources of .*x\.fmu.*no good"):
        load(changes | {"sources/all.c": "#error no good"}, version)


def test_a_changed_file_is_imported_anew_and_an_unchanged_one_is_not(load, tmp_path):
    first = load({})
    assert om2rt.load(tmp_path / "x.fmu").path == first.path
    assert load({"resources/number.txt": "7"}).instantiate()["resource"] == 7
    assert works(first)


@pytest.mark.parametrize("version", [2, 3])
def test_a_built_folder_moves_and_needs_no_fmu(tmp_path, version):
    fmu = pack(tmp_path / "x.fmu", files(version))
    om2rt.build(fmu, output=tmp_path / "built", isolate=True)
    fmu.unlink()
    moved = (tmp_path / "built").rename(tmp_path / "größer 100% [x]")
    (moved / "fmu_process").chmod(0o644)
    assert works(om2rt.load(moved))

    damaged = shutil.copytree(moved, tmp_path / "damaged")
    (damaged / "fmu.table").write_bytes((damaged / "fmu.table").read_bytes()[:-9])
    with pytest.raises(om2rt.Error, match="Build the model again"):
        om2rt.load(damaged)
