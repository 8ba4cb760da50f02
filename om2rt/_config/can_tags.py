"""The elements inside a <can> module."""

from __future__ import annotations

from om2rt._config.tags import Attribute, Tag, choice, count, needed

# In the order of wrappers/modules/can_codec.h.
CHECKSUMS = ("xor", "sum", "crc8-j1850", "crc8-autosar", "e2e-1", "e2e-2", "e2e-5", "j1939-tsc1")
ON_TIMEOUT = ("safe", "hold", "stop")

CAN_ATTRIBUTES = {
    "dbc": needed("path", "The DBC file that describes the messages."),
    "interface": Attribute("text", "socketcan, loopback, or one of python-can's.", "socketcan"),
    "channel": needed("text", "Such as can0. For loopback, a UDP port."),
    "j1939": Attribute("flag", "Whether extended frames follow J1939, whatever the DBC says."),
    "first-timeout": Attribute("duration", "The timeout until a message's first frame.", "30s"),
}

_MESSAGE = {
    "message": needed("text", "Its name in the DBC file."),
    "name": Attribute("name", "What its signals begin with, if not with the message's name."),
    "source": Attribute("text", "J1939: the sender's address, such as 33 or 0x21."),
    "destination": Attribute("text", "J1939: the receiver's address, where the PGN has one."),
}
_PARTS = ("map", "stick", "alive", "checksum")
_IN_DBC = {"signal": needed("text", "Its name in the DBC file.")}
_PORT = {
    "unit": Attribute("text", "The unit in the rig, if the DBC's is to be converted."),
    "dbc-unit": Attribute("text", "In place of a unit that the DBC lacks or misspells."),
    "safe": Attribute("text", "What is received while there is no valid value."),
    "status": Attribute(
        "flag", "Whether NAME.status tells 0 valid, 1 stale, 2 error, 3 not available.", "false"
    ),
}

CAN_TAGS: dict[str, Tag] = {
    "option": Tag(
        "An argument for python-can's bus, such as bitrate.",
        {"name": needed("name", "The argument."), "value": needed("text", "Its value.")},
    ),
    "receive": Tag(
        "A message that comes in. Without <map> and <stick>, each of its signals is an output.",
        {
            **_MESSAGE,
            "timeout": Attribute("duration", "Without a good frame, before it is stale."),
            "on-timeout": choice("What follows when it is stale.", *ON_TIMEOUT),
        },
        _PARTS,
    ),
    "send": Tag(
        "A message that goes out. Without <map> and <stick>, each of its signals is an input.",
        {
            **_MESSAGE,
            "priority": count("J1939: 0 is the highest.", 0, 7),
            "cycle": Attribute("duration", "The time between two frames, in place of the DBC's."),
            "on-change": Attribute("flag", "Whether a change is sent at once too.", "false"),
            "fd": Attribute("flag", "Whether it is an FD frame, whatever the DBC says."),
            "fill": Attribute("choice", "The bits of no signal.", choices=("zeros", "ones")),
        },
        _PARTS,
    ),
    "map": Tag(
        "Makes a signal of a message an output or an input.",
        {
            **_IN_DBC,
            "name": Attribute("name", "Its name in the rig, if that is another."),
            "type": Attribute("choice", "Of an output.", choices=("Real", "Integer", "Boolean")),
            "plain": Attribute("flag", "Whether all that its bits can hold is valid.", "false"),
            "required": Attribute("flag", "Whether J1939's not available is an error.", "false"),
            **_PORT,
        },
    ),
    "stick": Tag(
        "A joystick's axis: a travel whose sign comes from status bits.",
        {
            "name": needed("name", "Its name in the rig."),
            "travel": needed("text", "The signal with the magnitude."),
            "positive": needed("text", "The signal that is on while it is positive."),
            "negative": needed("text", "The signal that is on while it is negative."),
            "neutral": Attribute("text", "The signal that is on while it is centred."),
            **_PORT,
        },
    ),
    "alive": Tag(
        "A counter that grows by one with each frame.",
        {**_IN_DBC, "last": count("The value after which it is 0 again.", 1, 2**32 - 1)},
    ),
    "checksum": Tag(
        "A checksum of the frame's other bytes.",
        {
            **_IN_DBC,
            "kind": choice("How it is computed.", *CHECKSUMS, required=True),
            "data-id": Attribute("text", "Of an E2E profile: one number, or 16 for e2e-2."),
        },
    ),
}
