"""Settings, and the search for omc, SUNDIALS and the C compiler."""

import os

import pytest

import om2rt
from om2rt._toolchain import settings, tools
from om2rt._toolchain.omc import find_omc, locate_omc
from om2rt._toolchain.sundials import locate_sundials


@pytest.fixture
def config(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    for name in settings.NAMES:
        monkeypatch.delenv(f"OM2RT_{name.upper()}", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    settings.config_file().parent.mkdir()
    return settings.config_file()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_file_is_read_and_the_environment_beats_it(config, monkeypatch, encoding):
    config.write_text('offline = true\r\ntimeout = 5\r\ncache = "çache"\r\n', encoding=encoding)
    assert (settings.offline(), settings.timeout()) == (True, 5)
    assert settings.cache_folder() == config.parent / "çache"
    monkeypatch.setenv("OM2RT_OFFLINE", "no")
    assert not settings.offline()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ofline = true", "Did you mean offline"),
        ("omc = /usr/bin/omc", "Each line should look like"),
        ("omc = [1]", "must be one value"),
        ("#" * 70_000, "is no config file"),
        ('offline = "perhaps"', "Make it 1 or 0"),
        ("timeout = -1", "number of seconds"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_file_is_named(config, text, message):
    config.write_text(text)
    with pytest.raises(om2rt.Error, match=message) as caught:
        settings.offline(), settings.timeout()
    assert str(config) in str(caught.value)


def program(path):
    path.parent.mkdir(parents=True)
    path.write_text("#!/bin/sh\n")
    path.chmod(0o755)
    return path


def test_omc_is_taken_from_the_setting_then_its_home_then_the_path(config, tmp_path, monkeypatch):
    monkeypatch.delenv("OPENMODELICAHOME", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert locate_omc() is None
    for variable, inside in (("PATH", "bin"), ("OPENMODELICAHOME", ""), ("OM2RT_OMC", "bin/omc")):
        executable = program(tmp_path / variable / "bin/omc")
        monkeypatch.setenv(variable, str(tmp_path / variable / inside))
        assert (find_omc().executable, find_omc().origin) == (executable, variable)
    monkeypatch.setenv("OM2RT_OMC", "pinned")
    assert locate_omc() is None


@pytest.mark.parametrize(
    ("variable", "find"),
    [
        ("OM2RT_OMC", find_omc),
        ("OM2RT_SUNDIALS", locate_sundials),
        ("OM2RT_CC", tools.find_compiler),
    ],
)
def test_a_setting_that_names_nothing_is_not_passed_over(tmp_path, monkeypatch, variable, find):
    monkeypatch.setenv(variable, str(tmp_path / "nothing"))
    with pytest.raises(om2rt.Error, match=f"{variable}.*nothing"):
        find()


def test_a_compiler_may_have_arguments(monkeypatch):
    monkeypatch.setenv("OM2RT_CC", "cc '-DA=1 2'")
    program, *arguments = tools.find_compiler()
    assert os.path.isabs(program)
    assert arguments == ["-DA=1 2"]
