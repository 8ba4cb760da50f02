"""What an exported FMU holds, what it needs, and where it loads."""

import re
import shutil
from pathlib import Path

import fmpy
import pytest
from exporting import CS, MODELS, ROOT, Fmu, built, exported, mismatches, run, simulate
from fmpy.build import build_platform_binary

import om2rt
from om2rt._export.fmu import export_fmu
from om2rt._toolchain.sysroot import find_sysroot

KINDS = MODELS / "Kinds.mo"
MAPS = ROOT / "tests/tables/models/Maps"
HEADERS = Path(fmpy.__file__).parent / "c-code"

_LOADER = r"""
#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <stdio.h>
int main(int count, char **words) {
  void *library = dlopen(words[1], RTLD_NOW);
  const char *(*version)(void) = library ? dlsym(library, "fmi2GetVersion") : NULL;
  printf("%s %s", gnu_get_libc_version(), version ? version() : dlerror());
  return 0;
}
"""


def binary_of(path):
    return next(p for p in path.with_suffix("").glob("binaries/*/*.so") if p.name[0].isupper())


def needed(binary):
    return set(re.findall(r"NEEDED.*\[(.*)\]", run("readelf", "-d", binary)))


@pytest.mark.parametrize("version", [2, 3])
def test_the_binary_exports_all_of_fmi_and_nothing_else(version):
    binary = binary_of(exported(KINDS, version))
    header = (HEADERS / f"fmi{version}Functions.h").read_text()
    names = {line.split()[-1] for line in run("nm", "-D", "--defined-only", binary).splitlines()}
    assert names == set(re.findall(r"_Export\s+\w+TYPE\s+(\w+);", header))
    assert needed(binary) == {"libc.so.6", "libm.so.6"}
    assert not re.search(r"%[yz]mm", run("objdump", "-d", binary))


def test_it_loads_under_a_c_library_of_2012(tmp_path):
    root = find_sysroot(pytest.fail)
    (tmp_path / "loader.c").write_text(_LOADER)
    run("cc", f"--sysroot={root}", f"-B{root}/usr/lib64", "loader.c", "-ldl", cwd=tmp_path)
    loader = [root / "lib64/ld-2.17.so", "--library-path", root / "lib64", tmp_path / "a.out"]
    assert run(*loader, binary_of(exported(MAPS, 2, "Maps.Files"))) == "2.17 2.0"
    assert "GLIBC_" in run(*loader, built(MAPS, "Maps.Files").path / "module.so")


def test_sundials_travels_inside_with_its_licence():
    path = exported(ROOT / "tests/cases/WallPuck.mo", 2, solver="cvode", step=0.05)
    folder = path.with_suffix("")
    assert needed(binary_of(path)) == {"libc.so.6", "libm.so.6"}
    plugin = binary_of(path).with_name("om2rt_sundials.so")
    found = re.findall(r"libsun\S* => (.*) \(", run("ldd", plugin))
    assert found and all(Path(place).is_relative_to(folder) for place in found)
    assert (folder / "documentation/licenses/sundials-license.txt").is_file()
    assert not (folder / "sources").exists()


@pytest.mark.parametrize("version", [2, 3])
def test_files_are_read_from_the_fmu_when_the_source_is_gone(version, tmp_path):
    source = shutil.copytree(MAPS, tmp_path / "my source" / "Maps")
    path = exported(source, version, "Maps.Files")
    shutil.rmtree(source)
    times, signals = simulate(path, CS, relative_tolerance=1e-9)
    assert mismatches(built(MAPS, "Maps.Files"), times, signals, 1e-5) == {}


def test_a_models_own_libraries_travel_with_it(external_package, tmp_path):
    source = shutil.copytree(external_package, tmp_path / "External")
    model = om2rt.build(source, "External.Calls")
    with pytest.warns(om2rt.ModelWarning, match="no sources, since it also needs .*libchecked"):
        export_fmu(model, tmp_path / "calls.fmu", version=3)
    shutil.rmtree(source)
    times, signals = simulate(tmp_path / "calls.fmu", CS, relative_tolerance=1e-9)
    assert mismatches(model, times, signals, 1e-5) == {}


