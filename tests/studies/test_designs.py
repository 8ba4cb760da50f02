"""The values that a sweep gives to its runs."""

import itertools
import math

import numpy as np
import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.stats import qmc

import om2rt
from om2rt._studies import designs
from om2rt._studies.ranges import Range

UNIT = {"a": Range(0, 1), "b": Range(0, 1), "c": Range(0, 1)}


def drawn(model, vary=None, **keywords):
    return om2rt.sweep(model, vary, record="choice", stop=0, **keywords)


def test_a_grid_has_every_combination_and_every_type(spring):
    runs = drawn(
        spring, {"n": "1:5:3", "on": "true,false", "gear": "low,high", "k": (1, 100, 3, "log")}
    )
    expected = list(itertools.product([1, 3, 5], [1, 0], [1, 2], [1, 10, 100]))
    assert list(zip(runs["n"], runs["on"], runs["gear"], runs["k"], strict=True)) == expected
    assert runs["choice"].tolist() == [n + 10 * on + 100 * gear for n, on, gear, _ in expected]


def test_values_are_those_that_one_would_type(spring):
    assert drawn(spring, {"c": "0.1:0.7:7"})["c"].tolist() == [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7]
    assert drawn(spring, {"k": "1 N/mm:2kN/m:2"})["k"].tolist() == [1000, 2000]


@given(st.floats(-1e12, 1e12), st.floats(-1e12, 1e12), st.integers(1, 50))
def test_an_axis_is_even(low, high, count):
    size = max(abs(low), abs(high))
    values = Range(low, high, count).at(np.arange(count))
    assert values == pytest.approx(np.linspace(low, high, count), rel=0, abs=1e-13 * size + 1e-300)
    assert values[0] == low and (count == 1 or values[-1] == high)


@given(st.integers(1, 700), st.integers(0, 1000))
def test_a_latin_hypercube_has_one_run_in_each_stratum(runs, seed):
    rows = designs.plan(UNIT, None, "lhs", runs, seed).rows(0, runs)
    assert (np.arange(runs) == np.sort(np.floor(rows * runs), axis=0).T).all()


def test_the_columns_of_a_latin_hypercube_are_independent():
    rows = designs.plan(UNIT, None, "lhs", 5000, 0).rows(0, 5000)
    matrix = np.corrcoef(np.column_stack([rows, np.arange(5000)]).T)
    assert np.abs(matrix - np.eye(4)).max() < 0.05


def test_sobol_points_are_scipys():
    rows = designs.plan(UNIT, None, "sobol", 64, 5).rows(0, 64)
    assert rows.tolist() == qmc.Sobol(3, seed=5).random(64).tolist()


@given(st.sampled_from(["lhs", "sobol", "random"]), st.integers(0, 119), st.integers(1, 60))
def test_any_stretch_of_runs_can_be_made_alone(kind, first, count):
    design = designs.plan({"axis": Range(1, 3, 3), **UNIT}, None, kind, 60, 7)
    whole = design.rows(0, 180)
    assert design.rows(first, count).tolist() == whole[first : first + count].tolist()
    assert whole[:60, 1:].tolist() == whole[120:, 1:].tolist()


@pytest.mark.parametrize(
    ("values", "law"),
    [
        ("2:5", stats.uniform(2, 3)),
        ("loguniform(1, 100)", stats.loguniform(1, 100)),
        ("normal(2, 0.1)", stats.norm(2, 0.1)),
        ("normal(2, 1, 1.5, 4)", stats.truncnorm(-0.5, 2, 2, 1)),
        ("lognormal(1, 0.5)", stats.lognorm(0.5, scale=math.e)),
        ("triangular(1, 2, 5)", stats.triang(0.25, 1, 4)),
        (stats.gamma(3), stats.gamma(3)),
    ],
)
def test_seeded_distributions(spring, values, law):
    first, again, other = (drawn(spring, {"c": values}, runs=3000, seed=s)["c"] for s in (1, 1, 2))
    assert stats.kstest(first, law.cdf).pvalue > 0.01
    assert first.tolist() == again.tolist() != other.tolist()


def test_a_count_stands_in_for_the_runs_of_a_sampled_design(spring):
    runs = drawn(spring, {"k": "1:2:40", "n": "1:4:4"}, design="lhs")
    assert np.bincount(runs["n"].astype(int)).tolist() == [0, 10, 10, 10, 10]


def test_cases_as_a_spreadsheet_saves_them(spring, tmp_path):
    path = tmp_path / "cases.csv"
    lines = [
        "Tuesday's cases",
        "",
        "Case;K;ON;gear;Notes",
        ";N/mm;;;",
        "=soft;0,5;TRUE;low;x",
        ";;;;",
    ]
    path.write_text("\r\n".join([*lines, "as built;;FALSE;high;"]), encoding="utf-8-sig")
    for output in (None, tmp_path / "runs.csv", tmp_path / "runs.parquet"):
        runs = drawn(spring, {"n": [1, 2]}, cases=path, parameters={"k": 7}, output=output)
        assert runs["case"].tolist() == ["=soft", "=soft", "as built", "as built"]
        assert runs["k"].tolist() == [500, 500, 7, 7]
        assert runs["choice"].tolist() == [111, 112, 201, 202]
    assert (tmp_path / "runs.csv").read_text().splitlines()[1].startswith("'=soft,")
    assert pandas.read_parquet(tmp_path / "runs.parquet")["case"][0] == "=soft"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("case,n\nmin,2\nmax,3\nTotal,5\nAverage,2.5", [2, 3]),
        ("No.,Case name,n\n1,as built,\n2,b,3\n,,\n,Mean:,2\n,,\nChecked by QA,,", [1, 3]),
        ("case;n\nas built;\nb;3\nSubtotal;4\nc d;\nSUMME;5", [1, 3, 1]),
        ("n,k\n2,1\n3,1\nAverage,1\nThe end,", [2, 3]),
    ],
)
def test_totals_and_remarks_are_no_cases(spring, tmp_path, text, expected):
    (tmp_path / "cases.csv").write_text(text)
    with pytest.warns(UserWarning, match="is taken for a summary"):
        assert drawn(spring, cases=tmp_path / "cases.csv")["n"].tolist() == expected


