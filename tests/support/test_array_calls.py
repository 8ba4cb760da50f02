"""omc's runtime calls on arrays, strings and boxes, against NumPy and Python's own formatting."""

import numpy as np
import pytest
from array_program import call, define, kind_of, run, shown

from om2rt._translate.runtime_calls import knows, spell

rng = np.random.default_rng(2718)
VALUES = []  # (topic, C, expected)
ERRORS = []  # (C, part of the message)
SHAPES = [(1,), (4,), (0,), (2, 3), (3, 0), (2, 1, 3), (2, 2, 1, 2)]


def draw(kind, *shape):
    numbers = rng.integers(-9, 10, shape)
    if kind == "string":
        return np.char.add("s", numbers.astype(str)) if numbers.size else numbers.astype(str)
    return {"real": numbers / 4 + 0.125, "integer": numbers, "boolean": numbers > 0}[kind]


def returns(topic, expected, expression, **arrays):
    VALUES.append((topic, define(**arrays) + shown(expression, expected), expected))


def sets(topic, expected, *statements, **arrays):
    """The statements leave their result in `r`."""
    body = define(**arrays) + ";".join([*statements, shown("r", expected)])
    VALUES.append((topic, body, expected))


def fails(message, *statements, **arrays):
    ERRORS.append((define(**arrays) + ";".join([*statements, "show_integer(0);"]), message))


def index_spec(*subscripts):
    """Subscripts count from 1, a list is a vector and None is a colon."""
    triples, text = [], ""
    for at, subscript in enumerate(subscripts):
        if subscript is None:
            triples += [1, "(int *)0", "'W'"]
        elif isinstance(subscript, list):
            text += f"om2rt_array v{at};" + define(**{f"v{at}": np.array(subscript, dtype=int)})
            triples += [len(subscript), call("integer_array_make_index_array", f"v{at}"), "'A'"]
        else:
            triples += [0, call("make_index_array", 1, subscript), "'S'"]
    return text + call("create_index_spec", "&spec", len(subscripts), *triples)


def add_any_type(kind):
    array = f"{kind}_array"
    x, y, m = draw(kind, 3), draw(kind, 3), draw(kind, 2, 3)
    sets("making", x, call(f"array_alloc_scalar_{array}", "&r", 3, *x))
    sets("making", np.stack([x, y]), call(f"array_alloc_{array}", "&r", 2, "a", "b"), a=x, b=y)
    sets("making", np.full((2, 3), x[0]), call(f"fill_alloc_{array}", "&r", x[0], 2, 2, 3))
    sets("making", x[:1, None], call(f"promote_scalar_{array}", x[0], 2, "&r"))
    sets("making", x[:, None, None], call(f"promote_alloc_{array}", "&a", 2, "&r"), a=x)
    puts = [call(f"put_{kind}_matrix_element", m[i], *i, "&r") for i in np.ndindex(2, 3)]
    sets("making", m, call(f"alloc_{array}", "&r", 2, 2, 3), *puts)

    returns("elements", m[1, 2], call(f"{array}_get", "a", 2, 2, 3), a=m)
    returns("elements", m[1, 0], call(f"{kind}_get_2D", "a", 1, 0), a=m)
    returns("elements", m[1, 1], call(f"{kind}_get", "a", 4), a=m)
    returns("elements", x[2], call(f"{array}_get1", "a", 1, 3), a=x)
    t = draw(kind, 2, 3, 4)
    returns("elements", t[1, 0, 2], call(f"{array}_get", "a", 3, 2, 1, 3), a=t)

    overwrite = call(f"{array}_copy_data", "b", "a")
    sets("copies", x, call(f"copy_{array}", "a", "&r"), overwrite, a=x, b=y)
    sets("copies", x, call(f"{array}_alloc_copy", "a", "r"), overwrite, a=x, b=y)
    resize = [call(f"{array}_copy_data", source, "r") for source in "ab"]
    flexible = call("generic_array_create_flexible", "&r", 2)
    sets("copies", m, flexible, *resize, a=draw(kind, 1, 1), b=m)

    sets("shapes", t.swapaxes(0, 1), call(f"transpose_alloc_{array}", "&a", "&r"), a=t)
    for axis in range(3):
        parts = [np.take(t, range(count), axis) for count in (2, 0, 1)]
        joining = call(f"cat_alloc_{array}", axis + 1, "&r", 3, "&a", "&b", "&c")
        sets("shapes", np.concatenate(parts, axis), joining, **dict(zip("abc", parts, strict=True)))
    empty = call("simple_alloc_1d_base_array", "&b", 0, "NULL")
    sets("shapes", m, empty, call(f"cat_alloc_{array}", 1, "&r", 2, "&b", "&a"), a=m)


