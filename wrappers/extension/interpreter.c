/* Runs the bytecode of formulas. */
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "extension.h"

static double sign(double value) { return isnan(value) ? value : (value > 0) - (value < 0); }

/* om2rt/_extension/graph.py has the same list. */
static double (*const functions[])(double) = {sin,  cos,  tan,  asin, acos, atan,  sinh, cosh,
                                              tanh, fabs, sign, sqrt, exp,  log10, log,  floor};

void om2rt_extension_note(om2rt_report *report, bool is_warning, double t, const char *text) {
  if (report->note_count >= OM2RT_NOTE_COUNT) {
    report->notes_lost++;
    return;
  }
  om2rt_note *note = &report->notes[report->note_count++];
  note->is_warning = is_warning;
  snprintf(note->text, sizeof note->text, "At t = %.9g s: %s", t, text);
}

static om2rt_status refuse(const extension_work *w, double t, const char *subject, double value) {
  snprintf(w->report->message, OM2RT_MESSAGE_SIZE,
           "At t = %.9g s, %.500s is %s. Look for a division by zero, or for a root or a logarithm "
           "of a negative number.",
           t, subject, isnan(value) ? "not a number" : "infinite");
  return OM2RT_RETRY;
}

/* Returns NULL if the code names no table. */
static const om2rt_lookup *decode(const om2rt_extension *e, double code, int *way) {
  if (!(code >= 0 && code < 1024.0 * (double)(e->table_counts[0] + e->table_counts[1])))
    return NULL;
  const size_t bits = (size_t)code;
  way[OM2RT_METHOD] = bits >> 6 & 15;
  way[OM2RT_BEYOND_1] = bits >> 3 & 7;
  way[OM2RT_BEYOND_2] = bits & 7;
  way[OM2RT_ORDER_1] = way[OM2RT_ORDER_2] = 0;
  return e->tables[bits >> 10];
}

static double look_up(const om2rt_extension *e, double code, double u1, double u2) {
  int way[OM2RT_WAY_SIZE];
  const om2rt_lookup *table = decode(e, code, way);
  return table ? om2rt_lookup_at(table, way, u1, u2) : NAN;
}

static double tread(const om2rt_extension *e, double code, double u, int end) {
  int way[OM2RT_WAY_SIZE];
  double ends[2] = {-INFINITY, INFINITY};
  const om2rt_lookup *table = decode(e, code, way);
  if (table && way[OM2RT_METHOD] == OM2RT_BY_STEP)
    om2rt_lookup_tread(table, way[OM2RT_BEYOND_1], u, ends);
  return ends[end];
}

static double guard(double distance, bool holds, double held, double active) {
  const double size = fabs(distance) <= DBL_MAX ? fabs(distance) : 1;
  if (!active) return 1;
  return holds == (held != 0) ? size : -fmax(size, DBL_MIN);
}

static void put(extension_work *w, const om2rt_instruction *i, const void *bytes, size_t size,
                bool is_noticeable) {
  if (memcmp(w->context + i->b, bytes, size) == 0) return;
  memcpy(w->context + i->b, bytes, size);
  if (i->c) {
    uint64_t bits = 0;
    memcpy(&bits, bytes, size);
    const uint64_t mixed = (w->head->tuning + i->b) * UINT64_C(0x9e3779b97f4a7c15) ^ bits;
    w->head->tuning = (mixed ^ mixed >> 32) * UINT64_C(0x9e3779b97f4a7c15) + 1;
  }
  if (i->b >= w->e->inner.context_size) return;
  w->changed |= is_noticeable;
  if (w->mirror) memcpy(w->mirror + i->b, bytes, size);
}

static void put_real(extension_work *w, const om2rt_instruction *i, double value) {
  double old;
  memcpy(&old, w->context + i->b, sizeof old);
  put(w, i, &value, sizeof value, !(fabs(value - old) <= 1e-13 * fabs(value)));
}

static void put_integer(extension_work *w, const om2rt_instruction *i, double value) {
  const om2rt_integer whole = fabs(value) < 0x1p62 ? llround(value) : 0;
  put(w, i, &whole, sizeof whole, true);
}

static double get_integer(const char *place) {
  om2rt_integer whole;
  memcpy(&whole, place, sizeof whole);
  return (double)whole;
}

static double get_boolean(const char *place) {
  om2rt_boolean truth;
  memcpy(&truth, place, sizeof truth);
  return truth != 0;
}