@pytest.mark.parametrize(("version", "source"), [(2, "Vault"), (3, "Kinds.mo")])
def test_fmpy_builds_the_sources_into_the_same_fmu(version, source, tmp_path, monkeypatch):
    name = "Vault.Valve" if source == "Vault" else None
    folder = fmpy.extract(exported(MODELS / source, version, name), tmp_path / "rebuilt")
    shutil.rmtree(Path(folder, "binaries"))
    monkeypatch.setenv("CMAKE_BUILD_PARALLEL_LEVEL", "2")
    build_platform_binary(folder, configuration="Debug")
    times, signals = simulate(folder, CS, relative_tolerance=1e-9)
    assert mismatches(built(MODELS / source, name), times, signals, 1e-5) == {}


def test_calls_in_any_order_are_clean_under_the_sanitizers(tmp_path):
    path = exported(KINDS, 3)
    sources = [
        *path.with_suffix("").glob("sources/*.c"),
        Path(__file__).with_name("calls_at_random.c"),
    ]
    flags = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all", f"-I{HEADERS}"]
    run("cc", *flags, *sources, "-lm", cwd=tmp_path)
    assert int(run(tmp_path / "a.out", Fmu(path, CS).description.guid)) > 30_000


def test_the_command_builds_values_in_and_gives_the_same_bytes_again(cli):
    words = [
        "export",
        KINDS,
        "--fmi",
        "2",
        "--set",
        "k=5",
        "--freeze",
        "--keep",
        "x0",
        "--step",
        "2ms",
    ]
    assert "under rk4 at 0.002 s" in cli(*words, "-o", "a.fmu").out
    cli(*words, "-o", "b.fmu")
    assert (cli.folder / "a.fmu").read_bytes() == (cli.folder / "b.fmu").read_bytes()
    variables = fmpy.read_model_description(cli.folder / "a.fmu").modelVariables
    assert [v.name for v in variables if v.causality == "parameter"] == ["x0"]
    assert simulate(cli.folder / "a.fmu", CS)[1]["twice"][-1] == 10


def test_a_module_without_a_graph_declares_no_dependencies(cli):
    folder = shutil.copytree(built(KINDS).path, cli.folder / "module")
    (folder / "src/dependencies.json").unlink()
    cli("export", "module", "--fmi", "3", "-o", "a.fmu")
    description = fmpy.read_model_description(cli.folder / "a.fmu", validate_model_structure=True)
    assert {output.dependencies for output in description.outputs} == {None}


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["-o", "a.fmu"], 2, "Give one of --fmi 2"),
        (["--fmi", "2", "--source", "-o", "a.fmu"], 2, "Give one of --fmi 2"),
        (["--fmi", "1", "-o", "a.fmu"], 2, "invalid choice"),
        (["--fmi", "2", "--hide", "u", "-o", "a.fmu"], 2, "need --protect"),
        (["--fmi", "2", "-o", "a.zip"], 1, "must end in .fmu"),
        (["--fmi", "2", "-o", "none/a.fmu"], 1, "there is no folder"),
        (["--fmi", "2", "--protect", "-o", "a.fmu"], 1, "Give the model's source"),
        (["--source", "--solver", "dassl", "-o", "c"], 1, "takes fixed steps"),
        (["--source", "-o", "."], 1, "is not an export"),
    ],
)
def test_a_bad_request_leaves_an_earlier_export_whole(cli, words, status, message):
    (cli.folder / "a.fmu").write_text("earlier")
    assert message in cli("export", built(KINDS).path, *words, status=status).err
    assert [(p.name, p.read_text()) for p in cli.folder.iterdir()] == [("a.fmu", "earlier")]


def test_an_imported_fmu_is_not_exported_again(cli):
    said = cli("export", exported(KINDS, 2), "--fmi", "3", "-o", "a.fmu", status=1).err
    assert "cannot be exported" in said
