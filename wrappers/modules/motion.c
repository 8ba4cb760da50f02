/* The host's side of a motion module. Its text is a numeric address, and its setup the time for
 * which `enable` has to be false before it counts. */
#include "motion.h"

#include <sched.h>

#include "../host/host_impl.h"

/* What a reset takes back. So an input that is true from the start has no edge. */
typedef struct memory {
  washout filters;
  double extensions[6];
  double disabled_for;
  bool was_enabled, was_disabled, was_uncleared;
} memory;

static const motion_parameters *parameters_of(const om2rt_module_data *d) {
  return (const motion_parameters *)d->parameters;
}

static void close_platform(om2rt_module_data *d) {
  motion *m = d->handle;
  motion_obey(m, MOTION_AWAIT_END);
  udp_link_close(&m->link);
  free(m);
}

static om2rt_status open_platform(om2rt_module_data *d) {
  const motion_parameters *p = parameters_of(d);
  const host *h = module_of(d)->host;
  motion *m = d->handle = calloc(1, sizeof *m);
  if (!m) return host_refuse(d, "There is not enough memory for it.");
  m->link.socket = -1;
  if (p->port && udp_link_open(&m->link, d, d->texts[0], (int)p->port) != OM2RT_OK) {
    free(m);
    return OM2RT_FAILED;
  }
  m->host = h;
  m->timeout = p->timeout;
  m->is_stepped = !p->port && is_unpaced(h);
  m->limits =
      (legs_limits){p->sizes.stroke / 2, p->speed,       p->acceleration,
                    p->ramp_time,        p->return_time, m->is_stepped ? d->step : p->period};
  hexapod_set_up(&m->shape, &p->sizes);
  memcpy(m->view.legs, m->shape.rest, sizeof m->view.legs);
  motion_post(&m->shown, &m->view, sizeof m->view);
  memcpy(d->outputs, &m->view, sizeof m->view);
  if (m->is_stepped) return OM2RT_OK;
  if (!(m->has_thread = host_start_thread(&m->thread, motion_keep_time, m))) {
    close_platform(d);
    return host_refuse(d, "The system refuses another thread. Close some programs.");
  }
  while (!atomic_load(&m->thread_id)) sched_yield();
  return OM2RT_OK;
}

static void say(om2rt_module_data *d, const char *what, const char *why) {
  if (!why) return;
  char text[200];
  snprintf(text, sizeof text, "%s %s", what, why);
  d->log(d, text);
}

static void take_enable(om2rt_module_data *d, const motion_inputs *in) {
  motion *m = d->handle;
  memory *past = d->state;
  /* A switch that is turned in a pause shows only when the rig goes on, maybe hours later. */
  if (m->has_paused && atomic_exchange(&m->has_paused, false)) past->disabled_for = 0;
  const bool rises = in->enable && !past->was_enabled;
  if (!in->enable && past->was_enabled) motion_obey(m, MOTION_SWITCH_OFF);
  if (rises && !atomic_load(&m->switches).is_held) {
    const double needed = module_of(d)->setup[0];
    say(d, "It stays off.",
        past->was_disabled && past->disabled_for >= needed - 1e-9
            ? motion_obey(m, MOTION_SWITCH_ON)
            : "Its input enable was not false for long enough. Make it false, and then true.");
  }
  past->was_enabled = in->enable;
  past->was_disabled = !in->enable;
  if (in->enable || in->inhibit) past->disabled_for = 0;
}

/* This follows each exchange, so it misses no pulse, even in a pause. */
static om2rt_status take_switches(host_module *module) {
  om2rt_module_data *d = &module->data;
  const motion_inputs *in = (const motion_inputs *)d->inputs;
  motion *m = d->handle;
  memory *past = d->state;
  atomic_store_explicit(&m->is_stop_given, in->stop != 0, memory_order_relaxed);
  atomic_store_explicit(&m->is_inhibited, in->inhibit != 0, memory_order_relaxed);
  if (in->stop) motion_halt(m, MOTION_STOP_GIVEN);
  if (in->inhibit) motion_halt(m, MOTION_INHIBITED);
  take_enable(d, in);
  if (in->clear && past->was_uncleared && !atomic_load(&m->switches).is_held)
    say(d, "It stays stopped.", motion_obey(m, MOTION_CLEAR));
  past->was_uncleared = !in->clear;

  const motion_cause cause = atomic_load(&m->switches).cause;
  if (cause != m->told && cause >= MOTION_STOP_GIVEN)
    say(d, "It is stopped.", motion_explain(cause));
  m->told = cause;
  return OM2RT_OK;
}

static om2rt_status output(om2rt_module_data *d) {
  const memory *past = d->state;
  motion_look(d->handle, (motion_view *)d->outputs);
  memcpy((motion_view *)d->outputs + 1, past->filters.pose, sizeof past->filters.pose);
  return OM2RT_OK;
}

static om2rt_status step(om2rt_module_data *d) {
  motion *m = d->handle;
  memory *past = d->state;
  motion_inputs in = *(const motion_inputs *)d->inputs;
  if (!in.enable && !in.inhibit) past->disabled_for += d->step;
  bool is_finite = true;
  for (int i = 0; i < 3; i++) is_finite &= isfinite(in.force[i]) && isfinite(in.rate[i]);
  if (!is_finite) {
    in = (motion_inputs){.force[2] = WASHOUT_GRAVITY};
    if (atomic_load(&m->switches).state == MOTION_ON) motion_halt(m, MOTION_NOT_FINITE);
  }
  washout_step(&past->filters, &parameters_of(d)->tuning, in.force, in.rate, d->step);

  motion_demand demand = {0};
  hexapod_extensions(&m->shape, past->filters.pose, demand.legs.extensions);
  legs_fit(demand.legs.extensions, m->limits.reach);
  for (int i = 0; i < 6; i++) {
    demand.legs.speeds[i] = (demand.legs.extensions[i] - past->extensions[i]) / d->step;
    past->extensions[i] = demand.legs.extensions[i];
  }
  if (m->is_stepped) {
    m->demand = demand;
    motion_advance(m);
  } else {
    const int64_t now = om2rt_clock();
    demand.time = 1e-9 * (double)now;
    motion_post(&m->demanded, &demand, sizeof demand);
    m->alive = now;
  }
  return OM2RT_OK;
}

static om2rt_status tune(om2rt_module_data *d, size_t parameter) {
  if (parameter < sizeof(washout_tuning) / sizeof(double)) return OM2RT_OK;
  return host_refuse(d, "Only the washout can be tuned while the rig runs. Set it in the config.");
}

static void stop(om2rt_module_data *d) {
  motion *m = d->handle;
  motion_halt(m, MOTION_RUN_OVER);
  if (!m->is_stepped) return;
  m->legs = (legs){0}; /* Its time has ended with the run's. */
  motion_advance(m);
}

const om2rt_module_type motion_type = {.version = OM2RT_MODULE_VERSION,
                                       .table_size = sizeof motion_type,
                                       .name = "motion",
                                       .flags = OM2RT_MODULE_EXTERNAL,
                                       .state_size = sizeof(memory),
                                       .open = open_platform,
                                       .close = close_platform,
                                       .output = output,
                                       .step = step,
                                       .tune = tune,
                                       .stop = stop};

const host_inside motion_inside = {.accept = take_switches};
