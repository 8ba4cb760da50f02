/* How values leave the host: as rows for a recorder, as an envelope for plots, and through traps.
 */
#include "host_impl.h"

#include <time.h>

host_tap *host_tap_create(host_tap_kind kind, const host_item *columns, size_t count, int64_t every,
                          size_t rows) {
  host_tap *tap = calloc(1, sizeof *tap);
  if (!tap) return NULL;
  const size_t width = 1 + count * (kind == HOST_ENVELOPE ? 3 : 1);
  tap->kind = kind;
  tap->count = count;
  tap->every = every;
  tap->columns = malloc((count + 1) * sizeof *columns);
  tap->row = calloc(width, sizeof *tap->row);
  if (!tap->columns || !tap->row || !ring_create(&tap->ring, width * sizeof *tap->row, rows)) {
    host_tap_destroy(tap);
    return NULL;
  }
  for (size_t i = 0; i < count; i++) {
    tap->columns[i] = (host_item){columns[i].module, columns[i].index, NAN};
    tap->samples_always |= columns[i].module && columns[i].module->period > 1;
  }
  return tap;
}

void host_tap_destroy(host_tap *tap) {
  free(tap->ring.records);
  free(tap->columns);
  free(tap->row);
  free(tap);
}

/* The item's module must not be busy. A variable that has no value reads as NaN. */
bool host_read(host *h, host_item *item) {
  host_module *m = item->module;
  if (!m || !m->inside.read) {
    item->value = (m ? m->parameters : h->values)[item->index];
    return true;
  }
  if (m->inside.read(m, item->index, &item->value) == OM2RT_OK) return true;
  item->value = NAN;
  return false;
}

/* A module that is not due has gone ahead of the rig's time, so its last value stands. */
static void sample(host *h, host_item *item, bool all) {
  host_module *m = item->module;
  if (!m || m->due || (all && host_collect(m, 0) && m->status == OM2RT_OK)) host_read(h, item);
}

/* Off the clock the host waits for the reader. On it, the row is lost. */
static void put_row(host *h, host_tap *tap, double first) {
  double *row;
  while (RARELY(!(row = ring_space(&tap->ring)))) {
    if (!is_unpaced(h) || atomic_load(&h->abandoned)) {
      count_up(&tap->lost, 1);
      tap->filled = false;
      return;
    }
    nanosleep(&(struct timespec){0, 200000}, NULL);
  }
  row[0] = first;
  for (size_t i = 0; i < tap->count; i++) row[1 + i] = tap->columns[i].value;
  ring_publish(&tap->ring);
  tap->filled = true;
}

static void record_changes(host *h, host_tap *tap, int64_t cycle) {
  bool changed = !tap->filled;
  for (size_t i = 0; i < tap->count; i++) {
    host_item *column = &tap->columns[i];
    changed |= memcmp(&column->value, &h->values[column->index], sizeof column->value) != 0;
    column->value = h->values[column->index];
  }
  if (changed) put_row(h, tap, (double)cycle);
}

void host_record_outside(host *h, int64_t cycle) {
  for (size_t i = 0; i < h->tap_count; i++)
    if (h->taps[i]->kind == HOST_CHANGES) record_changes(h, h->taps[i], cycle);
}

/* If the reader is behind, the envelope goes on growing, so that no peak is lost. */
void host_flush_view(host *h) {
  host_tap *view = h->view;
  double *row = view && view->filled ? ring_space(&view->ring) : NULL;
  if (!row) return;
  memcpy(row, view->row, view->ring.record_size);
  ring_publish(&view->ring);
  view->filled = false;
  view->gathered = 0;
}

void host_record(host *h, bool is_last) {
  for (size_t i = 0; i < h->tap_count; i++) {
    host_tap *tap = h->taps[i];
    if (tap->kind != HOST_ROWS) continue;
    const int64_t every = relaxed(&tap->every);
    const bool is_row = every == 1 || is_last || h->tick % every == 0;
    if (!is_row && !tap->samples_always) continue;
    for (size_t c = 0; c < tap->count; c++) sample(h, &tap->columns[c], false);
    if (is_row) put_row(h, tap, time_of(h));
  }
  if (h->view && ++h->view->gathered >= relaxed(&h->view->every)) host_flush_view(h);
}

static void widen_view(host *h, host_tap *view, bool all) {
  double *cell = view->row;
  *cell++ = time_of(h);
  for (size_t i = 0; i < view->count; i++, cell += 3) {
    sample(h, &view->columns[i], all);
    const double value = cell[2] = view->columns[i].value;
    if (!view->filled || value < cell[0] || isnan(cell[0])) cell[0] = value;
    if (!view->filled || value > cell[1] || isnan(cell[1])) cell[1] = value;
  }
  view->filled = true;
}

static void check_trap(host *h, host_trap *trap) {
  sample(h, &trap->item, false);
  if (!(trap->item.value >= trap->low && trap->item.value <= trap->high)) return;
  trap->armed = false;
  h->traps_armed--;
  trap->time = time_of(h);
  if (trap->pauses) h->budget = 0;
  atomic_store(&trap->sprung, true);
}

/* With `all`, the view also reads the modules that are not due, if they are at rest. */
void host_observe(host *h, bool all) {
  if (h->view) widen_view(h, h->view, all);
  for (size_t i = 0; h->traps_armed && i < HOST_TRAPS; i++)
    if (h->traps[i].armed) check_trap(h, &h->traps[i]);
}
