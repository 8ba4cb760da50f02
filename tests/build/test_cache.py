"""A build is repeated exactly when something that went into it has changed."""

import json
import math
import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import om2rt
from om2rt._build import inputs
from om2rt._build.builder import Builder, build_module
from om2rt._translate.request import PASSES

MODEL = """\
within Plant;
model M
  function f input Real x; output Real y;
    external "C" y = f(x) annotation(Include = "#include \\"f.c\\"");
  end f;
  parameter String data = OpenModelica.Scripting.uriToFilename("modelica://Plant/Resources/d.txt");
  output Real y = Units.k * f(time + 1);
end M;
"""
SMALL = "model M parameter Real k = 1; output Real y = k * (1 + time); end M;"


def value(module):
    return om2rt.load(module).instantiate(solver="euler", step=1)["y"]


def test_each_input_counts(write, monkeypatch, tmp_path):
    # Every build here also shows that odd characters in paths do no harm.
    monkeypatch.setenv("OM2RT_CACHE", str(tmp_path / "thé cache (1)"))
    plant = "mödels & more/Plant"
    write(f"{plant}/package.mo", "package Plant annotation(uses(Units)); end Plant;")
    model = write(f"{plant}/M.mo", MODEL)
    write(f"{plant}/Resources/Include/f.c", '#include "k.h"\ndouble f(double x) { return K * x; }')
    header = write(f"{plant}/Resources/Include/k.h", "#define K 2")
    data = write(f"{plant}/Resources/d.txt", "first")
    write("late/Units.mo", "package Units constant Real k = 3; end Units;")
    (tmp_path / "early").mkdir()

    def build():
        return build_module(model, libraries=["early", "late"])

    first = build()
    assert value(first) == 6
    model.touch()
    write(f"{plant}/Resources/notes.txt", "no part of the model")
    assert build() == first

    before = header.stat()
    header.write_text("#define K 5")
    os.utime(header, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert value(build()) == 15

    write("early/Units.mo", "package Units constant Real k = 7; end Units;")
    assert value(build()) == 35

    data.write_text("other")
    resources = build() / "resources"
    index = json.loads((resources / "index.json").read_text())
    assert index == {"format": 1, "paths": {str(data): str(data)[1:]}}
    assert (resources / index["paths"][str(data)]).read_text() == "other"

    # Going back needs no build.
    header.write_text("#define K 2")
    data.write_text("first")
    Path("early/Units.mo").unlink()
    assert build() == first


def test_a_file_that_omc_reads_counts(write):
    text = """\
    model M
      pure function lines input String file; output Integer n;
        external "C" n = ModelicaInternal_countLines(file)
          annotation(Library = "ModelicaExternalC");
      end lines;
      output Real y = size(x, 1);
      Real x[lines(OpenModelica.Scripting.uriToFilename("modelica://M/rows.txt"))];
    equation
      der(x) = -x;
    end M;"""
    write("M.mo", text)
    for rows in (2, 3):
        write("rows.txt", "row\n" * rows)
        assert value(build_module("M.mo")) == rows


def test_options_and_tools_count_and_damage_is_mended(write, monkeypatch):
    write("M.mo", SMALL)
    with Builder() as builder:
        first = builder.build("M.mo")
        write("M.mo", SMALL.replace("k = 1", "k = 2"))
        second = builder.build("M.mo")
    assert (value(first), value(second)) == (1, 2)
    assert value(build_module("M.mo", parameters={"k": 3})) == 3
    assert build_module("M.mo", progress=pytest.fail) == second

    (second / "description.json").write_text("{")
    assert value(build_module("M.mo")) == 2
    monkeypatch.setenv("OM2RT_CC", "false")
    with pytest.raises(om2rt.Error):
        build_module("M.mo")


def test_a_failed_build_leaves_the_earlier_module(write):
    write("M.mo", SMALL)
    out = build_module("M.mo", output="out")
    write("M.mo", SMALL.replace("time", "tiem"))
    with pytest.raises(om2rt.Error, match="tiem"):
        build_module("M.mo", output="out")
    assert value(out) == 1


def test_builds_at_once_share_the_work(write):
    write("M.mo", SMALL)
    said = []
    with ThreadPoolExecutor() as pool:
        modules = set(pool.map(lambda _: build_module("M.mo", progress=said.append), range(3)))
    assert len(modules) == said.count("Translating M") == 1


def test_what_is_long_unused_goes(write, monkeypatch, tmp_path):
    monkeypatch.setenv("OM2RT_CACHE", str(tmp_path / "cache"))
    old, recent = (write(f"cache/modules/{name}/file", "").parent for name in ("old", "recent"))
    for folder, days in ((old, 31), (recent, 29)):
        os.utime(folder, (time.time() - days * 86400,) * 2)
    build_module(write("M.mo", SMALL))
    assert (old.exists(), recent.exists()) == (False, True)


def test_a_cache_that_cannot_be_used_is_named(write, monkeypatch):
    monkeypatch.setenv("OM2RT_CACHE", str(write("file", "")))
    with pytest.raises(om2rt.Error, match="OM2RT_CACHE moves the cache"):
        build_module(write("M.mo", SMALL))


def test_a_package_changes_with_its_list_of_files(write, tmp_path):
    write("A/package.mo", "")
    known = inputs.Inputs()
    known.add_listing(tmp_path / "A", package=True)
    write("A/results/old.mo", "")
    assert known.unchanged()
    write("A/B/package.mo", "")
    assert not known.unchanged()
    shutil.rmtree("A/B")
    assert known.unchanged()


def test_passes_that_are_left_out_change_the_code_and_not_the_result(write):
    text = """model M
      parameter Real k = 2;
      Real x(start = 1, fixed = true);
    equation
      der(x) = -(k * k - 3) * x;
    end M;"""
    write("M.mo", text)
    modules = [build_module("M.mo", without=names) for names in ([], ["hoist"], ["all"])]
    assert len({(module / "src/step.c").read_text() for module in modules}) == 3
    for module in modules:
        assert om2rt.load(module).simulate(solver="rk4")["x"][-1] == pytest.approx(math.exp(-1))
    for same in ({"optimise": False}, {"without": reversed(PASSES)}):
        assert build_module("M.mo", progress=pytest.fail, **same) == modules[2]
    with pytest.raises(om2rt.Error, match=r"no pass hoits\. Did you mean hoist"):
        build_module("M.mo", without="hoits")
