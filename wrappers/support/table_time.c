/* CombiTimeTable: outputs as functions of time, with events at their kinks and jumps.
 *
 * Nothing here remembers which event came last. The block asks for the next event at the time of
 * the previous one, which its timeScale may have rounded either way. So a time that is short of a
 * point by no more than rounding counts as having reached it, and the side of an event is told by
 * the `next_event` that the block passes: as long as that is the present, the event is still ahead.
 * Event times are computed from the number of the period, never summed up.
 */
#include <float.h>
#include <stdlib.h>

#include "support/builtin.h"
#include "support/table_curves.h"

enum { ALWAYS = 1, AT_JUMPS, AT_ENDS_ONLY }; /* Modelica.Blocks.Types.TimeEvents */

#define ROUNDING (8 * DBL_EPSILON) /* bounds all roundings from a point to a time and back */
#define LATENESS 1e-10             /* of an event that is merged with others, relative */
#define NEVER DBL_MAX

typedef struct time_table {
  om2rt_curves curves;
  double start, shift;
  double magnitude; /* of what enters a time besides itself */
  uint32_t *stop;   /* (rows) for each point but the last, the next one that is an event */
} time_table;

static int mark_events(time_table *table, om2rt_table_source *source, int smoothness, int events) {
  if (events < ALWAYS || events > AT_ENDS_ONLY)
    return om2rt_table_fail(source, 0, "there is no timeEvents %d. Give 1 to 3.", events);
  if (smoothness != OM2RT_LINEAR) events = smoothness == OM2RT_CONSTANT ? ALWAYS : AT_ENDS_ONLY;

  const om2rt_axis *axis = &table->curves.axis;
  table->stop = om2rt_table_allocate(source, axis->count, sizeof *table->stop);
  if (!table->stop) return 0;
  for (size_t i = axis->count - 1; i > 0; i--) {
    int is_event = i == axis->count - 1 || events == ALWAYS ||
                   (events == AT_JUMPS && axis->points[i] == axis->points[i + 1]);
    table->stop[i - 1] = is_event ? (uint32_t)i : table->stop[i];
  }
  return 1;
}

static int set_times(time_table *table, om2rt_table_source *source, double start, double shift) {
  if (isnan(start) || !isfinite(shift))
    return om2rt_table_fail(source, 0, "startTime is %g and shiftTime is %g. Give finite times.",
                            start, shift);
  const om2rt_axis *axis = &table->curves.axis;
  table->start = start;
  table->shift = shift;
  table->magnitude = fabs(shift);
  if (axis->extrapolation == OM2RT_PERIODIC)
    table->magnitude += fabs(axis->first) + fabs(axis->last);
  return 1;
}

void *om2rt_time_table_init(om2rt_work *w, const char *name, const char *file, const double *cells,
                            size_t rows, size_t columns, double start, const int *outputs,
                            size_t output_count, int smoothness, int extrapolation) {
  return om2rt_time_table_init2(w, file, name, cells, rows, columns, start, outputs, output_count,
                                smoothness, extrapolation, start, ALWAYS, 1);
}

void *om2rt_time_table_init2(om2rt_work *w, const char *file, const char *name, const double *cells,
                             size_t rows, size_t columns, double start, const int *outputs,
                             size_t output_count, int smoothness, int extrapolation, double shift,
                             int events, int verbose) {
  return om2rt_time_table_init3(w, file, name, cells, rows, columns, start, outputs, output_count,
                                smoothness, extrapolation, shift, events, verbose, ",", 0);
}

void *om2rt_time_table_init3(om2rt_work *w, const char *file, const char *name, const double *cells,
                             size_t rows, size_t columns, double start, const int *outputs,
                             size_t output_count, int smoothness, int extrapolation, double shift,
                             int events, int verbose, const char *delimiter, int header_lines) {
  om2rt_table_source source = {w,     file, name,    delimiter, header_lines, verbose,
                               cells, rows, columns, outputs,   output_count, .dimensions = 0};
  om2rt_table_load(&source);
  time_table *table = om2rt_table_allocate(&source, 1, sizeof *table);
  if (!table || !om2rt_curves_create(&table->curves, &source, smoothness, extrapolation) ||
      !mark_events(table, &source, smoothness, events) ||
      !set_times(table, &source, start, shift)) {
    om2rt_time_table_close(w, table);
    om2rt_table_refuse(&source);
  }
  om2rt_table_release(&source);
  return table;
}

