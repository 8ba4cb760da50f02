"""The elements of a URDF file, with their numbers and the paths of their meshes."""

from __future__ import annotations

import contextlib
import math
import os
import re
import urllib.parse
from collections.abc import Iterator, Mapping
from pathlib import Path

from lxml import etree

from om2rt._config import reading
from om2rt._errors import Error
from om2rt._files.atomic import StrPath
from om2rt._files.text import read_text

LARGEST_FILE = 16 << 20
_XACRO = "This is xacro, not plain URDF. Expand it first: xacro robot.xacro > robot.urdf"
_UNREAD = re.compile(r"<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:]]>|\Z)|<\?.*?(?:\?>|\Z)", re.DOTALL)
_PREFIX = re.compile(r"[<\s]([A-Za-z_][\w-]{0,40}):[A-Za-z_]", re.ASCII)
_MOST_PREFIXES = 100
_VAST = 1e15

Element = etree._Element


class _Placed(Error):
    """An error that names its line."""


def _well_formed(text: str) -> str:
    """Mend what ROS's own reader lets pass. Each element keeps its line."""

    def lines(found: re.Match[str]) -> str:
        return "\n" * found[0].count("\n") if found[0].endswith(("-->", "]]>", "?>")) else found[0]

    text = _UNREAD.sub(lines, text)
    text = re.sub(r"<!DOCTYPE[^\[<>]*>", "", text, count=1)
    text = re.sub(r"&(?!#?\w+;)", "&amp;", text)
    start = re.search(r"<robot\b([^<>]*)>", text)
    used = {*_PREFIX.findall(text)} - {"xml", "xmlns", "xacro"}
    if not start or len(used) > _MOST_PREFIXES:
        return text
    lacking = used - {*re.findall(r"xmlns:([\w-]+)", start[1])}
    declared = "".join(f' xmlns:{prefix}="urn:{prefix}"' for prefix in sorted(lacking))
    return text[: start.start(1)] + declared + text[start.start(1) :]


class UrdfFile:
    def __init__(self, path: StrPath, packages: Mapping[str, StrPath]) -> None:
        self._name, self._path, self._packages = os.fspath(path), Path(path).absolute(), packages
        text = read_text(path, "URDF", LARGEST_FILE)
        if not text.strip():
            raise Error(f"{path} is empty. A URDF file has a <robot> with its links and joints.")
        try:
            self.robot = reading.parse(_well_formed(text))
        except reading.BadXml as error:
            problem = str(error).replace("A config has no DOCTYPE, and its", "Its DOCTYPE's")
            raise Error(
                f"{path}:{error.line or 1}: {_XACRO if '<xacro:' in text else problem}"
            ) from None
        for element in self.robot.iter(etree.Element):
            tag = etree.QName(element)
            if "xacro" in (tag.namespace or ""):
                raise self.error(element, _XACRO)
            if tag.namespace == self.robot.nsmap.get(None):
                element.tag = tag.localname
        if self.robot.tag != "robot":
            raise self.error(
                self.robot, f"The file's element must be <robot>, not <{self.robot.tag[:60]}>."
            )

    def error(self, element: Element, problem: object) -> Error:
        return _Placed(f"{self._name}:{element.sourceline}: {problem}")

    @contextlib.contextmanager
    def at(self, element: Element) -> Iterator[None]:
        """Give the errors of a block the line of an element."""
        try:
            yield
        except _Placed:
            raise
        except Error as error:
            raise self.error(element, error) from None

    def child(self, element: Element, tag: str) -> Element:
        if (found := element.find(tag)) is None:
            raise self.error(element, f"<{element.tag}> needs a <{tag}> in it. Add one.")
        return found

    def text(self, element: Element, attribute: str) -> str:
        if not (found := (element.get(attribute) or "").strip()):
            raise self.error(element, f"<{element.tag}> needs the attribute {attribute}. Add it.")
        if "${" in found or "$(" in found:
            raise self.error(element, _XACRO)
        return found

    def numbers(
        self,
        element: Element | None,
        attribute: str,
        count: int,
        default: list[float] | None = None,
    ) -> list[float]:
        """Return the numbers of an attribute. Without a default, it must be there."""
        if default is not None and (element is None or not element.get(attribute, "").strip()):
            return default
        assert element is not None
        text = self.text(element, attribute)
        words = [word.rstrip(",") for word in text.split()]
        if len(words) == 1 < count:
            words = text.split(",")
        with contextlib.suppress(ValueError):
            found = [float(w.replace(",", ".") if count > 1 else reading.pointed(w)) for w in words]
            if len(found) == count and all(map(math.isfinite, found)):
                return found
        wanted = "a number" if count == 1 else f"{count} numbers with spaces between them"
        raise self.error(
            element, f"{attribute} of <{element.tag}> takes {wanted}, not {text!r:.60}."
        )

    def number(
        self, element: Element | None, attribute: str, default: float | None = None
    ) -> float:
        return self.numbers(element, attribute, 1, None if default is None else [default])[0]

    def bound(self, limit: Element | None, attribute: str) -> float:
        """Return a number of a <limit>. Converters write an infinite or a vast one for none."""
        written = "" if limit is None else limit.get(attribute, "").strip().lower()
        if written.lstrip("+-") in ("inf", "infinity"):
            return -math.inf if written[0] == "-" else math.inf
        value = self.number(limit, attribute, 0)
        return value if abs(value) < _VAST else math.copysign(math.inf, value)

    def mesh(self, element: Element) -> Path:
        """Return the file of a <mesh>, or if it is nowhere, the first place that was tried."""
        name = self.text(element, "filename").replace("\\", "/")
        places = [p for each in (name, urllib.parse.unquote(name)) for p in self._places(each)]
        return Path(os.path.abspath(next(filter(os.path.isfile, places), places[0])))

    def _places(self, name: str) -> Iterator[Path]:
        scheme, _, rest = name.rpartition("://")
        if scheme not in ("package", "model"):
            yield self._path.parent / rest
            return
        package, _, inside = rest.lstrip("/").partition("/")
        if package in self._packages:
            yield Path(self._packages[package], inside)
            return
        around = self._path.resolve().parents
        yield from (folder / inside for folder in around if folder.name == package)
        yield from (folder / package / inside for folder in around)
        for variable, below in (("ROS_PACKAGE_PATH", ""), ("AMENT_PREFIX_PATH", "share")):
            for folder in map(Path, filter(None, os.environ.get(variable, "").split(os.pathsep))):
                yield folder / below / package / inside
                if folder.name == package:
                    yield folder / inside
        # The package's folder may have been given another name, as a download's often has.
        yield from (folder / inside for folder in around[:3])
