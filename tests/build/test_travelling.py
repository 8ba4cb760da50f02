"""Builds from what omc has written elsewhere, and modules on another processor."""

import math
import os
import shutil
import subprocess
from pathlib import Path

import pytest

import om2rt
from om2rt._toolchain.omc import find_omc

SOURCE = """
package Tank
  record Level_data Real gain; end Level_data;
  function half
    input Real x;
    output Real y;
    external "C" y = Tank_Level_half(x) annotation(Include = "#include \\"half.h\\"");
  end half;
  model Level
    parameter Real k = 2;
    output Real h(start = 1, fixed = true);
    Integer n(start = 0, fixed = true);
    String note = "Tank_Level_" + String(n);
  equation
    der(h) = -half(k)*h;
    when h < 0.5 then n = pre(n) + 1; end when;
  end Level;
  model Other
    Real x(start = 0, fixed = true);
  equation
    der(x) = 3;
  end Other;
end Tank;
"""


@pytest.fixture
def generated(each_omc, tmp_path, monkeypatch):
    """A folder that omc has filled with its own defaults, as it arrives from Windows."""
    there = tmp_path / "there"
    there.mkdir()
    (there / "Tank.mo").write_text(SOURCE)
    script = 'loadFile("Tank.mo"); translateModel(Tank.Level); translateModel(Tank.Other);'
    (there / "make.mos").write_text(script)
    environment = os.environ | {"OPENMODELICALIBRARY": str(there)}
    subprocess.run([find_omc().executable, "make.mos"], cwd=there, env=environment, check=True)
    here = there.rename(tmp_path / "from a colleague")
    (here / "Tank.mo").unlink()
    (here / "half.h").write_text("static double Tank_Level_half(double x) { return x / 2; }\n")
    for path in [*here.glob("*.[ch]"), *here.glob("*.xml")]:
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    monkeypatch.setenv("OM2RT_OMC", str(tmp_path / "no omc"))
    return here


def test_a_folder_from_omc_builds_with_no_omc(generated, cli):
    assert "Tank.Level, Tank.Other. Name one" in cli("build", generated, status=1).err
    cli("build", generated, "Level", "-o", "module")
    result = om2rt.load(cli.folder / "module").simulate(parameters={"k": 4}, tolerance=1e-9)
    assert (result["h"][-1], result["n"][-1]) == (pytest.approx(math.exp(-2), 1e-6), 1)
    assert om2rt.load(cli.folder / "module").instantiate()["note"] == "Tank_Level_0"
    assert om2rt.build(generated, "Other").simulate()["x"][-1] == pytest.approx(3)
    assert (
        "Set it when the module runs"
        in cli("build", generated, "Level", "--set", "k=1", status=1).err
    )

    (generated / "Tank.Level_init.xml").write_text("<fmiModelDescription")
    assert "init file" in cli("build", generated, "Level", "-o", "module", status=1).err
    (generated / "Tank.Level_06inz.c").unlink()
    assert "lacks Tank.Level_06inz.c" in cli("build", generated, "Level", status=1).err
    assert om2rt.load(cli.folder / "module").name == "Tank.Level"


DECAY = "model Decay Real x(start = 1, fixed = true); equation der(x) = -sin(x) * x; end Decay;"


def test_a_processor_that_lacks_a_modules_instructions_gets_an_error(source_file, cli, monkeypatch):
    flags = Path("/proc/cpuinfo").read_text().split()
    lacking = next(name for name in ("fma4", "avx512f") if name not in flags)  # none has both
    folder = shutil.copytree(om2rt.build(source_file(DECAY)).path, cli.folder / "module")
    for command in (
        ["-B", "b", "-S", folder / "src", f"-DCMAKE_C_FLAGS=-m{lacking}"],
        ["--build", "b"],
    ):
        subprocess.run(["cmake", *command], cwd=cli.folder, check=True)
    shutil.copy(cli.folder / "b/module.so", folder)
    said = cli("simulate", "module", status=1).err
    assert f" {lacking}, which this one lacks" in said and "OM2RT_PORTABLE" in said

    data = (folder / "module.so").read_bytes()
    (folder / "module.so").write_bytes(data[:18] + b"\xf3\x00" + data[20:])  # RISC-V
    assert "another kind of processor" in cli("simulate", "module", status=1).err


def test_a_portable_module_uses_only_the_instructions_that_all_have(source_file, monkeypatch):
    def uses_avx():
        library = om2rt.build(source_file(DECAY)).path / "module.so"
        return b"vmulsd" in subprocess.run(["objdump", "-d", library], capture_output=True).stdout

    assert uses_avx() == ("avx" in Path("/proc/cpuinfo").read_text().split())
    monkeypatch.setenv("OM2RT_PORTABLE", "1")
    assert not uses_avx()
