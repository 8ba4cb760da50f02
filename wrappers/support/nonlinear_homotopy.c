/* Homotopies, followed by arc length so that the path may turn back.
 *
 * With f the scaled residuals, y the scaled distance from the start and p going from 0 to 1:
 *
 *   Newton       f(y) - (1 - p) f(0)
 *   fixed point  p f(y) + (1 - p) sign y
 */
#include <string.h>

#include "support/linear.h"
#include "support/nonlinear_impl.h"

#define MOST_STEPS 400
#define MOST_CORRECTIONS 6

typedef struct path {
  om2rt_search *s;
  om2rt_homotopy kind;
  double sign;
  double *origin, *x_scale, *r_scale, *first_f; /* (n) fixed at the start */
  double *point, *tangent, *next;               /* (n + 1): y, then p */
} path;

static int visit(const path *h, const double *point) {
  om2rt_search *s = h->s;
  for (size_t j = 0; j < s->n; j++) s->trial[j] = h->origin[j] + point[j] * h->x_scale[j];
  if (!om2rt_search_evaluate(s, s->trial, s->trial_r)) return 0;
  om2rt_search_move(s);
  return 1;
}

/* Into s->step: the way from the visited `point` back to the path, at right angles to the tangent,
 * or else the direction of the path. */
static int solve(const path *h, const double *point, int for_direction) {
  om2rt_search *s = h->s;
  size_t n = s->n;
  int newton = h->kind == OM2RT_NEWTON_HOMOTOPY;
  double p = point[n], weight = newton ? 1 : p;
  for (size_t i = 0; i < n; i++) {
    double *row = s->matrix + i * (n + 1), f = s->r[i] / h->r_scale[i];
    double easy = newton ? -h->first_f[i] : h->sign * point[i];
    for (size_t j = 0; j < n; j++)
      row[j] = weight * s->jacobian[i * n + j] * h->x_scale[j] / h->r_scale[i];
    if (!newton) row[i] += (1 - p) * h->sign;
    row[n] = (newton ? 0 : f) - easy;
    s->step[i] = for_direction ? 0 : -(weight * f + (1 - p) * easy);
  }
  memcpy(s->matrix + n * (n + 1), h->tangent, (n + 1) * sizeof *h->tangent);
  s->step[n] = for_direction;
  return om2rt_eliminate(n + 1, s->matrix, s->step) <= OM2RT_UNDERDETERMINED;
}

static double length(size_t n, const double *v) {
  double sum = 0;
  for (size_t i = 0; i < n; i++) sum += v[i] * v[i];
  return sqrt(sum);
}

static int turn(const path *h) {
  size_t n = h->s->n;
  if (!solve(h, h->point, 1)) return 0;
  double size = length(n + 1, h->s->step);
  for (size_t j = 0; j <= n; j++) h->tangent[j] = h->s->step[j] / size;
  return 1;
}

/* Steps along the tangent and back to the path. Returns the corrections needed, or 0. */
static int advance(const path *h, double stride) {
  om2rt_search *s = h->s;
  size_t n = s->n;
  for (size_t j = 0; j <= n; j++) h->next[j] = h->point[j] + stride * h->tangent[j];
  /* A short stride may need a longer correction, to get round a corner. */
  double allowed = stride < 1e-3 ? 20 * stride : 0.7 * stride;
  for (int correction = 1; correction <= MOST_CORRECTIONS; correction++) {
    if (!visit(h, h->next) || !om2rt_search_linearise(s) || !solve(h, h->next, 0)) return 0;
    double size = length(n + 1, s->step);
    if (!(size < allowed)) return 0;
    for (size_t j = 0; j <= n; j++) h->next[j] += s->step[j];
    if (size < 1e-3 * fmin(stride, 1)) return correction;
    allowed = 0.8 * size;
  }
  return 0;
}

int om2rt_search_follow(om2rt_search *s, om2rt_homotopy kind, double sign) {
  size_t n = s->n, size = n + 1;
  double *v = s->spare;
  const path h = {
      s,           kind, sign, v, v + size, v + 2 * size, v + 3 * size, v + 4 * size, v + 5 * size,
      v + 6 * size};
  if (!om2rt_search_linearise(s)) return 0;
  for (size_t j = 0; j < n; j++) {
    h.origin[j] = s->x[j];
    h.x_scale[j] = s->x_scale[j];
    h.r_scale[j] = fmax(s->r_scale[j], fabs(s->r[j]));
    h.first_f[j] = s->r[j] / h.r_scale[j];
    h.point[j] = h.tangent[j] = 0;
  }
  h.point[n] = 0;
  h.tangent[n] = kind == OM2RT_NEWTON_HOMOTOPY ? sign : 1;
  if (!turn(&h)) {
    /* The Jacobian is singular, so the path sets off with p constant. */
    for (size_t j = 0; j < n; j++) h.tangent[j] = sign / (double)(j + 1);
    if (!turn(&h)) return 0;
  }

  double stride = 0.1;
  for (int step = 0; step < MOST_STEPS && stride > 1e-9; step++) {
    double to_end = (1 - h.point[n]) / h.tangent[n];
    if (to_end > 0 && stride > 1.01 * to_end) stride = 1.01 * to_end;
    int corrections = advance(&h, stride);
    if (!corrections) {
      stride *= 0.35;
      continue;
    }
    if (h.next[n] >= 1 - 1e-6) return 1;
    memcpy(h.point, h.next, size * sizeof *h.point);
    if (length(size, h.point) > 1e12 || !turn(&h)) return 0;
    if (corrections <= 3) stride *= 2;
  }
  return 0;
}
