import math

import pytest
from fakes import variable
from hypothesis import given, settings
from hypothesis import strategies as st

from om2rt import Error
from om2rt._files.inputs import read_inputs

VARIABLES = {
    v.name: v
    for v in [
        variable("u", kind="input", unit="V"),
        variable("speed", kind="input", unit="rad/s"),
        variable("T", kind="input", unit="K"),
        variable("torque", kind="input", unit="N.m"),
        variable("flow", kind="input", unit="m3/s"),
        variable("share", kind="input", unit="1"),
        variable("on", "Boolean", "input"),
        variable("gear", "Integer", "input"),
        variable("label", "String", "input"),
        variable("A[1,2]", kind="input", unit="m"),
        variable("'a, b'", kind="input"),
        variable("y", output=True),
    ]
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("inputs") / "in.csv"

    def read(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return {k: (t.tolist(), v.tolist()) for k, (t, v) in read_inputs(path, VARIABLES).items()}

    return read


CLEAN = "time,u,on\n0,1.5,0\n0.5,-1250,1\n"
SAVED = {
    "clean": CLEAN,
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "utf-16 with no mark": CLEAN.encode("utf-16-be"),
    "windows-1252": ("Prüfstand 3\n" + CLEAN).encode("cp1252"),
    "german": "Zeit;u;on\n0;1,5;FALSCH\n0,5;-1.250,0;WAHR\n",
    "french": "temps;u;on\n0;1,5;FAUX\n0,5;-1\u202f250;VRAI\n",
    "sep line": "sep=;\nTIME;u;on\n0;1.5;FALSE\n0.5;-1250;TRUE",
    "quoted commas": '"Time","u","on"\n"0","1,5","0"\n"0,5","-1250","1"\n',
    "title": "Test of the time constant,,\nTime,12:30\n,,\n\n" + CLEAN + ",,\n\nEnd of data\n",
    "unit row": "time,u,on\n[ms],[mV],-\n0,1500,0\n500,-1250000,1\n",
    "description row": "time,u,on\nSince start,Voltage,Relay\ns,V,\n0,1.5,0\n0.5,-1250,1\n",
    "units in header": "Time (ms),u [kV],on\n0,0.0015,0\n500,-1.25,1\n",
    "capitals": "TIME [MS],U [V],ON\n0,1.5,0\n500,-1250,1\n",
    "units after slash": "t/s,u / V,on\n0,1.5,0\n0.5,-1250,1\n",
    "units in cells": "time,u,on\n0 s,1.5 V,off\n0.5 s,\u22121250 V,on\n",
    "trailing minus": "time,u,on\n0,1.5,0\n0.5,1250-,1\n",
    "clock": "time,u,on\n00:00:00,1.5,0\n00:00:00.5,-1250,1\n",
    "aligned": "# time [s]   u [V]  on\n  0   1.5   0\n# a remark\n  0.5  -1.25E+03 1\n",
    "index column": ",u,time,on,Comment\n0,1.5,0,0,start\n1,-1250,0.5,1,\n",
    "spare columns": "time,u,on,,\n0,1.5,0,,\n0.5,-1250,1,,,\n",
    "repeated header": "time,u,on\n0,1.5,0\ntime,u,on\n0.5,-1250,1\n",
}


@pytest.mark.parametrize("form", SAVED)
def test_a_saved_file_reads_like_a_clean_one(read, form):
    assert read(SAVED[form]) == {"u": ([0, 0.5], [1.5, -1250]), "on": ([0, 0.5], [0, 1])}


@pytest.mark.parametrize(
    ("heading", "cell", "name", "value"),
    [
        ("Speed [Rpm]", "30", "speed", math.pi),
        ("TORQUE [N.M]", "2", "torque", 2),
        ("U [MV]", "2", "u", 2e6),
        ("speed [rpm]", "60", "speed", 2 * math.pi),
        ("speed (deg/s)", "180", "speed", math.pi),
        ("T [°C]", "20", "T", 293.15),
        ("T", "20", "T", 20),
        ("torque in Nm", "2", "torque", 2),
        ("torque [kN.m]", "2", "torque", 2000),
        ("flow [l/min]", "60", "flow", 1e-3),
        ("flow [m³/h]", "36", "flow", 1e-2),
        ("share", "50%", "share", 0.5),
        ("share [%]", "50%", "share", 0.5),
        ("share [%]", "50", "share", 0.5),
        ("A[1,2]", "3", "A[1,2]", 3),
        ('"A[1, 2] [mm]"', "3", "A[1,2]", 0.003),
        ("'a, b'", "3", "'a, b'", 3),
        ("\"'a, b'\"", "3", "'a, b'", 3),
        ('"a, b\'"', "3", "'a, b'", 3),
        ("SPEED", "3", "speed", 3),
        ("label", '"x, y"', "label", "x, y"),
    ],
)
def test_names_and_units(read, heading, cell, name, value):
    assert read(f"Time,{heading}\n0,{cell}\n") == {name: ([0], [pytest.approx(value)])}


def test_an_empty_cell_is_no_sample_and_a_repeated_time_is_a_jump(read):
    assert read("time,u,gear\n0,1,1\n1,,1\n1,,2\n2,3\n") == {
        "u": ([0, 2], [1, 3]),
        "gear": ([0, 1, 1], [1, 1, 2]),
    }


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("time,u\n0,1.234", 1.234),
        ("time;u\n0,5;1,234", 1.234),
        ("time;u\n0.5;1.234", 1.234),
        ("time;u\n1.000,5;1.234", 1234),
        ('time,u\n"1,000.5","1,234"', 1234),
    ],
)
def test_other_cells_settle_an_ambiguous_number(read, text, value):
    assert read(text)["u"][1] == [value]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("time;u\n0;1\n1;1.234\n", r"line 3: '1.234' under u could .* Write 1.2340 or 1234"),
        ("time;u\n0;1,234\n", "line 2: '1,234' under u could"),
        ("time;u\n0,5;1.234\n", "line 2: '1.234' under u could"),
        ('time,u\n0,"1,234"\n', "line 2: '1,234' under u could"),
        ("time,u\n0,1,5\n", "line 2: this row has 3 cells.*decimal commas"),
        ("time,sped\n0,1\n", r"line 1: the model has no input sped\. Did you mean speed\?"),
        ("time,u[2]\n0,1\n", r"no input u\[2\]"),
        ("time,y\n0,1\n", "no column names an input. The model's inputs are u, speed"),
        ("time,u,u\n0,1,2\n", "u has two columns"),
        ("time,u,\n0,1,2\n", "column 3 has values but no name"),
        ("time,u\n0,1\n\n2,1\n1,1\n", "line 5: the time goes back from 2 to 1"),
        ("time,u\n0,1\n,2\n", "line 3: this row has no time"),
        ("time,u\n0,1\nl,2\n", "line 3: 'l' under time is not a number"),
        ("time,u\n0,1\nlater\n2,2\n", "line 3: 'later' is not a number"),
        ("time,u\n0,1\n#REF!,2\n", "line 3: '#REF!' under time"),
        ("time,u\n0,nan\n", "line 2: 'nan' under u is not a number"),
        ("time,u\n0,1_0\n", "line 2: '1_0' under u is not a number"),
        ("time,u\n0,1e999\n", "line 2: '1e999' under u is too large"),
        ("time,on\n0,2\n", "line 2: on takes true, false, 1 or 0, not 2"),
        ("time,gear\n0,1.5\n", "line 2: gear takes whole numbers"),
        ("time,u [A]\n0,1\n", "u is given in A, which cannot be converted to the model's V"),
        ("time,speed [Hz]\n0,1\n", "speed is given in Hz"),
        ("time,u [9**9**9]\n0,1\n", "cannot be converted"),
        ("time [m],u\n0,1\n", "m is no unit of time"),
        ("time,u\n", "no rows of numbers"),
        ("0,1\n1,2\n", "no header with a column named time. It begins with '0,1'"),
        ("", "The file is empty"),
        (b"PK\3\4....", "Save it as CSV"),
        (b"\x7fELF\2\1\1\0" * 9 + b"x", "not a text file"),
    ],
)
def test_refusals_name_the_cause(read, content, message):
    with pytest.raises(Error, match=message):
        read(content)


