"""Fixtures for all tests: the real tools, one cache for the run, and models built from text.

The tools are installed into the user's cache on first use. These variables name copies to use
instead, each by its prefix: OM2RT_TEST_OMC_1_26, OM2RT_TEST_OMC_1_27, OM2RT_TEST_SUNDIALS_6,
OM2RT_TEST_SUNDIALS_7 and OM2RT_TEST_PYFMI. Tests that do not ask for a version get the omc that
om2rt finds.
"""

import hashlib
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest
from command_line import Command, Served
from hypothesis import settings as hypothesis_settings

import om2rt
from om2rt._toolchain import conda, settings
from om2rt._toolchain.omc import find_omc
from om2rt._toolchain.sundials import find_sundials

hypothesis_settings.register_profile("om2rt", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("om2rt")

BUNDLES = {
    "OMC_1_26": conda.OMC,
    "OMC_1_27": conda.Bundle("omc-1.27.1", "OpenModelica 1.27.1", ("openmodelica ==1.27.1",)),
    "SUNDIALS_6": conda.Bundle("sundials-6", "SUNDIALS 6", ("sundials 6.*",)),
    "SUNDIALS_7": conda.OMC,
    "PYFMI": conda.Bundle("pyfmi", "PyFMI", ("pyfmi >=2.14", "python 3.11.*")),
}


def tool_prefix(name):
    """Return where one of BUNDLES is, installing it if need be."""
    if given := os.environ.get(f"OM2RT_TEST_{name}"):
        return Path(given)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OM2RT_CACHE", os.environ["OM2RT_TEST_TOOLS"])
        patch.setenv("OM2RT_OFFLINE", os.environ["OM2RT_TEST_OFFLINE"])
        return conda.install(BUNDLES[name], lambda line: None)  # Some tests expect silence.


def pytest_configure(config):
    """Set up the run's environment, which xdist's workers and subprocesses inherit."""
    # A shell's background job ignores Ctrl-C, and would hand that on to the tests of it.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if hasattr(config, "workerinput") or os.environ.get("OM2RT_TEST_NESTED"):
        return
    patch = pytest.MonkeyPatch()
    config.add_cleanup(patch.undo)
    patch.setenv("OM2RT_TEST_TOOLS", str(settings.cache_folder()))
    patch.setenv("OM2RT_TEST_OFFLINE", str(int(settings.offline())))
    try:
        given = os.environ.get("OM2RT_TEST_OMC_1_26")
        patch.setenv("OM2RT_OMC", settings.text("omc") or given or str(find_omc().executable))
        patch.setenv("OM2RT_SUNDIALS", str(find_sundials().prefix))
    except om2rt.Error as error:
        raise pytest.UsageError(str(error)) from None
    folder = tempfile.mkdtemp(prefix="om2rt-tests-")
    config.add_cleanup(lambda: shutil.rmtree(folder, ignore_errors=True))
    patch.setenv("OM2RT_CACHE", f"{folder}/cache")
    patch.setenv("OM2RT_TEST_SOURCES", f"{folder}/sources")
    patch.setenv("XDG_CONFIG_HOME", f"{folder}/config")
    patch.setenv("OM2RT_OFFLINE", "1")
    # Without bytecode, each command that a test starts would compile om2rt's Python anew.
    for name in ("MODELICAPATH", "OPENMODELICALIBRARY", "PYTHONDONTWRITEBYTECODE"):
        patch.delenv(name, raising=False)


@pytest.fixture(autouse=True)
def _signals_as_they_were():
    """A `run` that is called in this process ends up ignoring them, and children inherit that."""
    before = {n: signal.getsignal(n) for n in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)}
    yield
    for number, handler in before.items():
        signal.signal(number, handler)


@pytest.fixture(params=["1.26", "1.27"], ids="omc{}".format)
def each_omc(request, monkeypatch):
    """Run a test under each supported version of omc. Its value is that version."""
    monkeypatch.setenv("OM2RT_OMC", str(tool_prefix("OMC_" + request.param.replace(".", "_"))))
    return request.param


@pytest.fixture(params=["6", "7"], ids="sundials{}".format)
def each_sundials(request, monkeypatch):
    """Run a test under each supported major version of SUNDIALS. Its value is that SUNDIALS."""
    monkeypatch.setenv("OM2RT_SUNDIALS", str(tool_prefix(f"SUNDIALS_{request.param}")))
    sundials = find_sundials()
    assert sundials.version.startswith(f"{request.param}.")
    return sundials


@pytest.fixture
def cli(tmp_path):
    """Return the command line, in an empty folder."""
    return Command(tmp_path)


@pytest.fixture(scope="session")
def source_file():
    """Return a function that saves Modelica text. The same text always gets the same path."""

    def save(text):
        name = hashlib.sha256(text.encode()).hexdigest()[:16]
        path = Path(os.environ["OM2RT_TEST_SOURCES"], name, "Model.mo")
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            temporary = path.with_suffix(f".{os.getpid()}")
            temporary.write_text(text, encoding="utf-8")
            temporary.replace(path)
        return path

    return save


@pytest.fixture(scope="session")
def build_text(source_file):
    """Return `build(text, name=None, **options) -> Model`. Equal builds are done once a run."""
    from om2rt._simulation.model import open_model

    return lambda text, name=None, **options: open_model(source_file(text), name, **options)


@pytest.fixture(scope="session")
def tool_prefixes():
    """Return `tool_prefix`, for the fixtures of other folders."""
    return tool_prefix


@pytest.fixture
def bench(tmp_path, source_file):
    """Return a folder for configs, which is also that of `cli`."""
    from rigs import Bench

    made = Bench(tmp_path, source_file)
    yield made
    for rig in made.rigs:
        rig.close()


@pytest.fixture
def serve(bench, cli):
    """Return `serve(*words)`, which starts a server in the bench's folder."""
    servers = []

    def start(*words, command="run", port=0, **environment):
        servers.append(Served(cli, [command, *words, "--port", port], environment))
        return servers[-1]

    yield start
    for server in servers:
        if server.process.returncode is None:
            server.process.terminate()
            try:
                assert "Traceback" not in server.process.communicate(timeout=60)[1]
            finally:
                server.process.kill()


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    found = map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=next(filter(None, found), None))


@pytest.fixture
def page(browser):
    """A page on which no script may fail, and that may load nothing from elsewhere."""
    context = browser.new_context(viewport={"width": 1400, "height": 900}, color_scheme="light")
    context.set_default_timeout(60_000)
    opened, wrong = context.new_page(), []
    opened.on("pageerror", lambda error: wrong.append(error))
    opened.on(
        "request", lambda r: r.url.startswith(("http://127.0.0.1:", "data:")) or wrong.append(r.url)
    )
    yield opened
    context.close()
    assert not wrong


@pytest.fixture(scope="session")
def external_package(tmp_path_factory):
    """Return a library whose external C is in a header, an archive and a shared library."""
    folder = tmp_path_factory.mktemp("external") / "External"
    shutil.copytree(Path(__file__).parent / "language" / "models" / "External", folder)
    resources = folder / "Resources"
    for name in ("Library", "Shared"):
        (resources / name).mkdir()
    compiler = ["cc", "-fPIC", f"-idirafter{Path(__file__).parents[1] / 'wrappers' / 'support'}"]
    for command in (
        [*compiler, "-shared", "Source/checked.c", "-lm", "-o", "Shared/libchecked.so"],
        [*compiler, "-c", "Source/polynomial.c"],
        ["ar", "rc", "Library/libpolynomial.a", "polynomial.o"],
    ):
        subprocess.run(command, cwd=resources, check=True)
    return folder
