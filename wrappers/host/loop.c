/* The host's thread, and how a run ends. */
#include "host_impl.h"

#include <stdarg.h>

void host_enter(host *h, host_phase phase) {
  if (phase != HOST_RUNNING) host_flush_view(h);
  atomic_store_explicit(&h->phase, phase, memory_order_release);
}

static const double LAST_STEP = 3; /* seconds that the end of a run waits for a worker */

static bool stop_module(host *h, host_module *m) {
  if (!host_collect(m, LAST_STEP)) return false;
  for (size_t i = 0; i < h->safe_count; i++)
    if (h->safe[i].module == m) m->inputs[h->safe[i].index] = h->safe[i].value;
  m->data.time = time_of(h);
  atomic_store(&m->inside_call, true);
  if (m->opened && m->type.stop) m->type.stop(&m->data);
  atomic_store(&m->inside_call, false);
  return true;
}

/* The outside gets its safe values first, and of that, what cannot keep the rest waiting. */
static int turn_to_stop(host_module *m) {
  return !is_external(m) ? 3 : m->is_remote ? 2 : !host_collect(m, 0);
}

void host_stop(host *h, host_phase phase, const char *message) {
  if (phase_of(h) >= HOST_ENDED) return;
  snprintf(h->message, sizeof h->message, "%s", message);
  for (size_t i = 0; i < h->module_count; i++) h->modules[i]->turn = turn_to_stop(h->modules[i]);
  for (int turn = 0; turn < 4; turn++) {
    for (size_t i = h->module_count; i--;) {
      host_module *m = h->modules[i];
      if (m->turn != turn || stop_module(h, m) || phase == HOST_FAILED) continue;
      snprintf(
          h->message, sizeof h->message,
          "The module %.200s does not return from its step. The others were stopped at %.9g s.",
          m->data.name, time_of(h));
      phase = HOST_FAILED;
    }
  }
  h->budget = 0;
  atomic_store(&h->shown_tick, h->tick);
  host_enter(h, phase);
}

void host_finish(host *h, host_phase phase, const char *message) {
  if (phase == HOST_ENDED && phase_of(h) < HOST_ENDED) host_record(h, true);
  host_stop(h, phase, message);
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
