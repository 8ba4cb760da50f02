/* Waiting for the next tick: for a deadline, or for a module that triggers it. */
#define _GNU_SOURCE
#include "host_impl.h"

#include <errno.h>
#include <time.h>

enum { SLICE = 20000000 }; /* nanoseconds between two looks into the mailbox, in a long wait */

/* Deadlines count from here on, and are never summed up. */
void host_anchor(host *h) {
  h->anchor_time = h->woke = om2rt_clock();
  h->anchor_cycle = h->cycle;
}

static int64_t deadline_of(const host *h) {
  const double since = (double)(h->cycle - h->anchor_cycle) * (1e9 * h->step / h->speed);
  return h->anchor_time + (int64_t)fmin(since, 4e18);
}

/* What is left of a wait is stretched or shrunk with the speed. */
void host_set_speed(host *h, double speed, bool at_tick) {
  const double left = at_tick || !speed ? 0 : (double)(deadline_of(h) - om2rt_clock()) * h->speed;
  h->speed = speed;
  atomic_store(&h->unpaced, h->replays || (!speed && !h->trigger));
  host_anchor(h);
  if (left > 0) h->anchor_time += (int64_t)fmin(left / speed, 4e18);
}

void host_sleep_until(int64_t time) {
  const struct timespec until = {time / 1000000000, time % 1000000000};
  while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == EINTR) continue;
}

static bool allows_overruns(const host *h, int64_t more) {
  return h->overrun != HOST_STOP ||
         relaxed(&h->overruns) + more - h->overruns_forgiven <= h->overruns_allowed;
}

bool host_await_step(host *h, host_module *m) {
  const bool is_paced = !is_unpaced(h) && !h->trigger;
  const double tick = is_paced ? h->step / h->speed : INFINITY;
  const double slice = fmin(fmax(tick, 1e-3), 1e-9 * SLICE);
  for (double waited = slice; !host_collect(m, slice); waited += slice) {
    if (waited >= tick && !h->overrun_counted) count_up(&h->overruns, h->overrun_counted = true);
    if (waited >= tick && !allows_overruns(h, (int64_t)(waited / tick) - 1))
      host_fail(h,
                "The module %.200s is late with its step to %.9g s, and the clock allows only %lld "
                "overruns. Give it a longer step, or choose another policy on overrun.",
                m->data.name, time_of(h), (long long)h->overruns_allowed);
    else if (waited > 0.1 && atomic_load(&h->quit_wanted))
      host_stop(h, HOST_ENDED, "");
    if (phase_of(h) >= HOST_ENDED) return m->due = false;
  }
  return true;
}

static bool take_overrun(host *h, int64_t late, bool is_counted) {
  count_up(&h->overruns, !is_counted);
  if (h->overrun == HOST_SLIP) host_anchor(h);
  if (allows_overruns(h, 0)) return true;
  host_fail(h,
            "The step to %.9g s ended %.0f us after its deadline, and the clock allows only %lld "
            "overruns. Use a longer step or a cheaper solver, or another policy on overrun.",
            time_of(h), 1e-3 * (double)late, (long long)h->overruns_allowed);
  return false;
}

bool host_sleep(host *h) {
  const bool is_counted = h->overrun_counted;
  h->overrun_counted = false;
  int64_t now = om2rt_clock();
  histogram_add(&h->step_time, now - h->woke);
  h->woke = now;
  if (is_unpaced(h)) return true;

  int64_t deadline = deadline_of(h);
  if (RARELY(now > deadline)) {
    histogram_add(&h->lateness, now - deadline);
    return take_overrun(h, now - deadline, is_counted);
  }
  while (RARELY(deadline - now > 2 * SLICE)) {
    host_sleep_until(now + SLICE);
    if (has_mail(h)) host_serve(h, false);
    if (phase_of(h) != HOST_RUNNING) return false;
    if (is_unpaced(h) || h->hurried) {
      h->hurried = false;
      host_anchor(h);
      return true;
    }
    now = om2rt_clock();
    deadline = deadline_of(h);
  }
  host_sleep_until(deadline);
  h->woke = om2rt_clock();
  histogram_add(&h->lateness, h->woke - deadline);
  return true;
}

static void repeat_first_packets(host *h) {
  for (size_t i = 0; i < h->module_count; i++) {
    host_module *m = h->modules[i];
    if (m->inside.repeat && host_collect(m, 1e-9 * SLICE)) m->inside.repeat(m);
  }
}

static bool take_timeout(host *h, double timeout) {
  if (h->steps_on_timeout) {
    count_up(&h->missed_triggers, 1);
    return true;
  }
  host_fail(h,
            "The module %.200s, which is the rig's clock, has given no tick for %g s, and the rig "
            "has stopped at %.9g s. Check its source, or raise the clock's %s.",
            h->trigger->data.name, timeout, time_of(h), h->triggered ? "timeout" : "first-timeout");
  return false;
}

/* The first step waits for nothing, so that two rigs can be each other's clock. */
bool host_await_trigger(host *h) {
  host_module *m = h->trigger;
  const double timeout = h->triggered ? h->timeout : h->first_timeout;
  const int64_t began = h->woke = om2rt_clock();
  if (h->replays || !h->cycle) return true;
  for (double left = timeout;; left = timeout - 1e-9 * (double)(h->woke - began)) {
    if (left <= 0) return take_timeout(h, timeout);
    const om2rt_status status = m->type.wait(&m->data, fmin(left, 0.25e-9 * SLICE));
    h->woke = om2rt_clock();
    if (!h->triggered) repeat_first_packets(h);
    if (status == OM2RT_OK) return h->triggered = true;
    if (status != OM2RT_RETRY) return host_take_status(h, m, status);
    if (has_mail(h)) host_serve(h, true);
    if (phase_of(h) != HOST_RUNNING) return false;
  }
}
