/* Inputs that follow tables. No step passes a row, so a table is smooth wherever a solver looks. */
#include "instance_impl.h"

static bool is_first_after(const om2rt_table *table, size_t row, double time) {
  return (row == 0 || table->times[row - 1] <= time) &&
         (row == table->rows || table->times[row] > time);
}

static size_t first_after(const om2rt_table *table, double time, size_t guess) {
  if (is_first_after(table, guess, time)) return guess;
  if (guess < table->rows && is_first_after(table, guess + 1, time)) return guess + 1;
  size_t low = 0, high = table->rows;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (table->times[middle] <= time)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* Puts the rows up to a time behind, and the others ahead. */
void om2rt_sim_seek_rows(om2rt_instance *sim, double passed) {
  sim->now.rows_passed = passed;
  sim->now.next_row = INFINITY;
  for (size_t i = 0; i < sim->settings.table_count; i++) {
    const om2rt_table *table = &sim->settings.tables[i];
    size_t row = sim->cursors[i] = first_after(table, passed, sim->cursors[i]);
    if (row < table->rows) sim->now.next_row = lesser(sim->now.next_row, table->times[row]);
  }
}

/* Whether an input jumps in the rows up to `horizon`. Raises `latest` to the last one's time. */
bool om2rt_sim_rows_jump(const om2rt_instance *sim, double horizon, double *latest) {
  bool jumps = false;
  for (size_t i = 0; i < sim->settings.table_count; i++) {
    const om2rt_table *table = &sim->settings.tables[i];
    size_t first = sim->cursors[i], end = first_after(table, horizon, first);
    if (end <= first) continue;
    size_t left = table->place.type == OM2RT_REAL || first == 0 ? first : first - 1;
    jumps |= table->values[left] != table->values[end - 1];
    *latest = greater(*latest, table->times[end - 1]);
  }
  return jumps;
}

static double value_at(const om2rt_table *table, size_t next, double t) {
  if (next == 0) return table->values[0];
  const double t0 = table->times[next - 1], v0 = table->values[next - 1];
  if (next == table->rows || table->place.type != OM2RT_REAL || t <= t0) return v0;
  const double t1 = table->times[next], v1 = table->values[next];
  return t >= t1 ? v1 : v0 + (v1 - v0) * ((t - t0) / (t1 - t0));
}

void om2rt_sim_apply_tables(om2rt_instance *sim, double t) {
  for (size_t i = 0; i < sim->settings.table_count; i++) {
    const om2rt_table *table = &sim->settings.tables[i];
    om2rt_write write = {table->place, {.real = value_at(table, sim->cursors[i], t)}};
    if (table->place.type == OM2RT_INTEGER) write.value.integer = (om2rt_integer)write.value.real;
    if (table->place.type == OM2RT_BOOLEAN) write.value.boolean = write.value.real != 0;
    om2rt_sim_store(sim, &write);
  }
}
