#include "hexapod.h"

#include <string.h>

enum { MOST_ITERATIONS = 12, STAGES = 8 };
static const double TOLERANCE = 1e-12; /* of a leg's length */
static const double WEAKEST = 0.05;    /* of the determinant at rest */

void hexapod_rotation(const double angles[3], double turn[3][3]) {
  const double sr = sin(angles[0]), cr = cos(angles[0]), sp = sin(angles[1]), cp = cos(angles[1]);
  const double sy = sin(angles[2]), cy = cos(angles[2]);
  const double rows[3][3] = {{cy * cp, cy * sp * sr - sy * cr, cy * sp * cr + sy * sr},
                             {sy * cp, sy * sp * sr + cy * cr, sy * sp * cr - cy * sr},
                             {-sp, cp * sr, cp * cr}};
  memcpy(turn, rows, sizeof rows);
}

/* Gives the extensions and, if `slopes` is there, their derivatives by the pose. */
static void measure(const hexapod *h, const double pose[6], double extensions[6],
                    double slopes[6][6]) {
  double turn[3][3];
  hexapod_rotation(pose + 3, turn);
  const double sy = slopes ? sin(pose[5]) : 0, cy = slopes ? cos(pose[5]) : 1;
  for (int leg = 0; leg < 6; leg++) {
    double arm[3], along[3], moment[3];
    hexapod_turn(turn, h->deck[leg], arm);
    for (int i = 0; i < 3; i++) along[i] = pose[i] + arm[i] - h->base[leg][i];
    const double length = sqrt(along[0] * along[0] + along[1] * along[1] + along[2] * along[2]);
    extensions[leg] = length - h->rest[leg];
    if (!slopes) continue;
    double *row = slopes[leg];
    for (int i = 0; i < 3; i++) row[i] = along[i] / length;
    for (int i = 0; i < 3; i++)
      moment[i] = arm[(i + 1) % 3] * row[(i + 2) % 3] - arm[(i + 2) % 3] * row[(i + 1) % 3];
    row[3] = moment[0] * turn[0][0] + moment[1] * turn[1][0] + moment[2] * turn[2][0];
    row[4] = moment[1] * cy - moment[0] * sy;
    row[5] = moment[2];
  }
}

void hexapod_extensions(const hexapod *h, const double pose[6], double extensions[6]) {
  measure(h, pose, extensions, NULL);
}

void hexapod_set_up(hexapod *h, const hexapod_sizes *sizes) {
  *h = (hexapod){0};
  for (int leg = 0; leg < 6; leg++) {
    h->base[leg][0] = sizes->base_radius * cos(sizes->base_angles[leg]);
    h->base[leg][1] = sizes->base_radius * sin(sizes->base_angles[leg]);
    h->base[leg][2] = -sizes->height;
    h->deck[leg][0] = sizes->deck_radius * cos(sizes->deck_angles[leg]);
    h->deck[leg][1] = sizes->deck_radius * sin(sizes->deck_angles[leg]);
  }
  double lengths[6];
  hexapod_extensions(h, (double[6]){0}, lengths);
  memcpy(h->rest, lengths, sizeof lengths);
}

static void exchange(double *a, double *b) {
  const double kept = *a;
  *a = *b, *b = kept;
}

/* Solves a x = b in place, and returns the determinant. If that is zero, there is no x. */
static double solve(double a[6][6], double b[6]) {
  double determinant = 1;
  for (int k = 0; k < 6; k++) {
    int best = k;
    for (int i = k + 1; i < 6; i++)
      if (fabs(a[i][k]) > fabs(a[best][k])) best = i;
    for (int j = k; j < 6; j++) exchange(&a[k][j], &a[best][j]);
    exchange(&b[k], &b[best]);
    if (!(determinant *= best == k ? a[k][k] : -a[k][k])) return 0;
    for (int i = 0; i < 6; i++) {
      const double factor = i == k ? 0 : a[i][k] / a[k][k];
      for (int j = k; j < 6; j++) a[i][j] -= factor * a[k][j];
      b[i] -= factor * b[k];
    }
  }
  for (int i = 0; i < 6; i++) b[i] /= a[i][i];
  return determinant;
}

bool hexapod_find_pose(const hexapod *h, const double extensions[6], double pose[6]) {
  double guess[6], errors[6], slopes[6][6];
  memcpy(guess, pose, sizeof guess);
  for (int iteration = 0; iteration < MOST_ITERATIONS; iteration++) {
    measure(h, guess, errors, slopes);
    bool fits = true;
    for (int i = 0; i < 6; i++) fits &= fabs(errors[i] -= extensions[i]) <= TOLERANCE * h->rest[i];
    if (fits) return memcpy(pose, guess, sizeof guess);
    if (!solve(slopes, errors)) break;
    for (int i = 0; i < 6; i++) guess[i] -= errors[i];
  }
  return false;
}

static double determinant_at(const hexapod *h, const double pose[6]) {
  double extensions[6], slopes[6][6];
  measure(h, pose, extensions, slopes);
  return solve(slopes, extensions);
}

bool hexapod_is_stiff(const hexapod_sizes *sizes) {
  hexapod h;
  hexapod_set_up(&h, sizes);
  const double at_rest = determinant_at(&h, (double[6]){0});
  if (!(fabs(at_rest) > 1e-6 * pow(sizes->deck_radius, 3))) return false;
  for (int mix = 0; mix < 3 * 3 * 3 * 3 * 3 * 3; mix++) {
    double pose[6] = {0}, extensions[6];
    for (int stage = 1; stage <= STAGES; stage++) {
      for (int leg = 0, digits = mix; leg < 6; leg++, digits /= 3)
        extensions[leg] = (digits % 3 - 1) * sizes->stroke / 2 * stage / STAGES;
      if (!hexapod_find_pose(&h, extensions, pose)) return false;
      if (!(determinant_at(&h, pose) / at_rest > WEAKEST)) return false;
    }
  }
  return true;
}
