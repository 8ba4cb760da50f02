"""The elements and attributes of a config. The reader, the schemas and the editor go by this."""

from __future__ import annotations

from om2rt._config.can_tags import CAN_ATTRIBUTES, CAN_TAGS
from om2rt._config.extension_tags import EXTENDING_TAGS, EXTENSION_TAGS, LOOKUP_ATTRIBUTES
from om2rt._config.scene_tags import SCENE_TAGS
from om2rt._config.sound_tags import SOUND_TAGS
from om2rt._config.tags import Attribute as Attribute
from om2rt._config.tags import Tag
from om2rt._config.tags import choice as _choice
from om2rt._config.tags import count as _count
from om2rt._config.tags import needed as _needed
from om2rt._solver_list import SOLVERS

FORMAT = 1
NAME = r"[A-Za-z_][A-Za-z0-9_]*"

SHAPES = ("constant", "step", "ramp", "sine", "square", "triangle", "chirp", "noise")
WHOLE_TYPES = tuple(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64))
MODULE_TAGS = (
    "model",
    "c-module",
    "python-module",
    "source",
    "table",
    "udp-in",
    "udp-out",
    "motion",
    "can",
    "equations",
    "lookup",
)
WIDGET_TAGS = ("slider", "switch", "list", "readout", "gauge", "plot", "xy", "view", "curve")
CONTROL_TAGS = ("key", "axis", "button")
_VALUES = ("set", "data")

_FORMAT = _count("The version of the format.", 1, 999, FORMAT)
_PLACED = {
    "x": Attribute("number", "Where the diagram shows it."),
    "y": Attribute("number", "Where the diagram shows it."),
}
_MODULE = {
    "name": _needed("name", "What its signals begin with, as in name.y."),
    "step": Attribute("duration", "A whole multiple or a whole fraction of the rig's step."),
    "thread": Attribute("name", "Modules that name one thread take their steps on it."),
    **_PLACED,
}
_FMU = {
    "interface": Attribute("choice", "How an FMU is run.", choices=("me", "cs")),
    "isolate": Attribute("flag", "Whether an FMU has a process of its own.", "false"),
}
_SOLVER = {
    "solver": _choice("The solver.", "rk4", *(name for name in SOLVERS if name != "rk4")),
    "tolerance": Attribute("number", "That of a variable-step solver."),
}
_SCHEDULING = {
    "priority": _count("The real-time priority, or 0 for none.", 0, 99),
    "cpu": _count("The processor to keep it on, counted from 0.", 0, 4095),
}
_UDP = {
    **_MODULE,
    "port": _count("The UDP port.", 1, 65535, required=True),
    "byte-order": _choice("Of all numbers in a packet.", "little", "big"),
}
_LAYOUT = ("field", "counter", "pad", *_VALUES)
_SIGNAL = {"signal": _needed("text", "A module's name and a variable, as in plant.x.")}
_WIDGET = {
    "label": Attribute("text", "Its title."),
    "span": _count("How many of its group's columns it takes.", 1, 12, 1),
}
_UNIT = {"unit": Attribute("text", "The unit that is shown, and that this element's numbers have.")}
_RANGE = {
    "min": Attribute("number", "The lower end."),
    "max": Attribute("number", "The upper end."),
    **_UNIT,
}
_WINDOW = {"window": Attribute("duration", "How much of the past it shows.", "10s")}
_GAMEPAD = {
    "number": _count("As the browser counts, from 0.", 0, 63, required=True),
    **_SIGNAL,
    **_RANGE,
}

