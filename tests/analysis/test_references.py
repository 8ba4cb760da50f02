import pytest

from om2rt import Error
from om2rt._analysis.references import (
    find_references,
    listed_signals,
    match_names,
    read_reference,
    reference_path,
)


def store(folder, name, table="time,x\n0,1\n2,1\n", creation=None):
    path = folder.joinpath(*name.split("."), name.split(".")[-1] + ".csv")
    path.parent.mkdir(parents=True)
    path.write_text(table)
    if creation is not None:
        path.with_name("creation.txt").write_text(creation)
    return path


def test_finding_from_any_level(tmp_path):
    a, b = store(tmp_path, "Lib.A.One"), store(tmp_path, "Lib.AB.Two")
    store(tmp_path, "LibTest.A.One")
    a.with_name("notes.csv").touch()
    flat = tmp_path / "Lib.Flat.csv"
    flat.touch()
    both = {"Lib.A.One": a, "Lib.AB.Two": b}
    assert find_references(tmp_path, "Lib") == {**both, "Lib.Flat": flat}
    assert find_references(tmp_path / "Lib", "Lib") == both
    assert find_references(tmp_path, "Lib.A") == {"Lib.A.One": a}
    assert find_references(a.parent, "Lib") == {"Lib.A.One": a}
    for folder in (tmp_path, tmp_path / "Lib", a.parent):
        assert reference_path(folder, "Lib.A.One") == a


def test_a_renamed_root_is_known_by_the_stated_name(tmp_path):
    path = store(tmp_path, "A.One", creation='modelName = "Lib.A.One"\n')
    assert find_references(tmp_path, "Lib") == {"Lib.A.One": path}


@pytest.mark.parametrize(
    ("table", "creation", "expected"),
    [
        (
            '"time","x"\n0,1\n4,1\n',
            "StartTime=0\nStopTime=4 // from model\nInterval=0.001 // a/b\nTolerance=1e-07 // x\n"
            + "simulateModel(\n  stopTime=9,\n  Tolerance=1,\n",
            (0, 4, 0.001, 1e-7),
        ),
        (
            '"Time","x"\r\n0,1\r\n1.00999999,1\r\n',
            "StopTime = 1.01    // from experiment annotation\r\nInterval = 1e-6\r\n",
            (0, 1.01, 1.01 / 5000, None),
        ),
        ("time,x\n0,1\n1.5,1\n", "StopTime=2\nInterval=0.0004\n", (0, 1.5, 0.0004, None)),
        ('"time"\n0\n0\n', "StopTime=0\nInterval=0\n", (0, 0, None, None)),
        ("Run 7\nTime;x\n1;1\n1,2;1\n1,5;1\n2;1\n", None, (1, 2, 0.5, None)),
    ],
    ids=["older", "newer", "terminated", "no length", "spreadsheet"],
)
def test_the_settings_of_the_run(tmp_path, table, creation, expected):
    reference = read_reference(store(tmp_path, "Lib.M", table, creation))
    assert (reference.start, reference.stop, reference.interval, reference.tolerance) == expected


@pytest.mark.parametrize(
    ("table", "creation", "message"),
    [
        ("time,x\n0,1\n1,nan\n", None, "line 3: 'nan' under x"),
        ("time,x\n0,1\n1\n", None, "line 3: x has no value"),
        ("time,x\n1,1\n0,1\n", None, "line 3: the time goes back"),
        ("version https://git-lfs\n", None, "no header"),
        ("", None, "empty"),
        ("time,x\n0,1\n", "StopTime=soon", "StopTime is not a number"),
    ],
)
def test_a_damaged_reference(tmp_path, table, creation, message):
    with pytest.raises(Error, match=message):
        read_reference(store(tmp_path, "Lib.M", table, creation))


def test_spellings_of_other_tools():
    names = {
        "A[1, 2]": "A[1,2]",
        "b[1].der(x)": "der(b[1].x)",
        "b.der(x, 2)": "der(der(b.x))",
        "b.der(der(x))": "der(der(b.x))",
        "der(A[1, 2])": "der(A[1,2])",
        "'a b'[1, 1]": "'a b'[1,1]",
        "gone": None,
    }
    assert match_names(names, filter(None, names.values())) == names


def test_a_signal_list(tmp_path):
    (tmp_path / "list").write_text("Time\r\nx\r\n// y\r\n\r\nz // why\r\n")
    assert listed_signals([tmp_path / "none", tmp_path / "list"]) == ["x", "z"]


def test_a_column_of_remarks_is_no_signal(tmp_path):
    path = store(tmp_path, "Lib.M", "time,x,Remarks\n0,1,checked\n1,2,\n")
    assert {name: list(v) for name, v in read_reference(path).signals.items()} == {"x": [1, 2]}


def test_an_empty_list_of_signals_is_refused(tmp_path):
    (tmp_path / "signals.txt").write_text("\n")
    with pytest.raises(Error, match="is empty"):
        listed_signals([tmp_path / "signals.txt"])
