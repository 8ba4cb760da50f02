/* Snapshots: a signature, the context, the pieces of the instance that change, and what a foreign
 * model keeps by itself. */
#include "instance_impl.h"
#include "take_over.h"

typedef struct piece {
  const void *at;
  size_t size;
} piece;

enum { PIECE_COUNT = 13, LAYOUT = 2 /* to be raised when a piece changes its meaning */ };

static bool is_opaque(const om2rt_instance *sim) { return sim->solver.flags & OM2RT_SOLVER_OPAQUE; }

static void list_pieces(const om2rt_instance *sim, piece *pieces) {
  const size_t states = sim->model.state_count * sizeof(double);
  const piece list[PIECE_COUNT] = {
      {&sim->now, sizeof sim->now},
      {sim->x, states},
      {sim->dx, states},
      {sim->g, sim->model.indicator_count * sizeof(double)},
      {sim->x0, states},
      {sim->x1, states},
      {&sim->span.t0, sizeof(double)},
      {&sim->span.t1, sizeof(double)},
      {&sim->problem.longest_step, sizeof(double)},
      {&sim->report.event_iterations, sizeof(uint64_t)},
      {&sim->report.loop_fallbacks, sizeof(uint64_t)},
      {sim->ending, sizeof sim->ending},
      {sim->solver_memory, is_opaque(sim) ? 0 : sim->solver_size},
  };
  memcpy(pieces, list, sizeof list);
}

/* Stands for all that two instances must have in common to exchange snapshots. */
static uint64_t signature(const om2rt_instance *sim) {
  const om2rt_settings *s = &sim->settings;
  const om2rt_solver_options *options = &s->options;
  const double numbers[] = {s->start + 0.0,
                            s->step,
                            s->tolerance,
                            s->max_events,
                            s->max_event_iterations,
                            options->max_newton_iterations,
                            options->jacobian_every,
                            (double)s->table_count,
                            LAYOUT};
  uint64_t hash = om2rt_sim_hash(OM2RT_HASH_SEED, numbers, sizeof numbers);
  if (options->fast_states)
    hash = om2rt_sim_hash(hash, options->fast_states, options->fast_state_count * sizeof(uint32_t));
  hash = om2rt_sim_hash(hash, sim->model.fingerprint, strlen(sim->model.fingerprint) + 1);
  return om2rt_sim_hash(hash, sim->solver.name, strlen(sim->solver.name));
}

static size_t own_size(const om2rt_instance *sim) {
  piece pieces[PIECE_COUNT];
  list_pieces(sim, pieces);
  size_t size = sizeof(uint64_t) + sim->model.context_size;
  for (int i = 0; i < PIECE_COUNT; i++) size += pieces[i].size;
  return size;
}

static const om2rt_foreign *foreign_of(const om2rt_instance *sim) {
  return sim->work ? sim->model.foreign : NULL;
}

size_t om2rt_instance_snapshot_size(const om2rt_instance *sim) {
  return own_size(sim) + (foreign_of(sim) ? foreign_of(sim)->state_size(sim->work) : 0);
}

void om2rt_instance_snapshot(const om2rt_instance *sim, void *snapshot) {
  const uint64_t mark = signature(sim);
  char *to = snapshot;
  memcpy(to, &mark, sizeof mark);
  memcpy(to + sizeof mark, sim->context, sim->model.context_size);
  to += sizeof mark + sim->model.context_size;

  piece pieces[PIECE_COUNT];
  list_pieces(sim, pieces);
  for (int i = 0; i < PIECE_COUNT; to += pieces[i++].size) memcpy(to, pieces[i].at, pieces[i].size);
  if (foreign_of(sim)) foreign_of(sim)->save(sim->work, to);
}

om2rt_status om2rt_instance_restore(om2rt_instance *sim, const void *snapshot, size_t size) {
  const uint64_t mark = signature(sim), tuning = sim->now.tuning;
  if (sim->now.phase == OM2RT_UNSTARTED) return om2rt_sim_refuse_stopped(sim);
  const om2rt_foreign *foreign = foreign_of(sim);
  const size_t own = own_size(sim);
  if ((foreign ? size < own : size != own) || memcmp(snapshot, &mark, sizeof mark))
    return om2rt_sim_refuse(sim, "The snapshot is of another module, or of other settings.");
  if (foreign && foreign->restore(sim->work, (const char *)snapshot + own, size - own) != OM2RT_OK)
    return om2rt_sim_refuse(sim, "%s", sim->report.message);

  const char *context = (const char *)snapshot + sizeof mark;
  const char *from = context + sim->model.context_size;
  piece pieces[PIECE_COUNT];
  list_pieces(sim, pieces);
  for (int i = 0; i < PIECE_COUNT; from += pieces[i++].size)
    memcpy((void *)pieces[i].at, from, pieces[i].size);

  if (is_opaque(sim)) {
    sim->now.evaluated = false;
    sim->now.restart_due = true;
  }
  return om2rt_sim_adopt_context(sim, context, sim->now.tuning != tuning);
}

om2rt_status om2rt_sim_take_over(om2rt_instance *sim, const om2rt_instance *from) {
  const uint64_t tuning = sim->now.tuning;
  if (sim->now.phase == OM2RT_UNSTARTED || from->now.phase == OM2RT_UNSTARTED)
    return om2rt_sim_refuse(sim, "The model has not started, so its solver cannot be changed.");
  if (foreign_of(sim)) foreign_of(sim)->exchange(sim->work, from->work);
  sim->now = from->now;
  sim->now.evaluated = false;
  sim->now.restart_due = true;
  sim->problem.longest_step = INFINITY;
  copy_states(sim, sim->x, from->x);
  memcpy(sim->ending, from->ending, sizeof sim->ending);
  return om2rt_sim_adopt_context(sim, from->context, sim->now.tuning != tuning);
}