def add_slice(kind):
    x = draw(kind, *rng.integers(1, 4, rng.integers(1, 5)))
    subscripts = []
    for size in x.shape[: rng.integers(1, x.ndim + 1)]:
        chosen = (rng.permutation(size) + 1).tolist()
        subscripts.append([None, chosen[0], chosen[: rng.integers(size + 1)]][rng.integers(3)])
    padded = subscripts + [None] * (x.ndim - len(subscripts))
    axes = [
        np.arange(size) if s is None else np.array(s, dtype=int).reshape(-1) - 1
        for s, size in zip(padded, x.shape, strict=True)
    ]
    shape = [len(axis) for axis, s in zip(axes, padded, strict=True) if not isinstance(s, int)]
    if not shape:
        return
    choose, block = index_spec(*subscripts), x[np.ix_(*axes)]
    slicing = call(f"index_alloc_{kind}_array", "&a", "&spec", "&r")
    sets("slices", block.reshape(shape), choose, slicing, a=x)
    new, changed = draw(kind, *shape), x.copy()
    changed[np.ix_(*axes)] = new.reshape(block.shape)
    assigning = call(f"indexed_assign_{kind}_array", "a", "&r", "&spec")
    sets("slices", changed, choose, assigning, r=x, a=new)


def add_numbers(kind):
    array = f"{kind}_array"
    for shape in SHAPES[1:6]:
        x, y, s = draw(kind, *shape), draw(kind, *shape), draw(kind, 1)[0]
        for name, expected in (("add", x + y), ("sub", x - y), ("mul", x * y)):
            returns("arithmetic", expected, call(f"{name}_alloc_{array}", "a", "b"), a=x, b=y)
        returns("arithmetic", x + s, call(f"add_alloc_{array}_scalar", "a", s), a=x)
        returns("arithmetic", s - x, call(f"sub_alloc_scalar_{array}", s, "a"), a=x)
        returns("arithmetic", x * s, call(f"mul_alloc_{array}_scalar", "a", s), a=x)
        sets("arithmetic", -x, call(f"usub_alloc_{array}", "a", "&r"), a=x)
        for name, reduce in (("sum", np.sum), ("product", np.prod), ("min", min), ("max", max)):
            if x.size or name in ("sum", "product"):
                returns("reductions", reduce(x.ravel()), call(f"{name}_{array}", "a"), a=x)
    for left, right in (((2, 3), (3, 4)), ((3,), (3, 2)), ((2, 3), (3,)), ((2, 0), (0, 3))):
        x, y = draw(kind, *left), draw(kind, *right)
        product = call(f"mul_alloc_{kind}_matrix_product_smart", "a", "b")
        returns("matrices", x @ y, product, a=x, b=y)
    x, y, m = draw(kind, 3), draw(kind, 3), draw(kind, 3, 3)
    returns("matrices", x @ y, call(f"mul_{kind}_scalar_product", "a", "b"), a=x, b=y)
    sets("matrices", np.cross(x, y), call(f"cross_alloc_{array}", "&a", "&b", "&r"), a=x, b=y)
    sets("matrices", np.cross(np.eye(3, dtype=int), x), call(f"skew_{array}", "&a", "&r"), a=x)
    sets("matrices", np.diag(x), call(f"diagonal_alloc_{array}", "&a", "&r"), a=x)
    sets("matrices", np.eye(3, dtype=x.dtype), call(f"identity_alloc_{array}", 3, "&r"))
    sets("matrices", np.triu(m) + np.triu(m, 1).T, call(f"symmetric_{array}", "&a", "&r"), a=m)
    for start, step, stop in ((1, 1, 4), (5, -2, -2), (3, 1, 2), (2, 3, 2), (2, -1, 3)):
        expected = np.arange(start, stop + np.sign(step), step).astype(x.dtype)
        sets("ranges", expected, call(f"create_{array}_from_range", "&r", start, step, stop))
    sets(
        "ranges", np.array([2, 4, 6], x.dtype), call(f"fill_{array}_from_range", "&r", 2, 2, 7), r=x
    )
    for shape in SHAPES:
        x = draw(kind, *shape)
        there = call(f"convert_alloc_{array}_to_f77", "&a", "&b")
        sets("fortran", x, there, call(f"convert_alloc_{array}_from_f77", "&b", "&r"), a=x)
        if x.size > 1:
            second = f"({there}, {call(f'data_of_{kind}_f77_array', 'b')}[1])"
            returns("fortran", x.ravel(order="F")[1], second, a=x)


