/* The careful solver: the order in which it tries its methods, and what it says when all fail. */
#include <stdio.h>
#include <string.h>

#include "support/nonlinear_impl.h"

/* The bound on the work, in Jacobians. Between events a solver can try a shorter step instead. */
#define EFFORT_BETWEEN_EVENTS 3000
#define EFFORT 30000
#define SCATTERED_STARTS 36

typedef struct attempt {
  om2rt_search search;
  const double *guess;
  double *start;   /* the guess, or the nearest point found where the model has a value */
  double *outside; /* the first solution that lay beyond min or max */
  int has_outside;
  uint64_t random;
} attempt;

static double *take(double **scratch, size_t count) {
  *scratch += count;
  return *scratch - count;
}

static void lay_out(attempt *a, double *scratch) {
  om2rt_search *s = &a->search;
  size_t n = s->n;
  double **vectors[] = {&s->x,       &s->r,    &s->x_scale, &s->r_scale, &s->trial,
                        &s->trial_r, &s->step, &a->start,   &a->outside};
  for (size_t i = 0; i < sizeof vectors / sizeof *vectors; i++) *vectors[i] = take(&scratch, n + 1);
  s->spare = take(&scratch, 8 * (n + 1));
  s->jacobian = take(&scratch, n * n);
  s->square = take(&scratch, n * n);
  s->matrix = take(&scratch, (n + 1) * (n + 1));
}

/* Between 0 and 1, and the same in every call of the solver. */
static double draw(attempt *a) {
  a->random = a->random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
  return (double)((a->random >> 11) + 1) * 0x1p-53;
}

static int in_range(const om2rt_search *s, const double *x) {
  for (size_t j = 0; j < s->n; j++) {
    double slack = 1e-8 * om2rt_loop_scale(s->nominal[j], x[j]);
    if (x[j] < s->min[j] - slack || x[j] > s->max[j] + slack) return 0;
  }
  return 1;
}

static int go_to_start(attempt *a) {
  om2rt_search *s = &a->search;
  memcpy(s->x, a->start, s->n * sizeof *s->x);
  return om2rt_search_evaluate(s, s->x, s->r);
}

/* Goes to a point in range, up to `spread` scales from the guess. The unknowns move up if `lean`
 * is 1, down if it is -1, and either way if it is 0. */
static int scatter(attempt *a, double spread, int lean) {
  om2rt_search *s = &a->search;
  for (size_t j = 0; j < s->n; j++) {
    double low = s->min[j], high = s->max[j];
    double from = fmin(fmax(isfinite(a->guess[j]) ? a->guess[j] : 0, low), high);
    double part = lean ? lean * (0.5 + 0.5 * draw(a)) : 2 * draw(a) - 1;
    double to = from + part * spread * om2rt_loop_scale(s->nominal[j], from);
    if (from == low || from == high) to = from + (from == low ? 1 : -1) * fabs(to - from);
    if (to < low) to = low + draw(a) * (from - low);
    if (to > high) to = high + draw(a) * (from - high);
    s->x[j] = to;
  }
  return om2rt_search_evaluate(s, s->x, s->r);
}

static int find_start(attempt *a) {
  static const double spreads[] = {1e-6, 0.01, 0.1, 0.5, 1, 3, 10, 100, 1e3, 1e4, 1e5, 1e6};
  om2rt_search *s = &a->search;
  memcpy(a->start, a->guess, s->n * sizeof *a->start);
  if (go_to_start(a)) return 1;
  int found = 0;
  for (size_t i = 0; i < 8 * (sizeof spreads / sizeof *spreads) && !found; i++)
    found = scatter(a, spreads[i / 8], i % 8 == 0 ? 1 : i % 8 == 1 ? -1 : 0);
  /* A medium may be valid only in a narrow range of temperatures, far above the guess. */
  for (double spread = 1; spread < 1e8 && !found; spread *= 1.05) found = scatter(a, spread, 1);
  if (found) memcpy(a->start, s->x, s->n * sizeof *a->start);
  return found;
}

