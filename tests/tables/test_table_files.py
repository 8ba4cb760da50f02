"""Tables from text, CSV and MAT files."""

import contextlib
import io
import os
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st
from stand_ins import ONE_INPUT, TWO_INPUTS, Refused, Table, folder

CELLS = np.array([[0, 1.5, -20.25], [0.5, 1250.75, 3], [2, 0.125, 12000]])
CSV = "time,speed,torque\n0,1.5,-20.25\n0.5,1250.75,3\n2,0.125,12000\n"
TEXT = (
    "#1\ndouble tab0(1,2)\n0 1\ndouble tab(3,3) # rpm\n0 1.5 -20.25\n0.5 1250.75 3\n2 .125 +12.e3\n"
)
GERMAN = CSV.replace(",", ";").replace(".", ",")


def read(suffix, content, kind=ONE_INPUT, **options):
    path = Path(folder().name, f"table {os.getpid()} ü{suffix}")
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return Table(kind, file=path, **{"name": "tab", "outputs": (2, 3), "header": 1, **options})


def holds(table, cells=CELLS):
    found = [[table(x, output=k) for k in (1, 2)] for x in cells[:, 0]]
    return table.limits() == [(cells[0, 0], cells[-1, 0])] and found == cells[:, 1:].tolist()


def matlab(variables, **options):
    file = io.BytesIO()
    scipy.io.savemat(file, variables, **options)
    return file.getvalue()


SAVED = {
    "plain": lambda text: text,
    "Windows": lambda text: text.replace("\n", "\r\n") + "\x1a",
    "converted twice": lambda text: text.replace("\n", "\r\r\n"),
    "old Mac": lambda text: text.replace("\n", "\r"),
    "no last line end": lambda text: text.rstrip(),
    "blank lines": lambda text: text.replace("\n0.5", "\n\n \t\n0.5") + "\n\n",
    "comments": lambda text: text.replace("\n0.5", '\n# 20 °C, "warm\n0.5'),
    "byte order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.replace("speed", "ω").encode("utf-16"),
    "UTF-16 big-endian": lambda text: text.encode("utf-16-be"),
    "Latin-1": lambda text: (text + "# °C ä\n").replace("1.5", "\xa01.5").encode("latin-1"),
    "typeset": lambda text: text.replace("-", "\N{MINUS SIGN}").replace("1.5", "1.5\xa0"),
    "Fortran": lambda text: text.replace("1.5", "0.15D+01"),
}


@pytest.mark.parametrize("how", SAVED)
@pytest.mark.parametrize(("suffix", "text"), [(".CSV", CSV), (".txt", TEXT)], ids=["csv", "text"])
def test_text_as_people_save_it(suffix, text, how):
    table = read(suffix, SAVED[how](text))
    assert holds(table)
    assert not table.notes


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (CSV.partition("\n")[2], {"header": 0, "name": "NoName"}),
        ("Run 7\n\n" + CSV, {"header": 3}),
        ("# " + CSV, {"header": 0}),
        ("# " + CSV, {"header": 1}),
        (CSV.replace("speed", '"speed,\n""rpm"""'), {"header": 1}),
        (CSV.replace("speed", '"speed,\n""rpm"""'), {"header": 2}),
        (CSV.replace("speed", '"speed'), {}),
        (CSV.replace("\n", ",,\n") + ",,,,\n", {}),
        (CSV.replace(",", " , "), {}),
        ('"' + CSV.replace(",", '","').replace("\n", '"\n"')[:-1], {}),
        ('"' + GERMAN.replace(";", '","').replace("\n", '"\n"')[:-1], {}),
        (CSV.replace("\n", ',"12:00, Monday"\n'), {}),
        (CSV.replace(",", "   "), {"delimiter": " "}),
        (CSV.replace(",", "\t"), {"delimiter": "\t"}),
        (CSV.replace(",", ":"), {"delimiter": ":"}),
        (CSV.replace(",", "\t"), {}),
        (CSV, {"delimiter": ";"}),
        (GERMAN, {"delimiter": ";"}),
        (GERMAN, {}),
        ("sep=;\n" + GERMAN, {"header": 1}),
        ("sep=;\n" + GERMAN, {"header": 2}),
    ],
)
def test_dialects_of_csv(content, options):
    assert holds(read(".csv", content, **options))


def test_the_corner_of_a_grid_may_be_a_label_or_empty():
    for corner in ("rpm \\ bar", ""):
        table = read(".csv", f"{corner};1;2\n10;0,5;1\n20;2;4\n", TWO_INPUTS, header=0)
        assert table(15, 1.5) == 7.5 / 4


