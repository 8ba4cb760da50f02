"""The calls of omc's runtime that the executor can do itself, on arrays of known shape."""

from __future__ import annotations

import functools
import itertools
import math
import re
from collections.abc import Callable, Sequence

from om2rt._translate.execute import Executor, as_array, as_cell, as_int, as_node, as_text
from om2rt._translate.graph import HOLE, Node
from om2rt._translate.values import Array, Opaque, Pointer, Text, Token, Value

_TYPE = re.compile("real|integer|boolean|string")
_LARGEST = 4096  # elements in an array that is worth taking apart


class Runtime:
    """One call. The method for `add_alloc_real_array` is `add_alloc_T_array`."""

    def __init__(self, executor: Executor, name: str, arguments: list[Value]) -> None:
        self._executor = executor
        self._g = executor.g
        self._memory = executor.memory
        self._name = name
        self._arguments = arguments
        found = _TYPE.search(name)
        self._type = found[0] if found else ""

    def result(self) -> Value:
        """Do the call."""
        executor, name = self._executor, self._name
        if re.fullmatch(r"[a-z]+_(array_get\d?|get(_\dD)?)", name) and self._type:
            return executor.element(*executor.subscripted(name, self._arguments))
        method = getattr(self, name, None) or getattr(self, _TYPE.sub("T", name, count=1), None)
        if method is None:
            raise Opaque
        value: Value = method(*self._arguments)
        return value

    def _make(self, dims: Sequence[int], values: list[Node], type_: str = "") -> Array:
        self._executor.fuel -= len(values) // 4
        return self._memory.array(type_ or self._type, tuple(dims), values)

    def _filled(self, dims: Sequence[Value], value: Node) -> Array:
        sizes = [as_int(size) for size in dims]
        if min(sizes) < 0 or math.prod(sizes) > _LARGEST:
            raise Opaque
        return self._make(sizes, [value] * math.prod(sizes))

    def _set(self, target: Value, array: Array) -> None:
        self._memory.write(as_cell(target), array)

    def _values(self, array: Value) -> list[Node]:
        return self._memory.elements(as_array(array))

    def _scalar(self, value: Value) -> Node:
        return self._g.convert(as_node(value), self._type)

    def _map(self, array: Value, function: Callable[[Node], Node]) -> Array:
        return self._make(as_array(array).dims, [*map(function, self._values(array))])

    def _zip(self, a: Value, b: Value, function: Callable[[Node, Node], Node]) -> Array:
        if as_array(a).dims != as_array(b).dims:
            raise Opaque
        return self._make(as_array(a).dims, [*map(function, self._values(a), self._values(b))])

    # Making and copying

    def alloc_T_array(self, target: Value, _: Value, *dims: Value) -> None:
        self._set(target, self._filled(dims, self._g.blank(self._type)))

    def simple_alloc_1d_T_array(self, target: Value, size: Value) -> None:
        self.alloc_T_array(target, None, size)

    def fill_alloc_T_array(self, target: Value, value: Value, _: Value, *dims: Value) -> None:
        self._set(target, self._filled(dims, as_node(value)))

    def T_array_create(self, target: Value, first: Value, _: Value, *dims: Value) -> None:
        sizes = tuple(map(as_int, dims))
        cells = first.cells if isinstance(first, Pointer) else []
        if len(cells) < math.prod(sizes):
            raise Opaque
        self._set(target, Array(self._type, sizes, cells[: math.prod(sizes)]))

    def generic_array_create_flexible(self, target: Value, rank: Value) -> None:
        self._set(target, Array("", (0,) * as_int(rank), [], flexible=True))

    def array_alloc_scalar_T_array(self, target: Value, _: Value, *values: Value) -> None:
        self._set(target, self._make([len(values)], [*map(as_node, values)]))

    def array_alloc_T_array(self, target: Value, _: Value, *rows: Value) -> None:
        if len({as_array(row).dims for row in rows}) != 1:
            raise Opaque
        values = [value for row in rows for value in self._values(row)]
        self._set(target, self._make([len(rows), *as_array(rows[0]).dims], values))

    def copy_T_array(self, source: Value, target: Value) -> None:
        self._set(target, self._map(source, lambda value: value))

    T_array_alloc_copy = copy_T_array

    def T_array_copy_data(self, source: Value, target: Value) -> None:
        old, new = self._memory.read(as_cell(target)), as_array(source)
        if old is None or (as_array(old).flexible and as_array(old).dims != new.dims):
            copy = self._map(new, lambda value: value)
            copy.flexible = old is not None
            return self._set(target, copy)
        if as_array(old).dims != new.dims:
            raise Opaque
        for cell, value in zip(as_array(old).cells, self._values(new), strict=True):
            self._memory.write(cell, value)

    def cast_integer_array_to_real(self, source: Value, target: Value) -> None:
        self._set(target, self._make(as_array(source).dims, self._values(source), "real"))

    def create_integer_array_from_range(self, target: Value, *bounds: Value) -> None:
        first, step, last = map(as_int, bounds)
        if step == 0 or (last - first) // step > _LARGEST:
            raise Opaque
        values = [*map(self._g.const, range(first, last + (1 if step > 0 else -1), step))]
        self._set(target, self._make([len(values)], values))

    def identity_alloc_T_array(self, size: Value, target: Value) -> None:
        array = self._filled([size, size], self._g.blank(self._type))
        for cell in array.cells[:: as_int(size) + 1]:
            cell.value = self._g.const(1, self._type)
        self._set(target, array)

    # Shapes

    def size_of_dimension_base_array(self, array: Value, dimension: Value) -> Value:
        dims = as_array(array).dims
        if not 0 < as_int(dimension) <= len(dims):
            raise Opaque
        return self._g.const(dims[as_int(dimension) - 1])

    def promote_alloc_T_array(self, source: Value, more: Value, target: Value) -> None:
        dims = as_array(source).dims + (1,) * as_int(more)
        self._set(target, self._make(dims, self._values(source)))

    def transpose_alloc_T_array(self, source: Value, target: Value) -> None:
        dims, values = as_array(source).dims, self._values(source)
        if len(dims) != 2:
            raise Opaque
        columns = [value for j in range(dims[1]) for value in values[j :: dims[1]]]
        self._set(target, self._make(dims[::-1], columns))

    def cat_alloc_T_array(self, dimension: Value, target: Value, _: Value, *parts: Value) -> None:
        at, shapes = as_int(dimension) - 1, [as_array(part).dims for part in parts]
        if len({(len(s), s[:at], s[at + 1 :]) for s in shapes}) != 1 or at >= len(shapes[0]):
            raise Opaque
        pieces = [(self._values(p), math.prod(s[at:])) for p, s in zip(parts, shapes, strict=True)]
        outer = range(math.prod(shapes[0][:at]))
        values = [v for i in outer for part, n in pieces for v in part[i * n : (i + 1) * n]]
        dims = [*shapes[0][:at], sum(shape[at] for shape in shapes), *shapes[0][at + 1 :]]
        self._set(target, self._make(dims, values))

    def make_index_array(self, _: Value, *subscripts: Value) -> Value:
        return Token([as_int(subscript) for subscript in subscripts])

    def integer_array_make_index_array(self, array: Value) -> Value:
        return self.make_index_array(None, *self._values(array))

    def create_index_spec(self, target: Value, _: Value, *triples: Value) -> None:
        contents = [part.content if isinstance(part, Token) else None for part in triples]
        spec = list(zip(contents[1::3], contents[2::3], strict=True))
        self._memory.write(as_cell(target), Token(spec))

    def _sliced(self, array: Array, spec: Value) -> tuple[list[int], list[int]]:
        """Return the shape of a slice, and the positions of its elements."""
        token = self._memory.read(as_cell(spec))
        parts = token.content if isinstance(token, Token) else None
        if not isinstance(parts, list) or len(parts) != len(array.dims):
            raise Opaque
        dims, offsets = [], []
        for at, ((chosen, kind), size) in enumerate(zip(parts, array.dims, strict=True)):
            chosen = range(1, size + 1) if kind == "'W'" else chosen
            if chosen is None or not all(0 < subscript <= size for subscript in chosen):
                raise Opaque
            dims += [] if kind == "'S'" else [len(chosen)]
            offsets.append([(i - 1) * math.prod(array.dims[at + 1 :]) for i in chosen])
        return dims, [*map(sum, itertools.product(*offsets))]

    def index_alloc_T_array(self, source: Value, spec: Value, target: Value) -> None:
        array = as_array(source)
        dims, positions = self._sliced(array, spec)
        if not dims:
            raise Opaque
        values = [self._memory.scalar(array.cells[position]) for position in positions]
        self._set(target, self._make(dims, values))

    def indexed_assign_T_array(self, source: Value, target: Value, spec: Value) -> None:
        array, values = as_array(target), self._values(source)
        positions = self._sliced(array, spec)[1]
        if len(positions) != len(values):
            raise Opaque
        for position, value in zip(positions, values, strict=True):
            self._memory.write(array.cells[position], value)

    # Arithmetic

    def add_alloc_T_array(self, a: Value, b: Value) -> Value:
        return self._zip(a, b, self._g.add)

    def sub_alloc_T_array(self, a: Value, b: Value) -> Value:
        return self._zip(a, b, self._g.sub)

    def mul_alloc_T_array(self, a: Value, b: Value) -> Value:
        return self._zip(a, b, self._g.mul)

    def mul_alloc_T_array_scalar(self, array: Value, factor: Value) -> Value:
        return self._map(array, lambda value: self._g.mul(value, self._scalar(factor)))

    def mul_alloc_scalar_T_array(self, factor: Value, array: Value) -> Value:
        return self.mul_alloc_T_array_scalar(array, factor)

    def div_alloc_real_array_scalar(self, array: Value, divisor: Value) -> Value:
        return self._map(array, lambda value: self._g.div(value, self._scalar(divisor)))

    def division_alloc_real_array_scalar(self, _: Value, a: Value, b: Value, name: Value) -> Value:
        text = as_text(name)
        message = Text("division by zero; the divisor is " + text.format, text.values)
        self._executor.check(self._g.compare("==", self._scalar(b), self._g.zero), message)
        return self.div_alloc_real_array_scalar(a, b)

    def usub_alloc_T_array(self, array: Value, target: Value) -> None:
        self._set(target, self._map(array, self._g.neg))

    def _dot(self, a: list[Node], b: list[Node]) -> Node:
        if len(a) != len(b):
            raise Opaque
        return self._g.total(map(self._g.mul, a, b), self._type)

    def mul_T_scalar_product(self, a: Value, b: Value) -> Value:
        return self._dot(self._values(a), self._values(b))

    def mul_alloc_T_matrix_product_smart(self, a: Value, b: Value) -> Value:
        first, second = as_array(a).dims, as_array(b).dims
        inner, count = first[-1], math.prod(second[1:])
        self._executor.fuel -= math.prod(first) * count // 4
        if not inner or len(first) + len(second) not in (3, 4) or self._executor.fuel < 0:
            raise Opaque
        left, right = self._values(a), self._values(b)
        rows = [left[at : at + inner] for at in range(0, len(left), inner)]
        values = [self._dot(row, right[j::count]) for row in rows for j in range(count)]
        return self._make(first[:-1] + second[1:], values)

    def sum_T_array(self, array: Value) -> Value:
        return self._g.total(self._values(array), self._type)

    def _extreme(self, name: str, values: Sequence[Value]) -> Node:
        def either(a: Node, b: Node) -> Node:
            if self._type == "real":
                return self._g.maths(name, a, b)
            return self._g.select(self._g.compare(">" if name == "fmax" else "<", a, b), a, b)

        if not values:
            raise Opaque
        return functools.reduce(either, map(self._scalar, values))

    def max_T_array(self, array: Value) -> Value:
        return self._extreme("fmax", self._values(array))

    def min_T_array(self, array: Value) -> Value:
        return self._extreme("fmin", self._values(array))

    # Scalars

    def modelica_T_max(self, *values: Value) -> Value:
        return self._extreme("fmax", values)

    def modelica_T_min(self, *values: Value) -> Value:
        return self._extreme("fmin", values)

    def in_range_integer(self, value: Value, a: Value, b: Value) -> Value:
        low, high = sorted((as_int(a), as_int(b)))
        return self._g.const(low <= as_int(value) <= high)

    def modelica_div_integer(self, a: Value, b: Value) -> Value:
        return self._executor.quotient(self._scalar(a), self._scalar(b))

    def modelica_T_mod(self, left: Value, right: Value) -> Value:
        g, a, b = self._g, self._scalar(left), self._scalar(right)
        if self._type == "real":
            return g.sub(a, g.mul(g.maths("floor", g.div(a, b)), b))
        if a.op == b.op == "const" and b.value:
            return g.const(a.value % b.value)
        return g.text(f"om2rt_integer_mod({HOLE}, {HOLE})", "integer", a, b)

    modelica_mod_T = modelica_T_mod

    def real_int_pow(self, _: Value, base: Value, exponent: Value) -> Value:
        g, x, n = self._g, self._scalar(base), as_node(exponent)
        power = g.maths("pow", x, g.convert(n, "real"))
        undefined = g.and_(g.compare("<", n, g.blank(n.type)), g.compare("==", x, g.zero))
        self._executor.check(undefined, Text("zero has no negative power", ()), power)
        return power

    # Strings, which are kept as formats until a message needs them

    def stringAppend(self, a: Value, b: Value) -> Value:
        if isinstance(a, Node) and isinstance(b, Node) and a.op == b.op == "const":
            return self._g.const(f"{a.value}{b.value}")
        first, second = as_text(a), as_text(b)
        return Text(first.format + second.format, first.values + second.values)

    def stringEqual(self, a: Value, b: Value) -> Value:
        return self._g.compare("==", as_node(self.stringCompare(a, b)), self._g.const(0))

    def stringCompare(self, left: Value, right: Value) -> Value:
        a, b = as_node(left), as_node(right)
        if a.op == b.op == "const":
            return self._g.const((a.value > b.value) - (a.value < b.value))
        return self._g.text(f"om2rt_string_compare({HOLE}, {HOLE})", "integer", a, b)

    def _converted(self, value: Node, conversion: str, length: Value, left: Value) -> Text:
        width = as_int(length)
        if not 0 <= width < 1000:
            raise Opaque
        return Text(f"%{'-' * bool(as_int(left) and width)}{width or ''}{conversion}", (value,))

    def modelica_real_to_modelica_string(self, value: Value, digits: Value, *rest: Value) -> Value:
        return self._converted(self._scalar(value), f".{max(as_int(digits), 0)}g", *rest)

    def modelica_integer_to_modelica_string(self, value: Value, *rest: Value) -> Value:
        return self._converted(self._scalar(value), "lld", *rest)

    def modelica_boolean_to_modelica_string(self, value: Value, *rest: Value) -> Value:
        g = self._g
        word = g.select(self._scalar(value), g.const("true"), g.const("false"))
        return self._converted(word, "s", *rest)

    def modelica_T_to_modelica_string_format(self, value: Value, form: Value) -> Value:
        given = as_node(form).value
        if given == "d" and self._type == "integer":
            return Text("%lld", (self._scalar(value),))
        if not isinstance(given, str) or not re.fullmatch(r"-?\d?\d?(\.\d\d?)?[efg]", given):
            raise Opaque
        return Text("%" + given, (self._g.convert(as_node(value), "real"),))