om2rt_status om2rt_extension_run(extension_work *w, om2rt_program program, extension_point at) {
  const om2rt_extension *e = w->e;
  double *r = (void *)w->context;
  for (const om2rt_instruction *i = e->programs[program];; i++) {
    const uint32_t to = i->operation_and_to >> 8;
    const double a = r[i->a];
    /* clang-format off */
    switch ((om2rt_operation)(i->operation_and_to & 255)) {
    case OP_END:         return OM2RT_OK;
    case OP_COPY:        r[to] = a; break;
    case OP_NEGATE:      r[to] = -a; break;
    case OP_ADD:         r[to] = a + r[i->b]; break;
    case OP_SUBTRACT:    r[to] = a - r[i->b]; break;
    case OP_MULTIPLY:    r[to] = a * r[i->b]; break;
    case OP_DIVIDE:      r[to] = a / r[i->b]; break;
    case OP_POWER:       r[to] = pow(a, r[i->b]); break;
    case OP_MIN:         r[to] = a < r[i->b] || isnan(a) ? a : r[i->b]; break;
    case OP_MAX:         r[to] = a > r[i->b] || isnan(a) ? a : r[i->b]; break;
    case OP_ATAN2:       r[to] = atan2(a, r[i->b]); break;
    case OP_LESS:        r[to] = a < r[i->b]; break;
    case OP_AT_MOST:     r[to] = a <= r[i->b]; break;
    case OP_EQUAL:       r[to] = a == r[i->b]; break;
    case OP_AND:         r[to] = a && r[i->b]; break;
    case OP_OR:          r[to] = a || r[i->b]; break;
    case OP_NOT:         r[to] = !a; break;
    case OP_SELECT:      r[to] = a ? r[i->b] : r[i->c]; break;
    case OP_LOOK_UP:     r[to] = look_up(e, r[i->c], a, r[i->b]); break;
    case OP_TREAD_LOW:   r[to] = tread(e, r[i->b], a, 0); break;
    case OP_TREAD_HIGH:  r[to] = tread(e, r[i->b], a, 1); break;
    case OP_TIME:        r[to] = at.t; break;
    case OP_FUNCTION:    r[to] = functions[i->b](a); break;
    case OP_STATE:       r[to] = at.x[i->b]; break;
    case OP_GET_REAL:    memcpy(&r[to], w->context + i->b, sizeof *r); break;
    case OP_GET_INTEGER: r[to] = get_integer(w->context + i->b); break;
    case OP_GET_BOOLEAN: r[to] = get_boolean(w->context + i->b); break;
    case OP_PUT_REAL:    put_real(w, i, a); break;
    case OP_PUT_INTEGER: put_integer(w, i, a); break;
    case OP_PUT_BOOLEAN: put(w, i, &(om2rt_boolean){a != 0}, sizeof(om2rt_boolean), true); break;
    case OP_PUT_RATE:    at.dx[i->b] = a; break;
    case OP_FIRED:       w->fired |= a != 0; break;
    /* clang-format on */
    case OP_TIMER:
      r[to] = at.t >= a;
      if (at.t < a && a < w->head->next_event) w->head->next_event = a;
      break;
    case OP_PUT_STATE:
      w->changed |= i->b < e->inner.state_count && at.new_x[i->b] != a;
      at.new_x[i->b] = a;
      break;
    case OP_GUARD_ABOVE:
      at.g[to] = guard(a, a > 0, r[i->b], r[i->c]);
      break;
    case OP_GUARD_AT_LEAST:
      at.g[to] = guard(a, a >= 0, r[i->b], r[i->c]);
      break;
    case OP_CHECK:
      if (!isfinite(a)) return refuse(w, at.t, e->texts[i->b], a);
      break;
    case OP_SAY:
      if (a) om2rt_extension_note(w->report, false, at.t, e->texts[i->b]);
      break;
    case OP_STOP:
      if (a && !w->ending) w->ending = e->texts[i->b];
      break;
    case OP_OUTPUTS:
      if (e->inner.outputs(w->inner, at.t, at.x) != OM2RT_OK) return OM2RT_RETRY;
      break;
    case OP_VARIABLES:
      if (e->inner.variables(w->inner, at.t, at.x) != OM2RT_OK) return OM2RT_RETRY;
      break;
    }
  }
}
