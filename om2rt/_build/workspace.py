"""An omc session with a model's sources and libraries loaded."""

from __future__ import annotations

import os
import re
import urllib.parse
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from om2rt._build import syntax
from om2rt._build.inputs import Inputs, files_under
from om2rt._build.libraries import Library, SearchPath, install_advice, suits
from om2rt._build.source import Source
from om2rt._errors import Error, nearest
from om2rt._toolchain.omc import Omc
from om2rt._toolchain.session import Message, Reply, Session, quote, unescape
from om2rt._toolchain.settings import Progress

_MOST_MESSAGES = 20
_NOT_FOUND = re.compile(rf"([A-Za-z ]+) \.?({syntax.CLASS_NAME})\S* not found in scope")
_NO_FILE = re.compile(r'Not possible to open file "[^/]')
_CLASS_PLACE = re.compile(r'"(/(?:[^"\\]|\\.)*)", ?(?:true|false), ?(\d+), ?(\d+),')
_URI = re.compile(rb'://(?<=[^\\]"[Mm]odelica://)([\w.]+)/([^"\\\0]+)"')
_STATE_MACHINE = re.compile(rb"(?:[;\n/]|equation|then|else|loop)[ \t]*initialState\s*\(")
_PICTURES = (b".png", b".jpg", b".jpeg", b".svg", b".gif", b".bmp")
_WIDEST_EXCERPT = 160
_GENERIC_SERVICES = re.compile(r'constant\s+String\s+target\s*=\s*"Default"')
_LOAD_RESOURCE = """
within ModelicaServices.ExternalReferences;
function loadResource
  input String uri;
  output String fileReference;
algorithm
  fileReference := OpenModelica.Scripting.uriToFilename(uri);
end loadResource;
"""


@dataclass(frozen=True)
class _Need:
    user: str
    name: str
    version: str

    def __str__(self) -> str:
        return f"{self.user} uses {self.name} {self.version}".strip()


