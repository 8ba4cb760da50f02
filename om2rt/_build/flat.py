"""The declarations in the flat model that omc's `instantiateModel` prints."""

from __future__ import annotations

import re
from dataclasses import dataclass

from om2rt._build.syntax import CLASS_NAME, IDENTIFIER

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_PART = rf"({IDENTIFIER})(?:\[((?:[^\]']|{IDENTIFIER})*+)\])?"
_DECLARATION = re.compile(
    r"\s*((?:(?:protected|final|parameter|constant|discrete|input|output|flow|stream) )*)"
    rf"(enumeration\((?:{IDENTIFIER}|, )*+\)|{CLASS_NAME}) "
    rf"""((?:{IDENTIFIER}|\.|\[(?:[^\]']|{IDENTIFIER})*+\])++)"""
    rf"""((?:[^;"']++|{_STRING}|{IDENTIFIER})*+);""",
    re.DOTALL,
)
_PIECE = re.compile(rf"""{_STRING}|{IDENTIFIER}|[^"'()\[\]{{}},]+|.""", re.DOTALL)

Path = tuple[str, ...]
Index = tuple[str, ...]


def split_reference(name: str) -> list[tuple[str, Index]] | None:
    """Split `a[1].b[2,3]` into identifiers with their subscripts. None if it is malformed."""
    if not re.fullmatch(rf"{_PART}(?:\.{_PART})*+", name):
        return None
    return [
        (identifier, tuple(part.strip() for part in inside.split(",")) if inside else ())
        for identifier, inside in re.findall(_PART, name)
    ]


@dataclass(frozen=True)
class Declaration:
    """One scalar."""

    name: str
    type: str  # "Real", "enumeration(a, b)" and so on
    is_parameter: bool  # or a constant
    _rest: str  # attributes, binding and description
    is_protected: bool = False

    @property
    def literals(self) -> list[str]:
        """Return an enumeration's literals. Other types have none."""
        inside = self.type.removeprefix("enumeration(")
        return re.findall(IDENTIFIER, inside) if inside != self.type else []

    def _split(self) -> tuple[list[str], str]:
        attributes, binding, depth = [""], "", 0
        in_attributes = self._rest.startswith("(")
        for piece in _PIECE.findall(self._rest):
            depth += (piece in "([{") - (piece in ")]}")
            if in_attributes:
                in_attributes = depth > 0
                if depth == 1 and piece == ",":
                    attributes.append("")
                elif depth > 0:
                    attributes[-1] += piece
            elif piece[0] != '"' or depth or _awaits_operand(binding):
                binding += piece
        return [a.removeprefix("(").strip() for a in attributes], binding.strip(" =")

    def attribute(self, name: str) -> str:
        """Return the expression of an attribute, or ""."""
        pairs = (text.removeprefix("final ").partition(" = ") for text in self._split()[0])
        return next((value for key, _, value in pairs if key == name), "")

    @property
    def binding(self) -> str:
        return self._split()[1]


def _awaits_operand(expression: str) -> bool:
    """Tell a string in an expression from the description that follows the expression."""
    return bool(re.search(r"(?:[=+<>]|\b(?:if|then|else|and|or|not))\s*$", expression))


def read_declarations(text: str) -> dict[Path, list[tuple[list[Index], Declaration]]]:
    """Return the scalars by their names without subscripts, each with its subscripts."""
    found: dict[Path, list[tuple[list[Index], Declaration]]] = {}
    starts = list(re.finditer(rf"^class {CLASS_NAME}(?: {_STRING})?$", text, re.M | re.S))
    position = starts[-1].end() if starts else len(text)
    while match := _DECLARATION.match(text, position):
        position = match.end()
        prefixes, type_name, name, rest = match.groups()
        if type_name in ("end", "equation", "algorithm", "initial"):
            break
        parts = split_reference(name) or []
        is_parameter = "parameter" in prefixes or "constant" in prefixes
        declaration = Declaration(name, type_name, is_parameter, rest, "protected" in prefixes)
        found.setdefault(tuple(identifier for identifier, _ in parts), []).append(
            ([index for _, index in parts], declaration)
        )
    return found
