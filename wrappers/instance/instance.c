/* The life of an instance: its memory, its start and its end. */
#include "instance_impl.h"

om2rt_settings om2rt_default_settings(const om2rt_model *model, const om2rt_solver *solver,
                                      double step) {
  om2rt_settings settings = {.model = model,
                             .solver = solver,
                             .step = step,
                             .tolerance = 1e-6,
                             .max_events = 250,
                             .arena_size = (size_t)16 << 20};
  return settings;
}

const char *om2rt_check_settings(const om2rt_settings *s) {
  if (!s->model || s->model->version != OM2RT_MODEL_VERSION)
    return "the module was built for another version of om2rt";
  if (!s->solver || s->solver->version != OM2RT_SOLVER_VERSION)
    return "the solver was built for another version of om2rt";
  if (!isfinite(s->start)) return "the start time is not finite";
  if (!isfinite(s->step) || s->step < DBL_MIN) return "the step is not a positive number";
  if (s->step < 64 * DBL_EPSILON * fabs(s->start))
    return "the step is lost in the rounding of so large a start time";
  if (!(s->tolerance > 0 && s->tolerance < 1)) return "the tolerance is not between 0 and 1";
  if (s->arena_size > SIZE_MAX / 2) return "the arena is too large";
  for (size_t i = 0; s->options.fast_states && i < s->options.fast_state_count; i++)
    if (s->options.fast_states[i] >= s->model->state_count)
      return "a fast state is not one of the model's states";
  return NULL;
}

static om2rt_status derivatives(void *owner, double t, const double *x, double *dx) {
  om2rt_instance *sim = owner;
  sim->now.statistics.effort.evaluations++;
  drive_inputs(sim, t);
  return sim->model.derivatives(sim->work, t, x, dx);
}

static om2rt_problem problem_of(const om2rt_settings *s) {
  om2rt_problem problem = {.n = s->model->state_count,
                           .derivatives = derivatives,
                           .sparsity = s->model->sparsity,
                           .tolerance = s->tolerance,
                           .longest_step = INFINITY,
                           .options = s->options};
  return problem;
}

/* Hands out aligned pieces of a block, or only adds up their sizes if there is no block. */
typedef struct carver {
  char *block;
  size_t used;
} carver;

static void *carve(carver *c, size_t size) {
  void *piece = c->block ? c->block + c->used : NULL;
  c->used += (size + OM2RT_ALIGNMENT - 1) / OM2RT_ALIGNMENT * OM2RT_ALIGNMENT;
  return piece;
}

/* The pieces that follow the instance itself. The workspace is last, so that an unused arena is
 * never touched. */
typedef struct layout {
  double *states[9], *indicators[3];
  size_t *cursors;
  char *context, *context_before;
  void *solver_memory, *workspace;
  size_t solver_size, workspace_size;
} layout;

static layout lay_out(carver *c, const om2rt_settings *s) {
  const om2rt_model *m = s->model;
  om2rt_problem problem = problem_of(s);
  layout l;
  carve(c, sizeof(om2rt_instance));
  for (int i = 0; i < 9; i++) l.states[i] = carve(c, m->state_count * sizeof(double));
  for (int i = 0; i < 3; i++) l.indicators[i] = carve(c, m->indicator_count * sizeof(double));
  l.cursors = carve(c, s->table_count * sizeof(size_t));
  l.solver_size = m->state_count ? s->solver->memory_size(&problem) : 0;
  l.solver_memory = carve(c, l.solver_size == SIZE_MAX ? 0 : l.solver_size);
  l.context = carve(c, m->context_size);
  l.context_before = carve(c, m->context_size);
  l.workspace_size = m->workspace_size + (m->uses_arena ? s->arena_size : 0);
  l.workspace = carve(c, l.workspace_size);
  return l;
}

size_t om2rt_instance_size(const om2rt_settings *settings) {
  carver c = {NULL, 0};
  if (!om2rt_check_settings(settings) && lay_out(&c, settings).solver_size == SIZE_MAX)
    return SIZE_MAX;
  return c.used + OM2RT_ALIGNMENT;
}

om2rt_instance *om2rt_instance_create(void *block, const om2rt_settings *settings) {
  if (!block || om2rt_check_settings(settings)) return NULL;
  carver c = {(char *)block + (0 - (uintptr_t)block) % OM2RT_ALIGNMENT, 0};
  layout l = lay_out(&c, settings);
  if (l.solver_size == SIZE_MAX) return NULL;
  om2rt_instance *sim = (void *)c.block;
  memset(sim, 0, (size_t)((char *)l.workspace - c.block));

  /* Tables from an older release are shorter, and the fields that they lack stay zero. */
  const om2rt_model *m = settings->model;
  const om2rt_solver *s = settings->solver;
  memcpy(&sim->model, m, m->table_size < sizeof *m ? m->table_size : sizeof *m);
  memcpy(&sim->solver, s, s->table_size < sizeof *s ? s->table_size : sizeof *s);
  if (steps_itself(sim)) sim->solver.flags &= ~(uint32_t)OM2RT_SOLVER_FIXED_STEP;
  sim->settings = *settings;
  sim->by_euler = s == &om2rt_euler || !m->state_count;
  enter_phase(sim, OM2RT_UNSTARTED);

  sim->x = l.states[0], sim->dx = l.states[1], sim->g = l.indicators[0];
  sim->x1 = l.states[2], sim->dx1 = l.states[3], sim->g1 = l.indicators[1];
  sim->x_probe = l.states[4], sim->g_probe = l.indicators[2];
  sim->x0 = l.states[5], sim->x_before = l.states[6];
  sim->x_noted = l.states[7], sim->dx_noted = l.states[8];
  sim->cursors = l.cursors;
  sim->solver_memory = l.solver_memory, sim->solver_size = l.solver_size;
  sim->context = l.context, sim->context_before = l.context_before;
  sim->workspace = l.workspace, sim->workspace_size = l.workspace_size;

  sim->problem = problem_of(settings);
  sim->problem.owner = sim;
  sim->problem.nominal = (const void *)(sim->context + m->nominal_offset);
  sim->problem.effort = &sim->now.statistics.effort;
  sim->next_output = INFINITY;
  return sim;
}

