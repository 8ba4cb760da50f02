"""Tables whose points and method are chosen at run time, against SciPy."""

import io

import matplotlib.image
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from playwright.sync_api import expect
from scipy import interpolate

import om2rt
from om2rt._rig import curves
from om2rt._tables.points import Points

MAPS = """
model Maps
  import OM2RT.Tables.*;
  input Real u, w;
  Table1D curve(table = [0, 0; 1, 1; 2, 4; 3, 9], u = u);
  Table2D map(table = [0, 0, 1; 0, 1, 2; 2, 3, 8], u1 = u, u2 = w);
  Table2D rows(table = [0, 0, 0; 0, 1, 1; 1, 0, 0; 1, 1, 4; 1, 4, 1], ragged = true,
    u1 = u, u2 = w);
  Real warmth(unit = "degC") = 20 + time;
  Table1D path(u = time), fan(u = warmth);
  Table2D sheet(u1 = time, u2 = 2 * time);
  Real speed = der(path.y), acceleration = der(speed), rate = der(sheet.y);
end Maps;"""
X = np.array([-1, 0, 0.3, 1.5, 2, 4.0])
Y = np.array([2, 3, 3, -1, 0.5, 2.0])
V = np.array([0, 1, 1.5, 3.5, 5])
GRID = np.sin(X[:, None] + V) + X[:, None] * V
PAIRS = np.column_stack([X, Y])
MATRIX = np.block([[np.zeros((1, 1)), V[None]], [X[:, None], GRID]])
U = np.concatenate([np.linspace(-8.05, 11, 41), X[:-1]])


def expected(method, extrapolation, u, x=X, y=Y):
    if method in ("constant", "coefficient"):
        return 1.5 * (u if method == "coefficient" else np.ones_like(u))
    is_periodic = extrapolation == "periodic"
    inside = x[0] + (u - x[0]) % np.ptp(x) if is_periodic else np.clip(u, x[0], x[-1])
    inside = np.where((u >= x[0]) & (u < x[-1]), u, inside)
    if method == "step":
        return interpolate.interp1d(x, y, "previous")(inside)
    ends = "periodic" if is_periodic and y[0] == y[-1] else "not-a-knot"
    curve = {
        "linear": lambda: interpolate.make_interp_spline(x, y, 1),
        "spline": lambda: interpolate.CubicSpline(x, y, bc_type=ends),
        "monotone": lambda: interpolate.PchipInterpolator(x, y),
    }[method]()
    return curve(inside) + (extrapolation == "linear") * (u - inside) * curve(inside, 1)


@pytest.fixture(scope="module")
def maps(build_text):
    return build_text(MAPS)


def values(model, names, u, w=0.0):
    sim, found = model.instantiate(), []
    for first, second in np.broadcast(u, w):
        sim.update({"u": first, "w": second})
        found.append([sim[name] for name in names])
    return np.array(found).T


@pytest.mark.parametrize("extrapolation", ["flat", "linear", "periodic"])
@pytest.mark.parametrize(
    "method", ["constant", "coefficient", "step", "linear", "spline", "monotone"]
)
def test_a_block_and_a_formula_agree_with_scipy(maps, method, extrapolation):
    table = {"points": PAIRS, "method": method, "extrapolation": extrapolation, "value": 1.5}
    table |= {"scale": -2, "offset": 7, "shift": 1, "stretch": 4}
    model = maps.extend(tables={"curve": table, "f": table}, outputs={"y": "f(u)"})
    u = 4 * U + 1
    wanted = 7 - 2 * expected(method, extrapolation, (u - 1) / 4)
    for got in values(model, ["curve.y", "y"], u):
        assert got == pytest.approx(wanted, rel=1e-11, abs=1e-11)


@settings(max_examples=150)
@given(
    st.lists(st.tuples(st.floats(0.05, 3), st.integers(-4, 4)), min_size=2, max_size=9), st.data()
)
def test_any_points(steps, data):
    x, y = (
        np.cumsum([width for width, _ in steps]),
        np.array([height for _, height in steps], float),
    )
    method = data.draw(st.sampled_from(["step", "linear", "spline", "monotone"]))
    beyond = data.draw(st.sampled_from(["flat", "linear", "periodic"]))
    way = (
        3 + ["step", "linear", "spline", "monotone"].index(method),
        *[1 + "flp".index(beyond[0])] * 2,
    )
    u = np.linspace(-3.0123, 31, 83) * np.sqrt(0.99)
    got = Points.of(np.column_stack([x, y])[::-1], ["", ""], "").at(way, u, u)
    assert got == pytest.approx(expected(method, beyond, u, x, y), rel=1e-8, abs=1e-8)