def test_rows_of_the_text_format_need_not_be_lines():
    text = "#1\nfloat tab ( 3 , 3 )\n0,1.5;-20.25 0.5 # more\n 1250.75\n3 2 0.125\t12000#end"
    assert holds(read(".txt", text))
    assert holds(read(".mat", text))


def test_rows_beyond_the_declared_size_are_warned_about():
    table = read(".txt", TEXT.replace("(3,3)", "(2,3)"))
    assert holds(table, CELLS[:2])
    assert "line 7: tab is declared with 2 rows" in table.notes[0]


@given(st.floats(allow_nan=False, allow_infinity=False), st.sampled_from(["r", ".20e", ".30f"]))
def test_numbers_are_rounded_correctly(value, form):
    text = repr(value) if form == "r" else format(value, form)
    assert read(".csv", f"0,{text}", header=0, outputs=(2,))(0) == float(text)


@pytest.mark.parametrize("options", [{"format": "4"}, {}, {"do_compression": True}], ids=str)
@pytest.mark.parametrize("dtype", ["f8", "f4", "i4", "i2", "u2", "u1", "i1", "u4", "i8", "u8"])
def test_mat_files(options, dtype):
    cells = np.array([[0, 7, 100], [3, 1, 0 if dtype[0] == "u" else -2.5]]).astype(dtype)
    others = {"ta": np.eye(40), "table": "text", "z": np.array([[1j]])}
    assert holds(read(".mat", matlab({**others, "tab": cells, "last": 1.0}, **options)), cells)


@pytest.mark.parametrize("packed", [False, True])
def test_fields_of_structures(packed):
    engine = {"name": "V6", "none": np.zeros((0, 0)), "maps": {"a": np.eye(30), "b": CELLS}}
    content = matlab({"engine": engine}, do_compression=packed)
    assert holds(read(".dat", content, name="engine.maps.b"))
    for name, message in {
        "engine": "engine is a structure",
        "engine.maps.c": "only a, b",
        "engine.name": "not a full, real matrix",
        "engine.name.x": "engine.name is not a single structure",
    }.items():
        with pytest.raises(Refused, match=message):
            read(".mat", content, name=name)


def test_big_endian_files_and_doubles_stored_as_bytes():
    numbers = CELLS.T.astype(">f8").tobytes()
    assert holds(read(".mat", struct.pack(">5i4s", 1000, 3, 3, 0, 4, b"tab") + numbers))
    body = struct.pack(">8i2h4s2i8B", 6, 8, 6, 0, 5, 8, 2, 3, 3, 1, b"tab", 2, 6, *range(8))
    content = b"MATLAB 5.0".ljust(124) + b"\1\0MI" + struct.pack(">2i", 14, len(body)) + body
    assert holds(read(".mat", content), scipy.io.loadmat(io.BytesIO(content))["tab"])


def claiming(size):
    """A compressed variable that says it has `size` bytes."""
    plain = matlab({"tab": CELLS})
    packed = zlib.compress(struct.pack("<2I", 14, size) + plain[136:] + bytes(1 << 20), 0)
    return plain[:128] + struct.pack("<2I", 15, len(packed)) + packed


