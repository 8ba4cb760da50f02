/* The three channels of Reid and Nahon (UTIAS Report 296, 1985), by the trapezoidal rule. */
#include "washout.h"

#include "hexapod.h"

const double WASHOUT_GRAVITY = 9.81;
static const double STEEPEST = 1; /* rad; Euler rates have no bound near a right angle */

/* x' = u - frequency x. Returns the mean of x over the step. */
static double leak(double *x, double u, double frequency, double step) {
  const double mean = (*x + step / 2 * u) / (1 + step / 2 * frequency);
  *x = 2 * mean - *x;
  return mean;
}

/* s / (s + frequency), as its mean over the step. A frequency of zero passes all. */
static double high_pass(double *steady, double u, double frequency, double step) {
  if (!frequency) *steady = 0;
  return u - leak(steady, frequency * u, frequency, step);
}

/* x'' + 2 damping frequency x' + frequency^2 x = u */
static void swing(washout_swing *x, double u, double frequency, double damping, double step) {
  const double stiffness = frequency * frequency;
  const double drag = 2 * damping * frequency + step / 2 * stiffness;
  x->value += step * leak(&x->rate, u - stiffness * x->value, drag, step);
}

/* The tilt is left out of the turn to the ground's axes: its share of gravity is meant to be felt.
 */
static void translate(washout *w, const washout_tuning *t, const double force[3], double step) {
  const double felt[3] = {force[0], force[1], force[2] + WASHOUT_GRAVITY};
  double turn[3][3], acceleration[3];
  hexapod_rotation(w->angles, turn);
  hexapod_turn(turn, felt, acceleration);
  acceleration[2] -= WASHOUT_GRAVITY;
  for (int i = 0; i < 3; i++) {
    const double onset = high_pass(&w->steady_force[i], acceleration[i], t->return_frequency, step);
    swing(&w->position[i], onset, t->frequency[i], t->damping, step);
  }
}

/* Shortens a pair of numbers to a length. */
static void shorten(double pair[2], double most) {
  const double length = sqrt(pair[0] * pair[0] + pair[1] * pair[1]);
  for (int i = 0; i < 2 && length > most; i++) pair[i] *= most / length;
}

/* Within its limits the tilt is the wanted one. A limit on its rate alone would give a jolt at each
 * reversal. */
static void approach(washout *w, const washout_tuning *t, const double wanted[2], double step) {
  double lag[2], rate[2];
  for (int i = 0; i < 2; i++) rate[i] = (lag[i] = w->wanted_tilt[i] - w->tilt[i].value) / step;
  shorten(rate, sqrt(t->tilt_acceleration * sqrt(lag[0] * lag[0] + lag[1] * lag[1])));
  for (int i = 0; i < 2; i++) rate[i] += (wanted[i] - w->wanted_tilt[i]) / step;
  shorten(rate, t->tilt_rate);
  double change[2] = {rate[0] - w->tilt[0].rate, rate[1] - w->tilt[1].rate};
  shorten(change, t->tilt_acceleration * step);
  for (int i = 0; i < 2; i++) {
    w->tilt[i].value += step * (w->tilt[i].rate += change[i]);
    w->wanted_tilt[i] = wanted[i];
  }
}

/* A seat that is rolled and pitched feels g (-sin pitch, cos pitch sin roll). */
static void tilt(washout *w, const washout_tuning *t, const double force[3], double step) {
  double share[2];
  for (int i = 0; i < 2; i++) {
    const double u = t->tilt_frequency * t->tilt_frequency * t->tilt_gain * force[i];
    swing(&w->lasting_force[i], u, t->tilt_frequency, t->tilt_damping, step);
    share[i] = w->lasting_force[i].value / WASHOUT_GRAVITY;
  }
  shorten(share, sin(t->tilt_limit));
  const double pitch = -asin(share[0]), roll = asin(share[1] / cos(pitch));
  approach(w, t, (double[2]){roll, pitch}, step);
}

static void rotate(washout *w, const washout_tuning *t, const double rate[3], double step) {
  const double roll = w->pose[3], pitch = within(w->pose[4], STEEPEST);
  const double yawing = (rate[1] * sin(roll) + rate[2] * cos(roll)) / cos(pitch);
  const double euler[3] = {rate[0] + yawing * sin(pitch), rate[1] * cos(roll) - rate[2] * sin(roll),
                           yawing};
  for (int i = 0; i < 3; i++) {
    const double onset =
        high_pass(&w->steady_rate[i], euler[i], t->rotation_return_frequency, step);
    leak(&w->angles[i], onset, t->rotation_frequency, step);
    w->angles[i] = within(w->angles[i], STEEPEST);
  }
}

void washout_step(washout *w, const washout_tuning *t, const double force[3], const double rate[3],
                  double step) {
  double scaled_force[3], scaled_rate[3], turn[3][3];
  for (int i = 0; i < 3; i++) {
    scaled_force[i] = t->gain[i] * within(force[i] - (i == 2) * WASHOUT_GRAVITY, t->force_limit);
    scaled_rate[i] = t->rotation_gain[i] * within(rate[i], t->rate_limit);
  }
  translate(w, t, scaled_force, step);
  tilt(w, t, scaled_force, step);
  rotate(w, t, scaled_rate, step);
  for (int i = 0; i < 3; i++) w->pose[3 + i] = w->angles[i] + (i < 2 ? w->tilt[i].value : 0);
  hexapod_rotation(w->pose + 3, turn);
  for (int i = 0; i < 3; i++)
    w->pose[i] = w->position[i].value + t->pivot_height * ((i == 2) - turn[i][2]);
}