def add_single_types():
    x, y, p, q = draw("real", 2, 3), draw("real", 2, 3), draw("boolean", 9), draw("boolean", 9)
    returns("arithmetic", x / y, call("div_alloc_real_array", "a", "b"), a=x, b=y)
    returns("arithmetic", x / 3, call("div_alloc_real_array_scalar", "a", 3), a=x)
    returns("arithmetic", 3 / x, call("div_alloc_scalar_real_array", 3, "a"), a=x)
    returns("arithmetic", x**3, call("pow_alloc_real_array_scalar", "a", 3), a=x)
    sets("logic", p & q, call("and_boolean_array", "&a", "&b", "&r"), a=p, b=q)
    sets("logic", p | q, call("or_boolean_array", "&a", "&b", "&r"), a=p, b=q)
    sets("logic", ~p, call("not_boolean_array", "a", "&r"), a=p)
    for flags in ([True, False], [True, True], [False, False]):
        returns("logic", all(flags), call("min_boolean_array", "a"), a=flags)
        returns("logic", any(flags), call("max_boolean_array", "a"), a=flags)
    sets("ranges", np.array([False, True]), call("create_boolean_array_from_range", "&r", 0, 1, 1))
    sets(
        "ranges", np.array([0.5, 0.75, 1]), call("create_real_array_from_range", "&r", 0.5, 0.25, 1)
    )
    returns("reductions", -np.finfo(float).max, call("max_real_array", "a"), a=np.zeros(0))
    n = draw("integer", 5)
    sets("copies", n.astype(float), call("cast_integer_array_to_real", "&a", "&r"), a=n)
    sets("shapes", np.array([2, 3]), call("sizes_of_dimensions_base_array", "&a", "&r"), a=x)
    block = "void *block = " + call("omc_alloc_interface.malloc", 48)
    vector = call("simple_alloc_1d_base_array", "&r", 6, "block")
    sets("shapes", x.ravel(), block, call("memcpy", "block", "a.data", 48), vector, a=x)
    turn = call("indexed_assign_integer_array", "r", "&r", "&spec")
    by_itself = call("create_index_spec", "&spec", 1, 3, "r.data", "'A'")
    sets("slices", np.array([1, 2, 3]), by_itself, turn, r=[2, 3, 1])

    pack, ints = (
        call("pack_alloc_integer_array", "&a", "&b"),
        call("data_of_integer_c89_array", "b"),
    )
    sets("external", n, pack, call("unpack_copy_integer_array", "&b", "&r"), a=n, r=0 * n)
    written = f"for (int i = 0; i < 5; i++) {ints}[i] = -i; r = b"
    sets("external", -np.arange(5), written, call("unpack_integer_array", "&r"), b=n)
    returned = 'char text[] = "old"; const char *texts[] = {text, NULL}'
    kept = call("unpack_string_array", "&r", "texts")
    sets("external", np.array(["old", ""]), returned, kept, "*text = 0", r=["p", "q"])


