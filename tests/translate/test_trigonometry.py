"""The module's own sine, cosine and arc tangent, against the C library's."""

import ctypes
import math
import subprocess
from pathlib import Path

import numpy as np
import pytest

from om2rt._toolchain.tools import find_compiler

WRAPPERS = Path(__file__).parents[2] / "wrappers"
PROGRAM = """
#include "support/trigonometry.h"
double own_sin(double x) { return om2rt_sin(x); }
double own_cos(double x) { return om2rt_cos(x); }
double own_atan(double x) { return om2rt_atan(x); }
double own_atan2(double y, double x) { return om2rt_atan2(y, x); }
"""


@pytest.fixture(scope="module", params=["-O0", "-O2 -march=native -ffp-contract=fast"])
def own(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("trigonometry") / "own.so"
    command = [*find_compiler(), *request.param.split(), "-shared", "-fPIC", "-o", path]
    command += [f"-I{WRAPPERS}", f"-I{WRAPPERS}/include", "-xc", "-", "-lm"]
    subprocess.run(command, input=PROGRAM, text=True, check=True)
    library = ctypes.CDLL(path)

    def call(name, *values):
        function = getattr(library, "own_" + name)
        function.restype = ctypes.c_double
        return function(*map(ctypes.c_double, values))

    return call


@pytest.mark.parametrize("name", ["sin", "cos"])
def test_sine_and_cosine_are_right_to_the_last_places(own, name):
    random = np.random.default_rng(1)
    spread = random.uniform(-1, 1, 20_000) * 10 ** random.uniform(-3, 7, 20_000)
    eighths = np.concatenate([np.arange(-40, 40), random.integers(0, 10**6, 2000)]) * (math.pi / 4)
    for x in [*spread, *eighths, 0, 1e-300, 1e300]:
        assert own(name, x) == pytest.approx(getattr(math, name)(x), rel=5e-16, abs=1e-30), x
    assert all(math.isnan(own(name, x)) for x in (math.nan, math.inf, -math.inf))


def test_arc_tangent(own):
    random = np.random.default_rng(2)
    for y, x in random.uniform(-1, 1, (5000, 2)) * 10 ** random.uniform(-4, 4, (5000, 2)):
        assert own("atan2", y, x) == pytest.approx(math.atan2(y, x), rel=5e-16, abs=0)
    assert [own("atan2", -0.0, -1), own("atan2", 0, -0.0)] == [math.pi, 0]


def test_arc_tangent_of_one_argument(own):
    random = np.random.default_rng(3)
    spread = random.uniform(-1, 1, 3000) * 10 ** random.uniform(-9, 9, 3000)
    for x in [*random.uniform(-3, 3, 5000), *spread, 0.4143, 2.4143, 0, 1e-300, -math.inf]:
        assert own("atan", x) == pytest.approx(math.atan(x), rel=1e-15, abs=0), x
    assert math.isnan(own("atan", math.nan))
