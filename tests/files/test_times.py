import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from om2rt import Error
from om2rt._times import duration, seconds


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1ms", 1e-3),
        ("0.07ms", 7e-5),
        (" 250 us ", 250e-6),
        ("5\N{MICRO SIGN}s", 5e-6),
        ("1e3ns", 1e-6),
        ("-.5s", -0.5),
        ("1.5min", 90),
        ("2h", 7200),
        ("1d", 86400),
        (3, 3.0),
    ],
)
def test_units(text, value):
    assert seconds(text, "step") == value


@pytest.mark.parametrize(
    "bad", ["", "ms", "1 m", "1,5", "1_0", "nan", "inf", "1e999", float("nan"), None, True, 10**400]
)
def test_what_is_no_time_is_refused_by_the_name_of_the_setting(bad):
    with pytest.raises(Error, match="--stop must be a time"):
        seconds(bad, "--stop")


@settings(derandomize=True)
@given(st.floats(allow_nan=False, allow_infinity=False))
def test_any_number_reads_back(value):
    assert seconds(repr(value), "t") == value


@pytest.mark.parametrize(
    ("time", "text"),
    [(0, "0 s"), (0.00125, "1.25 ms"), (0.9999, "1 s"), (4e-8, "40 ns"), (1234.5678, "1235 s")],
)
def test_duration(time, text):
    assert duration(time) == text
