"""The elements of a config that make its 3D scene."""

from __future__ import annotations

from om2rt._config.tags import Attribute, Tag, choice, count, needed

SHAPE_TAGS = (
    "box",
    "sphere",
    "cylinder",
    "cone",
    "torus",
    "tyre",
    "prism",
    "spring",
    "arrow",
    "mesh",
    "road",
)
_PARTS = ("frame", "camera", *SHAPE_TAGS)


def _text(meaning: str, default: str | None = None) -> Attribute:
    return Attribute("text", meaning, default)


_ON = {"on": _text("The frame, body or module that carries it, if not the element around it.")}
_POSE = {
    **_ON,
    "position": _text("x, y and z in metres: numbers, signals or formulas, or an array."),
    "rotation": _text("Roll, pitch and yaw: angles about the fixed x, y and z, in this order."),
    "matrix": _text("In place of rotation, nine numbers by rows. The columns are its axes."),
    "quaternion": _text("In place of rotation: w, x, y and z."),
}
_SHAPE = {
    **_POSE,
    "color": _text("A name, #rrggbb, or red, green and blue from 0 to 1, which may be formulas."),
    "opacity": Attribute("number", "From 0 to 1.", "1"),
}
_AXIS = {"axis": choice("The axis about which it is round.", "z", "x", "y")}
_DIAMETER = {"diameter": needed("text", "Its outer diameter.")}
_BETWEEN = {
    "to": _text("A point at which it aims. It then begins at its position."),
    "to-on": _text("The frame, body or module in which that point lies."),
    "length": _text("Without it, the shape reaches to the point at which it aims."),
}

SCENE_TAGS: dict[str, Tag] = {
    "scene": Tag(
        "Shapes and cameras, which are shown with those of the models.",
        {
            "up": Attribute(
                "choice", "The upward axis.", choices=("z", "y", "x", "-z", "-y", "-x")
            ),
            "ground": _text("Its height; auto keeps it under the shapes, and none hides it."),
            "ground-color": _text("A name, #rrggbb, or red, green and blue from 0 to 1."),
        },
        ("place", *_PARTS),
    ),
    "place": Tag(
        "Moves or hides all shapes of a module or of a sub-system.",
        {
            "module": needed("text", "The module or the include."),
            **_POSE,
            "hidden": Attribute("flag", "Whether its shapes are left out.", "false"),
        },
    ),
    "frame": Tag(
        "Carries shapes, cameras and other frames.",
        {"name": Attribute("name", "What `on` calls it."), **_POSE},
        _PARTS,
    ),
    "camera": Tag(
        "A point of view that the page offers.",
        {
            "name": needed("text", "What the page and <view> call it."),
            "kind": choice("How it goes with its frame.", "follow", "eye", "orbit"),
            **_ON,
            "position": _text("Where it is in its frame."),
            "look": _text("The point in its frame that it looks at."),
            "angle": Attribute("number", "Of view, from the top to the bottom, in degrees."),
        },
    ),
    "box": Tag(
        "A box about its position.", {"size": needed("text", "Along x, y and z."), **_SHAPE}
    ),
    "sphere": Tag(
        "A sphere.", {"diameter": needed("text", "One, or one for each axis."), **_SHAPE}
    ),
    "cylinder": Tag(
        "A cylinder about its position, or from there to a point.",
        {
            **_DIAMETER,
            **_BETWEEN,
            **_AXIS,
            "marked": Attribute("flag", "Whether a mark shows it turning.", "false"),
            **_SHAPE,
        },
    ),
    "cone": Tag(
        "A cone that narrows along its axis.",
        {
            **_DIAMETER,
            **_BETWEEN,
            **_AXIS,
            "tip": Attribute("number", "The diameter at its tip, as a share of the other.", "0"),
            **_SHAPE,
        },
    ),
    "torus": Tag(
        "A ring.",
        {**_DIAMETER, "thickness": needed("text", "The diameter of its tube."), **_AXIS, **_SHAPE},
    ),
    "tyre": Tag(
        "A tyre with a tread. It is open in the middle, for a rim.",
        {
            **_DIAMETER,
            "width": needed("text", "From one side wall to the other."),
            "rim": Attribute("number", "The inner diameter, as a share of the outer.", "0.6"),
            "lugs": count("How many stand on each half of its tread.", 0, 200, 24),
            "axis": choice("The axis about which it is round.", "y", "x", "z"),
            **_SHAPE,
        },
    ),
    "prism": Tag(
        "An outline in x and z, with a width along y.",
        {
            "points": needed("text", "x and z of each corner, with semicolons between corners."),
            "width": needed("text", "Half of it is on each side."),
            **_SHAPE,
        },
    ),
    "spring": Tag(
        "A coil.",
        {**_DIAMETER, **_BETWEEN, **_AXIS, "turns": count("Of its wire.", 1, 100, 8), **_SHAPE},
    ),
    "arrow": Tag(
        "An arrow from its position, along a vector or to a point.",
        {
            "vector": _text("Its three components."),
            "scale": Attribute("number", "The metres for a vector of 1.", "1"),
            "diameter": _text("Of its shaft.", "0.03"),
            **_BETWEEN,
            **_SHAPE,
        },
    ),
    "mesh": Tag(
        "Triangles from a file.",
        {
            "file": needed("path", "An STL, an OBJ, a DAE or a DXF file."),
            "scale": _text("One factor, or one for each axis; 0.001 is for millimetres.", "1"),
            **_SHAPE,
        },
    ),
    "road": Tag(
        "A road with its markings, or the ground that a model's tyres feel.",
        {
            "points": _text("x, y and perhaps z along its middle, with semicolons between."),
            "of": _text("In place of points: an OM2RT.Roads.Road, as in car.road."),
            "width": _text("From edge to edge.", "7"),
            "lanes": count("How many lie side by side.", 1, 16, 2),
            "smooth": Attribute("flag", "Whether it is a curve through the points.", "true"),
            **_POSE,
        },
    ),
}
