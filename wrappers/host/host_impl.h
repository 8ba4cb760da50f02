/* What the files of the host share. It runs on the host's thread or before that starts, but for
 * what a motion platform's thread uses. */
#ifndef OM2RT_HOST_IMPL_H
#define OM2RT_HOST_IMPL_H

#include <math.h>
#include <stdio.h>

#include "../instance/system.h"
#include "host.h"

#define RARELY(condition) __builtin_expect(!!(condition), 0)

/* loop.c */
void *host_main(void *h);
void host_fail(host *h, const char *format, ...) __attribute__((format(printf, 2, 3), cold));
/* Takes note of a status other than OM2RT_OK. Returns false if it is a failure. */
bool host_take_status(host *h, host_module *m, om2rt_status status) __attribute__((cold));
void host_enter(host *h, host_phase phase);
void host_arrive(host *h);
void host_finish(host *h, host_phase phase, const char *message);
void host_stop(host *h, host_phase phase, const char *message); /* without a last row */

/* exchange.c. The first three return false if the run has failed. */
bool host_start_modules(host *h);
bool host_exchange(host *h, bool with_outside);
bool host_mark_due(host *h);
void host_take_feed(host *h, int64_t cycle);
void host_step_modules(host *h);
void host_step_module(host_module *m);

/* workers.c */
bool host_start_thread(pthread_t *thread, void *(*body)(void *), void *argument);
void host_enter_thread(_Atomic int64_t *id, const char *name);
void *host_work(void *worker);
void host_dispatch(host_worker *worker, host_module *m);
bool host_collect(host_module *m, double seconds);

/* clock.c. The last three return false if the tick has not come. */
void host_anchor(host *h);
void host_sleep_until(int64_t time);
void host_set_speed(host *h, double speed, bool at_tick);
bool host_await_step(host *h, host_module *m);
bool host_sleep(host *h);
bool host_await_trigger(host *h);

/* taps.c */
void host_observe(host *h, bool all);
void host_record(host *h, bool is_last);
void host_record_outside(host *h, int64_t cycle);
void host_flush_view(host *h);
bool host_read(host *h, host_item *item);

/* commands.c */
void host_serve(host *h, bool at_tick);

/* snapshot.c */
void host_save(host *h, char *snapshot);
bool host_restore(host *h, const char *snapshot);

static inline bool is_external(const host_module *m) {
  return m->type.flags & OM2RT_MODULE_EXTERNAL;
}

static inline host_phase phase_of(const host *h) {
  return atomic_load_explicit(&h->phase, memory_order_relaxed);
}

static inline bool has_mail(const host *h) {
  return atomic_load_explicit(&h->mailbox, memory_order_relaxed) != NULL;
}

static inline bool is_unpaced(const host *h) {
  return atomic_load_explicit(&h->unpaced, memory_order_relaxed);
}

static inline double time_of(const host *h) { return h->start + (double)h->tick * h->step; }

/* Calls an operation of a module's type, and marks that for whoever finds the host stuck. */
static inline om2rt_status call(host_module *m, om2rt_status (*operation)(om2rt_module_data *)) {
  if (!operation) return OM2RT_OK;
  atomic_store_explicit(&m->inside_call, true, memory_order_relaxed);
  const om2rt_status status = operation(&m->data);
  atomic_store_explicit(&m->inside_call, false, memory_order_relaxed);
  return status;
}

#endif
