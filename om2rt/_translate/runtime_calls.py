"""Calls of omc's runtime, spelled as calls of our support library (support/arrays.h).

    real_array_get(_a, 1, _i)   ->   (*(om2rt_real *)om2rt_at1(w, _a, sizeof(om2rt_real), _i))

In a template, `$0` is the first argument, `$2...` lists the third and all after it, and `#2`
counts those. `$T` is the C type of an element. Every argument is evaluated at most once.
"""

import re
from collections.abc import Callable

_Rule = str | Callable[[list[str]], str]

_NUMBERS = ("real", "integer")
_SIMPLE = (*_NUMBERS, "boolean", "string")


def _dims(first: int) -> str:
    return f"#{first}, (om2rt_integer[]){{${first}...}}"


# For arrays of every simple type. `@` stands for its name, such as "real".
_ARRAYS = {
    "alloc_@_array": f"*$0 = om2rt_zeros(w, sizeof($T), {_dims(2)})",
    "simple_alloc_1d_@_array": f"*$0 = om2rt_zeros(w, sizeof($T), {_dims(1)})",
    "simple_alloc_2d_@_array": f"*$0 = om2rt_zeros(w, sizeof($T), {_dims(1)})",
    "@_array_create": f"*$0 = om2rt_view(w, $1, sizeof($T), {_dims(3)})",
    "array_alloc_scalar_@_array": "*$0 = om2rt_vector(w, sizeof($T), #2, ($T[]){$2...})",
    "array_alloc_@_array": "*$0 = om2rt_stack(w, #2, (om2rt_array[]){$2...})",
    "fill_alloc_@_array": f"*$0 = om2rt_fill(om2rt_unset(w, sizeof($T), {_dims(3)}), ($T[]){{$1}})",
    "fill_@_array": "om2rt_fill(*$0, ($T[]){$1})",
    "copy_@_array": "*$1 = om2rt_clone(w, $0)",
    "@_array_alloc_copy": "$1 = om2rt_clone(w, $0)",
    "@_array_copy_data": "om2rt_assign(w, $0, &$1)",
    "put_@_element": "*($T *)om2rt_at_flat(w, *$2, sizeof($T), $1 + 1) = $0",
    "put_@_matrix_element": "*($T *)om2rt_at2(w, *$3, sizeof($T), $1 + 1, $2 + 1) = $0",
    "index_alloc_@_array": "*$2 = om2rt_slice(w, *$0, $1)",
    "simple_index_alloc_@_array1": "*$2 = om2rt_row(w, *$0, $1)",
    "indexed_assign_@_array": "om2rt_assign_slice(w, $0, *$1, $2)",
    "promote_alloc_@_array": "*$2 = om2rt_promote(w, *$0, $1)",
    "promote_scalar_@_array": (
        "*$2 = om2rt_promote(w, om2rt_vector(w, sizeof($T), 1, ($T[]){$0}), $1 - 1)"
    ),
    "transpose_alloc_@_array": "*$1 = om2rt_transpose(w, *$0)",
    "symmetric_@_array": "*$1 = om2rt_symmetric(w, *$0)",
    "data_of_@_array": "($T *)$0.data",
    "data_of_@_c89_array": "($T *)$0.data",
    "data_of_@_f77_array": "($T *)$0.data",
    "convert_alloc_@_array_to_f77": "*$1 = om2rt_to_column_major(w, *$0)",
    "convert_alloc_@_array_from_f77": "*$1 = om2rt_from_column_major(w, *$0)",
}

