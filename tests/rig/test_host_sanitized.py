"""The tests of the host again, on builds of its C under the sanitizers."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from c_programs import Build, run

from om2rt._toolchain.tools import find_compiler

HERE = Path(__file__).parent
RUNNER = """
import importlib.util, sys, pytest, om2rt
spec = importlib.util.spec_from_file_location("om2rt._core", sys.argv[1])
om2rt._core = sys.modules["om2rt._core"] = importlib.util.module_from_spec(spec)
__import__("os").environ.pop("LD_PRELOAD")
sys.exit(pytest.main(sys.argv[2:]))
"""
THREADED = (
    "threads_give or rewind or person or failure_names or python_module_is or view_keeps or "
    "triggers or a_platform_comes_to_rest or host_hangs"
)
SANITIZERS = {
    "address,undefined,float-cast-overflow": ("libasan.so", "not (any_wiring or what_is_wrong)"),
    "thread": ("libtsan.so", THREADED),
}


@pytest.mark.parametrize("sanitizers", SANITIZERS)
def test_the_host_is_clean(tmp_path, sanitizers):
    library, chosen = SANITIZERS[sanitizers]
    files = [
        HERE / f"test_{name}.py"
        for name in (
            "exchange",
            "commands",
            "modules",
            "udp",
            "can_packing",
            "can_bus",
            "recordings",
        )
    ]
    files += [HERE.parent / f"motion/test_motion_{name}.py" for name in ("switches", "packets")]
    options = [
        "-qx",
        "--capture=sys",
        "-pno:cacheprovider",
        "-k",
        chosen,
        f"--basetemp={tmp_path}/t",
    ]
    done = subprocess.run(
        [sys.executable, "-c", RUNNER, Build(tmp_path, sanitizers).extension(), *options, *files],
        env=os.environ
        | {
            "LD_PRELOAD": run(*find_compiler(), f"-print-file-name={library}").strip(),
            "ASAN_OPTIONS": "detect_leaks=0",
            "TSAN_OPTIONS": "halt_on_error=1",
            "OM2RT_TEST_NESTED": "1",
        },
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0 and " passed" in done.stdout, (
        done.stdout[-4000:] + done.stderr[:6000]
    )
