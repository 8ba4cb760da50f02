import math
import re
from xml.etree import ElementTree

import pytest


def test_errors_are_those_of_the_theory(cli, rig):
    words = ("--solvers", "euler,rk4,dassl,cvode", "--step", "10ms", "--record", "y")
    # With k = 0.5 the response stays below the level of the model's event.
    ran = cli("compare", rig, *words, "--set", "k=0.5", "--json", "--plot", "c.svg")
    euler, rk4, dassl, cvode = ran.json["solvers"]
    worst = max(abs(0.98**i - math.exp(-0.02 * i)) for i in range(201)) / (1 - math.exp(-4))
    assert euler["error"] == pytest.approx(worst, rel=1e-4)
    assert (euler["steps"], rk4["steps"], euler["step"]) == (200, 200, 0.01)
    assert 800 <= rk4["evaluations"] < 810 and rk4["error"] < 1e-8
    for run in (dassl, cvode):
        assert run["tolerance"] == 1e-8 and 0 < run["error"] < 1e-6 and run["seconds"] > 0
    texts = set(ElementTree.parse(cli.folder / "c.svg").getroot().itertext())
    assert {"y [V]", "euler, step 10 ms", "cvode, tolerance 1e-08", "Evaluations"} <= texts


def test_an_unstable_solver_is_a_finding_and_options_go_to_their_solvers(cli, source_file):
    # It has no event, whose location would cut the steps short and bound the growth.
    fast = source_file("model M Real x(start = 1, fixed = true); equation der(x) = -1e3*x; end M;")
    words = ("--solvers", "euler,rosenbrock", "--step", "10ms", "--jacobian-every", "once")
    text = cli("compare", fast, *words).out
    assert re.search(r"^euler +step 10 ms +unstable$", text, re.MULTILINE)
    assert re.search(r"^rosenbrock +step 10 ms +\d", text, re.MULTILINE)
    assert "or a stiff solver" in text


def test_a_model_that_fails_has_no_reference(cli, rig):
    ran = cli("compare", rig, "--solvers", "rk4", "--set", "limit=1", status=1)
    assert "no reference" in ran.err and "y is over the limit" in ran.err