def test_columns_of_computed_variables_are_reported(read):
    with pytest.warns(UserWarning, match="have no effect: y"):
        assert read("time,u,y\n0,1,2\n") == {"u": ([0], [1])}


def test_a_missing_or_huge_file(read, tmp_path, monkeypatch):
    with pytest.raises(Error, match=r"Cannot read .*No such file"):
        read_inputs(tmp_path / "none.csv", VARIABLES)
    monkeypatch.setattr("om2rt._files.text.LARGEST_FILE", 2**20)
    with pytest.raises(Error, match="larger than 1 MiB"):
        read("time,u\n" + "0,1\n" * 300_000)


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=8),
    st.sampled_from([",.", ";,", ";.", "\t,", "\t.", "|.", " ."]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]),
)
def test_any_numbers_read_back_in_any_locale(read, values, marks, encoding):
    times = [row + 0.5 for row in range(len(values))]
    rows = [
        f"{t!r}{marks[0]}{v!r}".replace(".", marks[1]) for t, v in zip(times, values, strict=False)
    ]
    text = "\r\n".join([f"time{marks[0]}u", *rows])
    assert read(text.encode(encoding)) == {"u": (times, values)}


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text("timeu,;\t\n\"'[]()01.-#% ", max_size=30))
def test_any_text_gives_sound_values_or_an_error(read, text):
    for content in (text, "time,u\n" + text, "time;u\n0;1\n" + text):
        try:
            inputs = read(content)
        except Error as error:
            assert "in.csv" in str(error)
            continue
        for times, values in inputs.values():
            assert times == sorted(times) and len(times) == len(values) > 0
