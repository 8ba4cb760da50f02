"""An omc session with a model's sources and libraries loaded."""

from __future__ import annotations

import contextlib
import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from om2rt._build import syntax
from om2rt._build.inputs import Inputs
from om2rt._build.libraries import Library, SearchPath, install_advice, suits
from om2rt._build.selection import Part, Selection
from om2rt._build.source import Source
from om2rt._errors import Error, nearest
from om2rt._toolchain.omc import Omc
from om2rt._toolchain.session import Message, Reply, Session, quote, unescape
from om2rt._toolchain.settings import Progress

_MOST_MESSAGES = 20
_NOT_FOUND = re.compile(rf"([A-Za-z ]+) \.?({syntax.CLASS_NAME})\S* not found in scope")
_NO_FILE = re.compile(r'Not possible to open file "[^/]')
_CLASS_PLACE = re.compile(r'"(/(?:[^"\\]|\\.)*)", ?(?:true|false), ?(\d+), ?(\d+),')
_WIDEST_EXCERPT = 160
_LIST_SHAPES = "-d=visxml"  # It knows only those of the standard library's MultiBody.
_FAULT_OF_SHAPES = re.compile(r"^omc stopped|VisualXML", re.IGNORECASE)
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
        *,
        whole: bool = True,
        shapes: bool = True,
        meanwhile: Callable[[], object] | None = None,
    ) -> None:
        """Start omc and load the source. `meanwhile` is work to do while omc is busy.

        Unless `whole` is set, large libraries are loaded only as far as the source's class needs.
        With `shapes`, a translation lists the model's shapes.
        """
        self.wants_shapes, self._lists_shapes = shapes, False
        self.session = Session(omc, meanwhile=meanwhile)
        self.inputs = Inputs()
        self.lookups: dict[str, list[str]] = {}  # by name: the copies that were there
        self.libraries: dict[str, Library] = {}
        self.mirrors: dict[str, str] = {}  # folders that omc sees, and those they stand for
        self.loaded_as: dict[Path, Path] = {}  # for each main file, the one that omc was given
        self.messages: list[Message] = []  # from loading
        self.selection = Selection(self.inputs, whole=whole)
        self._advice: list[str] = []  # about libraries that are missing or of another version
        self._loaded: dict[Path, int] = {}  # by main file: how many files omc was given
        self._search = search
        self._progress = progress
        self._origin = (source.root, source.library)
        with self._closed_on_failure():
            self.selection.add_words(_wanted(source))
            self._load_source(source)

    @contextlib.contextmanager
    def _closed_on_failure(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self.session.close()

    def serves(self, omc: Omc, source: Source, search: SearchPath) -> bool:
        """Say whether a new workspace would load the same."""
        return (
            self.session.alive
            and self.selection.whole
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
            plan += [root] if root else []
        self._load_all(plan)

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

    def _load_whole(self) -> None:
        self.selection.whole = True
        with self._closed_on_failure():
            self._load_all([])

    def _load_all(self, plan: list[Library]) -> None:
        """Load some libraries, and load again those of which more is needed now."""
        for library in plan:
            self.selection.add(library)
        self.selection.grow()
        # After each load omc goes over all that it holds, so the large ones come last. What lies
        # within another library must follow that one.
        order = sorted(
            self.selection.parts, key=lambda p: (bool(p.library.header.within), len(p.chosen))
        )
        changed = False
        for part in order:
            is_new = self._loaded.get(part.library.file) != len(part.chosen)
            if is_new or (changed and part.library.header.within):
                self._load(part)
                changed = True
        may_have_shapes = self.selection.whole or "MultiBody" in self.selection.words
        if self.wants_shapes and may_have_shapes and "Modelica" in self.libraries:
            self._lists_shapes = self.call(f"setCommandLineOptions({quote(_LIST_SHAPES)})").ok

    def may_blame_shapes(self, error: Error) -> bool:
        """Say whether it may be the list of shapes that failed, as for a type with no binding."""
        return self._lists_shapes and bool(_FAULT_OF_SHAPES.search(str(error)))

    def named_files(self) -> list[Path]:
        """Return the files that the sources name by URI. omc may have read them to translate."""
        files = []
        for name, path in self.selection.uris:
            first, *inner = name.split(".")
            if library := self.libraries.get(first):
                files.append(library.file.parent.joinpath(*inner, path))
        return files

    def _load(self, part: Part) -> None:
        library, name = part.library, part.library.header.name
        if library.file not in self._loaded:
            self._progress(f"Loading {name or library.file.name} {library.version}".strip())
        file = library.file
        if part.needs_mirror:
            folder = self.session.folder / f"mirror{len(self.mirrors)}" / (name or "Model")
            self.mirrors[str(folder)] = str(file.parent)
            part.mirror(folder)
            file = folder / file.name
        self.loaded_as[library.file] = file
        self._loaded[library.file] = len(part.chosen)
        reply = self.call(f"loadFile({quote(file)}, uses=false)")
        if not reply.ok:
            raise self.failure(f"Cannot load {library.path}", reply, advise=False)
        self.messages += [message for message in reply.messages if message not in self.messages]
        if name == "ModelicaServices" and _GENERIC_SERVICES.search(syntax.read_text(library.file)):
            self.define(_LOAD_RESOURCE)

    def define(self, text: str) -> None:
        """Add or replace a class."""
        reply = self.call(f"loadString({quote(text)}, uses=false)")
        if not reply.ok:
            raise self.failure("omc refuses a class that om2rt wrote", reply, advise=False)

    def call(self, command: str) -> Reply:
        """Run a command. Its messages name the user's own files."""
        reply = self.session.call(command)
        return Reply(reply.value, tuple(map(self._relocate, reply.messages)))

    def resolve(self, uri: str) -> str:
        """Return the path of a modelica:// URI, or "" if omc does not know its class."""
        path = "".join(self.session.call(f"uriToFilename({quote(uri)})").strings())
        for mirror, original in self.mirrors.items():
            path = path.replace(mirror, original)
        return path

    def _relocate(self, message: Message) -> Message:
        text, file = message.text, message.file
        for mirror, original in self.mirrors.items():
            text, file = text.replace(mirror, original), file.replace(mirror, original)
        return Message(message.level, text, file, message.line, message.column)

    def elaborate(self, command: str) -> Reply:
        """Run a command on a model, loading the libraries that it needs but does not declare."""
        while True:
            # omc says nothing about a URI whose library is absent.
            while self._load_undeclared(sorted(name for name, _ in self.selection.uris)):
                pass
            reply = self.call(command)
            if not self._load_undeclared([name for _, name in _not_found(reply)]):
                return reply

    def _load_undeclared(self, classes: list[str]) -> bool:
        """Load the libraries of some classes. Say whether there was any new one."""
        plan = []
        for name in (first for each in classes for first in syntax.split_name(each)[:1]):
            known = name in self.libraries or name in self.lookups
            if not known and (library := self._find(name, "")):
                plan += [library, *self._plan(library)]
        if plan:
            with self._closed_on_failure():
                self._load_all(plan)
        return bool(plan)

    def class_names(self, parent: str, *, recursive: bool = False) -> list[str]:
        """Return the full names of the classes in a class."""
        self._load_whole()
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


def _wanted(source: Source) -> str:
    """Return text with the names of the class that a source means, and of its packages."""
    inside = source.file.relative_to(source.root.parent) if source.file and source.root else ""
    return f"{source.name or ''} {inside}"


def _not_found(reply: Reply) -> list[tuple[str, str]]:
    errors = (_NOT_FOUND.match(m.text) for m in reply.messages if m.level == "error")
    return [(found[1], found[2]) for found in errors if found]


def _excerpt(message: Message) -> list[str]:
    """Return the line that a message is about, with a mark under its column."""
    try:
        line = syntax.read_text(Path(message.file)).split("\n")[message.line - 1].rstrip()
    except (Error, IndexError):
        return []
    if not line or message.line < 1 or len(line) > _WIDEST_EXCERPT:
        return []
    before = line.encode()[: max(message.column - 1, 0)].decode(errors="ignore")
    mark = "  " + re.sub(r"\S", " ", before) + "^"
    # Text that was copied from a document brings signs that look like others, or like nothing.
    odd = re.search(r"[^\t -~]", line[len(before) :]) if "Lexer" in message.text else None
    if odd:
        name = unicodedata.name(odd[0], f"U+{ord(odd[0]):04X}")
        mark += f" Modelica allows {name} only in strings and comments."
    return [f"  {line}", mark]
