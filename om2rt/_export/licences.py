"""The notices that go with an export."""

from __future__ import annotations

from collections.abc import Collection
from importlib import metadata
from pathlib import Path

from om2rt._export.subject import Subject
from om2rt._toolchain.sundials import find_sundials


def own_licence() -> str:
    """Return the text of om2rt's licence."""
    return metadata.distribution("om2rt").read_text("licenses/LICENSE") or "The MIT licence.\n"


def files(subject: Subject, carried: Collection[str]) -> dict[str, Path | bytes]:
    """Return the files, by name."""
    text = "The model is under its owner's terms.\n"
    found: dict[str, Path | bytes] = {}
    if any("Modelica" in Path(name).name for name in subject.sections.get("LIBRARIES", ())):
        text += (
            "It may hold C functions of the Modelica Standard Library, under the BSD 3-Clause\n"
            "licence of the Modelica Association and contributors.\n"
        )
    if carried:
        text += f"These shared libraries keep their own licences: {', '.join(carried)}.\n"
    if subject.solver.plugin:
        for name in ("LICENSE", "NOTICE"):
            if (path := find_sundials().include_dir / "sundials" / name).is_file():
                found[f"sundials-{name.lower()}.txt"] = path
    text += f"\nThe solver and the code around the equations are om2rt's:\n\n{own_licence()}"
    return {"license.txt": text.encode(), **found}
