"""Runs test files with another build of the extension, and of each model's library.

The arguments are the extension, JSON that maps names to [folder, library], and the files.
"""

import importlib.util
import json
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

import om2rt


def main(extension, libraries, *files):
    spec = importlib.util.spec_from_file_location("om2rt._core", extension)
    om2rt._core = sys.modules["om2rt._core"] = importlib.util.module_from_spec(spec)

    with tempfile.TemporaryDirectory() as scratch:
        models = {}
        for name, (folder, library) in json.loads(libraries).items():
            copy = shutil.copytree(folder, Path(scratch, name))
            shutil.copy(library, copy)
            models[name] = om2rt.load(copy)

        def fixture(name):
            return pytest.fixture(lambda self: models[name], name=name.lower())

        fixtures = type("Fixtures", (), {name: fixture(name) for name in models})
        options = ["-qx", "--noconftest", "--capture=sys", "--assert=plain", "-pno:cacheprovider"]
        return pytest.main([*options, *files], plugins=[fixtures()])


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
