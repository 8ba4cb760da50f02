/* CombiTable1D: several outputs as functions of one input. */
#include <stdlib.h>

#include "support/builtin.h"
#include "support/table_curves.h"

void *om2rt_table_1d_init(om2rt_work *w, const char *name, const char *file, const double *cells,
                          size_t rows, size_t columns, const int *outputs, size_t output_count,
                          int smoothness) {
  return om2rt_table_1d_init2(w, file, name, cells, rows, columns, outputs, output_count,
                              smoothness, OM2RT_EXTEND, 1);
}

void *om2rt_table_1d_init2(om2rt_work *w, const char *file, const char *name, const double *cells,
                           size_t rows, size_t columns, const int *outputs, size_t output_count,
                           int smoothness, int extrapolation, int verbose) {
  return om2rt_table_1d_init3(w, file, name, cells, rows, columns, outputs, output_count,
                              smoothness, extrapolation, verbose, ",", 0);
}

void *om2rt_table_1d_init3(om2rt_work *w, const char *file, const char *name, const double *cells,
                           size_t rows, size_t columns, const int *outputs, size_t output_count,
                           int smoothness, int extrapolation, int verbose, const char *delimiter,
                           int header_lines) {
  om2rt_table_source source = {w,     file, name,    delimiter, header_lines, verbose,
                               cells, rows, columns, outputs,   output_count, .dimensions = 1};
  om2rt_table_load(&source);
  om2rt_curves *curves = om2rt_table_allocate(&source, 1, sizeof *curves);
  if (!curves || !om2rt_curves_create(curves, &source, smoothness, extrapolation)) {
    om2rt_table_1d_close(w, curves);
    om2rt_table_refuse(&source);
  }
  om2rt_table_release(&source);
  return curves;
}

void om2rt_table_1d_close(om2rt_work *w, void *table) {
  (void)w;
  if (table) om2rt_curves_free(table);
  free(table);
}

/* Old versions of the library call this after the constructor, which has read the file. */
double om2rt_table_1d_read(om2rt_work *w, void *table, int force, int verbose) {
  (void)w, (void)table, (void)force, (void)verbose;
  return 1;
}

double om2rt_table_1d_minimum(om2rt_work *w, void *table) {
  (void)w;
  return ((const om2rt_curves *)table)->axis.first;
}

double om2rt_table_1d_maximum(om2rt_work *w, void *table) {
  (void)w;
  return ((const om2rt_curves *)table)->axis.last;
}

OM2RT_INLINE om2rt_place locate(om2rt_work *w, const om2rt_curves *curves, double u) {
  const om2rt_axis *axis = &curves->axis;
  if (!om2rt_axis_covers(axis, u)) {
    u = om2rt_axis_wrap(w, axis, "u", u);
    if (!om2rt_axis_covers(axis, u)) return om2rt_place_outside(axis, u > axis->last, u);
  }
  return om2rt_place_inside(axis, om2rt_axis_find(axis, u), u);
}

double om2rt_table_1d_value(om2rt_work *w, void *table, int output, double u) {
  return om2rt_curves_at(w, table, output, locate(w, table, u), 0);
}

double om2rt_table_1d_der(om2rt_work *w, void *table, int output, double u, double der_u) {
  return om2rt_curves_at(w, table, output, locate(w, table, u), 1) * der_u;
}

double om2rt_table_1d_der2(om2rt_work *w, void *table, int output, double u, double der_u,
                           double der2_u) {
  om2rt_place place = locate(w, table, u);
  return om2rt_curves_at(w, table, output, place, 2) * der_u * der_u +
         om2rt_curves_at(w, table, output, place, 1) * der2_u;
}