class Workspace:
    """It loads a source and all that the source uses, and knows which files those were.

    om2rt finds the libraries, not omc, so that a cached build can be checked without omc.
    """

    def __init__(
        self,
        omc: Omc,
        source: Source,
        search: SearchPath,
        progress: Progress,
        meanwhile: Callable[[], object] = lambda: None,
    ) -> None:
        """Start omc and load the source. `meanwhile` is work to do while omc starts."""
        self.session = Session(omc)
        self.inputs = Inputs()
        self.lookups: dict[str, list[str]] = {}  # by name: the copies that were there
        self.libraries: dict[str, Library] = {}
        self.mirrors: dict[str, str] = {}  # folders that omc sees, and those they stand for
        self.loaded_as: dict[Path, Path] = {}  # for each main file, the one that omc was given
        self.messages: list[Message] = []  # from loading
        self.has_state_machines = False  # somewhere in the sources, by the look of them
        self._advice: list[str] = []  # about libraries that are missing or of another version
        self._uris: set[tuple[str, str]] = set()
        self._search = search
        self._progress = progress
        self._origin = (source.root, source.library)
        try:
            meanwhile()
            self._load_source(source)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self.session.close()

    def serves(self, omc: Omc, source: Source, search: SearchPath) -> bool:
        """Say whether a new workspace would load the same."""
        return (
            self.session.alive
            and (omc, source.root, source.library) == (self.session.omc, *self._origin)
            and search.places == self._search.places
            and search.agrees_with(self.lookups)
            and self.inputs.unchanged()
        )

    def _load_source(self, source: Source) -> None:
        root = self._open(source.root) if source.root else None
        if root and not source.library:
            self.libraries[root.header.name] = root
            plan = [root, *self._plan(root)]
        else:
            version = root.header.uses.get(source.library, "") if root else ""
            library = self._find(source.library, version)
            if not library:
                raise Error(self._no_library(source))
            plan = [library, *self._plan(library), *(self._plan(root) if root else ())]
        self._load_all(plan)
        if root and source.library:
            self._load(root)

    def _no_library(self, source: Source) -> str:
        name = source.library
        near = nearest(name, self._search.names())
        if source.file:
            problem = f"{source.file} is within {name}, which was not found."
            return f"{problem}{near} {install_advice(name)}"
        return (
            f"There is no file {source.name} and no library {name}.{near} "
            f"If you mean a library: {install_advice(name)}"
        )

    def _open(self, file: Path) -> Library:
        self.inputs.add_files([file])
        return Library(file, syntax.read_header(file))

    def _find(self, name: str, version: str) -> Library | None:
        candidates = self._search.candidates(name)
        self.lookups[name] = list(map(str, candidates))
        self.inputs.add_files(candidates)
        if library := self._search.find(name, version):
            self.libraries[name] = library
        return library

    def _plan(self, first: Library) -> list[Library]:
        """Choose the libraries that one uses, directly or not. The nearest user has its way."""
        plan = [first]
        for user in plan:
            for name, version in user.header.uses.items():
                need = _Need(user.header.name, name, version)
                library = self.libraries.get(name)
                if not library and name not in self.lookups:
                    library = self._find(name, version)
                    if library:
                        plan.append(library)
                    else:
                        self._advise(f"{need}, which was not found.", need)
                if library and not suits(library, version):
                    self._advise(f"{need}, but gets {library.version} from {library.path}.", need)
        return plan[1:]

    def _advise(self, problem: str, need: _Need) -> None:
        self._advice.append(f"{problem} {install_advice(need.name, need.version)}")

    def notices(self) -> list[Message]:
        """Return the warnings that loading gave."""
        return [*self.messages, *(Message("warning", text) for text in self._advice)]

    def _load_all(self, plan: list[Library]) -> None:
        sizes = {}
        for library in plan:
            before = len(self.inputs.files)
            if library.is_folder:
                self.inputs.add_folder(library.path, package=True)
            sizes[library.file] = len(self.inputs.files) - before
        # After each load omc goes over all that it holds, so the large ones come last.
        for library in sorted(plan, key=lambda library: sizes[library.file]):
            self._load(library)

    def named_files(self) -> list[Path]:
        """Return the files that the sources name by URI. omc may have read them to translate."""
        files = []
        for name, path in self._uris:
            first, *inner = name.split(".")
            if library := self.libraries.get(first):
                files.append(library.file.parent.joinpath(*inner, path))
        return files

    def _load(self, library: Library) -> None:
        name = library.header.name
        self._progress(f"Loading {name or library.file.name} {library.version}".strip())
        if library.is_folder and library.header.within:
            self.inputs.add_folder(library.path, package=True)
        plain = True
        for path in _modelica_files(library):
            data = syntax.read_bytes(path)
            if not syntax.is_plain(data):
                plain, data = False, syntax.decode(data).encode()
            self._uris.update(_uris(data))
            if b"initialState" in data and _STATE_MACHINE.search(data):
                self.has_state_machines = True
        file = self._mirror(library) if _needs_mirror(library, plain) else library.file
        self.loaded_as[library.file] = file
        reply = self.call(f"loadFile({quote(file)}, uses=false)")
        if not reply.ok:
            raise self.failure(f"Cannot load {library.path}", reply, advise=False)
        self.messages += reply.messages
        if name == "ModelicaServices" and _GENERIC_SERVICES.search(_text(library.file)):
            self.define(_LOAD_RESOURCE)

    def _mirror(self, library: Library) -> Path:
        """Give omc a copy in UTF-8 and under the right name, with links to the resources."""
        name = library.header.name or "Model"
        folder = self.session.folder / f"mirror{len(self.mirrors)}" / name
        self.mirrors[str(folder)] = str(library.file.parent)
        _copy_as_utf8(library.file.parent, folder, set(_modelica_files(library)))
        return folder / library.file.name

    def define(self, text: str) -> None:
        """Add or replace a class."""
        reply = self.call(f"loadString({quote(text)}, uses=false)")
        if not reply.ok:
            raise self.failure("omc refuses a class that om2rt wrote", reply, advise=False)

    def call(self, command: str) -> Reply:
        """Run a command. Its messages name the user's own files."""
        reply = self.session.call(command)
        return Reply(reply.value, tuple(map(self._relocate, reply.messages)))

    def _relocate(self, message: Message) -> Message:
        text, file = message.text, message.file
        for mirror, original in self.mirrors.items():
            text, file = text.replace(mirror, original), file.replace(mirror, original)
        return Message(message.level, text, file, message.line, message.column)

    def elaborate(self, command: str) -> Reply:
        """Run a command on a model, loading the libraries that it needs but does not declare."""
        while True:
            reply = self.call(command)
            names = dict.fromkeys(syntax.split_name(name)[0] for _, name in _not_found(reply))
            plan = []
            for name in names:
                known = name in self.libraries or name in self.lookups
                if not known and (library := self._find(name, "")):
                    plan += [library, *self._plan(library)]
            if not plan:
                return reply
            try:
                self._load_all(plan)
            except BaseException:
                self.close()
                raise

    def class_names(self, parent: str, *, recursive: bool = False) -> list[str]:
        """Return the full names of the classes in a class."""
        flag = str(recursive).lower()
        reply = self.call(f"getClassNames({parent}, recursive={flag}, qualified=true)")
        return re.findall(syntax.CLASS_NAME, reply.value) if reply.value.startswith("{") else []

    def restriction(self, name: str) -> str:
        """Return the kind of a class, such as "model", or "" if there is no such class."""
        return "".join(self.call(f"getClassRestriction({name})").strings())

    def suggest(self, name: str) -> str:
        """Return a sentence with the classes nearest to a misspelt full name, or ""."""
        parts = syntax.split_name(name)
        if parts[0] not in self.libraries:
            return ""
        everything = self.class_names(parts[0], recursive=True)
        if moved := nearest(name, (n for n in everything if n.endswith(f".{parts[-1]}"))):
            return moved
        known = set(everything)
        depth = next(i for i in range(len(parts), -1, -1) if i < 2 or ".".join(parts[:i]) in known)
        if depth == len(parts):
            return ""
        parent = ".".join(parts[:depth])
        siblings = (n[len(parent) + 1 :] for n in self.class_names(parent))
        near = nearest(parts[depth], siblings)
        return near and f" {parent} has no {parts[depth]}.{near}"

    def failure(self, what: str, reply: Reply, *, about: str = "", advise: bool = True) -> Error:
        """Turn a failed command into an error, with omc's messages and what may help.

        If omc names no place, the first message gets that of the class `about`.
        """
        messages = [m for m in reply.messages if m.level == "error"]
        messages += [m for m in reply.messages if m.level != "error"]
        if about and messages and not messages[0].file:
            messages[0] = self._placed(messages[0], about)
        lines = [f"{what}:", *(str(m)[:4000] for m in messages[:_MOST_MESSAGES])]
        lines[2:2] = _excerpt(messages[0]) if messages else []
        if len(messages) > _MOST_MESSAGES:
            lines.append(f"... and {len(messages) - _MOST_MESSAGES} more messages")
        if not messages:
            lines.append("omc gives no reason. See whether it can simulate the model itself.")
        if advise:
            lines += self._advice
            for kind, name in _not_found(reply)[:1]:
                lines.append(self.suggest(name).strip() or self._undeclared(kind, name))
            if any(_NO_FILE.search(message.text) for message in messages):
                lines.append(
                    "omc reads this file while it translates, in a folder of its own. Name it by "
                    "an absolute path, or by a modelica:// URI through loadResource."
                )
        return Error("\n".join(filter(None, lines)))

    def _placed(self, message: Message, name: str) -> Message:
        found = _CLASS_PLACE.search(self.call(f"getClassInformation({name})").value)
        if not found:
            return message
        place = replace(message, file=unescape(found[1]), line=int(found[2]), column=int(found[3]))
        return self._relocate(place)

    def _undeclared(self, kind: str, name: str) -> str:
        first, *rest = syntax.split_name(name)
        if first in self.libraries or any(f" uses {first}" in line for line in self._advice):
            return ""
        if first != "Modelica" and (kind == "Variable" or not rest):
            return ""
        near = nearest(first, self._search.names())
        return f"No library {first} was found.{near} {install_advice(first)}"


