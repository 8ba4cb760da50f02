"""Output of omc with something changed gives a module or an error, and never a crash."""

import os
import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest

import om2rt
from om2rt._toolchain.omc import find_omc
from om2rt._translate.request import OMC_FLAGS, PREFIX, Request
from om2rt._translate.translator import translate

MODEL = """
model Sample
  function weigh
    input Real v[:];
    output Real y = 0;
  algorithm
    for i in 1:size(v, 1) loop
      y := if v[i] > 3 then y else y + i * v[i];
    end for;
  end weigh;
  parameter Real k(min = 0) = 2, m = 3 * k;
  parameter String label = "a";
  input Real u;
  Real x(start = 1, fixed = true), a, b, z(start = 1);
  output Real y = -x;
  Integer count(start = 0, fixed = true);
equation
  der(x) = -weigh({a, b, z}) / m + delay(u, 0.1) + floor(time);
  a + x * b = 1;
  x * a - k * b = time;
  z ^ 3 + z = x;
  when {x < 0.5, sample(0, 0.3)} then
    count = pre(count) + 1;
    reinit(x, 1);
  end when;
  assert(x < 9, label + String(x));
end Sample;
"""
TRIALS = int(os.environ.get("OM2RT_TEST_MUTATIONS", "40"))
WORDS = ("", "0", "-1", "7", "99999", "1e999", "x", '"', "(", ")", "{", "}", ";", "NULL", "\0", "é")


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("generated")
    (folder / "Sample.mo").write_text(MODEL)
    (folder / "run.mos").write_text(
        f'loadFile("Sample.mo"); translateModel(Sample, fileNamePrefix="{PREFIX}");'
    )
    environment = {**os.environ, "OPENMODELICALIBRARY": str(folder)}
    command = [find_omc().executable, *OMC_FLAGS, "run.mos"]
    subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
    assert translate(Request(folder)).description.name == "Sample"
    return folder


def mutated(text, choose):
    lines = text.splitlines(keepends=True)
    at, kind = choose.randrange(len(lines)), choose.randrange(8)
    if kind == 0:
        return text[: choose.randrange(len(text))]
    if kind == 1:
        return "".join(lines[:at] + lines[at + choose.randint(1, 9) :])
    if kind == 2:
        return "".join(lines[:at] + choose.sample(lines, 2) + lines[at:])
    words = list(re.finditer(r"\b\d+\b" if kind < 5 else r"\w+|[^\w\s]", text))
    for word in sorted(choose.sample(words, min(3, len(words))), key=lambda w: -w.start()):
        other = choose.choice([choose.choice(WORDS), choose.choice(words)[0]])
        text = text[: word.start()] + other + text[word.end() :]
    return text


@pytest.mark.parametrize("files", ["_init.xml", ".c", "_0[23568]*.c", "_functions.[ch]"])
def test_mutations(generated, tmp_path, files):
    folder = Path(shutil.copytree(generated, tmp_path / "copy"))
    paths, refusals = sorted(folder.glob(PREFIX + files)), 0
    for seed in range(TRIALS):
        choose = random.Random(seed)
        path = choose.choice(paths)
        original = path.read_text()
        path.write_text(mutated(original, choose))
        try:
            translate(Request(folder))
        except om2rt.Error as error:
            assert "om2rt doctor" in str(error), seed
            refusals += 1
        path.write_text(original)
    assert refusals >= TRIALS // 8


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        (".c", "delayImpl(", "timeTravel(", r"a call of timeTravel, .*der\(x\) \(.*Sample.mo:18\)"),
        (".c", "realVarsIndex[0]", "realVarsIndex[4711]", "real number 4711"),
        ("_init.xml", 'classIndex = "1"', 'classIndex = "0"', "gaps or repeats"),
        ("_init.xml", "</ModelVariables>", "", "Cannot read the init file"),
    ],
)
def test_what_is_unknown_is_refused_by_name(generated, tmp_path, file, old, new, message):
    path = Path(shutil.copytree(generated, tmp_path / "copy"), PREFIX + file)
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(om2rt.Error, match=message):
        translate(Request(path.parent))


def test_broken_notes_cost_only_the_names_in_messages(generated, tmp_path):
    path = Path(shutil.copytree(generated, tmp_path / "copy"), f"{PREFIX}_info.json")
    path.write_text(path.read_text()[:500])
    variables = translate(Request(path.parent)).description.variables
    assert variables == translate(Request(generated)).description.variables
