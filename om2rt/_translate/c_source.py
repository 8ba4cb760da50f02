"""omc's C as a set of top-level definitions, each parsed by pycparser when it is first needed.

The text is prepared only so that it parses without omc's headers, and parses quickly:

    data->localData[0]->realVars[data->simulationInfo->realVarsIndex[7]]   becomes   S$real$7
    "any string"                                                           becomes   T$3
"""

from __future__ import annotations

import codecs
import re
import subprocess
from pathlib import Path
from typing import Any

from pycparser import c_ast, c_parser

from om2rt._errors import Error
from om2rt._translate.refusal import Unknown, damaged
from om2rt._translate.request import PREFIX

# What omc's headers would define.
_MACROS = """
#define __GNUC__ 12
#define OMC_MINIMAL_RUNTIME
#define OPENMODELICA_XML_FROM_FILE_AT_RUNTIME
#define OMC_DISABLE_OPT
#define DLLDirection
#define DLLExport
#define DLLImport
#define TRACE_PUSH
#define TRACE_POP
#define OMC_LABEL_UNUSED ;
#define NULL 0
#define MMC_DEFSTRINGLIT(name, length, text) char name = text
#define MMC_REFSTRINGLIT(name) name
#define MMC_STRINGDATA(text) (text)
#define MMC_DEFREALLIT(name, value) double name = value
#define MMC_REFREALLIT(name) mmc_mk_rcon(name)
#define MMC_DEFSTRUCTLIT(name, length, kind) void *name[] = { kind,
#define MMC_REFSTRUCTLIT(name) name
"""

_RUNTIME_TYPES = """
    DATA threadData_t JACOBIAN FILE_INFO VAR_INFO RESIDUAL_USERDATA LINEAR_SYSTEM_DATA
    NONLINEAR_SYSTEM_DATA STATE_SET_DATA BASECLOCK_DATA SUBCLOCK_DATA CLOCK_STATS size_t _index_t
    modelica_real modelica_integer modelica_boolean modelica_string modelica_metatype
    modelica_complex modelica_fnptr modelica_string_const real_array integer_array boolean_array
    string_array base_array_t index_spec_t
"""

# Optimisation, linearisation, DAE mode and inline solvers are not used.
_UNUSED_FILES = re.compile(rf"{PREFIX}_(11mix|13opt|14lnz|16dae|17inl)")
_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*include\b.*$", re.MULTILINE)
_ONE_STRING = r'"(?:[^"\\\n]|\\.)*"'
_LITERAL = re.compile(rf"{_ONE_STRING}(?:\s*{_ONE_STRING})*|'(?:[^'\\\n]|\\.)'")
_INFO = r"data->simulationInfo->"
_INDEX = rf"\[(?:{_INFO}\w+Index\[(\d+)\]|(\d+))\]"
_DATA = r"data->modelData->(real|integer|boolean|string)(Vars|Parameter)Data\[(\d+)\]"
_ATTRIBUTE = rf"(?:\({_DATA}\s*\)|{_DATA})\s*\.attribute\s*\.(start|nominal|min|max)"
_ATOM = r" ?(?:S\$[\w$]+|\d+\.\d+)"

_SHORTHAND = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (rf"data->localData\[\d\]->(\w+)Vars{_INDEX}", r"S$\1$\2\3"),
        (rf"{_INFO}(\w+)Parameter{_INDEX}", r"S$\1_parameter$\2\3"),
        (rf"{_INFO}(\w+)VarsPre{_INDEX}", r"S$\1_pre$\2\3"),
        (r"data->localData\[0\]->timeValue", "S$time$0"),
        (rf"{_INFO}extObjs\[(\d+)\]", r"S$object$\1"),
        (rf"{_INFO}samples\[(\d+)\]", r"S$sample$\1"),
        (rf"{_INFO}lambda\b", "S$lambda$0"),
        (rf"{_INFO}nonlinearSystemData\[\d+\]\.nlsx\[", "aux_x["),
        (r"\b(?:parentJ|j)acobian->(seed|tmp|result)Vars\[(\d+)\]", r"S$jacobian_\1$\2"),
        (_ATTRIBUTE, r"A$\1\4$\2\5$\3\6$\7"),
        (r"\(\(modelica_real \*\)\((A\$[\w$]+)\.data\)\)\[0\]", r"\1"),
        (rf"{_DATA}\s*\.dimension\.numberOfDimensions|omc_useStream\[\w+\]", "0"),
        # Logging and bookkeeping, which are half of the text.
        (rf"if \({_INFO}noThrowAsserts\) \{{[^{{}}]*\{{[^{{}}]*\}}[^{{}}]*\}} else", ""),
        (r"(?:infoStreamPrint\w*|messageClose)\([^;]*\);", ";"),
        (r"threadData->lastEquationSolved = \d+;|const int equationIndexes\[2\] = [^;]*;", ""),
        (rf"{_DATA}\s*\.time_unvarying = 1;", ""),
        (r"\(\(modelica_integer\) (\d+)\)", r"\1"),
        # Each pair of brackets costs the parser a descent through all levels of precedence.
        *[(rf"([-+*/=(,<>?:;{{}}]\s*)\(({_ATOM})\s*\)", r"\1 \2")] * 2,
    )
]
_STRUCTURE = re.compile(r"[{};]")
_BRACE = re.compile(r"[{}]")
_WORD = re.compile(r"[A-Za-z_$][\w$]*")
_NUMBERED = re.compile(rf"(?<![\w$])([SAT]\$[\w$]+|(?:tmp|{PREFIX}_eqFunction_)\d+\b)")
_DECLARED_NAME = re.compile(r"([\w$]+)\s*[(\[=;]")
_TYPEDEF_NAME = re.compile(r"([\w$]+)\s*;$")


