import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from fakes import Table, variable
from hypothesis import given, settings
from hypothesis import strategies as st

from om2rt import Error
from om2rt._files.plots import plot_result, thinned

RAMP = [0.0, 1.0]


def texts(tmp_path, table, names=None):
    plot_result(tmp_path / "p.svg", table, names)
    return [e.text for e in ElementTree.parse(tmp_path / "p.svg").findall(".//{*}text")]


def test_a_panel_for_each_unit_and_names_as_text(tmp_path):
    table = Table(
        RAMP,
        (variable("$a.$b", unit="m"), RAMP),
        (variable("_x<1>", unit="m"), RAMP),
        (variable("v", unit="m/s"), RAMP),
        (variable("on", "Boolean"), [False, True]),
    )
    assert {"$a.$b", "_x<1>", "[m]", "v [m/s]", "time [s]", "true"} <= set(texts(tmp_path, table))


def test_of_hundreds_the_outputs_are_shown_or_else_the_states(tmp_path):
    many = [(variable(f"a{i}"), RAMP) for i in range(300)] + [(variable("x", kind="state"), RAMP)]
    assert {"x", "a0"} & set(texts(tmp_path, Table(RAMP, *many))) == {"x"}
    table = Table(RAMP, *many, (variable("y", output=True), RAMP))
    assert {"x", "y", "a0"} & set(texts(tmp_path, table)) == {"y"}
    assert "(80 of 300 signals)" in texts(tmp_path, table, "a*")


def test_png(tmp_path):
    plot_result(tmp_path / "p.PNG", Table(RAMP, (variable("x"), [np.nan, 1])))
    assert (tmp_path / "p.PNG").read_bytes().startswith(b"\x89PNG")


def test_refusals(tmp_path, monkeypatch):
    table = Table(RAMP, (variable("speed"), RAMP))
    with pytest.raises(Error, match=r"\.png or \.svg"):
        plot_result(tmp_path / "p.bmp", table)
    with pytest.raises(Error, match="Did you mean speed"):
        plot_result(tmp_path / "p.png", table, ["sped"])
    with pytest.raises(Error, match="nothing to plot"):
        plot_result(tmp_path / "p.png", Table(RAMP))
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(Error, match="pip install matplotlib"):
        plot_result(tmp_path / "p.png", table)


@settings(derandomize=True)
@given(st.lists(st.floats(-1e9, 1e9), min_size=1, max_size=200), st.integers(1, 20))
def test_thinning_keeps_the_peaks_and_the_ends(values, buckets):
    rows = thinned(np.array(values), buckets)
    kept = [values[row] for row in rows]
    assert (min(kept), max(kept)) == (min(values), max(values))
    assert (rows[0], rows[-1]) == (0, len(values) - 1) and len(rows) <= 2 * buckets + 2
