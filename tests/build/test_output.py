"""Putting a module into the user's folder."""

import errno
import json
from pathlib import Path

import pytest

import om2rt
from om2rt._build.output import publish, write_manifest


@pytest.fixture
def modules(write, tmp_path):
    for version in ("old", "new"):
        for name in ("module.so", "description.json", f"src/{version}.c"):
            write(f"{version}/{name}", version)
        write_manifest(tmp_path / version)
    publish(tmp_path / "old", tmp_path / "deep/out")
    return tmp_path / "new", tmp_path / "deep/out"


def contents(folder):
    return {str(p.relative_to(folder)): p.read_text() for p in folder.rglob("*") if p.is_file()}


@pytest.mark.parametrize("own", [{}, {"result.csv": "mine", "src/notes.txt": "mine"}])
def test_the_old_module_goes_and_the_users_files_stay(modules, own):
    new, out = modules
    for name, text in own.items():
        (out / name).write_text(text)
    with (out / "module.so").open() as loaded:
        publish(new, out)
        assert loaded.read() == "old"
    assert contents(out) == contents(new) | own
    assert list(out.parent.iterdir()) == [out]


@pytest.mark.parametrize("step", range(7))
def test_a_failure_at_any_step_leaves_the_old_module(modules, monkeypatch, step):
    new, out = modules
    (out / "result.csv").write_text("mine")
    before, rename, count = contents(out), Path.rename, iter(range(100))

    def failing(source, target):
        if next(count) == step:
            raise OSError(errno.ENOSPC, "No space left on device")
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", failing)
    with pytest.raises(om2rt.Error, match="No space left"):
        publish(new, out)
    assert contents(out) == before


def test_what_is_not_ours_is_never_overwritten(modules, write):
    new, out = modules
    mine = write("deep/out/src/new.c", "mine")
    with pytest.raises(om2rt.Error, match="a file of yours"):
        publish(new, out)
    with pytest.raises(om2rt.Error, match="Name a folder"):
        publish(new, mine)
    files = ["module.so", "../../old/module.so"]
    write("deep/out/manifest.json", json.dumps({"format": 1, "files": files}))
    with pytest.raises(om2rt.Error, match="is not a module"):
        publish(new, out)
    assert mine.read_text() == "mine"
