"""An FMU's description, as FMPy reads and validates it, and the interface that is to be used."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lxml import etree

from om2rt._build.options import INTERFACES
from om2rt._errors import Error
from om2rt._toolchain.settings import Progress

FILE_NAME = "modelDescription.xml"
BUILD_FILE_NAME = "sources/buildDescription.xml"
LARGEST_DESCRIPTION = 256 << 20

_MOST_LISTED = 10
# Breaches of the schema that tools commit, and that leave no doubt about the meaning.
_HARMLESS = re.compile(r"Missing child element|attribute '[^']*' is not allowed|generationDate")


@dataclass(frozen=True)
class Declared:
    """What an FMU says of itself. The objects are FMPy's."""

    model: Any
    version: int
    interface: str
    abilities: Any  # the element of that interface

    @property
    def cosimulates(self) -> bool:
        return self.interface == "cs"

    @property
    def is_of_omc(self) -> bool:
        return (self.model.generationTool or "").startswith("OpenModelica")

    @property
    def identifier(self) -> str:
        return str(self.abilities.modelIdentifier)


def read(folder: Path, fmu: Path, interface: str | None, progress: Progress) -> Declared:
    """Read the description in a folder. Messages name it as a part of the file `fmu`."""
    root = _root(folder / FILE_NAME, fmu)
    version = root.get("fmiVersion", "")
    if root.tag != "fmiModelDescription" or not re.fullmatch(r"2\.0|3\.0.*", version):
        kind = f"is of FMI {version:.20}" if version else "names no version of FMI"
        raise Error(f"{fmu} {kind}, and om2rt runs FMI 2.0 and 3.0. Export it as one of those.")
    if (folder / BUILD_FILE_NAME).is_file():
        _root(folder / BUILD_FILE_NAME, fmu)
    model = _validated(folder, fmu, progress)

    offered = {"me": model.modelExchange, "cs": model.coSimulation}
    chosen = interface or next((key for key, found in offered.items() if found), None)
    if chosen is None or not any(offered.values()):
        raise Error(
            f"{fmu} has only the interface for scheduled execution, which om2rt does not run. "
            "Export it for model exchange or co-simulation."
        )
    if not offered[chosen]:
        other = "cs" if chosen == "me" else "me"
        raise Error(
            f"{fmu} has no interface for {INTERFACES[chosen]}. Leave the choice out, or choose "
            f"{other} for {INTERFACES[other]}."
        )
    if clocks := [v.name for v in model.modelVariables if v.type == "Clock"]:
        raise Error(
            f"{fmu} has variables of the type Clock, which om2rt does not run: "
            f"{', '.join(clocks[:_MOST_LISTED]):.500}. Export it with its clocks kept inside."
        )
    declared = Declared(model, int(version[0]), chosen, offered[chosen])
    if not re.fullmatch(r"[\w][\w.+-]{0,199}", declared.identifier):
        raise Error(
            f"{fmu} has the model identifier {declared.identifier!r:.100}, which cannot be the "
            "name of a library. Export it again with a plain name."
        )
    return declared


def _root(path: Path, fmu: Path) -> etree._Element:
    """Return the root's start tag, and refuse what FMPy's parser should not be given."""
    if path.stat().st_size > LARGEST_DESCRIPTION:
        raise Error(
            f"{path.name} in {fmu} is over the limit of {LARGEST_DESCRIPTION >> 20} MiB. Export it "
            "with fewer variables."
        )
    try:
        with path.open("rb") as file:
            root: etree._Element = next(etree.iterparse(file, ("start",), resolve_entities=False))[
                1
            ]
    except etree.XMLSyntaxError as error:
        raise _invalid(fmu, [error]) from None
    if getattr(root.getroottree().docinfo, "doctype", ""):
        raise Error(f"{path.name} in {fmu} has a DOCTYPE, which FMI does not allow. Remove it.")
    return root


def _validated(folder: Path, fmu: Path, progress: Progress) -> Any:
    """Faults that do not keep the FMU from running, such as an undefined unit, are warnings."""
    from fmpy.model_description import ValidationError, read_model_description

    try:
        return read_model_description(folder)
    except ValidationError as error:
        problems = [str(problem) for problem in error.problems]
    except Exception as error:  # FMPy raises many kinds
        problems = [f"{type(error).__name__}: {error}"]
    grave = [p for p in problems if p.startswith("ERROR") and not _HARMLESS.search(p)]
    if grave := grave or [problem for problem in problems if problem.endswith("is not unique.")]:
        raise _invalid(fmu, grave)
    try:
        model = read_model_description(folder, validate=False)
    except Exception:
        raise _invalid(fmu, problems) from None
    for line in _listed(problems):
        progress(f"warning: {fmu.name}: {line}")
    return model


def _listed(problems: list[Any]) -> list[str]:
    lines = [str(problem).removeprefix("ERROR ")[:500] for problem in problems[:_MOST_LISTED]]
    return lines + [f"And {len(problems) - len(lines)} more."] * (len(problems) > len(lines))


def _invalid(fmu: Path, problems: list[Any]) -> Error:
    listed = "".join(f"\n  {line}" for line in _listed(problems))
    return Error(
        f"{FILE_NAME} in {fmu} is not valid:{listed}\nExport the FMU again, or correct it."
    )
