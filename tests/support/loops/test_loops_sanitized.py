"""The other tests of this folder again, under the address and undefined-behaviour sanitizers."""

import os
import subprocess
import sys

from loop_library import HERE, SANITIZE

from om2rt._toolchain.tools import find_compiler


def test_the_c_is_clean():
    question = [*find_compiler(), "-print-file-name=libasan.so"]
    runtime = subprocess.run(question, capture_output=True, text=True, check=True).stdout.strip()
    environment = {SANITIZE: "1", "LD_PRELOAD": runtime, "ASAN_OPTIONS": "detect_leaks=0"}
    # Without capturing, a sanitizer's last words reach the output.
    command = [sys.executable, "-m", "pytest", "-qxs", "--noconftest", "-pno:cacheprovider"]
    done = subprocess.run(
        [*command, HERE, f"--ignore={__file__}"],
        env={**os.environ, **environment},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[:3000]