void om2rt_instance_destroy(om2rt_instance *sim) {
  if (sim->solver_created && sim->solver.destroy) sim->solver.destroy(sim->solver_memory);
  if (sim->work) sim->model.detach(sim->work);
  sim->solver_created = false;
  sim->work = NULL;
  enter_phase(sim, OM2RT_UNSTARTED);
}

static om2rt_status create_solver(om2rt_instance *sim) {
  if (!sim->model.state_count) return OM2RT_OK;
  memset(sim->solver_memory, 0, sim->solver_size);
  if (sim->solver.create && sim->solver.create(sim->solver_memory, &sim->problem) != OM2RT_OK)
    return om2rt_sim_refuse(sim,
                            "The solver %s could not be set up for %zu states. Try another solver.",
                            sim->solver.name, sim->model.state_count);
  sim->solver_created = true;
  return OM2RT_OK;
}

om2rt_status om2rt_instance_start(om2rt_instance *sim, const om2rt_write *values, size_t count) {
  const double start = sim->settings.start;
  om2rt_sim_progress *now = &sim->now;

  /* Forget all of an earlier run. */
  om2rt_instance_destroy(sim);
  memset(now, 0, sizeof *now);
  memset(&sim->report, 0, sizeof sim->report);
  memset(sim->context, 0, sim->model.context_size);
  memset(sim->workspace, 0, sim->model.workspace_size);
  memset(sim->x, 0, sim->model.state_count * sizeof *sim->x);
  now->time = now->t = now->state_events.since = now->time_events.since = start;
  now->tuning = OM2RT_HASH_SEED;
  sim->report.max_event_iterations = sim->settings.max_event_iterations;
  now->restart_due = true;
  sim->problem.longest_step = INFINITY;
  sim->stored = OM2RT_STAGE_STATE;

  /* Put the caller's values over the defaults. */
  sim->work =
      sim->model.attach_as
          ? sim->model.attach_as(sim->settings.model, sim->workspace, sim->workspace_size,
                                 sim->context, &sim->report)
          : sim->model.attach(sim->workspace, sim->workspace_size, sim->context, &sim->report);
  if (!sim->work) return om2rt_sim_refuse(sim, "The model refused its workspace. Build it again.");
  if (sim->model.foreign)
    sim->model.foreign->configure(sim->work, sim->settings.step, sim->settings.tolerance);
  for (size_t i = 0; i < count; i++) om2rt_sim_store(sim, &values[i]);
  om2rt_sim_seek_rows(sim, start + slack_at(sim, start));
  drive_inputs(sim, start);

  om2rt_status status = sim->model.initialize(sim->work, start, sim->x);
  if (status != OM2RT_OK && status != OM2RT_TERMINATED)
    return om2rt_sim_refuse(sim, "%s", sim->report.message);
  if (create_solver(sim) != OM2RT_OK) return OM2RT_FAILED;
  enter_phase(sim, OM2RT_RUNNING);
  now->next_event = sim->model.next_event(sim->work);
  return status == OM2RT_OK ? om2rt_sim_settle(sim, start, false)
                            : om2rt_sim_take_status(sim, status);
}

/* FNV-1a. */
uint64_t om2rt_sim_hash(uint64_t hash, const void *bytes, size_t size) {
  for (size_t i = 0; i < size; i++)
    hash = (hash ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001b3);
  return hash;
}

double om2rt_instance_time(const om2rt_instance *sim) { return sim->now.time; }

int om2rt_instance_has_moved(const om2rt_instance *sim) {
  return sim->now.time > sim->settings.start;
}

const char *om2rt_instance_message(const om2rt_instance *sim) { return sim->message; }

const char *om2rt_instance_termination(const om2rt_instance *sim) {
  return sim->now.phase == OM2RT_ENDED ? sim->ending : NULL;
}

const om2rt_statistics *om2rt_instance_statistics(const om2rt_instance *sim) {
  return &sim->now.statistics;
}

om2rt_report *om2rt_instance_report(om2rt_instance *sim) { return &sim->report; }

const double *om2rt_instance_states(const om2rt_instance *sim) { return sim->x; }

const char *om2rt_instance_context(const om2rt_instance *sim) { return sim->context; }
