"""Every class of the OM2RT library has its descriptions, units, icon and documentation."""

import json
import re
from pathlib import Path

from om2rt._toolchain.omc import find_omc
from om2rt._toolchain.session import Reply, Session, quote

LIBRARY = Path(__file__).parents[2] / "modelica" / "OM2RT"
COMPONENT = re.compile(r'\{([\w.]+), ?(\w+), ?"((?:[^"\\]|\\.)*)", ?"(?:public|protected)"')
UNITLESS = re.compile(r"Real|(OM2RT\.)?Interfaces\.Real(In|Out)put")
ANY_UNIT = "OM2RT.Tables."  # A table has the units of its use.


def lineage(annotated):
    """Yield a class and those that it extends, from omc's JSON."""
    yield annotated
    for element in annotated.get("elements", ()):
        if isinstance(base := element.get("baseClass"), dict):
            yield from lineage(base)


def draws(annotated):
    """Tell whether a class has an icon with more in it than its name."""
    graphics = annotated.get("annotation", {}).get("Icon", {}).get("graphics", ())
    return bool(graphics) and annotated["name"] != "OM2RT.Icons.Name"


def ask(omc, command, names):
    """Return omc's answer for each name. One call for all is much faster than one for each."""
    lines = omc.call(";".join(command.replace("@", name) for name in names)).value.splitlines()
    return {name: Reply(line, ()) for name, line in zip(names, lines, strict=True)}


def faults(omc, package):
    """Yield what a package's classes lack. One in Internal counts if a public one extends it."""
    names = re.findall(r"[\w.]+", omc.call(f"getClassNames({package}, recursive=true)").value)
    public = []
    for name, reply in ask(omc, "getClassInformation(@)", names).items():
        kind, description = reply.strings()[:2]
        is_bare = not description and not name.endswith(("constructor", "destructor"))
        if is_bare and not omc.call(f"isReplaceable({name})").ok:  # Its constraint has one.
            yield f"{name} has no description"
        if ".Internal" not in name and kind != "type":
            public.append(name)
    declaring = {}
    query = 'getModelInstanceAnnotation(@, {"Icon", "Documentation"})'
    for name, reply in ask(omc, query, public).items():
        own, *_ = classes = list(lineage(json.loads(reply.strings()[0])))
        declaring |= dict.fromkeys(each["name"] for each in classes)
        kind = own["restriction"]
        if kind in ("model", "block", "connector") and "partial" not in own.get("prefixes", ()):
            if not any(map(draws, classes)):
                yield f"{name} has no icon"
            is_documented = any("Documentation" in each.get("annotation", ()) for each in classes)
            if kind != "connector" and not is_documented:
                yield f"{name} has no documentation"
    for name, reply in ask(omc, "getComponents(@)", declaring).items():
        for kind, own, description in COMPONENT.findall(reply.value):
            if not description:
                yield f"{name}.{own} has no description"
            needs_unit = UNITLESS.fullmatch(kind) and not name.startswith(ANY_UNIT)
            if (
                needs_unit
                and omc.call(f"getElementModifierValue({name}, {own}.unit)").value == '""'
            ):
                yield f"{name}.{own} has no unit"


def test_the_library_lacks_nothing_and_a_careless_class_would_be_found():
    careless = """package Careless "Has faults"
      model M
        extends OM2RT.Icons.Name;
        Real a(unit="m");
        OM2RT.Units.Mass b "Fine";
        OM2RT.Interfaces.RealInput u "Input";
      end M;
    end Careless;"""
    omc = Session(find_omc())
    try:
        loaded = omc.call(f"loadFile({quote(LIBRARY / 'package.mo')})")
        assert loaded.ok and not loaded.messages  # omc warns of a package.order that is wrong
        found = list(faults(omc, "OM2RT"))
        assert not found, "\n".join(found)
        assert omc.call(f"loadString({quote(careless)})").ok
        assert [fault.removeprefix("Careless.") for fault in faults(omc, "Careless")] == [
            *(f"M has no {what}" for what in ("description", "icon", "documentation")),
            "M.a has no description",
            "M.u has no unit",
        ]
    finally:
        omc.close()
