"""Stand-alone C: it builds anywhere, with nothing of om2rt's, and gives the native results."""

import functools
import io
import math
import os
import re
import tempfile
from pathlib import Path

import fmpy
import numpy as np
import pytest
from exporting import MODELS, ROOT, built, run

from om2rt._export import sources
from om2rt._export.standalone import write_standalone
from om2rt._export.subject import Subject

STRICT = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror"]
CORTEX_M = ["-mcpu=cortex-m7", "-mthumb", "-mfpu=fpv5-d16", "-mfloat-abi=hard", "-Os"]
KINDS, PENDULUM = MODELS / "Kinds.mo", ROOT / "examples/DoublePendulum.mo"

_PROGRAM = r"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "Kinds.h"
#include "OddNames.h"

void *__wrap_malloc(size_t size) { abort(); }
void *__wrap_calloc(size_t count, size_t size) { abort(); }
void *__wrap_realloc(void *old, size_t size) { abort(); }

int main(void) {
  static char memory[Kinds_MEMORY_SIZE + 1], second[OddNames_MEMORY_SIZE];
  Kinds_parameters p;
  Kinds_inputs u;
  Kinds_outputs y;
  Kinds_default_parameters(&p);
  Kinds_default_inputs(&u);
  printf("%g %g %s %d\n", p.A[1][0], u.u, p.label, Kinds_create(memory, 1000) == NULL);
  memset(memory, 0xa5, sizeof memory);
  Kinds_instance *model = Kinds_create(memory + 1, Kinds_MEMORY_SIZE);
  p.x0 = 3, p.label = "so", u.enable = true, u.gear = Kinds_gear_reverse, u.n = 5;
  int status = Kinds_start(model, &p, &u, &y);
  printf("%d %g %s %d %d\n", status, y.ofState, y.text, (int)y.chosen, (int)y.product);
  p.k = 1, u.u = 4;
  status = Kinds_tune(model, &p);
  for (int i = 0; i < 100; i++) status |= Kinds_step(model, &u, &y);
  printf("%d %g %.6f %g\n", status, Kinds_time(model), y.ofState, y.held);
  u.gear = 9;
  status = Kinds_step(model, &u, &y);
  printf("%d %s\n", status, Kinds_message(model));
  u.gear = 1, u.u = 1e7;
  status = Kinds_step(model, &u, &y);
  printf("%d %s\n", status, strstr(Kinds_message(model), "the pressure"));

  OddNames_instance *other = OddNames_create(second, sizeof second);
  printf("%d\n", OddNames_start(other, NULL, NULL, NULL) || OddNames_step(other, NULL, NULL));
  return 0;
}
"""


@functools.cache
def folder_of(source, name=None, solver=None):
    os.makedirs(os.environ["OM2RT_TEST_SOURCES"], exist_ok=True)
    folder = Path(tempfile.mkdtemp(dir=os.environ["OM2RT_TEST_SOURCES"]), "plain c")
    write_standalone(Subject.of(built(source, name), solver, None, fixed=True), folder)
    return folder


def check_csv(text, model, solver="rk4"):
    rows = np.genfromtxt(io.StringIO(text), delimiter=",", skip_header=1)
    names = text.partition("\n")[0].split(",")[1:]
    sim = model.instantiate(solver=solver)
    sim.advance(rows[len(rows) // 5, 0])
    assert names and rows[-1, 0] == pytest.approx(model.experiment.stop)
    assert rows[len(rows) // 5, 1:] == pytest.approx([sim[name] for name in names], rel=1e-8)


@pytest.mark.parametrize(
    ("compiler", "source", "name", "solver"),
    [
        ("gcc", PENDULUM, None, "rk4"),
        ("clang", PENDULUM, None, "rk4"),
        ("clang", ROOT / "examples/HydraulicCylinder.mo", None, "rosenbrock"),
        ("gcc", ROOT / "tests/tables/models/Maps", "Maps.Files", "am3"),
        ("clang", MODELS / "Vault", "Vault.Valve", "euler"),
        ("gcc", MODELS / "Hushed", "Hushed.Gauge", "rk4"),
        ("tcc", PENDULUM, None, "rk4"),  # It has none of gcc's extensions that om2rt uses.
    ],
)
def test_it_builds_with_no_option_but_warnings_and_runs(compiler, source, name, solver, tmp_path):
    folder = folder_of(source, name, solver)
    run(
        compiler,
        *STRICT,
        *(["-O2"] if source == PENDULUM else []),
        *folder.glob("*.c"),
        *folder.glob("lib/*"),
        "-lm",
        "-o",
        tmp_path / "example",
    )
    check_csv(run(tmp_path / "example", cwd=folder), built(source, name), solver)


def test_the_command_writes_a_cmake_project_and_keeps_the_users_files(cli):
    source = ROOT / "examples/MotorControl.mo"
    cli("export", source, "--source", "--solver", "rosenbrock", "-o", "motor")
    (cli.folder / "motor/mine.txt").write_text("mine")
    cli("export", source, "--source", "-o", "motor")
    names = {path.name for path in (cli.folder / "motor").iterdir()}
    assert "mine.txt" in names and not any("rosenbrock" in name for name in names)
    texts = [
        p.read_text() for p in (cli.folder / "motor").glob("*") if not p.name.startswith("eq_")
    ]
    assert not any(str(ROOT) in text or "site-packages" in text for text in texts)

    run("cmake", "-S", "motor", "-B", "b", "-DCMAKE_C_FLAGS=-Wall -Wextra -Werror", cwd=cli.folder)
    run("cmake", "--build", "b", "-j2", cwd=cli.folder)
    check_csv(run(cli.folder / "b/MotorControl_example"), built(source))


def test_two_models_link_into_one_program_and_use_only_its_memory(tmp_path):
    folders = [folder_of(KINDS), folder_of(ROOT / "tests/cases/OddNames.mo")]
    (tmp_path / "program.c").write_text(_PROGRAM)
    sources = [path for folder in folders for path in folder.glob("*.c") if path.name != "main.c"]
    options = [f"-I{folder}" for folder in folders] + [
        "-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc"
    ]
    run(
        "cc",
        "-fsanitize=undefined",
        "-fno-sanitize-recover=all",
        *options,
        "program.c",
        *sources,
        "-lm",
        cwd=tmp_path,
    )
    lines = run(tmp_path / "a.out").splitlines()
    assert lines[:3] == ["-3 2 a < b 1", "0 9 so! 3 15", f"0 1 {9 * math.exp(-2):.6f} 4"]
    assert re.fullmatch(r"-1 The value at byte \d+ of the inputs is no value of its .*", lines[3])
    assert lines[4].startswith("-1 the pressure is 100% too high") and lines[5:] == ["0"]


def test_the_header_is_good_cpp_whatever_the_names(source_file, tmp_path):
    source = source_file("""model '3 phase'
          parameter Real int = 1, 'a b' = 2, a_b = 3, new = 4, NULL = 5 "*/ ??/";
          output Real '1st' = int + 'a b' + a_b + new + NULL + time;
        end '3 phase';""")
    folder = folder_of(source)
    run("g++", "-Wall", "-Werror", "-fsyntax-only", "-xc++", folder / "main.c")
    run("cc", *STRICT, *folder.glob("*.c"), "-lm", cwd=tmp_path)
    assert run(tmp_path / "a.out").splitlines()[:2] == ["time,'1st'", "0,15"]


def test_no_name_takes_the_place_of_a_file_a_function_or_a_macro(source_file, tmp_path):
    source = source_file("""model main
          type Kind = enumeration(note, resources);
          input Kind next, use(start = Kind.resources);
          output Real L_tmpnam = Integer(next) + 10*Integer(use);
        end main;""")
    run("cc", *STRICT, *folder_of(source).glob("*.c"), "-lm", cwd=tmp_path)
    assert run(tmp_path / "a.out").splitlines()[:2] == ["time,L_tmpnam", "0,21"]


@pytest.mark.parametrize("source", [PENDULUM, KINDS], ids=lambda path: path.stem)
def test_it_links_for_a_bare_cortex_m(source, tmp_path):
    sections = [
        "-ffunction-sections",
        "-fdata-sections",
        "-Wl,--gc-sections",
        "--specs=nosys.specs",
    ]
    files = folder_of(source).glob("*.c")
    run("arm-none-eabi-gcc", *STRICT, *CORTEX_M, *sections, *files, "-lm", cwd=tmp_path)
    assert "Microcontroller" in run("readelf", "-A", tmp_path / "a.out")


@pytest.mark.parametrize("compiler", ["gcc", "clang", "arm-none-eabi-gcc"])
def test_all_that_any_model_may_reach_is_plain_c(compiler):
    names = [name for name in sources._runtime() if name.endswith(".c")]
    names.remove("export/plugin.c")  # only for SUNDIALS, which has no sources
    folders = ["-I.", "-Iinclude", f"-I{Path(fmpy.__file__).parent / 'c-code'}"]
    options = [*STRICT, *folders, "-DOM2RT_EXPORTED", "-fsyntax-only"]
    run(compiler, *options, *names, cwd=ROOT / "wrappers")
