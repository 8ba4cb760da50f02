/* When a platform may go on, and what takes it off. */
#include "motion.h"

#include "../host/host_impl.h"

static bool is_latched(motion_switches s) { return s.cause >= MOTION_STOP_GIVEN; }

motion_state motion_state_of(motion_switches s, bool is_ramping) {
  if (s.state == MOTION_OFF) return is_latched(s) ? MOTION_STOPPED : MOTION_OFF;
  return s.state == MOTION_ON && is_ramping ? MOTION_RAMPING : (motion_state)s.state;
}

const char *motion_explain(motion_cause cause) {
  static const char *const texts[] = {[MOTION_NO_CAUSE] = "",
                                      [MOTION_INHIBITED] = "Its input inhibit was true.",
                                      [MOTION_PAUSED] = "The rig was paused.",
                                      [MOTION_RUN_OVER] = "The run has ended.",
                                      [MOTION_STOP_GIVEN] = "A stop was given.",
                                      [MOTION_NOT_FINITE] = "An input was not a finite number.",
                                      [MOTION_NO_STEPS] =
                                          "The rig took no step within the timeout.",
                                      [MOTION_NOT_SENT] = "No packet went out within the timeout.",
                                      [MOTION_NO_POSE] = "No pose fitted the lengths of its legs."};
  return texts[cause];
}

/* The first cause stays, unless a later one latches and it does not. */
static motion_switches halted(motion_switches s, motion_cause cause) {
  if (!is_latched(s) && (s.state == MOTION_ON || cause >= MOTION_STOP_GIVEN)) s.cause = cause;
  if (s.state == MOTION_ON) s.state = MOTION_RETURNING;
  return s;
}

void motion_halt(motion *m, motion_cause cause) {
  motion_switches s = atomic_load(&m->switches);
  while (!atomic_compare_exchange_weak(&m->switches, &s, halted(s, cause))) continue;
}

void motion_arrive(motion *m) {
  motion_switches s = atomic_load(&m->switches), next;
  do next = s, next.state = MOTION_OFF;
  while (!atomic_compare_exchange_weak(&m->switches, &s, next));
}

static const char *why_not_on(motion *m, motion_switches s) {
  const host *h = m->host;
  if (is_latched(s)) return "It is stopped. Clear the stop first.";
  if (s.state == MOTION_RETURNING) return "It is on its way to rest. Wait until it is there.";
  if (s.is_leaving || phase_of(h) >= HOST_ENDED) return "The run is over. Reset the rig first.";
  if (s.is_held) return "The rig is being changed. Try again.";
  if (m->is_inhibited) return "Its input inhibit is true. Make that false first.";
  if (m->is_stepped) return NULL;
  if (phase_of(h) != HOST_RUNNING) return "The rig is paused. Start it first.";
  if (!h->trigger && h->speed != 1) return "The rig does not run in real time. Set its speed to 1.";
  return NULL;
}

static const char *change(motion *m, motion_order order, motion_switches *s) {
  const char *refusal = NULL;
  switch (order) {
  case MOTION_SWITCH_ON:
    if (s->state == MOTION_ON || (refusal = why_not_on(m, *s))) return refusal;
    s->state = MOTION_ON, s->cause = MOTION_NO_CAUSE;
    m->alive = om2rt_clock();
    break;
  case MOTION_SWITCH_OFF:
    *s = halted(*s, MOTION_NO_CAUSE);
    break;
  case MOTION_STOP:
    *s = halted(*s, MOTION_STOP_GIVEN);
    break;
  case MOTION_CLEAR:
    if (!is_latched(*s)) break;
    if (m->is_stop_given) return "Its input stop is still true. Make that false first.";
    if (s->state != MOTION_OFF) return "It is on its way to rest. Wait until it is there.";
    s->cause = MOTION_NO_CAUSE;
    break;
  case MOTION_HOLD:
    if (s->state == MOTION_ON) return "is on. Switch it off, and wait until it is at rest.";
    if (s->state != MOTION_OFF) return "is not yet at rest. Wait until it is.";
    s->is_held = true;
    break;
  case MOTION_RELEASE:
    s->is_held = false;
    break;
  case MOTION_LEAVE:
  case MOTION_AWAIT_END:
    *s = halted(*s, MOTION_RUN_OVER);
    s->is_leaving = true;
    break;
  case MOTION_LOOK:
    break;
  }
  return NULL;
}

const char *motion_obey(motion *m, motion_order order) {
  motion_switches s = atomic_load(&m->switches), next;
  do {
    next = s;
    const char *refusal = change(m, order, &next);
    if (refusal) return refusal;
  } while (!atomic_compare_exchange_weak(&m->switches, &s, next));
  if (order == MOTION_AWAIT_END && m->has_thread) {
    pthread_join(m->thread, NULL);
    m->has_thread = false;
  }
  return NULL;
}
