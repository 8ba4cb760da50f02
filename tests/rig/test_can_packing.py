"""The bits of CAN frames: against cantools, and against published checksums."""

import functools
import operator
import random

import cantools
import numpy as np
import pytest
from can_buses import EXTENDED, Node, dbc, frame, open_bus
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st


@pytest.fixture
def node():
    with Node("loopback") as made:
        yield made


def random_signals(chance, free, prefix, mark=""):
    """Return signals that take some of the free bits, and the kinds of the floats among them."""
    signals, floats = [], {}
    for name in (f"{prefix}{i}" for i in range(12)):
        bits = chance.choice([1, 2, 32, 32, 64, *(chance.randint(1, n) for n in (8, 16, 16, 64))])
        start, flip = chance.choice([*free] or [0]), chance.choice([0, 7])
        if (own := {((start ^ flip) + i) ^ flip for i in range(bits)}) <= free:
            free -= own
            if bits in (32, 64) and chance.random() < 0.6:
                floats[name] = bits // 32
            line = chance.choice(["1,0", "0.125,0", "-0.1,3", "2,-40", "0.00390625,-7.8125"])
            form = f"@{int(not flip)}{chance.choice('+-')}"
            signals.append(f"{name} {mark} : {start}|{bits}{form} ({line})")
    return signals, floats


def random_values(chance, message, page):
    values = {"page": page}
    for signal in message.signals:
        if signal.name != "page" and page in (signal.multiplexer_ids or [page]):
            # Up to here, a double keeps whole numbers apart through a factor and an offset.
            most = 2 ** min(signal.length - signal.is_signed, 48) - 1
            least = -most - 1 if signal.is_signed else 0
            number = chance.choice([least, most, chance.uniform(least, most)])
            number = chance.gauss(0, 1e3) if signal.is_float else number
            values[signal.name] = float(number * signal.scale + signal.offset)
    return values


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, 2**32), st.sampled_from([1, 3, 8, 8, 12, 48, 64]), st.booleans())
def test_any_layout_is_packed_and_unpacked_as_cantools_does(bench, seed, length, extended):
    chance = random.Random(seed)
    identifier = EXTENDED | chance.getrandbits(29) if extended else chance.getrandbits(11)
    free = set(range(2, 8 * length))
    signals, floats = random_signals(chance, free, "s")
    for page in range(3):
        more, more_floats = random_signals(chance, set(free), f"p{page}_", f"m{page}")
        signals, floats = signals + more, floats | more_floats
    kinds = "".join(f"SIG_VALTYPE_ {identifier} {n} : {kind};\n" for n, kind in floats.items())
    text = dbc((identifier, "M", length, "page M : 0|2@1+", *signals), more=kinds)
    (message,) = cantools.database.load_string(text, "dbc").messages
    pages = sorted({page for s in message.signals for page in s.multiplexer_ids or ()}) or [0]
    maps = "".join(f'<map signal="{signal.name}"/>' for signal in message.signals)
    parts = f'<receive message="M" name="i"/><send message="M" name="o" cycle="10ms">{maps}</send>'

    with Node("loopback") as node, open_bus(bench, node, text, parts) as rig:
        for page in 3 * pages:
            values = random_values(chance, message, page)
            data = message.encode(values, strict=False)
            rig.write({f"bus.o.{name}": value for name, value in values.items()})
            node.deliver(frame(identifier, data))
            (sent,) = node.take()
            assert sent.equals(frame(identifier, data, bitrate_switch=length > 8), None)
            for name, value in message.decode(data).items():
                assert rig[f"bus.i.{name}"] == pytest.approx(value, rel=1e-15), name


def test_what_does_not_fit_is_sent_as_the_end_of_its_range(bench, node):
    signals = ("ranged : 0|8@1+ (0.5,-10) [-5|20]", "bare : 8|8@1-", "single : 16|32@1-")
    signals += ("wide : 64|60@1+", "widest : 128|64@1-", "one : 48|1@1-")
    text = dbc((1, "M", 24, *signals), more="SIG_VALTYPE_ 1 single : 1;")
    rig = open_bus(bench, node, text, '<send message="M" cycle="10ms"/>')
    (message,) = cantools.database.load_string(text, "dbc").messages
    largest = float(np.finfo(np.float32).max)
    high = {"ranged": 20, "bare": 127, "single": largest, "wide": 2**60 - 1, "widest": 2**63 - 1}
    low = {"ranged": -5, "bare": -128, "single": -largest, "wide": 0, "widest": -(2**63)}
    for value, ends in ((1e300, high | {"one": 0}), (-1e300, low | {"one": -1})):
        rig.write({f"bus.M.{name}": value for name in ends})
        rig.advance(1)
        assert [message.decode(sent.data) for sent in node.take()] == [ends]
    assert rig["bus.saturated"] == 12


