"""Building from a folder that omc's `translateModel` has filled, perhaps on another machine."""

from __future__ import annotations

import html
import os
import re
import shlex
from pathlib import Path, PureWindowsPath

from om2rt._build import pipeline, resources
from om2rt._build.inputs import Inputs
from om2rt._build.options import Options
from om2rt._build.source import INIT_SUFFIX
from om2rt._errors import Error, nearest
from om2rt._toolchain.omc import TESTED_VERSIONS, Omc, locate_omc
from om2rt._toolchain.settings import Progress
from om2rt._translate.request import PREFIX

LARGEST_TOTAL = 2 << 30
_ENDINGS = re.compile(
    r"(_\d\d[a-z]{3}(_part\d+)?|_functions|_records|_literals|_includes)?\.[ch]"
    r"|_init\.xml|_info\.json|\.makefile"
)
_NEEDED = (".c", "_functions.c", "_functions.h", "_literals.h", "_06inz.c", "_08bnd.c")
_STRING = r'"(?:[^"\\\n]|\\.)*"'


def _choose(folder: Path, name: str | None) -> str:
    """Return the start of the names of one model's files."""
    found = sorted(path.name.removesuffix(INIT_SUFFIX) for path in folder.glob(f"*{INIT_SUFFIX}"))
    fitting = [each for each in found if name is None or f".{each}".endswith(f".{name}")]
    if len(fitting) == 1:
        return fitting[0]
    hint = nearest(name, found) if name else ""
    raise Error(f"{folder} holds the C of {', '.join(found[:20])}. Name one after it.{hint}")


def _read(folder: Path, prefix: str, inputs: Inputs) -> dict[str, str]:
    """Return a model's files by the ends of their names."""
    paths = {
        path.name[len(prefix) :]: path
        for path in sorted(folder.iterdir())
        if path.name.startswith(prefix) and _ENDINGS.fullmatch(path.name, len(prefix))
    }
    for ending in _NEEDED:
        if ending not in paths:
            raise Error(
                f"{folder} lacks {prefix}{ending}. Copy all the files that omc's translateModel "
                "has written, for its C target."
            )
    if sum(path.stat().st_size for path in paths.values()) > LARGEST_TOTAL:
        raise Error(f"The files of {prefix} are over {LARGEST_TOTAL >> 30} GB. Split the model.")
    inputs.add_files(paths.values())
    return {
        ending: os.fsdecode(path.read_bytes().removeprefix(b"\xef\xbb\xbf")).replace("\r\n", "\n")
        for ending, path in paths.items()
    }


def _renamed(files: dict[str, str], folder: Path) -> dict[str, str]:
    """Return the files as if omc had been given om2rt's own prefix, on this machine."""
    found = re.search(r"\b(\w+)_setupDataStruc\(", files[".c"])
    if not found:
        raise Error(f"The C in {folder} is not that of a simulation. Use omc's translateModel.")
    # The names of records and of external functions may start as the model's own do.
    others = set(re.findall(r"\w+", files["_functions.h"] + files.get("_includes.h", "")))
    names = re.compile(rf"{_STRING}|\b{found[1]}(_\w+)")

    def rename(match: re.Match[str]) -> str:
        return PREFIX + match[1] if match[1] and match[0] not in others else match[0]

    result = {e: names.sub(rename, text) if e.endswith(".c") else text for e, text in files.items()}
    # External code may have been brought along.
    places = [folder, folder / "Resources" / "Include", folder / "Resources" / "Library"]
    options = shlex.join(f"-L{place}" for place in places)
    makefile = result.get(".makefile", "")
    result[".makefile"] = re.sub(r"(?m)^DIREXTRA=|\Z", lambda _: f"\nDIREXTRA={options} ", makefile)
    return {"_includes.h": "", **result}


def _moved_files(generated: Path, folder: Path) -> dict[str, str]:
    """Return the copy in `folder` of each file that the model names, and that is not here."""
    named = {text: PureWindowsPath(text) for text in resources.strings(generated)}
    gone = {text: path for text, path in named.items() if path.root and not os.path.exists(text)}
    places = (folder, folder / "Resources")
    copies = ((text, place / path.name) for text, path in gone.items() for place in places)
    return {text: str(copy) for text, copy in copies if os.path.isfile(copy)}


def _omc_if_any() -> Omc | None:
    try:
        return locate_omc()
    except Error:
        return None


def make_module(
    folder: Path, name: str | None, options: Options, scratch: Path, progress: Progress
) -> tuple[Path, Inputs]:
    """Build a module in `scratch`. Return its folder and the files that went into it."""
    if options.parameters:
        raise Error(
            f"{next(iter(options.parameters))} cannot be built in, since omc has translated the "
            "model already. Set it when the module runs, or in the model before omc sees it."
        )
    if options.open:
        raise Error(
            f"{options.open[0]} cannot be opened, since omc has translated the model already. "
            "Build the model's source."
        )
    inputs, generated, module = Inputs(), scratch / "omc", scratch / "module"
    prefix = _choose(folder, name)
    files = _renamed(_read(folder, prefix, inputs), folder)
    generated.mkdir()
    for ending, text in files.items():
        (generated / (PREFIX + ending)).write_bytes(os.fsencode(text))
    pipeline.rename(generated, _moved_files(generated, folder))
    module.mkdir()
    resources.copy_resources(generated, module, [], inputs, lambda uri: "")

    tool = re.search(r'generationTool\s*=\s*"([^"]*?(\d+)\.(\d+)[^"]*)"', files[INIT_SUFFIX])
    tested = " and ".join(".".join(map(str, version)) for version in TESTED_VERSIONS)
    advice = ""
    if tool and (int(tool[2]), int(tool[3])) not in TESTED_VERSIONS:
        advice = f"It is from {html.unescape(tool[1])[:80]}, and om2rt reads that of omc {tested}."
    job = pipeline.Job(prefix, options, scratch, inputs, progress, _omc_if_any())
    return pipeline.finish(job, lambda: advice), inputs