/* Runs Newton's method, and returns whether it found a solution in range. */
static int finish(attempt *a, om2rt_damping damping) {
  om2rt_search *s = &a->search;
  if (!om2rt_search_newton(s, damping)) return 0;
  if (in_range(s, s->x)) return 1;
  if (!a->has_outside) memcpy(a->outside, s->x, s->n * sizeof *s->x);
  a->has_outside = 1;
  return 0;
}

static int has_bounds(const om2rt_search *s) {
  for (size_t j = 0; j < s->n; j++)
    if (s->min[j] > -1e30 || s->max[j] < 1e30) return 1;
  return 0;
}

static int try_confined(attempt *a) {
  if (!has_bounds(&a->search)) return 0;
  int ready = in_range(&a->search, a->start) ? go_to_start(a) : scatter(a, 0.01, 0);
  return ready && finish(a, OM2RT_CONFINED);
}

/* A start where the Jacobian is singular is often the only trouble. */
static int try_nearby(attempt *a) {
  for (int lean = 1; lean >= 0; lean--)
    if ((scatter(a, 0.01, lean) && finish(a, OM2RT_DAMPED)) ||
        (scatter(a, 0.1, lean) && finish(a, OM2RT_DAMPED)))
      return 1;
  return 0;
}

/* Full steps cross the corners and jumps of piecewise equations, at which damped ones stop. */
static int try_undamped(attempt *a) {
  return go_to_start(a) && (finish(a, OM2RT_UNDAMPED) || finish(a, OM2RT_DAMPED));
}

static int try_descent(attempt *a) {
  for (int scaled = 1; scaled >= 0; scaled--) {
    if (!go_to_start(a)) return 0;
    om2rt_search_descend(&a->search, scaled);
    if (finish(a, OM2RT_DAMPED)) return 1;
  }
  return 0;
}

/* The model's Jacobian can mislead, as where it takes a table or a corner for flat. */
static int try_differences(attempt *a) {
  if (!a->search.loop->has_jacobian) return 0;
  a->search.by_differences = 1;
  int solved = go_to_start(a) && finish(a, OM2RT_DAMPED);
  a->search.by_differences = 0;
  return solved;
}

static int try_homotopies(attempt *a) {
  for (int k = 0; k < 4; k++) {
    om2rt_homotopy kind = k < 2 ? OM2RT_NEWTON_HOMOTOPY : OM2RT_FIXED_POINT_HOMOTOPY;
    if (go_to_start(a) && om2rt_search_follow(&a->search, kind, k % 2 ? -1 : 1) &&
        finish(a, OM2RT_DAMPED))
      return 1;
  }
  return 0;
}

/* Narrows a change of sign of a single residual down by halves. */
static int bisect(attempt *a, double from, double to, int is_positive) {
  om2rt_search *s = &a->search;
  for (int halvings = 0; halvings < 60; halvings++) {
    s->x[0] = 0.5 * (from + to);
    if (!om2rt_search_evaluate(s, s->x, s->r)) return 0;
    *((s->r[0] > 0) == is_positive ? &from : &to) = s->x[0];
  }
  return finish(a, OM2RT_DAMPED);
}

/* A single unknown whose solution has vanished, as in a Schmitt trigger, jumps to the nearest. */
static int try_bracket(attempt *a) {
  om2rt_search *s = &a->search;
  if (s->n != 1 || !go_to_start(a)) return 0;
  const double start = a->start[0], scale = om2rt_loop_scale(s->nominal[0], start);
  double reached[] = {start, start};
  int is_positive[] = {s->r[0] > 0, s->r[0] > 0};
  for (double distance = 1e-6 * scale; distance < 1e6 * scale; distance *= 2)
    for (int side = 0; side < 2; side++) {
      const double next = s->x[0] = side ? start - distance : start + distance;
      if (!om2rt_search_evaluate(s, s->x, s->r)) continue;
      const int sign = s->r[0] > 0;
      if (sign != is_positive[side] && bisect(a, reached[side], next, !sign)) return 1;
      reached[side] = next;
      is_positive[side] = sign;
    }
  return 0;
}

