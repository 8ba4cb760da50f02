"""Lowers omc's C types and constants."""

from __future__ import annotations

from pycparser import c_ast

from om2rt._translate.c_source import Source
from om2rt._translate.refusal import Unknown
from om2rt._translate.tree import Type

_BASES = {
    "modelica_real": "real",
    "double": "real",
    "modelica_integer": "integer",
    "_index_t": "integer",
    "size_t": "integer",
    "long": "integer",
    "unsigned long": "integer",
    "modelica_boolean": "boolean",
    "modelica_string": "string",
    "modelica_string_const": "string",
    "modelica_complex": "object",
    "modelica_metatype": "box",
    "modelica_fnptr": "box",
    "real_array": "array",
    "integer_array": "array",
    "boolean_array": "array",
    "string_array": "array",
    "base_array_t": "array",
    "index_spec_t": "subscripts",
    "threadData_t": "work",
    "int": "int",
    "char": "char",
    "void": "void",
}


class Types:
    """The types of one model, and the fields of the records among them."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._known = {name: Type(base) for name, base in _BASES.items()}
        # In an order in which C can define them.
        self.records: dict[str, dict[str, Type]] = {}

    def lower(self, node: c_ast.Node) -> Type:
        """Return the type of a declarator or a type name."""
        if isinstance(node, c_ast.Typename | c_ast.Decl | c_ast.TypeDecl | c_ast.Typedef):
            return self.lower(node.type)
        if isinstance(node, c_ast.IdentifierType):
            return self._named(" ".join(node.names))
        if isinstance(node, c_ast.PtrDecl):
            inner = self.lower(node.type)
            return Type(inner.base, inner.pointers + 1, signature=inner.signature)
        if isinstance(node, c_ast.ArrayDecl):
            inner = self.lower(node.type)
            return Type(inner.base, inner.pointers, integer(node.dim) if node.dim else 0)
        if isinstance(node, c_ast.FuncDecl):
            parameters = node.args.params if node.args else []
            return Type("function", signature=tuple(map(self.lower, [node.type, *parameters])))
        raise Unknown(f"a type of the kind {type(node).__name__}")

    def _named(self, name: str) -> Type:
        if name not in self._known:
            if name not in self._source.typedefs:
                raise Unknown(f"the type {name}")
            # The name is declared again here, which pycparser allows for a typedef.
            definition = self._source.parse(self._source.typedefs[name]).type
            if isinstance(definition.type, c_ast.Struct):
                fields = {field.name: self.lower(field) for field in definition.type.decls or []}
                self.records["record_" + name] = fields
                self._known[name] = Type("record_" + name)
            else:
                self._known[name] = self.lower(definition)
        return self._known[name]


def named_type(node: c_ast.Node) -> str:
    """Return the name at the heart of a declarator, such as DATA for `DATA *data`."""
    while not isinstance(node, c_ast.IdentifierType):
        if not hasattr(node, "type"):
            return ""
        node = node.type
    return " ".join(node.names)


def number(node: c_ast.Constant) -> int | float:
    """Return the value of a numeric constant."""
    if node.type in ("double", "float", "long double"):
        return float(node.value.rstrip("fFlL"))
    value = int(node.value.rstrip("uUlL"), 0)
    return value if value < 2**63 else float(value)


def integer(node: c_ast.Node) -> int:
    """Return the value of an integer constant, which may have a cast or a sign."""
    if isinstance(node, c_ast.Cast):
        return integer(node.expr)
    if isinstance(node, c_ast.UnaryOp) and node.op == "-":
        return -integer(node.expr)
    if isinstance(node, c_ast.Constant) and node.type != "char":
        return int(number(node))
    raise Unknown("an index that is not a constant")
