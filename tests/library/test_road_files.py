"""Height maps and OpenCRG files as tables of two inputs. No model is needed for that."""

import contextlib
import io
import struct
import zlib

import numpy as np
import pytest
from crg_files import bend, crg, on_bend
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from pytest import approx

import om2rt
from om2rt._tables.crg import read_crg
from om2rt._tables.image import read_image
from om2rt._tables.points import Points

NAN = np.nan
RAMP = [[0, 1, 2], [10, 11, 12], [20, 21, 22]]  # 10 u + v + 1
STAYS = "$ROAD_CRG_MODS\n"


@pytest.fixture(scope="module")
def heights(tmp_path_factory):
    """Return a function that reads a file, and gives its heights at some x and y."""
    folder = tmp_path_factory.mktemp("roads")

    def read(data, x=0, y=0, name="road.crg"):
        (folder / name).write_bytes(data)
        points = Points.of_surface(
            (read_crg if name.endswith("crg") else read_image)(folder / name)
        )
        return points.at((4, 1, 1), np.asarray(x, float), np.asarray(y, float))

    return read


def ramp(more=STAYS, cells=RAMP, **options):
    return crg(np.array(cells, float), [-1, 0, 1], more=more, **options)


def png(pixels):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG")
    return file.getvalue()


def around(radius, angles, offsets):
    return (radius - offsets) * np.sin(angles), radius - (radius - offsets) * np.cos(angles)


@pytest.mark.parametrize("form", ["LRFI", "LDFI", "KRBI", "KDBI"])
@pytest.mark.parametrize("numbered", [False, True])
def test_a_banked_bend_on_a_slope(heights, form, numbered):
    random = np.random.default_rng(1)
    x, y = around(40, random.uniform(0.01, 2.49, 2000), random.uniform(-3, 3, 2000))
    assert heights(bend(form, numbered=numbered), x, y) == approx(on_bend(x, y), abs=1e-4)


def test_a_ring_is_found_on_both_sides_of_its_seam(heights):
    x, y = around(40, np.linspace(-0.05, 0.05, 40), np.array([[-2.5], [0], [2.5]]))
    ring = bend(rows=1001, step=80 * np.pi / 1000)
    assert heights(ring, x, y) == approx(on_bend(x, y), abs=2e-3)


def test_each_leg_of_a_hairpin_has_its_own_height(heights):
    u = 0.1 * np.arange(2158)
    phi = np.clip((u - 0.05 - 100) / 5, 0, np.pi)
    road = crg(np.zeros((len(u), 2)), [-4, 4], 0.1, "KDBI", more=STAYS, phi=phi, slope=0 * u + 0.1)
    x = np.linspace(1, 99, 50)
    assert heights(road, x, 3.9) == approx(0.1 * x)
    assert heights(road, x, 6.1) == approx(0.1 * (200 + 5 * np.pi - x), abs=1e-3)


def test_a_road_starts_at_the_origin_unless_modifiers_say_otherwise(heights):
    far = "REFERENCE_LINE_START_X = 4e5\nREFERENCE_LINE_START_Z = 300\n"
    far += f"REFERENCE_LINE_START_PHI = {np.pi / 2}"
    assert heights(ramp("", road=far), [0, 1.5], [0, 0.5]) == approx([0, 15.5])
    assert heights(ramp(road=far), 4e5 - 0.5, 1.5) == approx(316.5)


@pytest.mark.parametrize(
    ("modifiers", "x", "y", "z"),
    [
        ("SCALE_Z_GRID = 2", 1, 1, 24),
        ("SCALE_LENGTH = 2\nSCALE_WIDTH = 4", 1, 1, 6.25),
        ("REFLINE_OFFSET_X = 5\nREFLINE_OFFSET_Z = -1", 6, 1, 11),
        (f"REFLINE_OFFSET_PHI = {np.pi}\nREFLINE_ROTCENTER_X = 2", 3, -1, 12),
        ("REFPOINT_U = 1\nREFPOINT_V = 1\nREFPOINT_Z = 100", 0.5, -1, 104),
        (f"REFPOINT_U_FRACTION = 1\nREFPOINT_V_FRACTION = 0\nREFPOINT_PHI = {np.pi}", 1, -1, -9),
    ],
)
def test_modifiers(heights, modifiers, x, y, z):
    assert heights(ramp(STAYS + modifiers), x, y) == approx(z)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", [1, 21, 12]),
        ("BORDER_MODE_U = 1\nBORDER_OFFSET_U = 7\nBORDER_OFFSET_V = 3", [7, 7, 15]),
        ("BORDER_MODE_U = 3\nBORDER_MODE_V = 3", [16, 6, 10.25]),
        ("BORDER_MODE_U = 4\nBORDER_MODE_V = 4", [6, 16, 11.75]),
        ("BORDER_SMOOTH_UBEG = 2", [0, 21, 6]),
    ],
)
def test_borders(heights, options, expected):
    road = ramp(f"{STAYS}$\n$ROAD_CRG_OPTS\n{options}")
    assert heights(road, [-0.5, 2.5, 1], [0, 0, 1.25]) == approx(expected)