void om2rt_time_table_close(om2rt_work *w, void *table) {
  if (table) free(((time_table *)table)->stop);
  om2rt_table_1d_close(w, table);
}

double om2rt_time_table_read(om2rt_work *w, void *table, int force, int verbose) {
  return om2rt_table_1d_read(w, table, force, verbose);
}

double om2rt_time_table_minimum(om2rt_work *w, void *table) {
  return om2rt_table_1d_minimum(w, table);
}

double om2rt_time_table_maximum(om2rt_work *w, void *table) {
  return om2rt_table_1d_maximum(w, table);
}

static inline double slack(const time_table *table, double t) {
  return ROUNDING * (fabs(t) + table->magnitude);
}

/* The point from which the piece around `x` starts, and in `lap` the start of its period less that
 * of the table. `x` is not NaN, and lies before the last point unless the table is periodic. */
OM2RT_INLINE size_t find_piece(const om2rt_axis *axis, double x, double *lap) {
  *lap = 0;
  if (!(x >= axis->first && x < axis->last)) {
    double period = axis->last - axis->first;
    *lap = period * floor((x - axis->first) / period);
    x -= *lap;
    if (x >= axis->last) *lap += period;
    if (!(x >= axis->first && x < axis->last)) x = axis->first;
  }
  return om2rt_axis_find(axis, x);
}

double om2rt_time_table_next_event(om2rt_work *w, void *object, double t) {
  (void)w;
  const time_table *table = object;
  const om2rt_axis *axis = &table->curves.axis;
  if (!isfinite(t)) return NEVER;
  double reached = t + slack(table, t), x = reached - table->shift, lap;
  if (reached < table->start) return table->start;
  if (axis->count == 1) return NEVER;
  if (axis->extrapolation != OM2RT_PERIODIC) {
    if (x < axis->first) return axis->first + table->shift;
    if (x >= axis->last) return NEVER;
  }
  size_t point = find_piece(axis, x, &lap);
  return axis->points[table->stop[point]] + lap + table->shift;
}

/* Returns 0 before the start, where the outputs are zero. */
OM2RT_INLINE int locate(om2rt_work *w, const time_table *table, double t, double next_event,
                        om2rt_place *place) {
  const om2rt_axis *axis = &table->curves.axis;
  double margin = slack(table, t), side = t + margin;
  if (side >= next_event && t <= next_event + margin + LATENESS * fabs(t))
    side = next_event - margin - DBL_MIN;
  if (side < table->start) return 0;

  double x = t - table->shift, lap;
  side -= table->shift;
  if ((side >= axis->first && side < axis->last) ||
      (axis->extrapolation == OM2RT_PERIODIC && isfinite(side))) {
    size_t point = find_piece(axis, side, &lap);
    *place = om2rt_place_inside(axis, point, x - lap);
    return 1;
  }
  if (axis->extrapolation == OM2RT_NO_EXTRAPOLATION &&
      (x < axis->first - margin || x > axis->last + margin + LATENESS * fabs(t)))
    om2rt_axis_exceeded(w, axis, "the shifted and scaled time", x);
  *place = om2rt_place_outside(axis, side >= axis->last, x);
  return 1;
}

double om2rt_time_table_value(om2rt_work *w, void *table, int output, double t, double next_event,
                              double pre_next_event) {
  (void)pre_next_event;
  om2rt_place place;
  return locate(w, table, t, next_event, &place) ? om2rt_curves_at(w, table, output, place, 0) : 0;
}

double om2rt_time_table_der(om2rt_work *w, void *table, int output, double t, double next_event,
                            double pre_next_event, double der_t) {
  return om2rt_time_table_der2(w, table, output, t, next_event, pre_next_event, 0, der_t);
}

double om2rt_time_table_der2(om2rt_work *w, void *table, int output, double t, double next_event,
                             double pre_next_event, double der_t, double der2_t) {
  (void)pre_next_event;
  om2rt_place place;
  if (!locate(w, table, t, next_event, &place)) return 0;
  return om2rt_curves_at(w, table, output, place, 2) * der_t * der_t +
         om2rt_curves_at(w, table, output, place, 1) * der2_t;
}