@pytest.mark.parametrize("extrapolation", ["flat", "linear", "periodic"])
@pytest.mark.parametrize("method", ["step", "linear", "spline"])
def test_two_inputs_agree_with_scipy(maps, method, extrapolation):
    table = {"points": MATRIX, "layout": "grid", "method": method, "extrapolation": extrapolation}
    table |= {"extrapolation2": extrapolation, "scale": 3, "shift2": 1}
    model = maps.extend(tables={"map": table, "f": table}, outputs={"y": "f(u, w)"})
    u, w = np.random.default_rng(1).uniform(-2, 7, (2, 80))
    # A product of two curves is one of them through the values of the other.
    along = np.array([expected(method, extrapolation, w - 1, V, row) for row in GRID]).T
    wanted = np.array(
        [expected(method, extrapolation, a, X, c) for a, c in zip(u, along, strict=True)]
    )
    for got in values(model, ["map.y", "y"], u, w):
        assert got == pytest.approx(3 * wanted, rel=1e-10, abs=1e-10)
    inside = (u < 4) & (u > -1) & (w > 1) & (w < 6)
    if method != "step":
        degree = 3 if method == "spline" else 1
        surface = interpolate.RectBivariateSpline(X, V, GRID, kx=degree, ky=degree)
        assert got[inside] == pytest.approx(3 * surface.ev(u, w - 1)[inside], abs=1e-10)


@pytest.mark.parametrize("method", ["linear", "spline", "monotone"])
def test_rows_of_differing_length(maps, method):
    rows = [[10, a, b] for a, b in PAIRS] + [[20, a, b] for a, b in zip(V, V**2, strict=True)]
    model = maps.extend(tables={"rows": {"points": rows, "method": method}})
    wanted = 0.75 * expected(method, "flat", U) + 0.25 * expected(method, "flat", U, V, V**2)
    assert values(model, ["rows.y"], 12.5, U)[0] == pytest.approx(wanted, abs=1e-12)


def test_the_blocks_own_points_and_their_methods(maps):
    sim = maps.instantiate(inputs={"u": 0.5, "w": 2.5})
    assert (sim["curve.y"], sim["map.y"], sim["rows.y"]) == (0.5, 3.5, 1.75)
    sim["curve.method"] = "spline"
    assert sim["curve.y"] == pytest.approx(0.25)
    with pytest.raises(om2rt.Error, match=r"table Maps\.curve cannot be used.*must rise"):
        maps.instantiate(parameters={"curve.table[2,1]": 5})
    with pytest.raises(om2rt.Error, match="no data number 2"):
        maps.instantiate(parameters={"curve.data": 2})["curve.y"]


def test_omc_can_differentiate_a_block(maps):
    surface = {"points": MATRIX, "layout": "grid", "method": "spline"}
    model = maps.extend(tables={"path": {"points": PAIRS, "method": "spline"}, "sheet": surface})
    result, spline = model.simulate(stop=2), interpolate.CubicSpline(X, Y)
    t, sheet = result.time, interpolate.RectBivariateSpline(X, V, GRID)
    assert result["speed"] == pytest.approx(spline(t, 1))
    assert result["acceleration"] == pytest.approx(spline(t, 2))
    assert result["rate"] == pytest.approx(sheet.ev(t, 2 * t, dx=1) + 2 * sheet.ev(t, 2 * t, dy=1))


def test_an_event_switches_the_points_and_the_method(maps):
    model = maps.extend("""
        <lookup name="dry" formula="u^2" range="0:4:5"/><lookup name="wet" points="[0,0; 4,2]"/>
        <lookup name="wave" formula="sin(u1)*u2" range="0:pi:3" range2="0:1:2"/>
        <output name="y" formula="dry(u)"/><output name="z" formula="wave(pi/4, 0.5)"/>
        <when condition="time >= 1"><set name="curve.data" value="wet"/>
          <set name="dry.method" value="spline"/></when>
        <when condition="time >= 2"><set name="curve.data" value="own"/>
          <set name="dry.data" value="wet"/></when>""")
    result = model.simulate(stop=3, inputs={"u": 1.5})
    for name, wanted in {
        "curve.y": [2.5, 0.75, 2.5],
        "y": [2.5, 2.25, 0.75],
        "z": [0.25] * 3,
    }.items():
        assert np.interp([0.5, 1.5, 2.5], result.time, result[name]) == pytest.approx(wanted)


