"""The elements of a dashboard that make its sound."""

from __future__ import annotations

from om2rt._config.tags import Attribute, Tag, choice, count, needed

_VOLUME = {"volume": Attribute("number", "Its loudness among the others, from 0 to 4.", "1")}
_TRAVEL = {"speed": needed("text", "The signal of the vehicle's speed.")}


def _level(of: str) -> dict[str, Attribute]:
    return {
        "onset": Attribute("number", f"The {of} from which it is heard.", "0"),
        "full": Attribute("number", f"The {of} at which it is loudest.", "1"),
        "unit": Attribute("text", f"The unit of onset and full, if not that of the {of}."),
    }


SOUND_TAGS: dict[str, Tag] = {
    "engine-sound": Tag(
        "The sound of a piston engine.",
        {
            "speed": needed("text", "The signal of the crankshaft's speed."),
            "load": Attribute("text", "A signal such as the throttle or the torque."),
            **_level("load"),
            "cylinders": count("How many it has.", 1, 24, 4),
            "strokes": choice("Those of one cycle.", "4", "2"),
            "roughness": Attribute("number", "How unevenly it fires, from 0 to 1.", "0.3"),
            **_VOLUME,
        },
    ),
    "wind-sound": Tag("The sound of the air.", {**_TRAVEL, **_VOLUME}),
    "tyre-sound": Tag(
        "The sound of tyres that roll, and squeal.",
        {
            **_TRAVEL,
            "slip": Attribute("text", "A signal or a pattern. The largest in size squeals."),
            **_level("slip"),
            **_VOLUME,
        },
    ),
}
