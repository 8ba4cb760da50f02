"""Runs calls of omc's runtime, as om2rt spells them, in a C program under the sanitizers."""

import json
import subprocess
from pathlib import Path

import numpy as np

from om2rt._translate.runtime_calls import spell

WRAPPERS = Path(__file__).parents[2] / "wrappers"
KINDS = {"f": "real", "i": "integer", "b": "boolean", "U": "string"}

FRAME = r"""
#include <stdio.h>
#include <stdlib.h>

#include "support/ModelicaUtilities.h"
#include "support/arrays.h"
#include "support/utilities.h"

static void show_real(double x) { printf("%.17g", x); }
static void show_integer(om2rt_integer x) { printf("%lld", (long long)x); }
static void show_boolean(int x) { printf(x ? "true" : "false"); }
static void show_string(const char *text) {
  putchar('"');
  for (; *text; text++) printf(*text == '"' || *text == '\n' ? "\\u%04x" : "%c", *text);
  putchar('"');
}

#define SHOW_ARRAY(kind)                                                          \
  static void show_##kind##_array(om2rt_array a) {                                \
    printf("{\"shape\": [");                                                      \
    for (int d = 0; d < a.ndims; d++) printf("%s%d", d ? ", " : "", a.dims[d]);   \
    printf("], \"elements\": [");                                                 \
    for (size_t i = 0; i < om2rt_count(a); i++) {                                 \
      if (i) printf(", ");                                                        \
      show_##kind(((om2rt_##kind *)a.data)[i]);                                   \
    }                                                                             \
    printf("]}");                                                                 \
  }
SHOW_ARRAY(real) SHOW_ARRAY(integer) SHOW_ARRAY(boolean) SHOW_ARRAY(string)

typedef struct track { om2rt_integer number; om2rt_array points; } track;
static void track_construct(om2rt_work *w, void *record) {
  *(track *)record = (track){7, om2rt_zeros(w, 8, 1, (om2rt_integer[]){2})};
}
static void track_copy(om2rt_work *w, void *source, void *target) {
  ((track *)target)->number = ((track *)source)->number;
  om2rt_assign(w, ((track *)source)->points, &((track *)target)->points);
}

static om2rt_array a, b, c, r;
static om2rt_index_spec spec;
CASES

int main(void) {
  static unsigned char arena[1 << 14] __attribute__((aligned(16)));
  for (volatile size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    static om2rt_report report;
    static om2rt_work w;
    jmp_buf jump;
    report = (om2rt_report){0};
    w = (om2rt_work){.report = &report, .jump = &jump, .equation = -1, .phase = OM2RT_STEPPING,
                     .arena = arena, .arena_size = sizeof arena};
    a = b = c = r = (om2rt_array){0};
    ASAN_UNPOISON_MEMORY_REGION(arena, sizeof arena);
    memset(arena, 0xA5, sizeof arena);
    if (!setjmp(jump)) {
      cases[i](&w);
    } else {
      printf("{\"error\": ");
      show_string(report.message);
      printf("}");
    }
    printf("\n");
  }
}
"""


def literal(value):
    """Return a Python scalar as C, or C as it is."""
    if isinstance(value, np.str_):
        return json.dumps(str(value))
    return str(int(value) if isinstance(value, bool | np.bool_) else value)


def call(name, *arguments):
    """Return our C for a call of omc's runtime."""
    return spell(name, [f"({literal(argument)})" for argument in arguments])


def kind_of(values):
    return KINDS[np.asarray(values).dtype.kind]


def define(**arrays):
    """Return statements that make C variables views of constants."""
    text = ""
    for name, given in arrays.items():
        values = np.asarray(given)
        kind, items = kind_of(values), ", ".join(map(literal, values.flat))
        text += f"static om2rt_{kind} {name}_data[] = {{{items or 0}}};"
        text += call(f"{kind}_array_create", f"&{name}", f"{name}_data", values.ndim, *values.shape)
        text += ";"
    return text


def shown(expression, like):
    """Return a statement that prints an expression with the type of `like`."""
    return f"show_{kind_of(like)}{'_array' if np.ndim(like) else ''}({expression});"


def run(bodies, folder):
    """Run each piece of C, and return what it printed: a value, or {"error": message}."""
    cases = [f"static void case_{i}(om2rt_work *w) {{ {body} }}" for i, body in enumerate(bodies)]
    names = ", ".join(f"case_{i}" for i in range(len(bodies)))
    cases.append(f"static void (*const cases[])(om2rt_work *) = {{{names}}};")
    (folder / "cases.c").write_text(FRAME.replace("CASES", "\n".join(cases)))
    support = WRAPPERS / "support"
    sources = [*support.glob("array*.c"), *(support / f"{n}.c" for n in ("strings", "utilities"))]
    command = ["cc", "-std=gnu99", "-Wall", "-Werror", "-Wno-unused", "-fno-sanitize-recover=all"]
    command += ["-fsanitize=address,undefined,float-cast-overflow"]
    command += ["-include", Path(__file__).with_name("array_harness.h")]
    command += [f"-I{WRAPPERS}", f"-I{WRAPPERS}/include", *sources, support / "report.c"]
    for step in ([*command, "cases.c", "-lm", "-o", "cases"], ["./cases"]):
        done = subprocess.run(step, cwd=folder, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr[:4000]
    return [_value(json.loads(line)) for line in done.stdout.splitlines()]


def _value(printed):
    if isinstance(printed, dict) and "shape" in printed:
        return np.array(printed["elements"]).reshape(printed["shape"])
    return printed