def add_scalars():
    for x in (7, -7, 6, -(2**63) + 1):
        returns("scalars", abs(x), call("labs", x))
        for y in (3, -3, -1):
            returns("scalars", x % y, call("modelica_integer_mod", x, y))
            quotient = abs(x) // abs(y) * (1 if (x < 0) == (y < 0) else -1)
            returns("scalars", quotient, call("modelica_div_integer", x, y) + ".quot")
    returns("scalars", -5.5 % 2, call("modelica_real_mod", -5.5, 2))
    for power in (0, 5, -3):
        returns("scalars", (-1.5) ** power, call("real_int_pow", "w", -1.5, power))
    for x, inside in ((0, False), (1, True), (4, True), (5, False)):
        returns("scalars", inside, call("in_range_integer", x, 4, 1))


def add_strings():
    for value in (0.1, -1234.56789, 1e-20, 3.0):
        text = call("modelica_real_to_modelica_string", value, 4, 9, 0)
        returns("strings", f"{value:9.4g}", text)
        for form in ("g", "-12.3e", "+08.2f", " .0f", "#G"):
            text = call("modelica_real_to_modelica_string_format", value, f'"{form}"')
            returns("strings", f"%{form}" % value, text)
    for form in ("d", "-6i", "05x", "o", ".2f", "c"):
        text = call("modelica_integer_to_modelica_string_format", 90, f'"{form}"')
        returns("strings", f"%{form}" % 90, text)
    returns("strings", "-12  ", call("modelica_integer_to_modelica_string", -12, 5, 1))
    returns("strings", " false", call("modelica_boolean_to_modelica_string", 0, 6, 0))
    names = '(const char *[]){"low", "high"}'
    returns("strings", "high", call("enum_to_modelica_string", 2, names, 0, 1))
    returns("strings", "ab%s", call("stringAppend", '"ab"', call("stringAppend", "NULL", '"%s"')))
    for left, right, order in (("a", "b", -1), ("b", "", 1), ("ä", "z", 1), ("", "", 0)):
        returns("strings", order, call("stringCompare", f'"{left}"', f'"{right}"'))
    unset = f"({call('alloc_string_array', '&a', 1, 2)}, {call('string_array_get', 'a', 1, 2)})"
    returns("strings", "", unset)
    fails("3 is not a value of the enumeration", call("enum_to_modelica_string", 3, names, 0, 1))
    for form in ("s", "n", "d", "%g", "g and", "", "1000f", "*f", "Lf"):
        text = call("modelica_real_to_modelica_string_format", 1.5, f'"{form}"')
        fails(f'cannot use the format "{form}"', text)


def add_records_and_boxes():
    def element(array, at):
        return f"((track *){call('generic_array_get', f'&{array}', 'sizeof(track)', at)})"

    def make(array):
        return call(
            "generic_array_create", 0, f"&{array}", "track_construct", 1, "sizeof(track)", 2
        )

    change = f"((double *){element('a', 2)}->points.data)[1] += 5"
    for name, made in (("copy_data", make("b")), ("alloc_copy", "")):
        copy = call(f"generic_array_{name}", "a", "&b", "track_copy", "sizeof(track)")
        read = f"r = {element('b', 2)}->points"
        sets("records", np.array([0.0, 5]), make("a"), made, change, copy, change, read)
    cut = call("index_alloc_track_array", "&a", "&spec", "&b")
    read = f"r = {element('b', 1)}->points"
    sets("records", np.array([0.0, 5]), make("a"), change, index_spec([2, 1]), cut, read)

    boxes = [call("mmc_mk_rcon", 2.5), call("mmc_mk_icon", -3), call("mmc_mk_modelica_array", "a")]
    record = call("mmc_mk_box4", 3, "&Some_Record__desc", *boxes)
    x = draw("real", 2)
    for at, (kind, value) in enumerate((("real", 2.5), ("integer", -3), ("array", x)), 2):
        field = call("MMC_FETCH", call("MMC_OFFSET", call("MMC_UNTAGPTR", record), at))
        returns("boxes", value, call(f"mmc_unbox_{kind}", field), a=x)