# For Real and Integer arrays.
_ARITHMETIC = {
    "add_alloc_@_array": "om2rt_@_add(w, $0, $1)",
    "sub_alloc_@_array": "om2rt_@_subtract(w, $0, $1)",
    "mul_alloc_@_array": "om2rt_@_multiply(w, $0, $1)",
    "add_alloc_@_array_scalar": "om2rt_@_shift(w, $0, $1)",
    "sub_alloc_scalar_@_array": "om2rt_@_subtract_from(w, $0, $1)",
    "mul_alloc_@_array_scalar": "om2rt_@_scale(w, $0, $1)",
    "mul_alloc_scalar_@_array": "om2rt_@_scale(w, $1, $0)",
    "usub_alloc_@_array": "*$1 = om2rt_@_scale(w, $0, -1)",
    "mul_@_scalar_product": "om2rt_@_dot(w, $0, $1)",
    "mul_alloc_@_matrix_product_smart": "om2rt_@_matrix_product(w, $0, $1)",
    "cross_alloc_@_array": "*$2 = om2rt_@_cross(w, *$0, *$1)",
    "skew_@_array": "*$1 = om2rt_@_skew(w, *$0)",
    "identity_alloc_@_array": "*$1 = om2rt_@_identity(w, $0)",
    "diagonal_alloc_@_array": "*$1 = om2rt_diagonal(w, *$0)",
    "create_@_array_from_range": "*$0 = om2rt_@_range(w, $1, $2, $3)",
    "fill_@_array_from_range": "om2rt_assign(w, om2rt_@_range(w, $1, $2, $3), $0)",
    "sum_@_array": "om2rt_@_sum($0)",
    "product_@_array": "om2rt_@_product($0)",
    "min_@_array": "om2rt_@_min($0)",
    "max_@_array": "om2rt_@_max($0)",
    "in_range_@": "om2rt_@_between($0, $1, $2)",
    "modelica_@_mod": "om2rt_@_mod($0, $1)",
    "modelica_mod_@": "om2rt_@_mod($0, $1)",
    "modelica_@_to_modelica_string_format": "om2rt_@_formatted(w, $0, $1)",
    "modelica_@_to_modelica_string": "om2rt_@_string(w, $0...)",
}

