/* Calls the stand-ins as emitted code does. A function that returns 0 has caught a throw. */
#include "support/builtin.h"

enum { TIME, ONE_INPUT, TWO_INPUTS };

om2rt_report report;
static jmp_buf landing;
static uint64_t random_state[OM2RT_RANDOM_STATE_SIZE / 8];
om2rt_work work = {.report = &report,
                   .jump = &landing,
                   .equation = -1,
                   .phase = OM2RT_EVENT,
                   .random_state = random_state};

const char *take_note(void) {
  return report.note_count ? report.notes[--report.note_count].text : NULL;
}

void *create(int kind, const char *file, const char *name, const double *cells, size_t rows,
             size_t columns, const int *outputs, size_t count, int smoothness, int extrapolation,
             double start, double shift, int events, const char *delimiter, int header_lines) {
  report.note_count = 0;
  if (setjmp(landing)) return NULL;
  if (kind == TIME)
    return om2rt_time_table_init3(&work, file, name, cells, rows, columns, start, outputs, count,
                                  smoothness, extrapolation, shift, events, 0, delimiter,
                                  header_lines);
  if (kind == ONE_INPUT)
    return om2rt_table_1d_init3(&work, file, name, cells, rows, columns, outputs, count, smoothness,
                                extrapolation, 0, delimiter, header_lines);
  return om2rt_table_2d_init3(&work, file, name, cells, rows, columns, smoothness, extrapolation, 0,
                              delimiter, header_lines);
}

void destroy(int kind, void *table) {
  if (kind == TIME) om2rt_time_table_close(&work, table);
  if (kind == ONE_INPUT) om2rt_table_1d_close(&work, table);
  if (kind == TWO_INPUTS) om2rt_table_2d_close(&work, table);
}

/* `a` holds the arguments of the function for second derivatives. */
int look_up(int kind, void *table, int output, int order, const double *a, double *y) {
  om2rt_work *w = &work;
  if (setjmp(landing)) return 0;
  if (kind == TIME)
    *y = order == 0   ? om2rt_time_table_value(w, table, output, a[0], a[1], a[2])
         : order == 1 ? om2rt_time_table_der(w, table, output, a[0], a[1], a[2], a[3])
                      : om2rt_time_table_der2(w, table, output, a[0], a[1], a[2], a[3], a[4]);
  else if (kind == ONE_INPUT)
    *y = order == 0   ? om2rt_table_1d_value(w, table, output, a[0])
         : order == 1 ? om2rt_table_1d_der(w, table, output, a[0], a[1])
                      : om2rt_table_1d_der2(w, table, output, a[0], a[1], a[2]);
  else
    *y = order == 0   ? om2rt_table_2d_value(w, table, a[0], a[1])
         : order == 1 ? om2rt_table_2d_der(w, table, a[0], a[1], a[2], a[3])
                      : om2rt_table_2d_der2(w, table, a[0], a[1], a[2], a[3], a[4], a[5]);
  return 1;
}

int next_event(void *table, double t, double *next) {
  if (setjmp(landing)) return 0;
  *next = om2rt_time_table_next_event(&work, table, t);
  return 1;
}

/* The least of each input, then the greatest. */
void limits(int kind, void *table, double *u) {
  if (kind == TWO_INPUTS) {
    om2rt_table_2d_minimum(&work, table, u);
    om2rt_table_2d_maximum(&work, table, u + 2);
  } else {
    u[0] = (kind == TIME ? om2rt_time_table_minimum : om2rt_table_1d_minimum)(&work, table);
    u[2] = (kind == TIME ? om2rt_time_table_maximum : om2rt_table_1d_maximum)(&work, table);
  }
}

int seed_impure(const int *state, size_t count, int id) {
  if (setjmp(landing)) return 0;
  om2rt_impure_random_seed(&work, state, count, id);
  return 1;
}

int draw_impure(int id, int reading, double *y) {
  if (setjmp(landing)) return 0;
  work.phase = reading ? OM2RT_READING : OM2RT_EVENT;
  *y = om2rt_impure_random(&work, id);
  return 1;
}