static int try_far_away(attempt *a) {
  static const double spreads[] = {0.5, 1, 3, 10, 1e3, 1e5};
  for (int k = 0; k < SCATTERED_STARTS; k++) {
    if (!scatter(a, spreads[k / 6], k % 6 == 0 ? 1 : k % 6 == 1 ? -1 : 0)) continue;
    if (k % 3 == 2) om2rt_search_descend(&a->search, k % 2);
    if (finish(a, a->has_outside ? OM2RT_CONFINED : OM2RT_DAMPED)) return 1;
  }
  return 0;
}

static void list_names(const om2rt_loop *loop, char *text, size_t size) {
  size_t used = 0, shown = 0;
  for (; shown < loop->n && shown < 4 && used < size / 3; shown++)
    used += (size_t)snprintf(text + used, size - used, "%s%.80s", shown ? ", " : "",
                             loop->names[shown]);
  if (shown < loop->n) snprintf(text + used, size - used, " and %zu more", loop->n - shown);
}

/* What the model said last, without the time that the new message will have too. */
static void quote_model(const om2rt_work *w, char *text, size_t size) {
  const char *said = w->report->message, *time_end = strpbrk(said, ",:");
  if (strncmp(said, "At ", 3) == 0 && time_end && time_end[1] == ' ') said = time_end + 2;
  snprintf(text, size, " The model had no value at some points: %.400s", said);
}

static om2rt_status give_up(om2rt_work *w, const om2rt_loop *loop, const char *quote) {
  char names[192] = "";
  list_names(loop, names, sizeof names);
  const char *advice = w->phase == OM2RT_INITIAL
                           ? "Give start values nearer to the solution, and check the parameters."
                           : "Try a smaller step, and check that a solution still exists here.";
  return om2rt_fault(w, loop->site, "no solution was found for %s. %s%s", names, advice, quote);
}

om2rt_status om2rt_solve_from(om2rt_work *w, const om2rt_loop *loop, const void *known,
                              const double *scales, double *x) {
  static int (*const stages[])(attempt *) = {try_confined, try_nearby,      try_undamped,
                                             try_descent,  try_differences, try_homotopies,
                                             try_bracket,  try_far_away};
  size_t n = loop->n, stage_count = sizeof stages / sizeof *stages;
  int between_events = w->phase >= OM2RT_STEPPING;
  attempt a = {.search = {.w = w, .loop = loop, .known = known, .n = n}, .guess = x, .random = 1};
  om2rt_search *s = &a.search;
  s->nominal = scales;
  s->min = scales + n;
  s->max = scales + 2 * n;
  s->evaluations_left = (between_events ? EFFORT_BETWEEN_EVENTS : EFFORT) * (long)(n + 2);
  lay_out(&a, w->loop_scratch);

  int started = find_start(&a), solved = started && finish(&a, OM2RT_DAMPED);
  /* Later stages roam, so only what the model says on this first way is worth repeating. */
  char quote[448] = "";
  if (!solved && s->obstructed) {
    if (!started) om2rt_search_evaluate(s, x, s->r);
    quote_model(w, quote, sizeof quote);
  }
  /* A trajectory may leave the range, and must not then leap to another solution. */
  if (between_events) stage_count--;
  for (size_t k = 0; started && !solved && k < stage_count; k++) {
    if (a.has_outside && w->phase != OM2RT_INITIAL && (k > 0 || !in_range(s, x))) break;
    solved = stages[k](&a);
  }
  if (!solved && !a.has_outside) return give_up(w, loop, quote);
  memcpy(x, solved ? s->x : a.outside, n * sizeof *x);
  return OM2RT_OK;
}
