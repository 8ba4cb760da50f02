#include "legs.h"

#include "hexapod.h"

static const double FREE_SHARE = 0.7;  /* of the reach, within which a demand is left as it is */
static const double BANDWIDTH = 40;    /* rad/s, with which an error dies out */
static const double MARGIN = 1 - 1e-6; /* so that no rounding takes a leg over a limit */

void legs_fit(double extensions[6], double reach) {
  const double plain = FREE_SHARE * reach, rest = reach - plain;
  double largest = 0;
  for (int i = 0; i < 6; i++) largest = fmax(largest, fabs(extensions[i]));
  if (largest <= plain) return;
  const double factor = (plain + rest * tanh((largest - plain) / rest)) / largest;
  for (int i = 0; i < 6; i++) extensions[i] *= factor;
}

/* The greatest speed for this step from which a leg stops within a distance, if it loses `change`
 * of its speed in each later one. With n later steps it covers step ((n + 1) v - change n (n + 1) /
 * 2).
 */
static double braking_speed(double distance, double change, double step) {
  if (distance <= 0) return 0;
  const double n = floor((sqrt(1 + 8 * distance / (step * change)) - 1) / 2);
  return distance / (step * (n + 1)) + change * n / 2;
}

/* All motion goes through here. A leg that could stop in time before a step still can after it, so
 * the last bound never undoes the others. */
static void move(double *extension, double *speed, const legs_limits *limits, double wanted) {
  const double step = limits->step, change = MARGIN * limits->acceleration * step;
  const double reach = MARGIN * limits->reach;
  wanted = isnan(wanted) ? 0 : within(wanted, MARGIN * limits->speed);
  wanted = fmin(wanted, braking_speed(reach - *extension, change, step));
  wanted = fmax(wanted, -braking_speed(reach + *extension, change, step));
  *speed += within(wanted - *speed, change);
  *extension += step * *speed;
}

/* Critically damped near the goal. Far from it, no faster than half of the braking can make up. */
static void pursue(legs *l, int leg, const legs_limits *limits, double goal, double goal_speed) {
  double *extension = &l->now.extensions[leg], *speed = &l->now.speeds[leg];
  const double step = limits->step, share = fmin(2 * BANDWIDTH * step, 1);
  const double error = goal - step * goal_speed - *extension;
  const double closing =
      within(error * share / (4 * step), sqrt(limits->acceleration * fabs(error)));
  move(extension, speed, limits, *speed + share * (goal_speed + closing - *speed));
}

/* From 0 to 1 within a duration, with no speed and no acceleration at either end. */
static double ease(double time, double duration, double *slope) {
  const double x = fmin(time / duration, 1);
  *slope = 30 * x * x * (1 - x) * (1 - x) / duration;
  return x * x * x * (10 + x * (6 * x - 15));
}

void legs_follow(legs *l, const legs_limits *limits, const legs_motion *demand) {
  double slope;
  const double share = ease(l->ramped += limits->step, limits->ramp_time, &slope);
  for (int i = 0; i < 6; i++)
    pursue(l, i, limits, share * demand->extensions[i],
           share * demand->speeds[i] + slope * demand->extensions[i]);
}

static bool is_at_rest(const legs_motion *m) {
  bool rests = true;
  for (int i = 0; i < 6; i++) rests &= !m->extensions[i] && !m->speeds[i];
  return rests;
}

/* The last hair's breadth is taken in one step, which the limits allow. */
static void settle(legs *l, int leg, const legs_limits *limits) {
  double *extension = &l->now.extensions[leg], *speed = &l->now.speeds[leg];
  const double step = limits->step;
  const double slow = fmin(limits->acceleration * step / 4, fmin(limits->speed / 2, 1e-4));
  if (fabs(*extension) <= slow * step && fabs(*speed) <= slow)
    *speed = -*extension / step, *extension = 0;
  else
    pursue(l, leg, limits, 0, 0);
}

/* Each leg's speed dies out, while its extension is eased to nothing. */
bool legs_return(legs *l, const legs_limits *limits) {
  if (!l->returned) l->left = l->now;
  double slope;
  const double share = 1 - ease(l->returned += limits->step, limits->return_time, &slope);
  const double lag = limits->speed / limits->acceleration, fading = exp(-l->returned / lag);
  for (int i = 0; i < 6; i++) {
    const double coasted = l->left.extensions[i] + l->left.speeds[i] * lag * (1 - fading);
    if (l->returned < limits->return_time)
      pursue(l, i, limits, share * coasted, share * l->left.speeds[i] * fading - slope * coasted);
    else
      settle(l, i, limits);
  }
  if (!is_at_rest(&l->now)) return false;
  *l = (legs){0};
  return true;
}
