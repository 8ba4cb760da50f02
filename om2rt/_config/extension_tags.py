"""The elements of a config that extend a model, and those that choose units."""

from __future__ import annotations

from om2rt._config.tags import Attribute, Tag, choice, needed

DECLARING_TAGS = ("parameter", "input", "state", "variable", "output")
EXTENDING_TAGS = (*DECLARING_TAGS, "lookup", "import", "when", "phase", "require")
SYSTEMS = ("SI", "metric", "US", "model")


def _text(meaning: str, default: str | None = None) -> Attribute:
    return Attribute("text", meaning, default)


def _unit(meaning: str) -> Attribute:
    return Attribute("unit", meaning)


def _number(meaning: str, default: str | None = None) -> Attribute:
    return Attribute("number", meaning, default)


_ABOUT = {
    "name": needed("name", "The new variable."),
    "unit": _unit("That of this element's numbers, and in which it is shown. Formulas are in SI."),
    "description": _text("What it means."),
}
_BOUNDS = {"min": _number("The lower end of its slider."), "max": _number("The upper end.")}
_FORMULA = {**_ABOUT, "formula": needed("text", "Its value, as a Modelica expression.")}
_BEYOND = ("flat", "linear", "periodic")
_CONDITION = {"condition": needed("text", "A Modelica expression. XML spells < as &lt;.")}

LOOKUP_ATTRIBUTES = {
    "name": needed("text", "What formulas call it, or a block of OM2RT.Tables in the model."),
    "source": Attribute("path", "A CSV file with its points, a PNG image or an OpenCRG file."),
    "column": _text("The heading of the values, where the file has several columns of them."),
    "points": _text("In place of a file, such as [0, 0; 1, 2.5]."),
    "layout": Attribute(
        "choice", "How the points are arranged.", choices=("curve", "grid", "rows")
    ),
    "formula": _text("In place of a file: the value as a formula of u, or of u1 and u2."),
    "range": _text("Where the formula is sampled: low:high:count."),
    "range2": _text("The same for the second input."),
    "unit": _unit("That of the points' values."),
    "input-unit": _unit("That of the points' first input."),
    "input2-unit": _unit("That of the points' second input."),
    "method": choice(
        "From point to point.", "linear", "constant", "coefficient", "step", "spline", "monotone"
    ),
    "extrapolation": choice("Beyond the points.", *_BEYOND),
    "extrapolation2": choice("Beyond the points of the second input.", *_BEYOND),
    "value": _number("The constant, or the coefficient.", "1"),
    "scale": _number("Multiplies the result.", "1"),
    "offset": _number("Is then added to it.", "0"),
    "shift": _number("Is taken from the input.", "0"),
    "stretch": _number("Then divides the input.", "1"),
    "shift2": _number("Is taken from the second input.", "0"),
    "stretch2": _number("Then divides the second input.", "1"),
}

EXTENSION_TAGS: dict[str, Tag] = {
    "parameter": Tag(
        "A new parameter.",
        {
            **_ABOUT,
            "value": _text("Such as 2, 3000 rpm or true."),
            "formula": _text("In place of a value: an expression of other parameters."),
            **_BOUNDS,
        },
        one_of=("value", "formula"),
    ),
    "input": Tag(
        "A new input.",
        {
            **_ABOUT,
            "value": _text("Until it is given another.", "0"),
            "type": choice("Its type.", "Real", "Integer", "Boolean"),
            **_BOUNDS,
        },
    ),
    "state": Tag(
        "A new state, which the model's solver integrates.",
        {
            **_ABOUT,
            "start": _text("A value, or a formula.", "0"),
            "der": _text("Its derivative. Without one, only events change it."),
            "nominal": _number("Its usual size in SI, for the control of errors.", "1"),
        },
    ),
    "variable": Tag("A name for a formula.", _FORMULA),
    "output": Tag("A new output.", _FORMULA),
    "import": Tag(
        "Drives an input, or a variable that the model computes, from outside.",
        {
            "name": needed("text", "The input or the variable."),
            "formula": _text("The outside signal. Without this, it is the input NAME.import."),
            "mode": Attribute(
                "choice",
                "What the signal does to the model's own value.",
                choices=("ignore", "replace", "add", "multiply"),
            ),
        },
    ),
    "when": Tag(
        "Acts when a condition becomes true.", _CONDITION, ("set", "next", "stop", "require")
    ),
    "phase": Tag(
        "A part of the procedure. What is in it applies only while it lasts.",
        {
            "name": needed("name", "Its literal of procedure.phase."),
            "until": _text("The condition that ends it. The last phase then ends the run."),
            "next": Attribute("name", "The phase that follows, if not the one below."),
        },
        ("set", "import", "when", "require"),
    ),
    "next": Tag("Goes to another phase.", {"phase": Attribute("name", "If not the one below.")}),
    "stop": Tag("Ends the run normally.", {"message": _text("What the user is told.")}),
    "require": Tag(
        "A requirement. The run fails unless it is checked, and holds.",
        {
            "name": needed("name", "Its variable is require.NAME."),
            **_CONDITION,
            "at": choice("When it must hold, in the run or in its phase.", "always", "end"),
            "optional": Attribute("flag", "Whether the run may pass without checking it.", "false"),
            "description": _text("What it demands, in words."),
        },
    ),
    "units": Tag(
        "The units in which signals are shown and recorded.",
        {"system": Attribute("choice", "For all that no <show> covers.", choices=SYSTEMS)},
        ("unit", "show"),
    ),
    "unit": Tag(
        "A unit of your own.",
        {"name": needed("text", "Its letters."), "value": needed("text", "Such as 159 l.")},
    ),
    "show": Tag(
        "Shows signals in a unit.",
        {
            "unit": needed("text", "Such as km/h."),
            "signal": _text("A name or a pattern. Without it, all signals that the unit suits."),
        },
    ),
}