def add_utilities():
    def entered(expression):
        return f"(om2rt_enter_external(w), {expression})"

    returns("utilities", "copy", entered('ModelicaDuplicateString("copy")'))
    returns("utilities", "abc", entered('strcpy(ModelicaAllocateString(3), "abc")'))
    returns("utilities", True, entered("!ModelicaAllocateStringWithErrorReturn(-1)"))
    returns("utilities", "5%d", entered('ModelicaMessage("5%d"), w->report->notes[0].text'))
    warning = entered('ModelicaFormatWarning("%d left", 3), w->report->notes[0].text')
    returns("utilities", "At t = 0 s: 3 left", warning)
    fails("100%s bad", entered('ModelicaError("100%s bad")'))
    fails("valve 4", entered('ModelicaFormatError("valve %d", 4)'))
    fails("arena", entered("ModelicaAllocateString(1 << 20)"))


def add_errors():
    x, m = draw("real", 3), draw("real", 2, 2)
    for at in (0, 4, -(2**63) + 1):
        fails(f"subscript {at} is out of range", call("real_array_get", "a", 1, at), a=x)
    fails("dimension 2 of the array has size 2", call("real_array_get", "a", 2, 1, 3), a=m)
    slicing = call("index_alloc_real_array", "&a", "&spec", "&r")
    fails("subscript 4 is out of range", index_spec([1, 4]), slicing, a=x)
    assigning = call("indexed_assign_real_array", "a", "&b", "&spec")
    fails("[2] and [3] do not match", index_spec(1, None), assigning, a=x, b=m)
    fails("[2, 2] and [3] do not match", call("real_array_copy_data", "a", "b"), a=x, b=m)
    fails("an addition", call("add_alloc_real_array", "a", "b"), a=x, b=m)
    fails("a matrix product", call("mul_alloc_real_matrix_product_smart", "a", "b"), a=x, b=m)
    fails("a concatenation", call("cat_alloc_real_array", 1, "&r", 2, "&a", "&b"), a=x, b=m)
    fails("negative size -1", call("alloc_real_array", "&r", 1, -1))
    fails("too large", call("alloc_real_array", "&r", 3, 2**31 - 1, 2**31 - 1, 2**31 - 1))
    fails("too large", call("create_real_array_from_range", "&r", 0, 1e-300, 1))
    fails("at most 6 dimensions", call("alloc_real_array", "&r", 7, *[1] * 7))
    fails("arena", call("alloc_real_array", "&r", 1, 10**6))
    fails("arena", call("modelica_integer_to_modelica_string", 1, 2**40, 0))
    fails("before it has a value", call("real_array_get", "a", 1, 1))
    fails("has no end", call("create_integer_array_from_range", "&r", 1, 0, 2))
    fails("k - 1 is 0", call("division_alloc_real_array_scalar", "w", "a", 0, '"k - 1"'), a=x)
    fails("0^(-2)", call("real_int_pow", "w", 0, -2))
    fails("too large for an external", call("pack_alloc_integer_array", "&a", "&b"), a=[2**40])


for each in ("real", "integer", "boolean", "string"):
    add_any_type(each)
for each in ("real", "boolean") * 25:
    add_slice(each)
for each in ("real", "integer"):
    add_numbers(each)
add_single_types()
add_scalars()
add_strings()
add_records_and_boxes()
add_utilities()
add_errors()


@pytest.fixture(scope="module")
def printed(tmp_path_factory):
    bodies = [body for _, body, _ in VALUES] + [body for body, _ in ERRORS]
    return dict(zip(bodies, run(bodies, tmp_path_factory.mktemp("arrays")), strict=True))


def test_values_and_errors(printed):
    """One test, so that the program is compiled once however the tests are spread."""
    for topic, body, expected in VALUES:
        actual = printed[body]
        assert np.shape(actual) == np.shape(expected), (topic, body, actual)
        if kind_of(expected) == "real":
            np.testing.assert_allclose(actual, expected, rtol=1e-15, err_msg=f"{topic}: {body}")
        else:
            assert np.array_equal(actual, expected), (topic, body, actual)
    for body, message in ERRORS:
        assert isinstance(printed[body], dict), body
        assert message in printed[body]["error"], body


def test_an_unknown_call_is_left_to_the_translator():
    assert not knows("listAppend")
    assert spell("listAppend", ["a", "b"]) is None


def test_an_argument_is_never_taken_for_a_template():
    assert '"$1 #2 @"' in spell("stringAppend", ['"$1 #2 @"', "b"])