@pytest.mark.parametrize("solver", ["rk4", "dassl"])
def test_steps_in_a_formula_are_events(maps, solver):
    table = {"points": [[0, 0], [0.41, 100], [0.411, 0], [0.7, 0]], "method": "step"}
    model = maps.extend(
        tables={"f": table | {"extrapolation": "periodic"}}, states={"a": "f(time)"}
    )
    result = model.simulate(stop=3, solver=solver, step=0.1, tolerance=1e-9)
    assert result["a"][-1] == pytest.approx(0.4, rel=1e-7)


def test_a_module_by_itself(bench):
    bench.write("engine.csv", "Full load\n\nspeed [rpm];torque [N.m]\n1000;100,5\n3000;300,5\n")
    rig = bench.open("""
        <source name="n" shape="constant" unit="rev/s"><set name="value" value="25"/></source>
        <lookup name="engine" source="engine.csv"><set name="scale" value="2"/></lookup>
        <connect from="n.y" to="engine.u"/>""")
    assert rig["engine.y"] == pytest.approx(301)
    rig.write({"engine.method": "step"})
    rig.advance(1)
    assert rig["engine.y"] == pytest.approx(201)
    (curve,) = curves.drawing(rig.plan, "engine", rig.read)["curves"]
    assert np.ravel(curve["points"]) == pytest.approx([1000, 3000, 201, 601])
    assert set(curve["line"][1]) == {201, 601}
    rig.write({"engine.method": "coefficient"})
    assert curves.drawing(rig.plan, "engine", rig.read)["curves"][0]["points"] == [[], []]


CURVE, ROWS = [[0, 1.5], [2, -3]], [[1, 0, 5], [1, 2.5, 6], [3, 0, 7]]


@pytest.mark.parametrize(
    ("text", "more", "points"),
    [
        ("0,1.5\n2,-3", {}, CURVE),
        (
            "\ufeffMap of 2024\r\n\r\nx;y\r\n2;-3\r\n;\r\n0;1,5\r\nEnd\r\n".encode("utf-16"),
            {},
            CURVE,
        ),
        (",x,y,comment\n,0,1.5,first\n,1,,gap\n,2,-3,\n", {}, CURVE),
        ("x y\nm  1\n0  1.5\n# a remark\n2  -3\n2  -3", {}, CURVE),
        ("x\ty\n[km]\t[%]\n0\t150\n0.002\t-300", {}, CURVE),
        ('x,dry,"mu (wet)"\n0,9,"1,5"\n2,9,-3', {"column": "mu (wet)"}, CURVE),
        ("x (k),y [kNm]\n0,0.0015\n2,-0.003", {}, CURVE),
        ("0,15\n2,-30", {"unit": "dm"}, CURVE),
        ("u1,u2,y\n3,0,7\n1,0,5\n1,2.5,6", {}, ROWS),
        ("Engine map\nspeed \\ pedal;0;2,5\n1;5;6\n3;7;", {}, ROWS),
        ("s [km] \\ pedal [%];0;250\n0.001;5;6\n0.003;7;", {}, ROWS),
        (",0,2.5\n1,5,6\n3,7", {}, ROWS),
        ("0,0,2.5\n1,5,6\n3,7,", {"layout": "grid"}, ROWS),
    ],
)
def test_files_as_people_save_them(maps, bench, text, more, points):
    model = maps.extend(tables={"f": {"source": bench.write("t.csv", text), **more}})
    assert model._module.compiled.points["f"].rows.tolist() == points


