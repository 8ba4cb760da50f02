/* Stand-ins for external functions of the Modelica Standard Library, with the same arguments after
 * `w`. They keep the promises of an instance, which the originals cannot.
 *
 * A table never changes after its constructor, so every look-up is a function of its arguments and
 * a snapshot needs nothing of it. `cells` is a matrix stored by rows. `output` counts from 1 among
 * the `outputs`, which are column numbers.
 */
#ifndef OM2RT_SUPPORT_BUILTIN_H
#define OM2RT_SUPPORT_BUILTIN_H

#include "support/work.h"

/* CombiTimeTable. At t == next_event the look-ups give the limit from the left. */
void *om2rt_time_table_init(om2rt_work *w, const char *name, const char *file, const double *cells,
                            size_t rows, size_t columns, double start, const int *outputs,
                            size_t output_count, int smoothness, int extrapolation);
void *om2rt_time_table_init2(om2rt_work *w, const char *file, const char *name, const double *cells,
                             size_t rows, size_t columns, double start, const int *outputs,
                             size_t output_count, int smoothness, int extrapolation, double shift,
                             int events, int verbose);
void *om2rt_time_table_init3(om2rt_work *w, const char *file, const char *name, const double *cells,
                             size_t rows, size_t columns, double start, const int *outputs,
                             size_t output_count, int smoothness, int extrapolation, double shift,
                             int events, int verbose, const char *delimiter, int header_lines);
void om2rt_time_table_close(om2rt_work *w, void *table);
double om2rt_time_table_read(om2rt_work *w, void *table, int force, int verbose);
double om2rt_time_table_minimum(om2rt_work *w, void *table);
double om2rt_time_table_maximum(om2rt_work *w, void *table);
double om2rt_time_table_next_event(om2rt_work *w, void *table, double t);
double om2rt_time_table_value(om2rt_work *w, void *table, int output, double t, double next_event,
                              double pre_next_event);
double om2rt_time_table_der(om2rt_work *w, void *table, int output, double t, double next_event,
                            double pre_next_event, double der_t);
double om2rt_time_table_der2(om2rt_work *w, void *table, int output, double t, double next_event,
                             double pre_next_event, double der_t, double der2_t);

/* CombiTable1Ds and CombiTable1Dv. */
void *om2rt_table_1d_init(om2rt_work *w, const char *name, const char *file, const double *cells,
                          size_t rows, size_t columns, const int *outputs, size_t output_count,
                          int smoothness);
void *om2rt_table_1d_init2(om2rt_work *w, const char *file, const char *name, const double *cells,
                           size_t rows, size_t columns, const int *outputs, size_t output_count,
                           int smoothness, int extrapolation, int verbose);
void *om2rt_table_1d_init3(om2rt_work *w, const char *file, const char *name, const double *cells,
                           size_t rows, size_t columns, const int *outputs, size_t output_count,
                           int smoothness, int extrapolation, int verbose, const char *delimiter,
                           int header_lines);
void om2rt_table_1d_close(om2rt_work *w, void *table);
double om2rt_table_1d_read(om2rt_work *w, void *table, int force, int verbose);
double om2rt_table_1d_minimum(om2rt_work *w, void *table);
double om2rt_table_1d_maximum(om2rt_work *w, void *table);
double om2rt_table_1d_value(om2rt_work *w, void *table, int output, double u);
double om2rt_table_1d_der(om2rt_work *w, void *table, int output, double u, double der_u);
double om2rt_table_1d_der2(om2rt_work *w, void *table, int output, double u, double der_u,
                           double der2_u);

/* CombiTable2Ds and CombiTable2Dv. The first column holds u1 and the first row u2. */
void *om2rt_table_2d_init(om2rt_work *w, const char *name, const char *file, const double *cells,
                          size_t rows, size_t columns, int smoothness);
void *om2rt_table_2d_init2(om2rt_work *w, const char *file, const char *name, const double *cells,
                           size_t rows, size_t columns, int smoothness, int extrapolation,
                           int verbose);
void *om2rt_table_2d_init3(om2rt_work *w, const char *file, const char *name, const double *cells,
                           size_t rows, size_t columns, int smoothness, int extrapolation,
                           int verbose, const char *delimiter, int header_lines);
void om2rt_table_2d_close(om2rt_work *w, void *table);
double om2rt_table_2d_read(om2rt_work *w, void *table, int force, int verbose);
void om2rt_table_2d_minimum(om2rt_work *w, void *table, double *u);
void om2rt_table_2d_maximum(om2rt_work *w, void *table, double *u);
double om2rt_table_2d_value(om2rt_work *w, void *table, double u1, double u2);
double om2rt_table_2d_der(om2rt_work *w, void *table, double u1, double u2, double der_u1,
                          double der_u2);
double om2rt_table_2d_der2(om2rt_work *w, void *table, double u1, double u2, double der_u1,
                           double der_u2, double der2_u1, double der2_u2);

/* Random numbers between 0 and 1. The states have 2, 4 and 33 elements; `out` may be `in`. */
void om2rt_xorshift64star(om2rt_work *w, const int *in, int *out, double *y);
void om2rt_xorshift128plus(om2rt_work *w, const int *in, int *out, double *y);
void om2rt_xorshift1024star(om2rt_work *w, const int *in, int *out, double *y);
/* xorshift1024* on `w->random_state`. */
void om2rt_impure_random_seed(om2rt_work *w, const int *state, size_t count, int id);
double om2rt_impure_random(om2rt_work *w, int id);
void om2rt_real_to_integers(om2rt_work *w, double real, int *halves);
/* A new seed at each call. Versions of the library differ on whether they pass a dummy. */
int om2rt_automatic_seed(om2rt_work *w, ...);

/* OM2RT.Tables. `data` is 1 for the table's own points, and above that for those of `w->lender`. */
void *om2rt_block_table_open(om2rt_work *w, const char *name, const double *cells, size_t rows,
                             size_t columns, int form);
void om2rt_block_table_close(om2rt_work *w, void *table);
double om2rt_block_table_at(om2rt_work *w, void *table, int inputs, int data, int method,
                            int beyond_1, int beyond_2, int order_1, int order_2, double u1,
                            double u2);
void om2rt_block_table_slopes(om2rt_work *w, void *table, int data, int method, int beyond_1,
                              int beyond_2, double u1, double u2, double *value, double *slope_1,
                              double *slope_2);

/* The paths of OM2RT.Roads. `points` has rows of x and y. */
void *om2rt_path_open(om2rt_work *w, const char *name, const double *points, size_t rows,
                      int closed);
void om2rt_path_close(om2rt_work *w, void *path);
double om2rt_path_length(om2rt_work *w, void *path);
void om2rt_path_at(om2rt_work *w, void *path, double station, double *x, double *y, double *cosine,
                   double *sine, double *curvature);

/* Streams.print: a note in the report if `file` is empty, and otherwise a line added to the file.
 */
void om2rt_print_line(om2rt_work *w, const char *text, const char *file);
/* om2rt_vnote with its arguments in place. */
OM2RT_COLD void om2rt_builtin_note(om2rt_work *w, int is_warning, const char *format, ...)
    OM2RT_PRINTF(3);

#endif
