"""A module's C header, through which a program that links the module finds its variables."""

from __future__ import annotations

from om2rt._description import Description, Variable
from om2rt._translate.spelling import c_string

FILE_NAME = "places.h"

_TYPES = {"Enumeration": "INTEGER"}
_FRAME = """\
/* Written by om2rt: where the module's inputs, outputs, states and tunable parameters are. */
#ifndef OM2RT_PLACES_H
#define OM2RT_PLACES_H

#include <string.h>

#include "om2rt/instance.h"

/* The place of the variable with this Modelica name, or NULL. Look it up once, before the steps. */
static inline const om2rt_place *om2rt_place_of(const char *name) {
  static const struct {
    const char *name;
    om2rt_place place;
  } rows[] = {
ROWS      {NULL, {0, OM2RT_REAL, OM2RT_STAGE_HELD, 0, 0}}};
  for (size_t i = 0; rows[i].name; i++)
    if (!strcmp(rows[i].name, name)) return &rows[i].place;
  return NULL;
}

#endif
"""


def header(description: Description) -> str:
    """Return the header's text."""
    listed = (v for v in description.variables if v.output or v.settable == "always")
    return _FRAME.replace("ROWS", "".join(map(_row, listed)))


def _row(variable: Variable) -> str:
    storage = variable._storage
    fields = (
        storage.state if storage.stage == "state" else storage.offset,
        f"OM2RT_{_TYPES.get(variable.type, variable.type.upper())}",
        f"OM2RT_STAGE_{storage.stage.upper()}",
        int(variable.negated),
        int(variable.kind == "parameter"),
    )
    return f"      {{{c_string(variable.name)}, {{{', '.join(map(str, fields))}}}}},\n"