@pytest.mark.parametrize(
    ("text", "attributes", "words"),
    [
        ("", "", "has no row of numbers"),
        ("x,y\n0,1\n1,abc\n2,3", "", "line 3: 'abc' is not a number"),
        ("x,y\n0,#N/A\n1,2\n2,3", "", "line 2: '#N/A' is not a number"),
        ("x,y\n0,1\noops,oops\n2,3", "", "line 3: 'oops' is not a number"),
        ("x,y\n0,1\n,2\n2,3", "", "line 3: this row lacks an input"),
        ("x,y\n,1\n1,2\n2,3", "", "line 2: this row lacks an input"),
        ("a,b,y\n,0,1\n1,2,3\n2,3,4", "", "line 2: this row lacks an input"),
        ("x,y\nO,1\n1,2\n2,3", "", "line 2: 'O' is not a number"),
        (",0,n/a,2\n1,2,3,4\n2,3,4,5", "", "line 1: 'n/a' is not a number"),
        ("x,y\n0,1\n0,2", "", "two values at 0: 1 and 2"),
        ("x,y [furlongz]\n0,1\n1,2", "", "no unit furlongz"),
        ("x,y [K N]\n0,1\n1,2", "", "no unit K N. Join"),
        ("x,y (K N)\n0,1\n1,2", "", "no unit K N"),
        ("y [kN],0,1,2\n1,2,3,4\n2,3,4,5", "", "must name both inputs"),
        ("x,y (KW)\n0,1\n1,2", "", "no unit KW"),
        ("x,y\nkm/h,k N\n0,1\n1,2", "", "line 2: there is no unit k N"),
        ("x,a,b,c\n0,1,2,3\n1,2,3,4", "", 'column="NAME"'),
        ("x,dry,wet\n0,1,2\n1,2,3", 'column="wett"', "Did you mean wet?"),
        ("x,y\n0,1\n1,2", 'points="[0,1]"', "either source or points"),
        ("x,y\n0,1\n1,2", 'shift2="1"', "has one input"),
        ("x,y\n0,1\n1,2", 'stretch="0"', "cannot be zero"),
    ],
)
def test_bad_tables(maps, bench, text, attributes, words):
    with pytest.raises(om2rt.Error) as caught:
        maps.extend(f'<lookup name="f" source="{bench.write("t.csv", text)}" {attributes}/>')
    assert words in str(caught.value)


def test_a_table_must_be_in_the_units_of_its_variables(maps, plant):
    line = {"points": [[0, 0], [200, 2]], "input-unit": "mm"}
    assert plant.extend(tables={"f": line}, outputs={"y": "f(x)"}).instantiate()["y"] == 1
    with pytest.raises(om2rt.Error, match="v is in m/s, but the table f has mm"):
        plant.extend(tables={"f": line}, outputs={"y": "f(v)"})
    with pytest.raises(om2rt.Error, match=r"is in degC.*works in K"):
        maps.extend(tables={"fan": line | {"input-unit": "degC"}})
    assert maps.extend(tables={"fan": line | {"input-unit": "1"}}).instantiate()["fan.y"] == 0.2


def test_a_recording_holds_its_tables(bench, cli):
    file = bench.write("t.csv", "0,1\n1,2")
    body = '<lookup name="f" source="t.csv"/><dashboard><readout signal="y"/></dashboard>'
    with bench.open(f'{body}<recorder file="r.om2rec"/>') as rig:
        rig.advance(2)
    file.unlink()
    cli("replay", bench.folder / "r.om2rec")
    with pytest.raises(om2rt.Error, match="has 1 problem"):
        bench.open(body)


def test_the_page_plots_the_points_with_the_curve(maps, bench, serve, page):
    path = bench.config(
        f'<model name="m" source="{maps.path}"/><dashboard><curve table="m.curve"/></dashboard>'
    )
    server = serve(path)
    page.goto(server.url)
    figure = page.get_by_role("figure", name="m.curve")

    def heights(method):
        """Return the curve's share of its whole rise at the inputs 0.5 and 2.5, and its girths."""
        expect(figure).to_contain_text(method)
        page.wait_for_function("!!document.querySelector('.u-over')?.clientWidth")
        page.wait_for_timeout(1000)  # It is drawn anew when the first values come.
        picture = matplotlib.image.imread(io.BytesIO(figure.locator(".u-over").screenshot()))
        is_blue = np.abs(picture[::-1, :, :3] - np.array([0x16, 0x68, 0xDC]) / 255).max(2) < 0.3
        columns = [
            is_blue[:, int((u + 0.45) / 3.9 * is_blue.shape[1])] for u in (-0.3, 0.5, 2.5, 3.3, 3)
        ]
        low, *middle, high, _ = (column.nonzero()[0].mean() for column in columns)
        assert columns[-1].sum() > columns[-2].sum() + 3  # a point
        return (np.array(middle) - low) / (high - low)

    assert heights("linear") == pytest.approx([0.5 / 9, 6.5 / 9], abs=0.015)
    with om2rt.connect(server.url) as rig:
        rig["m.curve.method"] = "step"
    assert heights("step") == pytest.approx([0, 4 / 9], abs=0.015)
