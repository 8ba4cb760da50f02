"""Installing pinned packages from conda-forge into the user's cache."""

from __future__ import annotations

import json
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from om2rt import _system
from om2rt._errors import Error
from om2rt._toolchain import settings
from om2rt._toolchain.settings import Progress

_MARKER = ".om2rt-installed"


@dataclass(frozen=True)
class Bundle:
    """Packages that are installed together, into a prefix of their own."""

    name: str
    title: str
    specs: tuple[str, ...]

    @property
    def prefix(self) -> Path:
        return settings.cache_folder() / "toolchains" / self.name

    def is_installed(self) -> bool:
        return (self.prefix / _MARKER).is_file()


OMC = Bundle(
    "omc-1.26.3",
    "OpenModelica 1.26.3 and SUNDIALS (a download of about 400 MB)",
    ("omcompiler ==1.26.3", "sundials 7.*"),
)
SUNDIALS = Bundle("sundials-7", "SUNDIALS 7", ("sundials 7.*",))


def install(bundle: Bundle, progress: Progress | None = None, otherwise: str = "") -> Path:
    """Return a bundle's prefix, installing it first if need be.

    `otherwise` tells the user how to do without the download. Packages cannot be moved once they
    are installed, so the work is done in place, and counts only when the marker is there.
    """
    prefix = bundle.prefix
    if bundle.is_installed():
        return prefix
    if settings.offline():
        raise Error(
            f"om2rt would install {bundle.title}, but {settings.origin('offline')} keeps it "
            f"offline. Allow the download once. {otherwise}".strip()
        )
    say = settings.announce(progress)
    try:
        with _system.locked(prefix.parent, lambda: say("Waiting for another om2rt's download")):
            if not bundle.is_installed():
                _install(bundle, say, otherwise)
    except OSError as error:
        raise settings.storage_error(error) from None
    return prefix


def _install(bundle: Bundle, say: Progress, otherwise: str) -> None:
    prefix = bundle.prefix
    channel = settings.text("channel") or "conda-forge"
    say(f"Installing {bundle.title} from {channel} into {prefix}")
    shutil.rmtree(prefix, ignore_errors=True)
    job = {
        "channel": channel,
        "specs": bundle.specs,
        "prefix": str(prefix),
        "downloads": str(prefix.parent / "downloads"),
    }

    def relay(line: str) -> None:
        if line.startswith("> "):
            say(line[2:])

    # A process of its own stops at once on Ctrl-C, which rattler's threads do not.
    script = Path(__file__).with_name("conda_job.py")
    try:
        done, output = _system.run([sys.executable, "-P", script, json.dumps(job)], on_line=relay)
        if not done:
            cause = " ".join(line for line in output.splitlines() if not line.startswith("> "))
            raise Error(
                f"Cannot install {bundle.title} from {channel}: {cause[-1500:].strip()}\n"
                f"Check the network and the free space, then try again. {otherwise}".strip()
            )
        (prefix / _MARKER).write_text(json.dumps({"format": 1, "specs": bundle.specs}))
    except BaseException:
        shutil.rmtree(prefix, ignore_errors=True)
        raise
    say(f"Installed {bundle.name}")