@pytest.mark.parametrize("form", ["LRFI", "KRBI"])
def test_missing_heights_at_the_sides_are_those_of_the_nearest(heights, form):
    cells = [[NAN, 1, 2], [NAN, 11, NAN], [20, 21, NAN]]
    at = ([0, 1, 1, 2], [-1, -1, 1, 1])
    assert heights(ramp(cells=cells, form=form), *at) == approx([1, 11, 11, 21])
    level = STAYS + "GRID_NAN_MODE = 1\nGRID_NAN_OFFSET = -2"
    assert heights(ramp(level, cells, form=form), *at) == approx([-2] * 4)


def test_a_line_is_led_to_the_end_that_the_file_gives(heights):
    end = "REFERENCE_LINE_END_X = 2.1\nREFERENCE_LINE_END_Y = 0\nREFERENCE_LINE_END_Z = 0.4"
    road = ramp(road=end, phi=np.zeros(3), slope=np.full(3, 0.1))
    assert heights(road, 1.05, 0) == approx(11.2)


def test_a_file_may_name_the_one_with_the_data(heights):
    heights(ramp(), name="the data.crg")
    control = b"$ROAD_CRG_FILE\n./the da\nta.crg\n$\n$ROAD_CRG_MODS\nSCALE_Z_GRID = 3\n$\n"
    assert heights(control, 1, 0) == approx(33)


@pytest.mark.parametrize(
    "save",
    [
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\n", b"\r"),
        lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"  \n\n") + b"\x1a",
        lambda data: data.decode("latin-1").encode("utf-16"),
        lambda data: data.replace(b"reference_line_end_u", b"* ").rstrip(),
    ],
)
def test_text_reads_the_same_however_it_was_saved(heights, save):
    assert heights(save(ramp()), 2, 0.5) == approx(21.5)


def test_a_binary_file_without_its_length_ends_before_its_padding(heights):
    data = ramp(form="KRBI").replace(b"reference_line_end_u", b"* ")
    assert heights(data, 5, 0.5) == approx(21.5)


