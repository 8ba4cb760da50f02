"""The models of this folder, each built once."""

import functools
from pathlib import Path

import pytest

import om2rt

HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def built():
    """Return a function that builds one of models/ or of the cases, by its name."""

    @functools.cache
    def build(name):
        own = HERE / "models" / f"{name}.mo"
        return om2rt.build(own if own.exists() else HERE.parent / "cases" / own.name)

    return build


@pytest.fixture
def rig(built):
    return built("Rig")


@pytest.fixture
def lag(built):
    return built("Lag")


@pytest.fixture
def crowd(built):
    return built("Crowd")


@pytest.fixture
def everything(built):
    return built("Everything")
