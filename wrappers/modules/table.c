/* Plays a table back. Its setup is the number of rows, whether it repeats, for each column whether
 * it is held, the times, and then the columns. */
#include "modules.h"

#include <math.h>

/* The number of rows at or before a time. */
static size_t rows_until(const double *times, size_t rows, double time) {
  size_t low = 0;
  while (low < rows) {
    const size_t middle = low + (rows - low) / 2;
    if (times[middle] <= time)
      low = middle + 1;
    else
      rows = middle;
  }
  return low;
}

static om2rt_status output(om2rt_module_data *d) {
  const double *setup = module_of(d)->setup, *is_held = setup + 2;
  const size_t rows = (size_t)setup[0], count = module_of(d)->type.output_count;
  const double *times = is_held + count, *column = times + rows;
  const double span = times[rows - 1] - times[0];
  const double slack = 1e-6 * d->step; /* so that a row which is at a tick counts at that tick */

  double time = d->time;
  if (setup[1] && span > 0 && time > times[0])
    time -= floor((time + slack - times[0]) / span) * span;
  const size_t passed = rows_until(times, rows, time + slack), row = passed ? passed - 1 : 0;
  const double share = passed && passed < rows && time > times[row] + slack
                           ? (time - times[row]) / (times[passed] - times[row])
                           : 0;
  for (size_t i = 0; i < count; i++, column += rows) {
    d->outputs[i] = column[row];
    if (share && !is_held[i]) d->outputs[i] += share * (column[passed] - column[row]);
  }
  return OM2RT_OK;
}

const om2rt_module_type table_type = {.version = OM2RT_MODULE_VERSION,
                                      .table_size = sizeof table_type,
                                      .name = "table",
                                      .output = output};