def test_pages_take_turns_and_signals_without_an_input_have_their_start_values(bench, node):
    signals = ("outer M : 0|4@1+", "inner m1M : 4|4@1+", "a m0 : 8|8@1+", "b m2 : 8|8@1+")
    signals += ("c m3 : 8|8@1+", "unused m5 : 8|8@1+", "beside m0 : 16|8@1+", "all : 24|8@1+ (2,1)")
    more = 'BA_DEF_ SG_ "GenSigStartValue" INT 0 255;\n'
    for name, start in (("beside", 0x77), ("all", 9), ("a", 0xAA)):
        more += f'BA_ "GenSigStartValue" SG_ 1 {name} {start};\n'
    for case in ("inner outer 1-1", "a outer 0-0", "beside outer 0-0", "unused outer 5-5"):
        more += f"SG_MUL_VAL_ 1 {case};\n"
    more += "SG_MUL_VAL_ 1 b inner 2-2;\nSG_MUL_VAL_ 1 c inner 3-4;"
    maps = "".join(f'<map signal="{name}"/>' for name in "abc")
    parts = f'<send message="M" cycle="10ms">{maps}</send><receive message="M" name="i"'
    parts += ' timeout="50ms"/><set name="M.b" value="11"/><set name="M.c" value="12"/>'
    rig = open_bus(bench, node, dbc((1, "M", 5, *signals), more=more), parts)
    rig.advance(4)
    pages = ["210b000900", "310c000900", "410c000900", "00aa770900"]
    assert [sent.data.hex() for sent in node.take()] == pages

    def seen():
        return [rig[f"bus.i.{name}"] for name in ("a", "b", "c", "all")]

    assert seen() == [0xAA, 0, 0, 19]
    node.deliver(frame(1, "0001000100"), frame(1, "2102000100"), frame(1, "4103000200"))
    assert seen() == [1, 2, 3, 5]
    for _ in range(6):  # The page of b stays away. A 2 in the inner bits of another is not it.
        node.deliver(frame(1, "2001000100"), frame(1, "3103000100"))
    assert seen() == [1, 0, 3, 3] and rig["bus.i.stale"]


def protected(bench, node, identifier, length, place, checksum, counter=None):
    """Open a rig that sends and receives bytes with a checksum at `place`."""
    start, bits = place
    taken = {*range(start // 8, (start + bits + 7) // 8), *([counter // 8] if counter else [])}
    signals = [f"b{i} : {8 * i}|8@1+" for i in range(length) if i not in taken]
    signals += [f"check : {start}|{bits}@1+", *([f"count : {counter}|4@1+"] if counter else [])]
    inside = f'<checksum signal="check" {checksum}/>' + '<alive signal="count"/>' * bool(counter)
    parts = f'<send message="M" name="o" cycle="10ms">{inside}</send>'
    parts += f'<receive message="M" name="i">{inside}</receive>'
    return open_bus(bench, node, dbc((identifier, "M", length, *signals)), parts)


def assert_sent_and_checked(rig, node, identifier, data):
    rig.advance(1)
    assert node.take()[-1].data.hex() == data.hex()
    before = [rig["bus.received"], rig["bus.badChecksums"]]
    node.deliver(frame(identifier, bytes([data[0] ^ 1]) + data[1:]), frame(identifier, data))
    assert [rig["bus.received"], rig["bus.badChecksums"]] == [count + 1 for count in before]


# The check values of the CRC catalogues, and examples from AUTOSAR's Specification of CRC Routines.
@pytest.mark.parametrize(
    ("payload", "j1850", "autosar"),
    [
        (b"123456789".hex(), 0x4B, 0xDF),
        ("00000000", 0x59, 0x12),
        ("f20183", 0x37, 0xC2),
        ("332255aabbccddeeff", 0xCB, 0x11),
    ],
)
def test_checksums_of_one_byte(bench, payload, j1850, autosar):
    payload = bytes.fromhex(payload)
    wanted = {"crc8-j1850": j1850, "crc8-autosar": autosar, "sum": sum(payload) % 256}
    wanted["xor"] = functools.reduce(operator.xor, payload)
    for at, (kind, check) in enumerate(wanted.items()):
        data = payload[:at] + bytes([check]) + payload[at:]
        length = len(data)
        with Node("loopback") as node:
            rig = protected(bench, node, 5, length, (8 * at, 8), f'kind="{kind}"')
            rig.write({f"bus.o.b{i}": byte for i, byte in enumerate(data) if i != at})
            assert_sent_and_checked(rig, node, 5, data.ljust(12 * (length > 8), b"\0"))


# Frames of zeros with the counter 1, as the PyPI package autosar-e2e protects them.
@pytest.mark.parametrize(
    ("checksum", "bits", "data", "last"),
    [
        ('kind="e2e-1" data-id="0x123"', 8, "9101000000000000", 14),
        (f'kind="e2e-2" data-id="{" ".join(map(str, range(1, 17)))}"', 8, "1b01000000000000", 15),
        ('kind="e2e-5" data-id="0x1234"', 16, "cf8d010000000000", 15),
    ],
)
def test_autosars_end_to_end_profiles(bench, node, checksum, bits, data, last):
    rig = protected(bench, node, 5, 8, (0, bits), checksum, bits)
    assert_sent_and_checked(rig, node, 5, bytes.fromhex(data))
    rig.advance(16)
    assert {sent.data[bits // 8] for sent in node.take()} == {*range(last + 1)}


def test_the_checksum_of_j1939s_tsc1(bench, node):
    identifier, payload = EXTENDED | 0x0C00000B, bytes.fromhex("01e02effffffff")
    rig = protected(bench, node, identifier, 8, (60, 4), 'kind="j1939-tsc1"', 56)
    rig.write({f"bus.o.b{i}": byte for i, byte in enumerate(payload)})
    # SPN 4207: the bytes, the counter of 1 and the identifier's bytes add up to 1315, and
    # (1315 >> 6 & 3) + (1315 >> 3) + 1315 = 1479, whose lowest three bits are 7.
    assert_sent_and_checked(rig, node, identifier, payload + b"\x71")
    rig.advance(8)
    for count, sent in enumerate(node.take(), 2):
        total = 1314 + count % 8
        assert sent.data[7] == ((total >> 6 & 3) + (total >> 3) + total) % 8 << 4 | count % 8
