/* Finding where in a step an indicator first turns negative.
 *
 * This is the Illinois form of regula falsi, on all indicators at once. It bisects where that
 * cannot work: on indicators that only jump, and whenever the bracket is slow to shrink.
 */
#include "instance_impl.h"

enum {
  PATIENCE = 4,                   /* tries in which the bracket has to halve */
  MAX_TRIES = 54 * (PATIENCE + 1) /* enough to reach rounding level even so */
};

/* The share of the bracket before the earliest crossing. `bias` weighs the left end's values. */
static double secant_share(const om2rt_instance *sim, double bias, bool left_moved) {
  double share = 1;
  for (size_t i = 0; i < sim->model.indicator_count; i++) {
    const double left = sim->g[i], right = sim->g1[i];
    if (!(right < 0)) continue;
    double own = bias * left / (bias * left - right);
    /* One that is zero just after its own event may well rise before it falls. */
    if ((left == 1 && right == -1) || (left == 0 && !left_moved) || !(own >= 0 && own <= 1))
      own = 0.5;
    share = lesser(share, own);
  }
  return share;
}

/* An event rounds in other ways than a step, so it may have found that an assertion still holds
 * whose indicator says that it does not. The next event has to lie clearly beyond that point. */
static bool is_disputed(const om2rt_instance *sim) {
  for (size_t i = 0; i < sim->model.indicator_count; i++)
    if (sim->g[i] == -1) return true;
  return false;
}

/* The bracket runs from the current point, with indicators `g`, to `end`, with `g1`. Returns a
 * time at which one is negative, and leaves the indicators at that time in `g1`. */
double om2rt_sim_locate(om2rt_instance *sim, om2rt_sim_path *path, double end) {
  double left = sim->now.t, right = end;
  double resolution = 2 * DBL_EPSILON * greater(fabs(left), fabs(right));
  if (is_disputed(sim)) resolution = greater(resolution, (right - left) / 1024);
  double bias = 1, margin = resolution / 2, width_to_halve = right - left;
  int last_side = 0, tries_since_halved = 0;

  for (int tries = 0; tries < MAX_TRIES && right - left > resolution; tries++) {
    const double width = right - left;
    double offset = width / 2;
    if (tries_since_halved < PATIENCE) offset = width * secant_share(sim, bias, left > sim->now.t);

    /* Keep clear of the ends, and ever more so: rounding makes an indicator flat near its root. */
    margin = lesser(margin, width / 2);
    if (offset < margin || offset > width - margin) {
      offset = offset < margin ? margin : width - margin;
      margin *= 4;
    }

    const double t = left + offset;
    path(sim, t, sim->x_probe);
    if (indicators_at(sim, t, sim->x_probe, sim->g_probe) != OM2RT_OK) break;
    const int side = any_crossed(sim, sim->g_probe) ? 1 : -1;
    swap(side > 0 ? &sim->g1 : &sim->g, &sim->g_probe);
    *(side > 0 ? &right : &left) = t;
    bias = side != last_side ? 1 : side > 0 ? bias / 2 : bias * 2;
    last_side = side;

    tries_since_halved++;
    if (right - left <= 0.51 * width_to_halve) {
      width_to_halve = right - left;
      tries_since_halved = 0;
    }
  }
  return right;
}