# These come last, so they replace what the tables above say of the same name.
_SINGLES = {
    # Sizes
    "size_of_dimension_base_array": "om2rt_size(w, $0, $1)",
    "sizes_of_dimensions_base_array": "*$1 = om2rt_sizes(w, *$0)",
    "ndims_base_array": "$0->ndims",
    "base_array_nr_of_elements": "(om2rt_integer)om2rt_count($0)",
    "real_array_nr_of_elements": "(om2rt_integer)om2rt_count($0)",
    # Arrays of records, and of unknown type or size
    "generic_array_create": f"*$1 = om2rt_records(w, $2, $4, {_dims(5)})",
    "generic_array_create_flexible": "*$0 = om2rt_flexible(w, $1)",
    "generic_array_copy_data": "om2rt_assign_records(w, $0, $1, $2)",
    "generic_array_alloc_copy": "*$1 = om2rt_clone_records(w, $0, $2)",
    "alloc_generic_array": f"*$0 = om2rt_zeros(w, $1, {_dims(3)})",
    "simple_array_copy_data": "om2rt_assign(w, $0, $1)",
    "simple_array_alloc_copy": "*$1 = om2rt_clone(w, $0)",
    "omc_alloc_interface.malloc": "om2rt_block(w, $0)",
    "memcpy": "om2rt_copy_bytes($0, $1, $2)",
    "simple_alloc_1d_base_array": "*$0 = om2rt_vector_on_block(w, $1, $2)",
    # Subscripts of slices
    "make_index_array": "(om2rt_integer[]){$1...}",
    "integer_array_make_index_array": "$0.data",
    # Operations of one type
    "div_alloc_real_array": "om2rt_real_divide(w, $0, $1)",
    "div_alloc_real_array_scalar": "om2rt_real_divide_by(w, $0, $1)",
    "div_alloc_scalar_real_array": "om2rt_real_divide_into(w, $0, $1)",
    "division_alloc_real_array_scalar": "om2rt_real_divide_checked(w, $1, $2, $3)",
    "pow_alloc_real_array_scalar": "om2rt_real_raise(w, $0, $1)",
    "and_boolean_array": "*$2 = om2rt_boolean_and(w, *$0, *$1)",
    "or_boolean_array": "*$2 = om2rt_boolean_or(w, *$0, *$1)",
    "not_boolean_array": "*$1 = om2rt_boolean_not(w, $0)",
    "min_boolean_array": "om2rt_boolean_min($0)",
    "max_boolean_array": "om2rt_boolean_max($0)",
    "create_boolean_array_from_range": "*$0 = om2rt_boolean_range(w, $1, $3)",
    "cast_integer_array_to_real": "*$1 = om2rt_integers_to_reals(w, *$0)",
    "cast_real_array_to_integer": "*$1 = om2rt_reals_to_integers(w, *$0)",
    "cast_integer_array_to_integer": "*$1 = *$0",
    "cast_real_array_to_real": "*$1 = *$0",
    # Scalars
    "labs": "om2rt_integer_abs($0)",
    "copysign": "copysign($0, $1)",
    "modelica_div_integer": "om2rt_integer_div($0, $1)",
    "modelica_integer_min": "om2rt_lesser($0, $1)",
    "modelica_integer_max": "om2rt_greater($0, $1)",
    "modelica_real_min": "fmin($0, $1)",
    "modelica_real_max": "fmax($0, $1)",
    "in_range_boolean": "om2rt_integer_between($0, $1, $2)",
    "real_int_pow": "om2rt_whole_power(w, $1, $2)",
    # Strings
    "stringAppend": "om2rt_string_append(w, $0, $1)",
    "stringCompare": "om2rt_string_compare($0, $1)",
    "stringEqual": "om2rt_string_compare($0, $1) == 0",
    "stringLength": "om2rt_string_length($0)",
    "mmc_mk_scon": "om2rt_string_copy(w, $0)",
    "modelica_boolean_to_modelica_string": 'om2rt_padded_string(w, $0 ? "true" : "false", $1, $2)',
    "modelica_string_to_modelica_string": "$0",
    "enum_to_modelica_string": (
        "om2rt_enumeration_string(w, $0, $1, sizeof $1 / sizeof *$1, $2, $3)"
    ),
    **dict.fromkeys(
        ("OpenModelica_uriToFilename", "OpenModelica__uriToFilename"),
        "om2rt_uri_to_filename(w, $0)",
    ),
    # External functions
    "pack_alloc_integer_array": "*$1 = om2rt_pack_integers(w, *$0)",
    "unpack_integer_array": "om2rt_unpack_integers_in_place(*$0)",
    "unpack_copy_integer_array": "om2rt_assign(w, om2rt_unpack_integers(w, *$0), $1)",
    "unpack_string_array": "om2rt_keep_strings(w, *$0, $1)",
    "data_of_integer_array": "(int *)om2rt_pack_integers(w, $0).data",
    "data_of_integer_c89_array": "(int *)$0.data",
    "data_of_integer_f77_array": "(int *)$0.data",
    "data_of_string_array": "om2rt_c_strings($0)",
    "data_of_string_c89_array": "om2rt_c_strings($0)",
    "convert_alloc_integer_array_to_f77": (
        "*$1 = om2rt_pack_integers(w, om2rt_to_column_major(w, *$0))"
    ),
    "convert_alloc_integer_array_from_f77": (
        "*$1 = om2rt_unpack_integers(w, om2rt_from_column_major(w, *$0))"
    ),
    # Boxes
    **dict.fromkeys(("mmc_mk_real", "mmc_mk_rcon"), "om2rt_box_real(w, $0)"),
    **dict.fromkeys(
        ("mmc_mk_integer", "mmc_mk_icon", "mmc_mk_boolean", "mmc_mk_bcon", "MMC_IMMEDIATE"),
        "(om2rt_box)(intptr_t)$0",
    ),
    "MMC_TAGFIXNUM": "$0",
    "mmc_mk_string": "(om2rt_box)$0",
    "mmc_mk_modelica_array": "om2rt_box_array(w, $0)",
    "mmc_unbox_real": "*(const om2rt_real *)$0",
    "mmc_unbox_integer": "(om2rt_integer)(intptr_t)$0",
    "mmc_unbox_boolean": "(om2rt_boolean)(intptr_t)$0",
    "mmc_unbox_string": "(om2rt_string)$0",
    "mmc_unbox_array": "*(const om2rt_array *)$0",
    "MMC_UNTAGPTR": "(om2rt_box *)$0",
    "MMC_OFFSET": "(om2rt_box *)$0 + $1",
    "MMC_FETCH": "*(om2rt_box *)$0",
}


def _address(array: str, size: str, subscripts: list[str]) -> str:
    listed = ", ".join(subscripts)
    if len(subscripts) <= 2:
        return f"om2rt_at{len(subscripts)}(w, {array}, {size}, {listed})"
    return f"om2rt_at(w, {array}, {size}, {len(subscripts)}, (om2rt_integer[]){{{listed}}})"


