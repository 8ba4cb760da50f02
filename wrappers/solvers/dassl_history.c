/* The arithmetic of dassl's history. In a small model it costs more than the equations do, so it is
 * compiled once for each order. */
#include "dassl_impl.h"
#include "specialise.h"

#include <string.h>

/* Runs a statement in which `k` is a constant. */
#define WITH_ORDER(order, statement)                                                               \
  switch (order) {                                                                                 \
  case 1: {                                                                                        \
    enum { k = 1 };                                                                                \
    statement;                                                                                     \
  } break;                                                                                         \
  case 2: {                                                                                        \
    enum { k = 2 };                                                                                \
    statement;                                                                                     \
  } break;                                                                                         \
  case 3: {                                                                                        \
    enum { k = 3 };                                                                                \
    statement;                                                                                     \
  } break;                                                                                         \
  case 4: {                                                                                        \
    enum { k = 4 };                                                                                \
    statement;                                                                                     \
  } break;                                                                                         \
  default: {                                                                                       \
    enum { k = DASSL_MAX_ORDER };                                                                  \
    statement;                                                                                     \
  }                                                                                                \
  }

static SPECIALISED void make_formula(int k, const dassl_state *s, double h,
                                     dassl_formula *restrict f) {
  static const double leading[] = {0, 1, 3.0 / 2, 11.0 / 6, 25.0 / 12, 137.0 / 60};
  f->order = k;
  f->gamma = h * (1 / leading[k]);
  f->psi[0] = h;
  UNROLLED
  for (int i = 1; i <= DASSL_MAX_ORDER; i++) f->psi[i] = h + s->psi[i - 1];

  double alpha = 1, alpha_sum = 0;
  f->beta[0] = f->sigma[0] = 1;
  f->rise[0] = 0;
  UNROLLED
  for (int i = 1; i <= k; i++) {
    alpha_sum += alpha;
    alpha = h / f->psi[i];
    f->beta[i] = f->beta[i - 1] * (f->psi[i - 1] / s->psi[i - 1]);
    f->sigma[i] = f->sigma[i - 1] * i * alpha;
    f->rise[i] = alpha_sum * (1 / leading[k]);
  }
  /* The larger of the bounds on the truncation error and on the error of interpolation. */
  f->error_constant = om2rt_greater(fabs(alpha + alpha_sum - leading[k]), alpha);
}

static SPECIALISED void predict(int k, const dassl *d, double h, dassl_formula *restrict f) {
  make_formula(k, d->s, h, f);
  double *restrict predicted = d->predicted, *restrict slopes = d->slope;
  for (size_t i = 0; i < d->n; i++) {
    double change = -0.0, slope = -0.0; /* the one zero that a compiler may drop from a sum */
    UNROLLED
    for (int j = k; j > 0; j--) {
      const double term = f->beta[j] * phi(d, j)[i];
      change += term;
      slope += f->rise[j] * term;
    }
    predicted[i] = d->phi[i] + change;
    slopes[i] = slope;
  }
}

void om2rt_dassl_predict(const dassl *d, double h,
                         dassl_formula *f){WITH_ORDER(d -> s->order, predict(k, d, h, f))}

/* The order drops when the terms |h^j x^(j)| of the Taylor series no longer fall with j. That is
 * also how the method leaves a high order that has become unstable. */
dassl_estimate om2rt_dassl_estimate(const dassl *d, const dassl_formula *f) {
  const int k = f->order;
  const double *highest = phi(d, k), *next = phi(d, k - 1);
  double squares[3] = {0};
  for (size_t i = 0; i < d->n; i++) {
    const double own = d->correction[i], below = own + f->beta[k] * highest[i];
    const double lowest = below + f->beta[k - 1] * next[i], weight = d->weight[i];
    squares[0] += (own * weight) * (own * weight);
    squares[1] += (below * weight) * (below * weight);
    squares[2] += (lowest * weight) * (lowest * weight);
  }
  const double share = 1 / (double)d->n, size = sqrt(share * squares[0]);
  dassl_estimate e = {f->error_constant * size, k, f->sigma[k] * size, 0};
  if (k == 1) return e;

  e.below = f->sigma[k - 1] * sqrt(share * squares[1]);
  double lower_terms = 2 * k * e.below;
  if (k > 2)
    lower_terms = om2rt_greater(k * e.below, (k - 1) * f->sigma[k - 2] * sqrt(share * squares[2]));
  if (lower_terms <= (k + 1) * e.at_order) e.order = k - 1;
  return e;
}

static SPECIALISED void extend(int k, const dassl *d, const dassl_formula *restrict f) {
  for (size_t i = 0; i < d->n; i++) {
    double difference = phi(d, k + 1)[i] = d->correction[i];
    UNROLLED
    for (int j = k; j > 0; j--) difference = phi(d, j)[i] = difference + f->beta[j] * phi(d, j)[i];
    d->phi[i] = d->x[i];
  }
  memcpy(d->s->psi, f->psi, sizeof f->psi);
}

void om2rt_dassl_extend(const dassl *d, const dassl_formula *f) {
  WITH_ORDER(f->order, extend(k, d, f))
}

static SPECIALISED void evaluate(int k, const dassl *d, double offset, double *restrict x) {
  const double *psi = d->s->psi;
  double factors[DASSL_MAX_ORDER + 1] = {1};
  UNROLLED
  for (int j = 1; j <= k; j++)
    factors[j] = factors[j - 1] * ((j > 1 ? offset + psi[j - 2] : offset) / psi[j - 1]);
  for (size_t i = 0; i < d->n; i++) {
    double change = -0.0;
    UNROLLED
    for (int j = k; j > 0; j--) change += factors[j] * phi(d, j)[i];
    x[i] = d->phi[i] + change;
  }
}

void om2rt_dassl_evaluate(const dassl *d, double offset, double *x) {
  if (d->s->last_order == 0)
    memcpy(x, d->phi, d->n * sizeof *x);
  else
    WITH_ORDER(d->s->last_order, evaluate(k, d, offset, x))
}