def _not_found(reply: Reply) -> list[tuple[str, str]]:
    errors = (_NOT_FOUND.match(m.text) for m in reply.messages if m.level == "error")
    return [(found[1], found[2]) for found in errors if found]


def _excerpt(message: Message) -> list[str]:
    """Return the line that a message is about, with a mark under its column."""
    try:
        line = _text(Path(message.file)).split("\n")[message.line - 1].rstrip()
    except (Error, IndexError):
        return []
    if not line or message.line < 1 or len(line) > _WIDEST_EXCERPT:
        return []
    before = line.encode()[: max(message.column - 1, 0)].decode(errors="ignore")
    return [f"  {line}", "  " + re.sub(r"\S", " ", before) + "^"]


def _text(file: Path) -> str:
    return syntax.decode(syntax.read_bytes(file))


def _modelica_files(library: Library) -> list[Path]:
    if not library.is_folder:
        return [library.file]
    return [Path(file) for file in files_under(library.path, package=True)]


def _uris(data: bytes) -> Iterator[tuple[str, str]]:
    """Yield the class and the path of each URI that is a string of its own, and no picture."""
    for name, path in _URI.findall(data):
        if not path.lower().endswith(_PICTURES):
            yield os.fsdecode(name), urllib.parse.unquote(os.fsdecode(path))


def _needs_mirror(library: Library, plain: bool) -> bool:
    if library.is_folder:
        # omc takes the library's name from its folder, and the folder above as a search path.
        if library.path.name.partition(" ")[0] != library.header.name or ":" in str(library.path):
            return True
        if (library.path / "package.encoding").exists():
            return False
    return not plain


def _copy_as_utf8(original: Path, copy: Path, files: set[Path]) -> None:
    copy.mkdir(parents=True)
    for entry in original.iterdir():
        if entry in files:
            if entry.name != "package.encoding":
                (copy / entry.name).write_bytes(_text(entry).encode())
        elif entry / "package.mo" in files:
            _copy_as_utf8(entry, copy / entry.name, files)
        else:
            (copy / entry.name).symlink_to(entry)
