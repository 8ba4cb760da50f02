"""The little of Modelica's syntax that is needed before omc has loaded anything."""

from __future__ import annotations

import codecs
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from om2rt._errors import Error

LARGEST_FILE = 256 << 20
IDENTIFIER = r"(?:[A-Za-z_][A-Za-z0-9_]*+|'(?:[^'\\\n]|\\.)++')"
CLASS_NAME = rf"{IDENTIFIER}(?:\.{IDENTIFIER})*+"
# Names that a generated model must not declare.
RESERVED = re.compile(
    "algorithm|and|annotation|block|break|class|connect|connector|constant|constrainedby|der|"
    "discrete|each|else|elseif|elsewhen|encapsulated|end|enumeration|equation|expandable|extends|"
    "external|false|final|flow|for|function|if|import|impure|in|initial|inner|input|loop|model|not|"
    "operator|or|outer|output|package|parameter|partial|protected|public|pure|record|redeclare|"
    "replaceable|return|stream|then|true|type|when|while|within|Real|Integer|Boolean|String|"
    "StateSelect|AssertionLevel|a?(sin|cos|tan)|(sin|cos|tan)h|atan2|exp|log|sqrt|abs|sign|min|max|"
    "noEvent|pre|reinit|assert|optimization|constraint|field|indomain|nonfield"
)
_TOKEN = re.compile(
    rf'//[^\n]*|/\*.*?(?:\*/|\Z)|("(?:[^"\\]++|\\.)*+"?|{IDENTIFIER}|\d[\d.]*(?:[eE][-+]?\d+)?|\S)',
    re.DOTALL,
)
_CLASS_KEYWORDS = frozenset(
    [
        "encapsulated",
        "final",
        "partial",
        "expandable",
        "pure",
        "impure",
        "operator",
        "class",
        "model",
        "record",
        "block",
        "connector",
        "type",
        "package",
        "function",
    ]
)


def tokens(text: str) -> Iterator[str]:
    """Split Modelica text, without its comments."""
    return (found[1] for found in _TOKEN.finditer(text) if found[1])


def split_name(name: str) -> list[str]:
    """Split a class name at the dots that are not in quotes."""
    return re.findall(IDENTIFIER, name)


def read_bytes(path: Path) -> bytes:
    """Read a Modelica file."""
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise Error(f"{path} is over {LARGEST_FILE >> 20} MB. Split it into a package.")
        return path.read_bytes()
    except OSError as error:
        raise Error(f"Cannot read {path}: {error.strerror}.") from None


def is_plain(data: bytes) -> bool:
    """Say whether omc reads a file as it is."""
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return b"\r" not in data or b"\n" in data


def decode(data: bytes) -> str:
    """Return the text of a file in UTF-8, UTF-16 or a Western Windows encoding."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = data.decode("utf-16", errors="replace")
    else:
        try:
            text = data.decode("utf-8-sig")
        except UnicodeDecodeError:
            text = data.removeprefix(codecs.BOM_UTF8).decode("cp1252", errors="replace")
    return text if "\n" in text else text.replace("\r", "\n")


def read_text(path: Path) -> str:
    """Read a Modelica file, however it was saved."""
    return decode(read_bytes(path))


@dataclass
class Header:
    """What a file says about its place among libraries."""

    within: list[str] = field(default_factory=list)
    name: str = ""  # of its first class
    version: str = ""
    uses: dict[str, str] = field(default_factory=dict)  # versions, or "" for any
    stands_in_for: list[str] = field(default_factory=list)  # versions that need no conversion


def read_header(path: Path, *, name_only: bool = False) -> Header:
    """Read a file's header. It is omc that reports syntax errors."""
    text = read_text(path)
    if "\0" in text:
        raise Error(f"{path} is not a Modelica file: it holds binary data.")
    return parse_header(text, name_only=name_only)


def parse_header(text: str, *, name_only: bool = False) -> Header:
    """Find the header in a file's text. `name_only` stops soon after the first class's name."""
    words = [*itertools.islice(tokens(text), 200 if name_only else None), ";", "", ""]
    header = Header()
    start = 0
    if words[0] == "within":
        start = words.index(";") + 1
        header.within = [word for word in words[1 : start - 1] if word != "."]
    name = next(word for word in words[start:] if word not in _CLASS_KEYWORDS)
    header.name = name if re.fullmatch(IDENTIFIER, name) else ""

    open_calls: list[str] = []  # the word before each parenthesis that is open
    for i, word in enumerate(words):
        if open_calls == ["annotation", "uses"] and re.fullmatch(IDENTIFIER, word):
            header.uses.setdefault(word, "")
        elif word == "(":
            open_calls.append(words[i - 1])
        elif word == ")":
            del open_calls[-1:]
        elif word == "=" and len(open_calls) <= 3 and words[i + 1].startswith('"'):
            value = words[i + 1][1:-1]
            match [*open_calls, words[i - 1]]:
                case ["annotation", "version"]:
                    header.version = value  # the outermost class ends last
                case ["annotation", "uses", library, "version"]:
                    header.uses[library] = value
                case ["annotation", "conversion", "noneFromVersion"]:
                    header.stands_in_for.append(value)
    return header