def _getters(kind: str) -> dict[str, _Rule]:
    """The elements of an array as lvalues. Those without "array" in their name count from 0."""
    size = f"sizeof(om2rt_{kind})"
    element = "*om2rt_string_element({})" if kind == "string" else f"*(om2rt_{kind} *){{}}"

    def from_one(arguments: list[str]) -> str:
        return element.format(_address(arguments[0], size, arguments[2:]))

    def from_zero(arguments: list[str]) -> str:
        return element.format(_address(arguments[0], size, [f"{i} + 1" for i in arguments[1:]]))

    return {
        **{f"{kind}_array_get{rank}": from_one for rank in ("", "1", "2")},
        **{f"{kind}_get_{rank}D": from_zero for rank in range(2, 7)},
        f"{kind}_get": element.format(f"om2rt_at_flat(w, $0, {size}, $1 + 1)"),
    }


def _get_record(arguments: list[str]) -> str:
    array, size, *subscripts = arguments
    return _address(f"*{array}", size, subscripts)


def _set_record(arguments: list[str]) -> str:
    array, value, copy, *rest = arguments
    return f"{copy}(w, {value}, {_get_record([array, *rest])})"


def _cat(arguments: list[str]) -> str:
    dimension, result, _, *parts = arguments
    listed = ", ".join(f"*{part}" for part in parts)
    return f"*{result} = om2rt_cat(w, {dimension}, {len(parts)}, (om2rt_array[]){{{listed}}})"


def _index_spec(arguments: list[str]) -> str:
    spec, count, *rest = arguments
    listed = ", ".join(
        f"om2rt_subscript_of({', '.join(rest[at : at + 3])})" for at in range(0, len(rest), 3)
    )
    return f"om2rt_set_subscripts(w, {spec}, {count}, (om2rt_subscript[]){{{listed}}})"


def _box_row(arguments: list[str]) -> str:
    """A record or a closure. Nothing reads omc's tag, or its description of a record."""
    fields = [
        "NULL" if re.fullmatch(r"[(&\s]*\w+__desc\)*", field) else f"(om2rt_box){field}"
        for field in arguments[1:]
    ]
    return f"om2rt_box_row(w, {len(arguments)}, (om2rt_box[]){{{', '.join(['NULL', *fields])}}})"


def _for_each(kinds: tuple[str, ...], table: dict[str, str]) -> dict[str, _Rule]:
    return {
        name.replace("@", kind): template.replace("@", kind).replace("$T", f"om2rt_{kind}")
        for kind in kinds
        for name, template in table.items()
    }


_RULES: dict[str, _Rule] = {
    **_for_each(_SIMPLE, _ARRAYS),
    **_for_each(_NUMBERS, _ARITHMETIC),
    **{name: rule for kind in _SIMPLE for name, rule in _getters(kind).items()},
    **{f"cat_alloc_{kind}_array": _cat for kind in _SIMPLE},
    **{f"generic_array_get{rank}": _get_record for rank in ("", "1", "2")},
    "generic_array_set": _set_record,
    "create_index_spec": _index_spec,
    "mmc_mk_box": lambda arguments: _box_row(arguments[1:]),
    **_SINGLES,
}


def _rule(name: str) -> _Rule | None:
    if name in _RULES:
        return _RULES[name]
    if re.fullmatch(r"mmc_mk_box\d+", name):
        return _box_row
    # omc writes these for arrays of records too, though its own runtime lacks them.
    found = re.fullmatch(r"(index|cat|transpose)_alloc_\w+_array", name)
    return _RULES[f"{found[1]}_alloc_real_array"] if found else None


def knows(name: str) -> bool:
    """Whether `spell` can write a call of this function or macro."""
    return _rule(name) is not None


def spell(name: str, arguments: list[str]) -> str | None:
    """Our C for a call, safe to use as an operand like its arguments, or None if it is unknown."""
    rule = _rule(name)
    if rule is None:
        return None

    def fill(field: re.Match[str]) -> str:
        at = int(field[2])
        if field[1] == "#":
            return str(len(arguments) - at)
        return ", ".join(arguments[at:]) if field[3] else arguments[at]

    text = rule(arguments) if callable(rule) else re.sub(r"([$#])(\d)(\.\.\.)?", fill, rule)
    return f"({text})"
