import csv
import io
import os

import DyMat
import numpy as np
import pytest
from fakes import Table, variable
from hypothesis import given, settings
from hypothesis import strategies as st

from om2rt import Error
from om2rt._files.atomic import check_output, replacing
from om2rt._files.results import write_csv, write_result


def as_csv(table):
    file = io.BytesIO()
    write_csv(file, table)
    return file.getvalue().decode()


def test_csv_text():
    table = Table(
        [0, 0.1],
        (variable("A[1,2]"), [1e-300, 100.0]),
        (variable("'say \"hi\"'", "Boolean"), [True, False]),
        (variable("n", "Integer"), [-3, 10]),
    )
    assert as_csv(table) == 'time,"A[1,2]","\'say ""hi""\'",n\n0,1e-300,1,-3\n0.1,100,0,10\n'


def test_large_integers_stay_exact_and_names_stay_text():
    table = Table(
        [0, 1, 2],
        (variable("=1+1", "Integer"), [2**62 + 1, 0, -1]),
        (variable("x"), [np.nan, 1.0, -np.inf]),
    )
    assert list(csv.reader(io.StringIO(as_csv(table)))) == [
        ["time", "'=1+1", "x"],
        ["0", str(2**62 + 1), "nan"],
        ["1", "0", "1"],
        ["2", "-1", "-inf"],
    ]


def test_csv_has_aliases_with_their_signs_and_the_parameters_last():
    table = Table(
        [0, 1],
        (variable("k", kind="parameter"), [2.5, 2.5]),
        (variable("x"), [0.0, 3.0]),
        (variable("minus", alias_of="x", negated=True), [0.0, -3.0]),
        (variable("against", kind="parameter", negated=True), [-4.0, -4.0]),
        (variable("on", "Boolean"), [True, False]),
        (variable("off", "Boolean", alias_of="on", negated=True), [False, True]),
        (variable("unless", "Boolean", "parameter", negated=True), [True, True]),
        (variable("n", "Integer", "parameter"), [-7, -7]),
    )
    assert as_csv(table).splitlines() == [
        "time,x,minus,on,off,k,against,unless,n",
        "0,0,0,1,0,2.5,-4,1,-7",
        "1,3,-3,0,1,2.5,-4,1,-7",
    ]


@settings(derandomize=True)
@given(st.lists(st.floats(), max_size=20))
def test_numbers_read_back_exactly(values):
    text = as_csv(Table(range(len(values)), (variable("x"), values)))
    assert [repr(float(row["x"])) for row in csv.DictReader(io.StringIO(text))] == list(
        map(repr, values)
    )


@pytest.mark.parametrize("suffix", [".csv", ".MAT"])
def test_a_result_of_several_blocks(tmp_path, suffix):
    values = np.random.default_rng(1).normal(size=(400, 3000))
    table = Table(range(3000), *((variable(f"x{i}"), row) for i, row in enumerate(values)))
    path = tmp_path / f"big{suffix}"
    write_result(path, table)
    if suffix == ".csv":
        stored = np.loadtxt(path, delimiter=",", skiprows=1).T[1:]
    else:
        stored = DyMat.DyMatFile(str(path)).getVarArray(table.names, withAbscissa=False)
    assert np.array_equal(stored, values)


def test_dymat_reads_aliases_parameters_and_units(tmp_path):
    table = Table(
        [0, 1, 1, 2],
        (variable("minus", alias_of="x", negated=True), [-1.0, -2, -3, -4]),
        (variable("x", unit="m", description="Position"), [1.0, 2, 3, 4]),
        (variable("k", kind="parameter", unit="N/m"), [7.0] * 4),
        (variable("on", "Boolean"), [True, True, False, False]),
        (variable("off", "Boolean", alias_of="on", negated=True), [False, False, True, True]),
        (variable("orphan", alias_of="unrecorded", negated=True), [5.0, 6, 7, 8]),
        (variable("n", "Integer"), [-1, 0, 2, 3]),
    )
    write_result(tmp_path / "r.mat", table)
    mat = DyMat.DyMatFile(str(tmp_path / "r.mat"))
    assert set(mat.names()) == set(table.names)
    for name in ("minus", "x", "on", "off", "orphan", "n"):
        assert mat[name].tolist() == table[name].tolist()
    assert mat.abscissa("x", True).tolist() == [0, 1, 1, 2]
    assert mat.sharedData("x") == [("minus", -1)]
    assert (mat.block("k"), mat["k"].tolist(), mat.abscissa("k", True).tolist()) == (
        1,
        [7, 7],
        [0, 2],
    )
    assert mat.description("x") == "Position [m]"


def test_a_failure_leaves_the_earlier_file_whole(tmp_path):
    path = tmp_path / "r.csv"
    path.write_text("earlier")
    with pytest.raises(Error, match="No space left"), replacing(path) as file:
        file.write(b"half")
        raise OSError(28, "No space left on device")
    assert path.read_text() == "earlier"
    assert os.listdir(tmp_path) == ["r.csv"]


def test_a_link_and_the_permissions_are_kept(tmp_path):
    target, link = tmp_path / "target.csv", tmp_path / "link.csv"
    target.touch(0o640)
    link.symlink_to(target)
    write_result(link, Table([0]))
    assert link.is_symlink() and target.read_text() == "time\n0\n"
    assert target.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("", "it is a folder"),
        ("no/r.csv", "there is no folder"),
        ("r.xlsx", r"must end in \.csv"),
        ("r" * 300 + ".csv", "too long"),
    ],
)
def test_bad_paths(tmp_path, name, message):
    with pytest.raises(Error, match=message):
        check_output(tmp_path / name, [".csv"])
