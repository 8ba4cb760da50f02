"""The files of an SSP system, loose or in an archive, and the references between them."""

from __future__ import annotations

import contextlib
import hashlib
import itertools
import math
import os
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

from lxml import etree

from om2rt import _system
from om2rt._build.source import no_such_file
from om2rt._config import reading
from om2rt._config.reading import Place
from om2rt._errors import Error
from om2rt._files.text import read_text
from om2rt._fmi import archive
from om2rt._toolchain import settings

MAIN_FILE = "SystemStructure.ssd"
LARGEST_FILE = 64 << 20
OWN_NAMESPACE = "urn:om2rt:ssp:1"  # of om2rt's annotations


class Fault(Error):
    """Something wrong at a place in a file."""

    def __init__(self, place: Place, problem: object) -> None:
        super().__init__(f"{place}: {problem}")
        self.place, self.problem = place, str(problem)


@dataclass(frozen=True)
class Location:
    """A file, and the name by which its user knows it: in an archive, a path through that."""

    path: Path
    shown: Path
    fence: Path | None = None  # the folder of its archive, which no reference may leave

    def join(self, uri: str) -> tuple[Location, str]:
        """Return the file that a URI in this file names, and the URI's fragment."""
        try:
            parts = urlsplit(uri.strip().replace("\\", "/"))
        except ValueError:
            raise Error(f"{uri!r:.200} is no URI. Give a relative path.") from None
        if parts.scheme not in ("", "file") or parts.netloc not in ("", "localhost"):
            raise Error(f"{uri!r:.200} is not a path. Put the file beside the system's.")
        if not parts.path:
            return self, unquote(parts.fragment)
        name = unquote(parts.path)
        path, shown = (Path(os.path.normpath(p.parent / name)) for p in (self.path, self.shown))
        if self.fence and not path.is_relative_to(self.fence):
            raise Error(f"{uri!r:.200} leads outside the archive. Pack the file into it.")
        if not os.path.isfile(path):
            raise Error(f"There is no file {shown!s:.500}. Add it, or correct the reference.")
        return Location(path, shown, self.fence), unquote(parts.fragment)

    def inside(self, name: str) -> Location:
        """Return a place in this file, which is an archive."""
        folder = _unpacked(self)
        return Location(folder / name, self.shown / name, folder)

    def renamed(self, error: Error) -> Error:
        """Return an error that calls the file as its user does."""
        return Error(str(error).replace(str(self.path), str(self.shown)))


def _unpacked(packed: Location) -> Path:
    """Return a folder in the cache, which is dropped as modules are once it has long been idle."""
    try:
        with archive.opened(packed.path) as opened:
            with packed.path.open("rb") as file:
                name = hashlib.file_digest(file, "sha256").hexdigest()[:24]
            entry = settings.cache_folder() / "modules" / f"unpacked-{name}"
            with _system.locked(entry):
                if not (entry / "files").is_dir():
                    _unpack(opened, entry)
                os.utime(entry)
    except Error as error:
        raise packed.renamed(error) from None
    except OSError as error:
        raise settings.storage_error(error) from None
    return entry / "files"


def _unpack(opened: archive.Archive, entry: Path) -> None:
    scratch = entry / "scratch"
    try:
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir()
        opened.unpack(scratch)
        scratch.rename(entry / "files")
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


@dataclass(frozen=True)
class Element:
    """An element of a file. Tags are matched without their namespaces."""

    xml: etree._Element
    location: Location

    @property
    def tag(self) -> str:
        return self.xml.tag.rpartition("}")[2]

    @property
    def place(self) -> Place:
        return Place(self.location.shown, self.xml.sourceline or 0)  # type: ignore[arg-type]

    @property
    def document(self) -> Element:
        return Element(self.xml.getroottree().getroot(), self.location)

    def all(self, *tags: str) -> list[Element]:
        """Return the elements at a path of tags, in which "*" is any and "" any depth."""
        path = "/".join(f"{{*}}{tag}" if tag else "" for tag in tags)
        return [Element(found, self.location) for found in self.xml.findall(f"./{path}")]

    def first(self, *tags: str) -> Element | None:
        return next(iter(self.all(*tags)), None)

    def get(self, name: str, default: str = "") -> str:
        return self.xml.get(name, default)

    def __getitem__(self, name: str) -> str:
        """Return an attribute that must be there."""
        if (text := self.xml.get(name)) is None:
            raise Fault(self.place, f"<{self.tag}> needs the attribute {name}.")
        return text

    def flag(self, name: str) -> bool:
        return self.get(name).strip().lower() in ("true", "1")

    def number(self, name: str, default: float) -> float:
        with self.at():
            return number(self.get(name, repr(default)), name)

    def annotations(self, *keys: str) -> dict[str, str]:
        """Return what om2rt's export has noted for it. The note is in the system around it, and
        has the same tag and the same values of `keys`."""
        for system in itertools.islice(self.xml.iterancestors("{*}System"), 1):
            for note in system.iterfind(f"{{*}}Annotations/*/{{{OWN_NAMESPACE}}}{self.tag}"):
                if all(note.get(key) == self.xml.get(key) for key in keys):
                    return {str(name): str(text) for name, text in note.items()}
        return {}

    @contextlib.contextmanager
    def at(self) -> Iterator[None]:
        """Give the errors in a block this element's place."""
        try:
            yield
        except Fault:
            raise
        except Error as error:
            raise Fault(self.place, error) from None


def number(text: str, what: str) -> float:
    """Return a finite number."""
    with contextlib.suppress(ValueError):
        if math.isfinite(value := float(reading.pointed(text))):
            return value
    raise Error(f"{what:.200} takes a number, not {text!r:.60}.")


def read(location: Location, tag: str) -> Element:
    """Return a file's root element, which must have this tag."""
    try:
        root = Element(reading.parse(read_text(location.path, "XML", LARGEST_FILE)), location)
    except reading.BadXml as error:
        problem = re.sub(r" `om2rt build.*", "", str(error)).replace("A config", "An SSP file")
        raise Fault(Place(location.shown, error.line), problem) from None
    except Error as error:
        raise location.renamed(error) from None
    if root.tag != tag:
        raise Fault(root.place, f"The file's element must be <{tag}>, not <{root.tag[:80]}>.")
    if not re.match(r"[12]\.|Draft", version := root.get("version", "1.0").strip()):
        raise Fault(root.place, f"This is SSP {version:.20}, and om2rt reads 1 and 2.")
    return root


def main_system(location: Location, variant: str, *, is_package: bool) -> Element:
    """Return the outermost system of a description, or of one that a package has."""
    if is_package:
        package, location = location, location.inside(variant or MAIN_FILE)
        assert location.fence
        offered = sorted(path.name for path in location.fence.glob("*.ssd"))
        if (variant or MAIN_FILE) not in offered:
            offer = f"It has {', '.join(offered):.300}" if offered else "It is no SSP package"
            raise Error(f"{package.shown} has no {variant or MAIN_FILE:.200} at its top. {offer}.")
    document = read(location, "SystemStructureDescription")
    if not (system := document.first("System")):
        raise Fault(document.place, "The description has no <System>. Add one.")
    return system


def open_system(path: Path, variant: str | None) -> Element:
    """Return the outermost system of a .ssp or a .ssd file."""
    is_package = path.suffix.lower() != ".ssd"
    if not path.is_file():
        raise Error(no_such_file(str(path), path).split(" Give a")[0])
    if variant and not is_package:
        raise Error(f"{path} is one description, so it has no variant {variant:.200}.")
    return main_system(Location(path, path), variant or "", is_package=is_package)