TAGS: dict[str, Tag] = {
    "rig": Tag(
        "Modules that are wired together and run on one clock.",
        {
            "format": _FORMAT,
            "title": Attribute("text", "The dashboard's heading."),
            "step": Attribute("duration", "The time between two ticks of the clock."),
            "start": Attribute("time", "The start time.", "0"),
            "stop": Attribute(
                "time", "The stop time. Without it, the rig runs until it is stopped."
            ),
        },
        (
            *("library", "clock", "thread", *MODULE_TAGS, "include", "system", "port", *_VALUES),
            *("connect", "safe", "recorder", "scene", "dashboard", "units"),
        ),
    ),
    "library": Tag("Modelica libraries.", {"path": _needed("path", "A folder to search.")}),
    "clock": Tag(
        "How the rig keeps time.",
        {
            "speed": Attribute("number", "Simulated seconds in each real one.", "1"),
            "on-overrun": _choice("What follows a step that is late.", "catch-up", "slip", "stop"),
            "overruns": _count("How many on-overrun=stop lets pass.", 0, 10**9, 0),
            "trigger": Attribute("text", "A module that gives the ticks, such as a udp-in."),
            "timeout": Attribute("duration", "The longest wait for a tick of the trigger.", "1s"),
            "first-timeout": Attribute("duration", "The longest wait for its first tick.", "30s"),
            "on-timeout": _choice("What follows if the trigger is silent.", "stop", "step"),
            "lock-memory": Attribute("flag", "Whether memory is kept from being paged.", "true"),
            **_SCHEDULING,
        },
    ),
    "thread": Tag(
        "The scheduling of a thread that modules name.",
        {"name": _needed("name", "As in the modules' attribute."), **_SCHEDULING},
    ),
    "model": Tag(
        "A Modelica model, or an FMU.",
        {
            **_MODULE,
            "source": _needed("path", "A .mo file, a package, a class, a built module or an FMU."),
            "class": Attribute("text", "The model, where the source holds several."),
            **_SOLVER,
            "freeze": Attribute("flag", "Whether its parameters become constants.", "false"),
            "keep": Attribute("text", "Patterns of the parameters that stay tunable if frozen."),
            **_FMU,
            "max-events": _count("State events that are located in a step.", 0, 10**9),
            "max-event-iterations": _count("Passes over the equations in an event.", 1, 10**9),
            "max-newton-iterations": _count("Iterations of an implicit solver.", 1, 10**9),
            "jacobian-every": Attribute("text", "Steps that one Jacobian serves, or once."),
            "fast-states": Attribute("text", "Patterns of the states that mixed is implicit in."),
            "open": Attribute("text", "Patterns of the variables that take imports."),
        },
        (*_VALUES, *EXTENDING_TAGS),
    ),
    "equations": Tag(
        "Formulas without a model. They can name the signals of other modules.",
        {**_MODULE, **_SOLVER},
        (*_VALUES, *EXTENDING_TAGS),
    ),
    "lookup": Tag(
        "A table of one or two inputs: in a model, or as a module with the output y.",
        {**_MODULE, **LOOKUP_ATTRIBUTES},
        _VALUES,
    ),
    "c-module": Tag(
        "A module of your own, written against om2rt/module.h.",
        {**_MODULE, "source": _needed("path", "A .c file, or a shared library.")},
        _VALUES,
    ),
    "python-module": Tag(
        "A Python class. It runs beside the real-time thread.",
        {
            **{key: value for key, value in _MODULE.items() if key != "thread"},
            "source": _needed("path", "A .py file."),
            "class": Attribute("name", "The class, where the file has several."),
        },
        _VALUES,
    ),
    "source": Tag(
        "A signal over time. Its output is y.",
        {
            **_MODULE,
            "shape": _choice("The signal's form.", *SHAPES, required=True),
            "type": _choice("The type of y.", "Real", "Integer", "Boolean"),
            "unit": Attribute("text", "The unit of y."),
        },
        _VALUES,
    ),
    "table": Tag(
        "Plays back a CSV file, with an output for each column.",
        {
            **_MODULE,
            "source": _needed("path", "A CSV file with a column of times."),
            "between": _choice("The course of a Real between two rows.", "linear", "hold"),
            "repeat": Attribute("flag", "Whether it begins again after its last row.", "false"),
        },
    ),
    "udp-in": Tag(
        "Receives packets, with an output for each field.",
        {
            **_UDP,
            "address": Attribute("text", "Where it listens; 0.0.0.0 is everywhere.", "127.0.0.1"),
            "timeout": Attribute("duration", "Without a packet, before it is stale.", "1s"),
            "first-timeout": Attribute("duration", "The timeout until the first packet.", "30s"),
            "on-timeout": _choice("What follows when it is stale.", "hold", "start", "stop"),
        },
        _LAYOUT[:3],
    ),
    "udp-out": Tag(
        "Sends a packet at each step, with an input for each field.",
        {**_UDP, "address": Attribute("text", "Where it sends to.", "127.0.0.1")},
        _LAYOUT,
    ),
    "field": Tag(
        "A number in a packet. The signal is scale times the number, plus offset.",
        {
            "name": _needed("name", "The signal."),
            "type": _choice("The number's form.", "float64", "float32", *WHOLE_TYPES, "bool"),
            "unit": Attribute("text", "The signal's unit."),
            "scale": Attribute("number", "The signal's change for a step of 1.", "1"),
            "offset": Attribute("number", "The signal where the number is 0.", "0"),
            "start": Attribute("number", "The signal until it has another value.", "0"),
            "description": Attribute("text", "What it means."),
        },
    ),
    "counter": Tag(
        "A number that grows by one with each packet, and shows which are lost or late.",
        {"type": _choice("Its form.", "uint32", "uint8", "uint16", "uint64")},
    ),
    "pad": Tag("Unused bytes.", {"bytes": _count("How many.", 1, 65507, required=True)}),
    "can": Tag(
        "A CAN bus, with outputs for the messages that it receives and inputs for those it sends.",
        {**_MODULE, **CAN_ATTRIBUTES},
        ("option", "receive", "send", *_VALUES),
    ),
    **CAN_TAGS,
    "motion": Tag(
        "A motion platform: a washout, and a hexapod's legs within their limits.",
        {
            "name": _MODULE["name"],
            "port": _count("The UDP port that it sends to. Without one it is simulated.", 1, 65535),
            "address": Attribute("text", "Where it sends to.", "127.0.0.1"),
            **_PLACED,
        },
        _VALUES,
    ),
    "set": Tag(
        "The value of a parameter, of an input that is not wired, or the start value of a state.",
        {
            "name": _needed("text", "The variable. Outside a module, it begins with the module."),
            "value": Attribute("text", "Such as 2, 3000 rpm, true or {1,2,3}."),
            "unit": Attribute("text", "The unit of the value, or of all elements of an array."),
            "formula": Attribute("text", "In place of a value: a Modelica expression."),
        },
        one_of=("value", "formula"),
    ),
    "data": Tag("Values from a data set.", {"file": _needed("path", "An XML or a CSV file.")}),
    "dataset": Tag(
        "Values that several configs can share.",
        {"format": _FORMAT, "description": Attribute("text", "What they stand for.")},
        (*_VALUES, *EXTENDING_TAGS),
    ),
    "include": Tag(
        "Another config, as a sub-system.",
        {
            "name": Attribute(
                "name", "What the names of its modules and ports begin with, if any."
            ),
            "file": _needed("path", "The config."),
        },
        _VALUES,
    ),
    "system": Tag(
        "An SSP system. Its components become modules, and its outermost connectors ports.",
        {
            "file": _needed("path", "A .ssp or a .ssd file."),
            "variant": Attribute("text", "Another .ssd file of a package than its main one."),
            **_FMU,
        },
    ),
    "port": Tag(
        "A second name for a signal, by which a config that includes this one can reach it.",
        {"name": _needed("name", "The second name."), **_SIGNAL},
    ),
    "connect": Tag(
        "A wire. Arrays of one size are wired element by element, and units are converted.",
        {
            "from": _needed("text", "An output, or any variable of a model."),
            "to": _needed("text", "An input."),
            "delay": Attribute("flag", "Whether the value arrives one tick later.", "false"),
            "between": _choice("The input between two samples.", "hold", "extrapolate"),
        },
    ),
    "safe": Tag(
        "The value that an input gets when the run ends, for whatever reason.",
        {**_SIGNAL, "value": _needed("text", "Such as 0, 2 bar or false.")},
    ),
    "recorder": Tag(
        "Streams signals to a file. Without any, it takes the inputs, outputs and states.",
        {
            "file": _needed("path", "A .om2rec file, which can be replayed, or a .csv file."),
            "interval": Attribute("duration", "A multiple of the rig's step."),
        },
        ("signal",),
    ),
    "signal": Tag(
        "Some signals.",
        {"name": _needed("text", "A name, or a pattern with * and ?."), "label": _WIDGET["label"]},
    ),
    "dashboard": Tag(
        "What the page shows.", {}, ("group", *WIDGET_TAGS, *CONTROL_TAGS, *SOUND_TAGS)
    ),
    "group": Tag(
        "A part of the page.",
        {
            "title": Attribute("text", "Its heading."),
            "width": _count("In twelfths of the page.", 1, 12, 12),
            "columns": _count("How many widgets stand side by side.", 1, 12, 1),
            "open": Attribute("flag", "Whether it is unfolded at first.", "true"),
        },
        WIDGET_TAGS,
    ),
    "slider": Tag(
        "Sets a number.",
        {**_SIGNAL, **_RANGE, "increment": Attribute("number", "Its finest move."), **_WIDGET},
    ),
    "switch": Tag("Sets a Boolean.", {**_SIGNAL, **_WIDGET}),
    "list": Tag("Sets an enumeration, or an Integer with bounds.", {**_SIGNAL, **_WIDGET}),
    "readout": Tag(
        "Shows a value.",
        {**_SIGNAL, **_UNIT, "decimals": _count("Digits after the point.", 0, 15), **_WIDGET},
    ),
    "gauge": Tag("Shows a value on a dial.", {**_SIGNAL, **_RANGE, **_WIDGET}),
    "plot": Tag(
        "Signals over time.",
        {
            "signal": Attribute("text", "A name or a pattern. Child elements give more."),
            **_RANGE,
            **_WINDOW,
            **_WIDGET,
        },
        ("signal",),
    ),
    "xy": Tag(
        "One signal over another.",
        {
            "x": _needed("text", "The signal across."),
            "y": _needed("text", "The signal upward."),
            "x-unit": Attribute("text", "The unit that is shown across."),
            "y-unit": Attribute("text", "The unit that is shown upward."),
            **_WINDOW,
            **_WIDGET,
        },
    ),
    "view": Tag(
        "The rig's scene in 3D.",
        {
            "camera": Attribute("text", "The one that it begins with."),
            "height": _count("Its least height, in pixels.", 100, 4000),
            **_WIDGET,
        },
    ),
    "curve": Tag(
        "A table's points, the curve that its method draws, and where the run is on it.",
        {
            "table": _needed("text", "A <lookup>, or a block of OM2RT.Tables, as in plant.map."),
            "signal": Attribute("text", "The input that is marked, if the table has none."),
            **_WIDGET,
        },
    ),
    **SCENE_TAGS,
    **SOUND_TAGS,
    **EXTENSION_TAGS,
    "key": Tag(
        "Moves an input while a key is held.",
        {
            "press": _needed("text", "A letter, Space, or a name such as ArrowUp."),
            **_SIGNAL,
            "value": Attribute("number", "While it is held.", "1"),
            "rest": Attribute("number", "When it is let go. Without this, the input stays."),
            "rate": Attribute("number", "The change in a second. Without this, it jumps."),
            **_UNIT,
        },
    ),
    "axis": Tag(
        "Maps a gamepad's axis to an input.",
        {**_GAMEPAD, "deadband": Attribute("number", "The share that counts as centred.", "0.05")},
    ),
    "button": Tag("Maps a gamepad's button or trigger to an input.", _GAMEPAD),
}
