"""Installing Modelica libraries through omc's package manager.

omc unpacks in place, where an interruption would leave half a library that counts as installed.
So it is given a scratch home folder, and what it has put there is moved into the user's.
"""

from __future__ import annotations

import json
import os
import re
import shutil
import urllib.parse
import urllib.request
from collections.abc import Iterator
from http.client import HTTPException
from pathlib import Path
from typing import Any

from om2rt import _system
from om2rt._build.libraries import user_folder
from om2rt._errors import Error, nearest
from om2rt._toolchain import settings
from om2rt._toolchain.omc import Omc
from om2rt._toolchain.session import Reply, Session, quote
from om2rt._toolchain.settings import Progress

LARGEST_INDEX = 64 << 20
_NAME = re.compile(r"[A-Za-z_]\w{0,200}", re.ASCII)
_VERSION = re.compile(r"\w[\w.+ -]{0,200}", re.ASCII)
_ELSEWHERE = "A library that is on this machine already needs no installing: give it with -L."
_SILENCE = 60  # seconds, after which a server counts as gone

Index = dict[str, Any]


def install_library(omc: Omc, name: str, version: str, index: str, say: Progress) -> list[Path]:
    """Install a library and those that it uses. Return the folders that are new.

    `index` is the path or the URL of a package index, or "" for OpenModelica's own.
    """
    if not _NAME.fullmatch(name):
        raise Error(f"{name[:200]} is not the name of a library, such as Modelica. {_ELSEWHERE}")
    if version and not _VERSION.fullmatch(version):
        raise Error(f"{version[:200]} is not a version, such as 4.1.0.")
    if settings.offline() and not (index and _is_local(_as_url(index))):
        raise Error(
            f"om2rt would download {name}, but {settings.origin('offline')} keeps it offline. "
            f"Allow the download, or name a local index with --index. {_ELSEWHERE}"
        )
    target = user_folder()
    home = target.parent / "om2rt-install"
    try:
        with _system.locked(home, lambda: say("Waiting for another installation")):
            staged = home / ".openmodelica" / "libraries"
            shutil.rmtree(staged.parent, ignore_errors=True)
            staged.mkdir(parents=True)
            session = Session(omc, {"HOME": str(home), "OPENMODELICALIBRARY": f"{staged}:{target}"})
            try:
                _fill(session, staged, name, version, index, say)
                return _move(staged, target, name)
            finally:
                session.close()
                shutil.rmtree(staged.parent, ignore_errors=True)
    except OSError as error:
        raise Error(
            f"Cannot install into {target}: {error.strerror or error}. "
            "Check the permissions and the free space."
        ) from None


def _fill(
    session: Session, staged: Path, name: str, version: str, place: str, say: Progress
) -> None:
    file = staged / "index.json"
    say(f"Reading {place or 'the package index of OpenModelica'}")
    if place:
        index = _read_index(_as_url(place), place)
    else:
        if not (reply := session.call("updatePackageIndex()")).ok:
            raise _failure("Cannot download the package index", reply)
        index = _read_index(file.as_uri(), "The package index")
    if name not in index["libs"]:
        raise Error(f"The package index has no library {name}.{nearest(name, index['libs'])}")
    if settings.offline():
        _forget_remote(index)
    file.write_text(json.dumps(index, ensure_ascii=False), encoding="utf-8", errors="replace")

    wanted = f"{name} {version}".strip()
    offered = session.call(f"getAvailablePackageVersions({name}, {quote(version)})").strings()
    if not offered:
        known = ", ".join(index["libs"][name]["versions"]) or "none"
        where = " on this machine, and om2rt is kept offline" if settings.offline() else ""
        raise Error(f"The package index has no {wanted}{where}. Its versions of {name}: {known}.")
    # Without the very version, omc takes the best of those that can stand in for it.
    exact = version in (*offered, *(v.partition("+")[0] for v in offered))
    say(f"Installing {wanted}")
    reply = session.call(f"installPackage({name}, {quote(version)}, {str(exact).lower()})")
    if not reply.ok:
        raise _failure(f"Cannot install {wanted}", reply)
    for message in reply.messages:
        if message.level == "warning":
            say(f"warning: {message.text}")


def _failure(what: str, reply: Reply) -> Error:
    causes = [m.text for m in reply.messages if m.level == "error"][:5]
    advice = f"Nothing was installed. Check the network and the index. {_ELSEWHERE}"
    return Error("\n".join([f"{what}:", *causes, advice]))


def _as_url(place: str) -> str:
    is_url = re.match(r"(https?|file)://", place)
    return place if is_url else Path(os.path.expanduser(place)).absolute().as_uri()


def _is_local(url: str) -> bool:
    return url.startswith("file:///")


def _read_index(url: str, shown: str) -> Index:
    """Read an index. Its archives may be named relative to it."""
    try:
        with urllib.request.urlopen(url, timeout=_SILENCE) as response:
            data = response.read(LARGEST_INDEX + 1)
    except (OSError, ValueError, HTTPException) as error:
        cause = getattr(error, "reason", error)
        raise Error(
            f"Cannot read the package index {shown}: {getattr(cause, 'strerror', None) or cause}."
        ) from None
    if len(data) > LARGEST_INDEX:
        raise Error(f"{shown} is over {LARGEST_INDEX >> 20} MB, so it is no package index.")
    try:
        index: Index = json.loads(data)
        for versions in _version_tables(index):
            for entry in versions.values():
                entry.setdefault("support", "unknown")
                address = urllib.parse.quote(entry["zipfile"], safe="%/:=&?~#+!$,;'@()*[]")
                entry["zipfile"] = urllib.parse.urljoin(url, address)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        raise Error(
            f"{shown} is not a package index: {cause}. It must be JSON such as "
            '{"libs": {"Name": {"versions": {"1.0.0": {"zipfile": "a.zip", "path": "Name"}}}}}'
        ) from None
    return index


def _version_tables(index: Index) -> Iterator[dict[str, Any]]:
    return (library["versions"] for library in index["libs"].values())


def _forget_remote(index: Index) -> None:
    for versions in _version_tables(index):
        for version in [v for v, entry in versions.items() if not _is_local(entry["zipfile"])]:
            del versions[version]


def _move(staged: Path, target: Path, name: str) -> list[Path]:
    target.mkdir(exist_ok=True)
    new = sorted(path for path in staged.iterdir() if path.is_dir())
    # The library that was asked for appears only when all that it uses is there.
    new.sort(key=lambda path: path.name.partition(" ")[0] == name)
    for folder in new:
        place = target / folder.name
        if not os.path.lexists(place) or not _system.exchange(folder, place):
            if os.path.lexists(place):
                place.rename(staged.parent / folder.name)
            shutil.move(folder, place)
    return [target / folder.name for folder in new]
