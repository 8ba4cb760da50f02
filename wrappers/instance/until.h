/* Stepping to a time that need not lie on the grid, for a caller who has a clock of its own. */
#ifndef OM2RT_UNTIL_H
#define OM2RT_UNTIL_H

#include "instance_impl.h"

/* Times that differ by no more than this are one to a caller who has added up its steps. */
static inline double leeway_at(const om2rt_instance *sim, double t) {
  return 1e-7 * sim->settings.step + 4 * slack_at(sim, t);
}

/* Takes the whole steps of the grid before `end`, and then a part of one. It returns OM2RT_RETRY
 * in front of the first event at or after `hold_from`, which om2rt_sim_settle then has to handle.
 */
om2rt_status om2rt_sim_advance_until(om2rt_instance *sim, double end, double hold_from);

#endif
