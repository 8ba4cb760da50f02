/* Explicit Runge-Kutta methods at a fixed step. A method is a tableau with its dense output. */
#include "om2rt/solver.h"
#include "specialise.h"

enum { MAX_STAGES = 4, MAX_DEGREE = 3 };

typedef struct tableau {
  int stages;
  double c[MAX_STAGES];
  double a[MAX_STAGES][MAX_STAGES];
  double b[MAX_STAGES];
  /* Stage i weighs dense[i][0] s + dense[i][1] s^2 + ... at the share s of the step. */
  double dense[MAX_STAGES][MAX_DEGREE];
} tableau;

static const tableau EULER = {.stages = 1, .b = {1}, .dense = {{1}}};

/* Runge's midpoint method. It needs no input from the end of the step, which suits real time. */
static const tableau RK2 = {
    .stages = 2, .c = {0, 0.5}, .a = {{0}, {0.5}}, .b = {0, 1}, .dense = {{1, -1}, {0, 1}}};

/* Kutta's classical method of order 4, with its continuous extension of order 3. */
static const tableau RK4 = {
    .stages = 4,
    .c = {0, 0.5, 0.5, 1},
    .a = {{0}, {0.5}, {0, 0.5}, {0, 0, 1}},
    .b = {1.0 / 6, 1.0 / 3, 1.0 / 3, 1.0 / 6},
    .dense = {{1, -1.5, 2.0 / 3}, {0, 1, -2.0 / 3}, {0, 1, -2.0 / 3}, {0, -0.5, 2.0 / 3}},
};

/* The memory holds the slopes of the stages after the first, which the instance supplies. */
static size_t memory_size(const tableau *method, const om2rt_problem *p) {
  return (size_t)(method->stages - 1) * p->n * sizeof(double);
}

/* x = x0 + h * (the weighted sum of the first `count` slopes) */
static SPECIALISED void combine(const double *weights, int count, const double *slopes, size_t n,
                                const om2rt_span *span, double h, double *restrict x) {
  const double *x0 = span->x0, *dx0 = span->dx0;
  for (size_t i = 0; i < n; i++) {
    double sum = -0.0; /* the one zero that a compiler may drop from a sum */
    UNROLLED
    for (int j = 0; j < count; j++)
      if (weights[j] != 0) sum += weights[j] * (j ? slopes[(size_t)(j - 1) * n + i] : dx0[i]);
    x[i] = x0[i] + h * sum;
  }
}

static SPECIALISED om2rt_status step(const tableau *method, double *slopes, const om2rt_problem *p,
                                     om2rt_span *span) {
  const double h = span->limit - span->t0;
  UNROLLED
  for (int j = 1; j < method->stages; j++) {
    const double t = method->c[j] == 1 ? span->limit : span->t0 + method->c[j] * h;
    combine(method->a[j], j, slopes, p->n, span, h, span->x1);
    om2rt_status status = p->derivatives(p->owner, t, span->x1, slopes + (size_t)(j - 1) * p->n);
    if (status != OM2RT_OK) return status;
  }
  combine(method->b, method->stages, slopes, p->n, span, h, span->x1);
  span->t1 = span->limit;
  p->effort->steps++;
  return OM2RT_OK;
}

static SPECIALISED void interpolate(const tableau *method, const double *slopes,
                                    const om2rt_problem *p, const om2rt_span *span, double t,
                                    double *x) {
  const double share = (t - span->t0) / (span->t1 - span->t0);
  double weights[MAX_STAGES] = {0};
  for (int j = 0; j < method->stages; j++)
    for (int k = MAX_DEGREE; k-- > 0;) weights[j] = weights[j] * share + method->dense[j][k];
  combine(weights, method->stages, slopes, p->n, span, t - span->t0, x);
}

#define DEFINE_METHOD(method, table, its_order)                                                    \
  static size_t method##_memory_size(const om2rt_problem *p) { return memory_size(&table, p); }    \
  static om2rt_status method##_step(void *memory, const om2rt_problem *p, om2rt_span *span) {      \
    return step(&table, memory, p, span);                                                          \
  }                                                                                                \
  static void method##_interpolate(void *memory, const om2rt_problem *p, const om2rt_span *span,   \
                                   double t, double *x) {                                          \
    interpolate(&table, memory, p, span, t, x);                                                    \
  }                                                                                                \
  const om2rt_solver om2rt_##method = {.version = OM2RT_SOLVER_VERSION,                            \
                                       .table_size = sizeof(om2rt_solver),                         \
                                       .name = #method,                                            \
                                       .flags = OM2RT_SOLVER_FIXED_STEP,                           \
                                       .order = its_order,                                         \
                                       .memory_size = method##_memory_size,                        \
                                       .step = method##_step,                                      \
                                       .interpolate = method##_interpolate}

DEFINE_METHOD(euler, EULER, 1);
DEFINE_METHOD(rk2, RK2, 2);
DEFINE_METHOD(rk4, RK4, 4);
