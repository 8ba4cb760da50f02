"""What `check` makes of CAN modules and of DBC files."""

import codecs
import subprocess
import sys

import pytest
from can_buses import EXTENDED, dbc
from lxml import etree

from om2rt._cli.check import _schema
from om2rt._dashboard import diagram
from om2rt._rig import can_dbc

MESSAGES = (
    (1, "Oil", 4, 'heat : 0|8@1+ (1,-40) [-40|210] "°C"', "count : 8|4@1+", "crc : 24|8@1+"),
    (2, "Bad", 2, "long : 8|16@1+", "flat : 0|8@1+ (0,0)", "a : 0|4@1+", "b : 2|4@1+"),
    (3, "Huge", 65, "x : 0|8@1+"),
    (4, "Odd", 8, 'n : 0|16@1+ (0.5,0) [0|0] "U/Minute"', "lost m1 : 16|8@1+"),
    (EXTENDED | 0x0CF00400, "EEC1", 8, "n : 24|16@1+", "on : 0|1@1+"),
    (EXTENDED | 0x18FECA00, "DM1", 20, "lamp : 0|2@1+"),
)
TEXT = dbc(*MESSAGES, more='CM_ SG_ 1 heat "Öl im Gehäuse – gemessen\nam Ablauf";')
LONG_NAME = """BA_DEF_ SG_ "SystemSignalLongSymbol" STRING;
BA_ "SystemSignalLongSymbol" SG_ 1 crc "a,[b";"""


def module(parts, attributes=""):
    return f'<can name="bus" dbc="bus.dbc" channel="can0" {attributes}>{parts}</can>'


def sent(message, inside="", attributes=""):
    return f'<send message="{message}" cycle="10ms" {attributes}>{inside}</send>'


def received(message, inside="", attributes=""):
    return f'<receive message="{message}" {attributes}>{inside}</receive>'


@pytest.mark.parametrize(
    "saved",
    [
        TEXT.encode(),
        TEXT.replace("\n", "\r\n").encode("cp1252"),
        codecs.BOM_UTF8 + TEXT.replace("\n", "\r\n").encode(),
        TEXT.encode("utf-16"),
        f"\n\n{TEXT.replace(' SG_', chr(9) + 'SG_').rstrip()}".encode(),
    ],
    ids=["utf-8", "windows", "bom", "utf-16", "tabs"],
)
def test_a_file_reads_the_same_however_it_was_saved(bench, saved):
    bench.write("bus.dbc", saved)
    around = '<udp-out name="o" port="9"><field name="T" unit="K"/></udp-out>'
    plan = bench.plan(f'{module(received("Oil"))}{around}<connect from="bus.Oil.heat" to="o.T"/>')
    heat = plan.scalar("bus.Oil.heat").variable
    assert heat.description == "Öl im Gehäuse – gemessen am Ablauf"
    assert (heat.type, heat.min, heat.max, plan.wires["o.T"].offset) == (
        "Integer",
        -40,
        210,
        273.15,
    )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "has no message"),
        (b"PK\3\4", "Save it as DBC"),
        (TEXT.replace("(1,-40)", "(1;-40)"), "Line 6 is not DBC from column 22 on: 'SG_ heat"),
        ("time,x\n0,1\n", "Line 1 is not DBC"),
        (TEXT.replace("Huge: 65", "Huge: 99999999999"), "Line 16 asks for more than 4096 bytes"),
        (TEXT.replace("8|16@", "99999999999|16@"), "asks for more than 4096 bytes"),
        (TEXT + "SG_MUL_VAL_ 4 lost n 0-4294967295;", "span over 100000 values"),
        (TEXT + 'BA_ "Unheard" BO_ 1 5;', "cantools cannot read it"),
        (TEXT + LONG_NAME, "'Oil.a,[b' cannot be a signal's name"),
        (TEXT.replace("Bad:", "Oil:"), "has 2 messages named Oil"),
        (" " * (can_dbc.LARGEST_FILE + 1), "larger than 16 MiB"),
    ],
    ids=range(11),
)
def test_a_file_that_cannot_be_used(bench, text, words):
    bench.write("bus.dbc", text)
    ((_, problem),) = bench.problems(module(received("Oil")))
    assert words in problem


def test_what_a_file_has_from_being_edited_by_hand_is_read(bench):
    more = f"""CM_ SG_ {0x18FF0021} x "At (.5)";
        VAL_ 7 Gone 0 "Off" 1 "On" ;
        VAL_ {0x18FF0021} x 0 "Off";"""
    text = dbc((0x18FF0021, "M", 1, "x : 0|8@1+ (.5,-.25) [-.25|.75]"), more=more)
    (message,) = can_dbc.read(bench.write("bus.dbc", text)).messages
    (x,) = message.signals
    assert (message.frame_id, message.is_extended_frame) == (0x18FF0021, True)
    assert (x.scale, x.offset, x.minimum, x.maximum) == (0.5, -0.25, -0.25, 0.75)
    assert x.comment == "At (.5)"


