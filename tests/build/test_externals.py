"""Linking the C and the Fortran that models call."""

import re
import shutil
import subprocess
import sys

import pytest

import om2rt
from om2rt._toolchain.tools import find_compiler


def function(name, annotation=""):
    return f"""function {name} input Real x; output Real y;
      external "C" y = {name}(x) annotation({annotation}); end {name};"""


def compile_c(target, text, *options):
    target.parent.mkdir(parents=True, exist_ok=True)
    command = [*find_compiler(), "-fPIC", "-o", target, "-x", "c", "-", "-x", "none", *options]
    subprocess.run(command, input=text, text=True, check=True)


def start(model, **settings):
    return model.instantiate(solver="euler", step=1, **settings)


def test_every_way_to_supply_code(write, tmp_path, each_omc):
    here = tmp_path / "a place/A"
    write(here / "Resources/Include/usual.c", "double usual(double x) { return 2 * x; }")
    write(here / "C/elsewhere.h", "static double elsewhere(double x) { return 3 * x; }")
    write(here / "beside.c", "double beside(double x) { return 5 * x; }")
    compile_c(tmp_path / "a.o", "double b(double); double a(double x) { return b(x); }", "-c")
    compile_c(tmp_path / "b.o", "double b(double x) { return 7 * x; }", "-c")
    (here / "Resources/Library").mkdir()
    for name in "ab":
        subprocess.run(
            ["ar", "rc", here / f"Resources/Library/lib{name}.a", f"{name}.o"], check=True
        )
    compile_c(here / "Bin/libown.so", "double own(double x) { return 11 * x; }", "-shared")
    compile_c(here / "loose.o", "double loose(double x) { return 13 * x; }", "-c")
    annotations = {
        "usual": r'Include = "#include \"usual.c\""',
        "elsewhere": 'Include = "#include <elsewhere.h>", IncludeDirectory = "modelica://A/C"',
        "beside": r'Include = "#include \"beside.c\""',
        "a": 'Library = {"b", "a", "m"}',
        "own": 'Library = "own", LibraryDirectory = "modelica://A/Bin"',
        "loose": 'Library = "loose.o"',
        # Under omc, the C library's usual headers are there without being asked for.
        "lazy": r'Include = "double lazy(double x) { return fabs(x) * atof(\"17\"); }"',
    }
    functions = "\n".join(function(*item) for item in annotations.items())
    calls = ", ".join(f"{name}(time + 1)" for name in annotations)
    write(
        here / "package.mo",
        f"""package A {functions}
          function dgesv input Real A[2, 2]; input Real b[2]; output Real x[2] = b;
          protected Real work[2, 2] = A; Integer n = 2, one = 1, pivots[2], info;
            external "FORTRAN 77" dgesv(n, one, work, n, pivots, x, n, info)
              annotation(Library = "lapack");
          end dgesv;
          function length input String s; output Integer n;
            external "C" n = ModelicaStrings_length(s) annotation(Library = "ModelicaExternalC");
          end length;
          model M
            output Real y[:] = {{{calls}}};
            output Real x[2] = dgesv([2, 1; 1, 3 + time], {{4, 7}});
            output Integer n = length(String(integer(time) + 100));
          end M;
        end A;""",
    )
    sim = start(om2rt.build(here))
    assert list(sim["y"]) == [2, 3, 5, 7, 11, 13, 17]
    assert sim["x"] == pytest.approx([1, 2])
    assert sim["n"] == 3


def test_shared_libraries_move_with_the_module_and_report_to_the_right_one(write, tmp_path):
    folder = tmp_path / "A/Resources/Library"
    deep = "double deep(double x) { return 2 * x; }"
    compile_c(folder / "libdeep.so.1", deep, "-shared", "-Wl,-soname,libdeep.so.1")
    text = """void ModelicaFormatError(const char *, ...); double deep(double);
      double f(double x) { if (x < 0) ModelicaFormatError("got %g", x); return deep(x); }"""
    compile_c(folder / "libf.so", text, "-shared", folder / "libdeep.so.1")
    models = (f"model {n} input Real u; output Real y = f(u); end {n};" for n in ("M", "N"))
    declared = function("f", 'Library = "f"')
    write("A/package.mo", f"package A {declared} {' '.join(models)} end A;")
    for name in "MN":
        om2rt.build("A", name, output=f"built/{name}")
    shutil.rmtree("A")
    shutil.move("built", "moved")
    code = """if True:
        import om2rt
        sims = [om2rt.load(f"moved/{n}").instantiate(solver="euler", step=1) for n in "MN"]
        for u in (4, -1):
            for sim in reversed(sims):
                try:
                    sim["u"] = u
                    print(sim["y"])
                except om2rt.Error as error:
                    print("got -1" in str(error))
    """
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout.split() == ["8.0", "8.0", "True", "True"], done.stderr


@pytest.mark.parametrize(
    ("annotation", "message"),
    [
        ("", "calls the C function f, which nothing defines"),
        ('Library = "absent"', "needs the C library absent, which was not found"),
        (r'Include = "#include \"absent.h\""', "Put included files into Resources/Include"),
        ('Include = "double f(double x) { return x * undeclared; }"', "undeclared"),
    ],
)
def test_what_is_missing_is_named(write, annotation, message):
    write("M.mo", f"model M {function('f', annotation)} output Real y = f(time); end M;")
    with pytest.raises(om2rt.Error, match=re.escape(message)):
        om2rt.build("M.mo")
