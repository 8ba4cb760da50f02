"""Choosing the files of a large library that a model can reach, and giving omc a copy of them.

omc takes seconds to load the standard library, of which a model needs about a fifth. A class can
only be used if some code names it. So a file is left out unless its own name, and that of each
package around it, is a word in a file that is loaded.
"""

from __future__ import annotations

import os
import re
import urllib.parse
from dataclasses import dataclass, field
from pathlib import Path

from om2rt._build import syntax
from om2rt._build.inputs import Inputs
from om2rt._build.libraries import Library

SMALL = 40  # files; a library of no more is loaded whole

_IMPLICIT = ("constructor", "destructor", "equalityConstraint")  # used without being named
_NO_CODE = re.compile(r"""'(?:[^'\\\n]++|\\.)*+'|"(?:[^"\\]++|\\.)*+"|//[^\n]*+|/\*.*?\*/""", re.S)
_WORD = re.compile(r"[A-Za-z_]\w*", re.ASCII)
# A string that is a URI or the start of one, unlike a link in a piece of documentation.
_URI = re.compile(r'://(?<=[^\\]"[Mm]odelica://)([\w.]*)(?:/([^"\\\0]*))?"')
_INITIAL_STATE = re.compile(r"(?:;|equation|then|else|loop)\s*initialState\s*\(")
_PICTURES = (".png", ".jpg", ".jpeg", ".svg", ".gif", ".bmp")


@dataclass
class Part:
    """The files of one library."""

    library: Library
    chosen: list[Path] = field(default_factory=list)
    omitted: dict[str, set[str]] = field(default_factory=dict)  # with the words that each needs
    plain: bool = True  # omc can read each chosen file as it is
    own_encoding: bool = False

    @property
    def needs_mirror(self) -> bool:
        library = self.library
        # omc takes the library's name from its folder, and the folder above as a search path.
        misplaced = library.is_folder and (
            library.path.name.partition(" ")[0] != library.header.name or ":" in str(library.path)
        )
        return misplaced or bool(self.omitted) or not (self.plain or self.own_encoding)

    def mirror(self, folder: Path) -> None:
        """Copy the chosen files in UTF-8, with links to all that is not Modelica."""
        self._copy(self.library.file.parent, folder, set(map(str, self.chosen)))

    def _copy(self, original: Path, copy: Path, chosen: set[str]) -> None:
        copy.mkdir(parents=True)
        entries = list(os.scandir(original))
        gone = {
            entry.name
            for entry in entries
            if entry.path in self.omitted or f"{entry.path}/package.mo" in self.omitted
        }
        for entry in entries:
            if entry.name in gone or entry.name == "package.encoding":
                continue
            if entry.path in chosen:
                text = syntax.read_text(Path(entry))
                if entry.name == "package.order":
                    lines = ((line, line.strip()) for line in text.splitlines(keepends=True))
                    text = "".join(line for line, n in lines if gone.isdisjoint((n, f"{n}.mo")))
                (copy / entry.name).write_bytes(text.encode())
            elif f"{entry.path}/package.mo" in chosen:
                self._copy(Path(entry), copy / entry.name, chosen)
            else:
                (copy / entry.name).symlink_to(entry.path)


class Selection:
    """The files to load from some libraries, and what a first look at them tells."""

    def __init__(self, inputs: Inputs, *, whole: bool) -> None:
        self.whole = whole  # nothing is left out
        self.parts: list[Part] = []
        self.words = set(_IMPLICIT)
        self.uris: set[tuple[str, str]] = set()  # the class and the path
        self.has_state_machines = False  # by the look of the files
        self._inputs = inputs
        self._needs: dict[str, set[str]] = {}  # by file, whether or not its library is small
        self._words_of: dict[str, set[str]] = {"": set(_IMPLICIT)}

    def add_words(self, text: str, file: str = "") -> None:
        words = set(_WORD.findall(text))
        self.words |= words
        self._words_of.setdefault(file, set()).update(words)

    def unreached(self) -> list[str]:
        """Return the files that were loaded only because their library is small."""
        words = set(self._words_of[""])
        left = {str(file) for part in self.parts for file in part.chosen}
        while reached := {file for file in left if self.whole or self._needs[file] <= words}:
            words.update(*(self._words_of.get(file, ()) for file in reached))
            left -= reached
        return sorted(left)

    def add(self, library: Library) -> None:
        """Add a library. Call `grow` next."""
        root = library.path
        files = self._inputs.add_listing(root, package=True) if library.is_folder else [str(root)]
        part = Part(library, own_encoding=f"{root}/package.encoding" in files)
        for file in files:
            *folders, name = file[len(str(root)) :].split("/")
            names = folders if name.startswith("package.") else [*folders, name[:-3]]
            is_optional = len(files) > SMALL and not part.own_encoding
            self._needs[file] = set(filter(_WORD.fullmatch, names))
            part.omitted[file] = self._needs[file] if is_optional else set()
        self.parts.append(part)

    def grow(self) -> None:
        """Choose each file that can be reached by now."""
        while reached := [
            (part, file)
            for part in self.parts
            for file, words in part.omitted.items()
            if self.whole or words <= self.words
        ]:
            for part, file in reached:
                self._inputs.add_files([file])
                self._look_at(part, Path(file))
                part.chosen.append(Path(file))
                del part.omitted[file]

    def _look_at(self, part: Part, file: Path) -> None:
        data = syntax.read_bytes(file)
        part.plain = part.plain and syntax.is_plain(data)
        if file.suffix != ".mo":
            return
        text = syntax.decode(data)
        for name, path in _URI.findall(text):
            self.add_words(f"{name} {path}", str(file))
            self.whole |= not path  # the rest is computed, and could be anything
            if path and not path.lower().endswith(_PICTURES):
                self.uris.add((name, urllib.parse.unquote(path)))
        if "initialState" in text or not self.whole:
            code = _NO_CODE.sub(" ", text)
            self.add_words(code, str(file))
            self.has_state_machines |= "initialState" in code and bool(_INITIAL_STATE.search(code))
