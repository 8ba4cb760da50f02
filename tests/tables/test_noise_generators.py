"""The random generators."""

from ctypes import byref, c_double, c_int, c_size_t

import pytest
from stand_ins import Refused, checked, library

# The 1st, 2nd and 500th numbers that the Modelica Standard Library 4.1.0 draws from the state
# 1, 2, 3, ...
SEQUENCES = {
    ("64star", 2): [0.2575342903011664, 0.44609951857521674, 0.9119130440057837],
    ("128plus", 4): [0.5039062821310871, 0.5156251248568117, 0.6229702895338826],
    ("1024star", 33): [0.6036899444833346, 0.7822684359222472, 0.5689443990938114],
}


def integers(values):
    return (c_int * len(values))(*values)


def draw(name, before, after):
    y = c_double()
    getattr(library(), f"om2rt_xorshift{name}")(None, before, after, byref(y))
    return y.value


@pytest.mark.parametrize(("name", "size"), SEQUENCES)
def test_a_seed_gives_the_standard_librarys_noise(name, size):
    state = integers(range(1, size + 1))
    numbers = [draw(name, state, state) for _ in range(500)]
    assert [numbers[0], numbers[1], numbers[-1]] == SEQUENCES[name, size]
    assert all(0 < y <= 1 for y in numbers)


@pytest.mark.parametrize(("name", "size"), SEQUENCES)
def test_the_old_state_is_left_alone(name, size):
    before, after = integers(range(1, size + 1)), integers([0] * size)
    assert [draw(name, before, after), draw(name, after, after)] == SEQUENCES[name, size][:2]
    assert list(before) == list(range(1, size + 1))


def test_the_impure_generator():
    code = library()

    def impure(identity, reading=False):
        y = c_double()
        checked(code, code.draw_impure(identity, reading, byref(y)))
        return y.value

    state = integers(range(1, 34))
    checked(code, code.seed_impure(state, c_size_t(33), 7))
    first, second, _ = SEQUENCES["1024star", 33]
    assert [impure(7), impure(7, reading=True), impure(7)] == [first, second, second]
    with pytest.raises(Refused, match="the id 8"):
        impure(8)
    with pytest.raises(Refused, match="33 integers, not 4"):
        checked(code, code.seed_impure(state, c_size_t(4), 7))


def test_a_real_is_split_into_its_bits():
    halves = integers([0, 0])
    library().om2rt_real_to_integers(None, c_double(1 + 2**-52), halves)
    assert list(halves) == [1, 0x3FF00000]


def test_automatic_seeds_differ():
    assert len({library().om2rt_automatic_seed(None) for _ in range(20)}) > 10
