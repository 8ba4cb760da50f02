/* The host's thread, and how a run ends. */
#include "host_impl.h"

#include <stdarg.h>

void host_enter(host *h, host_phase phase) {
  if (phase != HOST_RUNNING) host_flush_view(h);
  atomic_store_explicit(&h->phase, phase, memory_order_release);
}

static void stop_module(host *h, host_module *m) {
  host_collect(m, true);
  for (size_t i = 0; i < h->safe_count; i++)
    if (h->safe[i].module == m) m->inputs[h->safe[i].index] = h->safe[i].value;
  m->data.time = time_of(h);
  if (!m->opened || !m->type.stop) return;
  atomic_store(&m->inside_call, true);
  m->type.stop(&m->data);
  atomic_store(&m->inside_call, false);
}

/* The outside gets its safe values first, without waiting for a slow module's step. */
void host_finish(host *h, host_phase phase, const char *message) {
  if (phase_of(h) >= HOST_ENDED) return;
  if (phase == HOST_ENDED) host_record(h, true);
  for (int external = 1; external >= 0; external--)
    for (size_t i = h->module_count; i--;)
      if (is_external(h->modules[i]) == external) stop_module(h, h->modules[i]);
  snprintf(h->message, sizeof h->message, "%s", message);
  h->budget = 0;
  atomic_store(&h->shown_tick, h->tick);
  host_enter(h, phase);
}

void host_fail(host *h, const char *format, ...) {
  char message[HOST_MESSAGE_SIZE];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  host_finish(h, HOST_FAILED, message);
}

bool host_take_status(host *h, host_module *m, om2rt_status status) {
  m->data.message[sizeof m->data.message - 1] = '\0';
  const char *cause = m->data.message[0] ? m->data.message : "It gives no reason.";
  if (status != OM2RT_TERMINATED) {
    host_fail(h, "The module %.200s has failed, and the rig has stopped at %.9g s. %s",
              m->data.name, time_of(h), cause);
    return false;
  }
  if (!h->ending)
    snprintf(h->pending_message, sizeof h->pending_message,
             "The module %.200s has ended the run: %s", m->data.name, cause);
  h->ending = true;
  return true;
}

/* Follows an exchange: shows its values, and ends or pauses the run if it is time for that. */
void host_arrive(host *h) {
  atomic_store_explicit(&h->shown_tick, h->tick, memory_order_relaxed);
  atomic_store_explicit(&h->shown_cycle, h->cycle, memory_order_relaxed);
  if (h->view || h->traps_armed) host_observe(h, !h->budget);
  if (RARELY(h->ending || h->tick >= h->last_tick))
    host_finish(h, HOST_ENDED, h->ending ? h->pending_message : "");
  else if (RARELY(!h->budget))
    host_enter(h, HOST_PAUSED);
}

static void step(host *h) {
  host_record(h, false);
  host_step_modules(h);
  h->tick++;
  h->cycle++;
  h->budget--;
  atomic_store_explicit(&h->shown_cycle, h->cycle, memory_order_relaxed);
}

static void tick_on_own_clock(host *h) {
  step(h);
  if (host_sleep(h) && host_mark_due(h) && host_exchange(h, true)) host_arrive(h);
}

/* The wait can be long, so the rig first comes to the tick with the outside's old values. Commands
 * are then served as it waits. */
static void tick_on_trigger(host *h) {
  if (!host_await_trigger(h) || !host_exchange(h, true)) return;
  if (h->ending) {
    host_arrive(h);
    return;
  }
  step(h);
  if (!host_mark_due(h) || !host_exchange(h, false)) return;
  histogram_add(&h->step_time, om2rt_clock() - h->woke);
  host_arrive(h);
}

void *host_main(void *argument) {
  host *h = argument;
  host_enter_thread(&h->id, "om2rt host");
  while (!h->quitting) {
    if (phase_of(h) != HOST_RUNNING) {
      if (!has_mail(h)) sem_wait(&h->posted);
      host_serve(h, true);
      continue;
    }
    if (RARELY(has_mail(h))) host_serve(h, true);
    if (RARELY(phase_of(h) != HOST_RUNNING)) continue;
    if (h->trigger)
      tick_on_trigger(h);
    else
      tick_on_own_clock(h);
  }
  return NULL;
}