class Source:
    """The functions, constants and types that omc generated for one model."""

    def __init__(self, folder: Path, compiler: tuple[str, ...]) -> None:
        self._strings: dict[str, int] = {}
        self._parser = c_parser.CParser()
        self._types = set(_RUNTIME_TYPES.split())
        self._shapes: dict[str, c_ast.Node] = {}
        self.functions: dict[str, str] = {}
        self.declarations: dict[str, str] = {}
        self.typedefs: dict[str, str] = {}
        text = _LITERAL.sub(self._set_aside, _preprocess(folder, compiler))
        for pattern, replacement in _SHORTHAND:
            text = pattern.sub(replacement, text)
        self._split(text)
        self._literals = list(self._strings)

    def string(self, name: str) -> str:
        """Return the text behind a name such as T$3."""
        pieces = re.findall(_ONE_STRING, self._literals[int(name[2:])])
        raw = "".join(piece[1:-1] for piece in pieces).encode("utf-8", "surrogateescape")
        raw = re.sub(rb"\\(.)", lambda m: b"?" if m[1] == b"?" else m[0], raw)
        decoded = codecs.decode(raw, "unicode_escape").encode("latin-1")
        return decoded.decode("utf-8", "replace")

    def parse(self, text: str) -> c_ast.Node:
        """Return the tree of one top-level definition.

        Most equations differ from an earlier one only in their names, and share its parse.
        """
        pieces = _NUMBERED.split(text)
        names = {f"N${i}": name for i, name in enumerate(pieces[1::2])}
        pieces[1::2] = names
        shape = "".join(pieces)
        if shape not in self._shapes:
            self._shapes[shape] = self._parse(shape)
        return _renamed(self._shapes[shape], names)

    def _parse(self, text: str) -> c_ast.Node:
        used = self._types.intersection(_WORD.findall(text))
        prelude = "".join(f"typedef int {name};" for name in used)
        try:
            return self._parser.parse(prelude + text).ext[-1]
        except (c_parser.ParseError, AssertionError, IndexError) as error:
            raise Unknown(f"C that does not parse ({str(error).lstrip(': ')})") from None

    def function(self, name: str) -> c_ast.FuncDef:
        """Return the tree of a function that must exist."""
        if name not in self.functions:
            raise damaged("the C", f"the function {name} is missing")
        node = self.parse(self.functions[name])
        if not isinstance(node, c_ast.FuncDef):
            raise Unknown(f"the definition of {name}")
        return node

    def _set_aside(self, match: re.Match[str]) -> str:
        if match[0][0] == "'":
            return match[0]
        return f"T${self._strings.setdefault(match[0], len(self._strings))}"

    def _split(self, text: str) -> None:
        start = position = 0
        while mark := _STRUCTURE.search(text, position):
            position = mark.end()
            if mark[0] == "{":
                head = text[start : mark.start()].strip()
                position = _after_block(text, position)
                if not head.endswith(")") or "=" in head:
                    continue
                self._add(self.functions, _DECLARED_NAME, text[start:position])
            elif mark[0] == "}":
                raise damaged("the C", "a brace closes nothing")
            elif text[start:position].lstrip().startswith("typedef"):
                self._add(self.typedefs, _TYPEDEF_NAME, text[start:position])
            else:
                self._add(self.declarations, _DECLARED_NAME, text[start:position])
            start = position
        self._types.update(self.typedefs)

    @staticmethod
    def _add(table: dict[str, str], name: re.Pattern[str], text: str) -> None:
        if match := name.search(text):
            table[match[1]] = text


def _renamed(item: Any, names: dict[str, str]) -> Any:
    kind = type(item)
    if kind is c_ast.ID:
        return c_ast.ID(names.get(item.name, item.name))
    if kind is list:
        return [_renamed(part, names) for part in item]
    if kind is str:
        return names.get(item, item)
    if isinstance(item, c_ast.Node):
        # The last two slots are the position and a weak reference.
        return kind(*[_renamed(getattr(item, field), names) for field in kind.__slots__[:-2]])
    return item


def _after_block(text: str, position: int) -> int:
    depth = 1
    for brace in _BRACE.finditer(text, position):
        depth += 1 if brace[0] == "{" else -1
        if depth == 0:
            return brace.end()
    raise damaged("the C", "a brace is never closed")


def _preprocess(folder: Path, compiler: tuple[str, ...]) -> str:
    paths = [folder / f"{PREFIX}_literals.h", folder / f"{PREFIX}_functions.h"]
    paths += sorted(p for p in folder.glob(f"{PREFIX}_*.c") if not _UNUSED_FILES.match(p.name))
    paths.append(folder / f"{PREFIX}.c")
    try:
        parts = [path.read_text("utf-8", "surrogateescape") for path in paths]
    except OSError as error:
        raise damaged("the C", f"{error.filename}: {error.strerror}") from None
    parts[-1] = parts[-1].partition("static int rml_execution_failed")[0]
    text = _MACROS + _DIRECTIVE.sub("", "\n".join(parts))
    command = [*compiler, "-E", "-P", "-undef", "-nostdinc", "-w", "-x", "c", "-"]
    try:
        done = subprocess.run(
            command, input=text.encode("utf-8", "surrogateescape"), capture_output=True, check=False
        )
    except OSError as error:
        raise Error(
            f"Cannot run the C compiler {compiler[0]}: {error.strerror}. See `om2rt doctor`."
        ) from None
    if done.returncode != 0:
        raise damaged("the C", done.stderr.decode("utf-8", "replace").strip()[:300])
    return done.stdout.decode("utf-8", "surrogateescape")