@pytest.mark.parametrize(
    ("data", "problem"),
    [
        (b"", "has no road data"),
        (b"x;y;z\n1;2;3\n", "has no road data"),
        (ramp()[:-35], "has 2 rows of data, and needs 3"),
        (ramp(form="KDBI")[:-20], "has 2 rows of data, and needs 3"),
        (ramp().replace(b"11.0", b"11,0"), r"line 24: LRFI has 3 numbers of 10 characters"),
        (ramp().replace(b"INCREMENT = 1.0", b"INCREMENT = 0,5"), "line 6: .* decimal point"),
        (ramp().replace(b"INCREMENT = 1.0", b"INCREMENT = 0"), "INCREMENT above zero"),
        (ramp().replace(b"end_u = 2.0", b"end_u = 1e9"), "The limits are 64000000"),
        (ramp().replace(b"LRFI", b"LRBI"), "the format LRBI is none of OpenCRG's"),
        (ramp().replace(b"1.000,m", b"1.000,mm"), "nor a long section in m"),
        (ramp().replace(b"v = 0.000", b"v = 1.000"), "each at a v of its own"),
        (ramp(cells=[[0, 0, 0], [NAN] * 3]), "has no height in row 2"),
        (ramp(cells=[[0, 0, 0], [np.inf] * 3], form="KRBI"), "beyond all measure"),
        (ramp(phi=[0, 0, NAN]), "lacks the phi in row 3"),
        (ramp(phi=[0, 0, 3]), "turns back on itself"),
        (ramp(road="REFERENCE_LINE_END_X = 0\nREFERENCE_LINE_END_Y = 0"), "do not lead to"),
        (ramp("$ROAD_CRG_OPTS\nBORDER_MODE_V = 9"), "BORDER_MODE that is not"),
        (b"$ROAD_CRG_FILE\nroad.crg\n$\n", "names itself"),
        (b"$ROAD_CRG_FILE\nnone.crg\n$\n", r"Cannot read \S*none.crg"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_file_is_refused_with_its_cause(heights, data, problem):
    with pytest.raises(om2rt.Error, match=problem):
        heights(data)


@settings(max_examples=100)
@given(st.sampled_from(["LRFI", "KRBI"]), st.integers(0, 10**6), st.binary(max_size=3))
def test_a_damaged_file_is_refused_or_has_finite_heights(heights, form, place, patch):
    data = ramp(form=form, phi=[NAN, 0.1, 0.3], slope=[NAN, 0.1, 0.1], banking=[0, 0.1, 0])
    place %= len(data)
    with contextlib.suppress(om2rt.Error):
        found = heights(data[:place] + patch + data[place + 1 :], [-9, 1, 1e9], [[0.5], [-1e9]])
        assert np.isfinite(found).all()


@settings(max_examples=30)
@given(st.integers(0, 10**6))
def test_a_winding_road_has_its_heights_on_it_and_none_beyond_them_elsewhere(heights, seed):
    random = np.random.default_rng(seed)
    phi = np.clip(np.cumsum(random.uniform(-0.05, 0.05, 300)), -1.2, 1.2)
    cells = random.uniform(-1, 1, (300, 3))
    road = crg(cells, [-2, 0, 2], 0.5, "KDBI", more=STAYS, phi=phi)
    line = np.append(0, np.cumsum(0.5 * np.exp(1j * phi[1:])))
    assert heights(road, line.real, line.imag) == approx(cells[:, 1], abs=1e-6)
    anywhere = random.normal(size=(2, 500)) * 10 ** random.uniform(0, 12, 500)
    assert abs(heights(road, *anywhere)).max() < 1 + 1e-6


@pytest.mark.parametrize(("kind", "white"), [(np.uint8, 255), (np.uint16, 65535)])
def test_an_image_has_x_to_the_right_and_y_upward(heights, kind, white):
    pixels = np.array([[white, 0, 0], [0, 0, 51]], kind)
    found = heights(png(pixels), [0, 0.5, 2, 2, 9], [1, 0.5, 0, 1, -9], "map.png")
    assert found == approx([1, 0.25, 51 / white, 0, 51 / white], abs=1e-7)


def deep_rgb():
    """A black image of 16 bits a channel, which Pillow cannot write."""
    head = b"IHDR" + struct.pack(">IIBB3x", 2, 2, 16, 2)
    chunks = (head, b"IDAT" + zlib.compress(bytes(26)), b"IEND")
    framed = (struct.pack(f">I{len(c)}sI", len(c) - 4, c, zlib.crc32(c)) for c in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def test_an_image_must_be_grey_and_whole(heights):
    grey = np.full((2, 2, 3), 51, np.uint8)
    assert heights(png(grey), name="map.png") == approx(0.2)
    for data, problem in (
        (png(grey * np.array([1, 2, 1], np.uint8)), "has colours"),
        (deep_rgb(), "has 16 bits with colour or alpha"),
        (png(grey[:1]), "has 2 by 1 pixels"),
        (png(grey)[:45], "is not a PNG image, or it is damaged"),
        (b"GIF89a", "is not a PNG image"),
    ):
        with pytest.raises(om2rt.Error, match=problem):
            heights(data, name="map.png")


def test_a_formula_reads_a_surface_and_options_without_effect_are_refused(bench):
    bench.write("ramp.CRG", ramp())
    table = '<equations name="e"><lookup name="z" source="ramp.CRG" {}/>{}</equations>'.format
    rig = bench.open(table('extrapolation="periodic"', '<output name="y" formula="z(3, 0.5)"/>'))
    assert rig["e.y"] == approx(11.5)
    assert "always linear" in bench.problems(table('method="spline"', ""))[0][1]
    assert "unit has no effect on an image" in bench.problems(table('unit="mm"', ""))[0][1]
