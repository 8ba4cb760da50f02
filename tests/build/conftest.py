import xml.etree.ElementTree as ET
from pathlib import Path

import pytest

from om2rt._build import pipeline, source
from om2rt._build.classes import choose_class
from om2rt._build.libraries import SearchPath
from om2rt._build.options import Options
from om2rt._build.workspace import Workspace
from om2rt._toolchain.omc import find_omc


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Return a function that saves files below an empty working and home folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))

    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


class Generated:
    """What omc makes of a model. It is much quicker to get than a module."""

    def __init__(self, name, folder, messages):
        self.name = name
        self.messages = "\n".join(map(str, messages))
        variables = ET.parse(folder / "M_init.xml").iter("ScalarVariable")
        self.start = {v.get("name"): v[0].get("start") for v in variables}


@pytest.fixture
def generate(tmp_path_factory):
    """Return a function that takes a model through omc's stage of a build."""

    def run(model, name=None, libraries=(), **parameters):
        omc, found = find_omc(), source.resolve(model, name)
        workspace = Workspace(
            omc, found, SearchPath(libraries, found.beside, omc), print, whole=False
        )
        try:
            folder = Path(tmp_path_factory.mktemp("omc"), "out")
            name = choose_class(workspace, found)
            messages = pipeline.generate(workspace, name, Options.of(parameters=parameters), folder)
            return Generated(name, folder, messages)
        finally:
            workspace.close()

    return run