def test_cases_from_python(spring):
    rows = [{"n": 3}, {"n": 4, "on": False}]
    for cases in (
        rows,
        (frame := pandas.DataFrame(rows)),
        frame.convert_dtypes(),
        {"n": [3, 4], "on": [True, False]},
    ):
        assert drawn(spring, cases=cases)["choice"].tolist() == [113, 104]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("k,cc\n1,2", "line 1: the model has no parameter cc. Did you mean c"),
        ("k,c\n1,2\n3,x", "line 3: 'x' under c is not a number"),
        ("k,other\n1,2", "other cannot be set"),
        ("k,gear\n1,middle", "line 2: gear has no literal middle"),
        ("k,n\n1,1.5", "line 2: n takes whole numbers"),
        ("k\n", "no rows"),
        ("1,2\n3,4", "no header"),
    ],
)
def test_bad_cases(spring, tmp_path, text, message):
    (tmp_path / "cases.csv").write_text(text)
    with pytest.raises(om2rt.Error, match=message):
        drawn(spring, cases=tmp_path / "cases.csv")


@pytest.mark.parametrize(
    ("vary", "keywords", "message"),
    [
        ({}, {}, "needs something to vary"),
        ({"kk": [1]}, {}, "Did you mean k"),
        ({"q": [1]}, {}, r"Vary its elements, such as q\[1\]"),
        ({"other": [1]}, {}, "cannot be set"),
        ({"x": [1], "back": [2]}, {}, "one variable|cannot be set"),
        ({"k": []}, {}, "is varied over"),
        ({"k": (1, 2)}, {}, "no count"),
        ({"k": (1, 2, 0.5)}, {}, "the number of values"),
        ({"k": (2, 1)}, {"runs": 5}, "must rise"),
        ({"k": "0:1:5:log"}, {}, "above zero"),
        ({"k": [1, math.nan]}, {}, "a finite number"),
        ({"n": "1:4:3"}, {}, "A count of 4"),
        ({"k": "gauss(1,2)"}, {"runs": 5}, "no distribution gauss"),
        ({"k": "normal(1,0)"}, {"runs": 5}, "deviation above zero"),
        ({"k": [1]}, {"runs": 5}, "nothing here is drawn"),
        ({"k": (1, 2, 10**5), "c": (1, 2, 10**5)}, {}, "the limit is"),
        ({"k": (1, 2, 10**9)}, {}, "Give an output file"),
        ({"u": [1]}, {"inputs": {"u": ([0, 1], [0, 1])}}, "follows a table"),
        ({"k": [1]}, {"metrics": {"k": "x"}}, "cannot be named"),
        ({"k": [1]}, {"metrics": {"peak": "max(y)"}}, "The metric peak: Column 5"),
        ({"k": [1]}, {"sovler": "rk4"}, "Did you mean solver"),
    ],
)
def test_refusals(spring, vary, keywords, message):
    with pytest.raises(om2rt.Error, match=message):
        drawn(spring, vary, **keywords)


def test_sobol_indices_of_ishigamis_function(cli, spring):
    vary = [f"--vary=q[{i}]={-math.pi}:{math.pi}" for i in (1, 2, 3)]
    words = ["--sensitivity", "sobol", "--runs", 4096, "--record", "ishigami", "--stop", 0]
    found = cli("sweep", spring.path, *vary, *words, "-o", "runs.csv", "--json", "--plot", "s.svg")
    first, second, joint = (1 + 0.02 * math.pi**4) ** 2 / 2, 49 / 8, 0.08 * math.pi**8 / 225
    indices, whole = found.json["sensitivity"]["ishigami"].values(), first + second + joint
    assert [row["S1"] * whole for row in indices] == pytest.approx([first, second, 0], abs=0.15)
    assert [row["ST"] * whole for row in indices] == pytest.approx(
        [first + joint, second, joint], abs=0.15
    )
    assert found.json["runs"] == 5 * 4096 and "total (ST)" in (cli.folder / "s.svg").read_text()


def test_morris_effects_leave_out_samples_with_a_failed_run(spring):
    vary = {"spare": (0, 3), "c": "normal(1, 0.1)", "limit": (0, 9)}
    with pytest.warns(UserWarning, match="leave out [0-9]+ of 32 samples"):
        runs = om2rt.sweep(spring, vary, record="other", sensitivity="morris")
    effects = [row["mu_star"] for row in runs.sensitivity["other"].values()]
    assert effects == pytest.approx([6, 0, 0])