REFUSED = [
    (".csv", "Run 7\n" + CSV, r'line 2: "time" is not a number.* set nHeaderLines = 2'),
    (".csv", CSV.replace(",3\n", ",\n"), "line 3: column 3 is empty"),
    (".csv", CSV.replace(",12000", ""), "line 4: column 3 is empty"),
    (".csv", CSV.replace("\n0.5", "\n#N/A"), 'line 3: "#N/A" in column 1 is not a number'),
    (".csv", CSV.replace("1250.75", "12 rpm"), 'line 3: "12 rpm" in column 2 is not a number'),
    (".csv", CSV.replace("1250.75", "1e999"), '"1e999" in column 2 is not a number'),
    (".csv", CSV.replace("12000", "12,000"), "line 4: it has 4 columns, but line 2 has 3"),
    (".csv", CSV.replace("12000", '"12,000"'), 'line 4: "12,000" has a comma, but "1.5"'),
    (".csv", GERMAN.replace("12000", "12.000"), '"12.000" in line 4 has a point'),
    (".csv", 'a,b,c\n0,"1,500",2\n', "may be a decimal sign or mark thousands"),
    (".csv", CSV.replace("\n2,", "\n\n0.2,"), "line 5: the first column must rise"),
    (".csv", "a,b,c\n", "no rows after 1 header lines"),
    (".csv", "", "the file is empty"),
    (".csv", b"PK\3\4....", "workbook"),
    (".txt", CSV, "end its name in .csv"),
    (".txt", TEXT.replace("tab(", "Tab("), 'no matrix "tab", only tab0, Tab'),
    (".txt", TEXT.replace("(3,3)", ""), "line 4: the size is missing"),
    (".txt", TEXT.replace("(3,3)", "(4,3)"), "tab ends after 9 numbers"),
    (".txt", TEXT.replace("(3,3)", "(3,2)"), "more than the 3 by 2 numbers"),
    (".txt", TEXT.replace("1.5", "1,5"), "a comma separates numbers"),
    (".txt", TEXT.replace("1.5", "1.5.1"), 'line 5: "1.5.1" is not a number'),
    (".txt", TEXT.replace("(3,3)", f"({2**64},{2**63})"), "limit of 50000000 numbers"),
    (".txt", TEXT.replace("(3,3)", f"({2**40},0)"), "limit of 50000000 numbers"),
    (".mat", matlab({"a": 1.0, "b": 2.0}), 'no matrix "tab", only a, b'),
    (".mat", matlab({"tab": CELLS * 1j}), "not a full, real matrix"),
    (".mat", matlab({"tab": CELLS * 1j}, format="4"), "not a full, real matrix"),
    (".mat", matlab({"tab": scipy.sparse.csc_array(CELLS)}), "not a full, real matrix"),
    (".mat", matlab({"tab": np.ones((3, 3, 2))}), "not a full, real matrix"),
    (".mat", matlab({"tab": CELLS})[:-9], "damaged"),
    (".mat", matlab({"tab": CELLS}, do_compression=True)[:-1] + b"?", "damaged"),
    (".mat", claiming(2**30 + 8), "unpacks to more than the limit of 1024 MB"),
    (".mat", b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM", r"version 7\.3.* -v7"),
    (".mat", "# Created by Octave 9\n# name: tab\n", "Octave's plain `save`"),
]


@pytest.mark.parametrize(("suffix", "content", "message"), REFUSED, ids=[r[2] for r in REFUSED])
def test_bad_files_are_refused(suffix, content, message):
    with pytest.raises(Refused, match=f'table file ".*ü{suffix}".*{message}'):
        read(suffix, content)


def test_bad_options_are_refused():
    with pytest.raises(Refused, match="cannot be the delimiter"):
        read(".csv", CSV, delimiter=", ")
    with pytest.raises(Refused, match="nHeaderLines is -1"):
        read(".csv", CSV, header=-1)
    with pytest.raises(Refused, match="Set tableName"):
        read(".txt", TEXT, name="NoName")


def test_what_cannot_be_read_is_refused(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(2**30 + 1)
    for file, message in {
        tmp_path: "Is a directory",
        tmp_path / "pipe": "not a regular file",
        tmp_path / "huge": "limit of 1024 MB",
        tmp_path / "none": "No such file or directory. Check fileName",
        "none.txt": "starts at the working directory",
        "modelica://Lib/none.txt": "through Modelica.Utilities.Files.loadResource",
    }.items():
        with pytest.raises(Refused, match=message):
            Table(ONE_INPUT, file=file, name="tab")


def test_the_copy_beside_the_library_comes_first(tmp_path):
    original = tmp_path / "a.txt"
    original.write_text(TEXT.replace("1.5", "9"))
    copy = Path(folder().name, "resources", *original.parts[1:])
    copy.parent.mkdir(parents=True)
    copy.write_text(TEXT)
    for name in (original, f"/..{tmp_path}//gone/.././a.txt"):
        assert holds(Table(ONE_INPUT, file=name, name="tab", outputs=(2, 3)))


@pytest.mark.parametrize("options", [{"format": "4"}, {}, {"do_compression": True}], ids=str)
def test_a_damaged_mat_file_is_refused_or_read_but_never_crashes(options):
    content, random = matlab({"a": "x", "tab": CELLS}, **options), np.random.default_rng(0)
    for size in range(len(content)):
        with pytest.raises(Refused):
            read(".mat", content[:size])
    for _ in range(300):
        changed = bytearray(content)
        changed[random.integers(len(content))] = random.choice([0, 1, 14, 127, 255])
        with contextlib.suppress(Refused):
            ((first, last),) = read(".mat", changed).limits()
            assert first <= last
