"""From the text of a config to elements whose attributes are checked, with all problems noted."""

from __future__ import annotations

import math
import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lxml import etree

from om2rt._config.grammar import FORMAT, NAME, TAGS, Attribute
from om2rt._errors import Error, nearest
from om2rt._text_values import TRUTHS
from om2rt._times import seconds

LARGEST_FILE = 16 << 20
MOST_PROBLEMS = 200

_NUMBER = re.compile(r"(?<![\w.])[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_DECLARATION = re.compile(r"\A(\s*)<\?xml\s[^>]*\?>")
# One that cannot be a separator of thousands.
_DECIMAL_COMMA = re.compile(
    r"\A(\s*[-+]?(?![1-9][0-9]{0,2},[0-9]{3}(?![0-9]))[0-9]+),(?=[0-9]+[^,]*\Z)"
)


@dataclass(frozen=True, order=True)
class Place:
    """A line of a file. Line 0 is the file as a whole."""

    file: Path
    line: int = 0

    def __str__(self) -> str:
        near = os.path.relpath(self.file)
        name = str(self.file) if near.startswith("..") else near
        return f"{name}:{self.line}" if self.line else name

    @property
    def brief(self) -> str:
        """The place without its folder, for messages that outlast a change of that."""
        return f"{self.file.name}:{self.line}"


class Problems:
    """What is wrong with a config, by place."""

    def __init__(self) -> None:
        self._found: dict[tuple[Place, str], None] = {}

    def __len__(self) -> int:
        return len(self._found)

    def __iter__(self) -> Iterator[tuple[Place, str]]:
        return iter(sorted(self._found, key=lambda problem: problem[0]))

    def add(self, place: Place, problem: object) -> None:
        self._found[place, str(problem)] = None
        if len(self) >= MOST_PROBLEMS:
            raise TooManyProblems

    @contextmanager
    def at(self, place: Place) -> Iterator[None]:
        """Note an error in the block, and go on after it."""
        try:
            yield
        except Known:
            pass
        except Error as error:
            self.add(place, error)
        except OSError as error:
            self.add(
                place, f"Cannot use {error.filename!s:.300}: {error.strerror}. Check its name."
            )

    def __str__(self) -> str:
        return "\n".join(f"{place}: {problem}" for place, problem in self)


class Known(Error):
    """Follows from a problem that has been noted."""


class TooManyProblems(Exception):
    """Ends a check."""


@dataclass
class Node:
    """An element. An attribute that is absent or wrong has its default, or None."""

    tag: str
    place: Place
    texts: dict[str, str] = field(default_factory=dict)  # as they were written
    values: dict[str, Any] = field(default_factory=dict)
    children: list[Node] = field(default_factory=list)
    index: int = 0  # among the elements of its tag beside it
    is_whole: bool = True  # no required attribute is absent or wrong

    def __getitem__(self, attribute: str) -> Any:
        return self.values[attribute]

    def all(self, *tags: str) -> list[Node]:
        """Return the children with these tags that can be used."""
        return [child for child in self.children if child.tag in tags and child.is_whole]

    def path(self, attribute: str) -> Path:
        """Return a file that it names. A backslash in a name that does not exist is a slash."""
        path = self.place.file.parent / os.path.expanduser(self[attribute])
        if not os.path.exists(path):
            path = self.place.file.parent / os.path.expanduser(self[attribute].replace("\\", "/"))
        return Path(os.path.normpath(path))


class BadXml(Error):
    """Text that is not XML. `line` says where."""

    def __init__(self, problem: str, line: int = 0) -> None:
        super().__init__(problem)
        self.line = line


def parse(text: str) -> etree._Element:
    """Return the root element, with comments and white space kept."""
    parser = etree.XMLParser(resolve_entities=False, no_network=True, load_dtd=False)
    if not text.strip():
        raise BadXml("The file is empty. `om2rt build MODEL -o DIR` writes a config to start from.")
    try:
        root = etree.fromstring(_DECLARATION.sub(r"\1", text).encode(errors="replace"), parser)
    except etree.XMLSyntaxError as error:
        cause = re.sub(r", line \d+, column \d+.*", "", str(error))
        line = getattr(error, "lineno", 0) or 0
        raise BadXml(f"This is not well-formed XML: {cause}. Correct it.", line) from None
    if getattr(root.getroottree().docinfo, "doctype", ""):
        raise BadXml("A config has no DOCTYPE, and its entities are not read. Remove it.")
    return root


def read(text: str, file: Path, tag: str, problems: Problems) -> Node | None:
    """Return a file's root element, which must have this tag."""
    try:
        root = parse(text)
    except BadXml as error:
        problems.add(Place(file, error.line), error)
        return None
    place = Place(file, root.sourceline or 0)  # type: ignore[arg-type]
    if root.tag != tag:
        problems.add(place, f"The file's element must be <{tag}>, not <{root.tag[:80]}>.")
        return None
    version = root.get("format", "1").strip()
    if version.isdecimal() and version != str(FORMAT):
        problem = f"This has format {version[:9]}, and this om2rt reads {FORMAT}. Upgrade om2rt."
        problems.add(place, problem)
        return None
    for unit in root.iterfind("units/unit"):  # before any attribute is checked against them
        if unit.get("name") and unit.get("value"):
            from om2rt._files.units import define_unit

            with problems.at(Place(file, unit.sourceline or 0)):  # type: ignore[arg-type]
                define_unit(unit.get("name", "").strip(), unit.get("value", ""))
    return _node(root, file, problems)


def default_node(tag: str, place: Place) -> Node:
    """Return an element as it is when nothing is written in it."""
    values = {
        name: None if attribute.default is None else value_of(name, attribute, attribute.default)
        for name, attribute in TAGS[tag].attributes.items()
    }
    return Node(tag, place, {}, values)


def _node(element: etree._Element, file: Path, problems: Problems) -> Node:
    tag = TAGS[element.tag]
    node = default_node(element.tag, Place(file, element.sourceline or 0))  # type: ignore[arg-type]
    node.texts = {str(k): str(v) for k, v in element.items() if not str(k).startswith("{")}
    for name, text in node.texts.items():
        with problems.at(node.place):
            if name not in tag.attributes:
                offer = f" It has {', '.join(tag.attributes) or 'none'}."
                hint = nearest(name, tag.attributes) or offer
                raise Error(f"<{node.tag}> has no attribute {name[:80]}.{hint}")
            node.values[name] = value_of(name, tag.attributes[name], text)
    for name, attribute in tag.attributes.items():
        if attribute.required and node[name] is None:
            node.is_whole = False
            if name not in node.texts:
                problem = f"<{node.tag}> needs the attribute {name}. {attribute.meaning}"
                problems.add(node.place, problem)
    given = [name for name in tag.one_of if node[name] is not None]
    if tag.one_of and len(given) != 1:
        first, second = tag.one_of
        node.is_whole = False
        lack = f"needs the attribute {first}, or {second}. {tag.attributes[first].meaning}"
        problem = f"takes {first} or {second}, not both. Remove one." if given else lack
        problems.add(node.place, f"<{node.tag}> {problem}")

    stray = (element.text or "") + "".join(child.tail or "" for child in element)
    if stray.strip():
        problem = f"<{node.tag}> holds the text {stray.strip()[:40]!r}. Values go in attributes."
        problems.add(node.place, problem)
    counts: Counter[str] = Counter()
    for child in element.iterchildren(etree.Element):
        if child.tag in tag.children:
            node.children.append(_node(child, file, problems))
            node.children[-1].index = counts[child.tag]
            counts[child.tag] += 1
            continue
        hint = nearest(child.tag, tag.children) or f" It takes {', '.join(tag.children) or 'none'}."
        place = Place(file, child.sourceline or 0)  # type: ignore[arg-type]
        problems.add(place, f"<{node.tag}> takes no element <{child.tag[:80]}>.{hint}")
    return node


def pointed(text: str) -> str:
    """Turn a decimal comma in one number into a point."""
    return _DECIMAL_COMMA.sub(r"\1.", text)


def with_unit(value: str, unit: str) -> str:
    """Give each number in a value a unit."""
    if not unit:
        return value
    return _NUMBER.sub(lambda number: f"{number[0]} {unit}", pointed(value))


def value_of(name: str, attribute: Attribute, text: str) -> Any:
    """Return the value of an attribute."""
    word, (low, high) = text.strip(), attribute.limits
    match attribute.kind:
        case "time" | "duration":
            time = seconds(pointed(word), name)
            if attribute.kind == "time" or time >= 1e-12:
                return time
            wanted = "a time that is more than zero"
        case "number":
            try:
                if math.isfinite(number := float(pointed(word))):
                    return number
            except ValueError:
                pass
            wanted = "a number"
        case "count":
            if re.fullmatch(r"[0-9]{1,18}", word) and low <= int(word) <= high:
                return int(word)
            wanted = f"a whole number from {low} to {high}"
        case "flag":
            if word.lower() in TRUTHS:
                return TRUTHS[word.lower()]
            wanted = "true or false"
        case "choice":
            if chosen := [c for c in attribute.choices if c.lower() == word.lower()]:
                return chosen[0]
            hint = nearest(word, attribute.choices)
            raise Error(
                f"{name} cannot be {word!r:.60}.{hint} It takes {', '.join(attribute.choices)}."
            )
        case "unit":
            from om2rt._files.units import check_known

            check_known(word or "1")
            return word or None
        case "name":
            if re.fullmatch(NAME, word) and len(word) <= 100:
                return word
            wanted = "up to 100 letters, digits and underscores, and no digit first"
        case _:
            if name == "value":
                return text
            if word or not attribute.required:
                return word or None
            wanted = "some text"
    raise Error(f"{name} takes {wanted}, not {word!r:.60}.")