def checksum(kind, more="", signal="crc"):
    return f'<checksum signal="{signal}" kind="{kind}" {more}/>'


def mapped(signal, more=""):
    return f'<map signal="{signal}" {more}/>'


FAULTS = [
    (received("Oel"), "has no message Oel. Did you mean Oil?"),
    (received("Oil", mapped("haet")), "Oil has no signal haet. Did you mean heat?"),
    (received("Bad", mapped("long")), "long of Bad does not fit into its 2 bytes"),
    (received("Bad", mapped("flat")), "has the factor 0"),
    (received("Huge"), "has 65 bytes, and a frame has up to 64"),
    (received("DM1"), "needs J1939's transport protocol"),
    (received("Odd", mapped("lost")), "does not say which multiplexer selects lost"),
    (received("Odd", mapped("n", 'unit="rad/s"')), "say with dbc-unit"),
    (received("Odd", mapped("n", 'type="Integer"')), "values that are not whole"),
    (received("Oil", mapped("heat", 'safe="3 bar"')), "bar"),
    (received("Oil", mapped("heat", 'safe="293"')), "outside its range, -40 to 210"),
    (received("EEC1", '<stick name="s" travel="n" positive="on" negative="on"/>'), "signal twice"),
    (sent("EEC1", mapped("n", 'required="true"')), "Remove required"),
    (received("Oil", "", 'source="3"'), "source is for J1939"),
    (received("EEC1", "", 'source="0x100"'), "from 0 to 255 or 0xff"),
    (received("EEC1", "", 'destination="3"'), "goes to all"),
    (received("EEC1") + received("EEC1", "", 'name="b" source="3"'), "Give each its source"),
    (received("Oil") + sent("Oil"), "has the name Oil too"),
    (received("Oil", '<alive signal="count" last="16"/>'), "cannot pass 15"),
    (received("Oil", 2 * '<alive signal="count"/>'), "has one <alive>"),
    (received("Oil", checksum("xor", signal="count")), "fills one whole byte"),
    (received("Oil", checksum("j1939-tsc1")), "the upper half of the last of 8 bytes"),
    (received("Oil", checksum("e2e-1")), "needs a data-id"),
    (received("Oil", checksum("sum", 'data-id="1"')), "takes no data-id"),
    (received("Oil", checksum("e2e-2", 'data-id="1"')), "Name that with <alive>"),
    ('<send message="Oil"/>', "has no cycle time for Oil"),
    ('<send message="Oil" cycle="5ms"/>', "due every 5 ms, and the module's step is 10 ms"),
    (sent("Bad", mapped("a") + mapped("b")), "a and b of Bad share bits"),
    (sent("Oil", mapped("crc") + checksum("xor")), "crc of Oil is given twice"),
    (sent("Oil", mapped("heat", 'safe="0"')), "with a <safe> in the <rig>"),
    (sent("EEC1", mapped("on", 'status="true"')), "has no error value of J1939"),
    (received("Oil") + '<option name="bitrate" value="250000"/>', "`ip link`"),
    ("", "Name each with <receive> or <send>"),
]


@pytest.mark.parametrize(("parts", "words"), FAULTS, ids=range(len(FAULTS)))
def test_each_fault_is_reported_once_at_its_line(bench, parts, words):
    bench.write("bus.dbc", TEXT)
    config = module(f"\n{parts}", 'j1939="true"') + '\n<safe signal="bus.Oil.heat" value="0"/>'
    ((line, problem),) = bench.problems(config)
    assert words in problem and line == 1 + bool(parts)


def test_a_misspelt_unit_can_be_replaced_and_converted(bench):
    bench.write("bus.dbc", TEXT)
    plan = bench.plan(module(sent("Odd", mapped("n", 'dbc-unit="rpm" unit="rad/s"'))))
    speed = plan.scalar("bus.Odd.n").variable
    assert (speed.unit, speed.max) == ("rad/s", pytest.approx(3431.4, abs=0.1))


def test_the_schema_and_the_diagram_know_the_module(bench):
    bench.write("bus.dbc", TEXT)
    plan = bench.plan(module(received("Oil", checksum("xor")) + sent("EEC1", mapped("n"))))
    schema = _schema(plan)
    etree.XMLSchema(etree.fromstring(schema)).assertValid(etree.parse(plan.request.file))
    assert '"bus.Oil.heat"' in schema
    (shown,) = diagram.describe(plan)["modules"]
    assert [port["name"] for port in shown["inputs"]] == ["bus.EEC1.n"]
    assert "bus.Oil.heat" in [port["name"] for port in shown["outputs"]]


def test_the_libraries_are_needed_only_by_a_config_that_has_a_bus(bench):
    bench.write("bus.dbc", TEXT)
    code = """import sys
from om2rt._cli import main
import om2rt._rig.rig
assert not {"can", "cantools"} & sys.modules.keys()
sys.modules["cantools"] = None
sys.exit(main())"""
    command = [sys.executable, "-c", code, "check", bench.config(module(received("Oil")))]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1 and "pip install 'om2rt[can]'" in done.stdout, done.stderr
