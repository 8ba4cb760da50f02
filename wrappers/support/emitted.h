/* All that emitted equations call, but for arrays and tables. */
#ifndef OM2RT_SUPPORT_EMITTED_H
#define OM2RT_SUPPORT_EMITTED_H

#include <string.h>

/* gcc cannot see that a loop's residual fills its arrays. */
#if defined __GNUC__ && !defined __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

#include "support/array.h"
#include "support/delay.h"
#include "support/engine.h"
#include "support/loops.h"
#include "support/maths.h"
#include "support/report.h"
#include "support/scalars.h"
#include "support/strings.h"
#include "support/transport.h"

/* omc's statements keep their unused names and their loose pointer types. */
#pragma GCC diagnostic ignored "-Wunused-variable"
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wunused-label"
#pragma GCC diagnostic ignored "-Wincompatible-pointer-types"
#if !defined __clang__ || __clang_major__ >= 13
#pragma GCC diagnostic ignored "-Wunused-but-set-variable"
#pragma GCC diagnostic ignored "-Wunused-but-set-parameter"
#endif

#define OM2RT_APART __attribute__((noinline))

/* Blocks: code that may throw. */

typedef void om2rt_block_body(om2rt_work *w, void *io);

/* Runs a block. What it took from the arena is given back, unless its results need it. */
om2rt_status om2rt_guarded(om2rt_work *w, int site, om2rt_block_body *body, void *io, int keeps);
OM2RT_THROWS void om2rt_rethrow(om2rt_work *w);
void om2rt_check_stack(om2rt_work *w);

OM2RT_INLINE void om2rt_require(om2rt_work *w, om2rt_status status) {
  if (OM2RT_RARELY(status != OM2RT_OK)) om2rt_rethrow(w);
}

OM2RT_INLINE double om2rt_divide(om2rt_work *w, double a, double b, int site, const char *divisor) {
  if (OM2RT_RARELY(b == 0)) {
    if (a == 0 && w->phase == OM2RT_INITIAL) return 0;
    om2rt_throw(w, site, "division by zero; the divisor is %s", divisor);
  }
  return a / b;
}

om2rt_status om2rt_transport_begin(om2rt_work *w, int site, om2rt_transport *p,
                                   const om2rt_array *points, const om2rt_array *values);

/* Stores */

om2rt_status om2rt_keep_string(om2rt_work *w, int site, char *target, om2rt_string text);
/* Replaces an external object, and destroys the old one. */
void om2rt_keep_object(om2rt_work *w, size_t index, void *object);

/* A mark is a hash of the arguments of something that has an effect. */
uint64_t om2rt_mix(uint64_t mark, const void *bytes, size_t size);
int om2rt_object_is_stale(om2rt_work *w, size_t index, uint64_t mark);
int om2rt_is_new(om2rt_integer *kept, uint64_t mark);

/* Loops. A sparse matrix is `count` entries and their positions in the dense one, by rows. */

OM2RT_INLINE void om2rt_clear(double *values, size_t count) {
  memset(values, 0, count * sizeof *values);
}

om2rt_status om2rt_solve_sparse(om2rt_work *w, int site, size_t n, size_t count, const uint32_t *at,
                                const double *entries, double *b);
/* Always succeeds. `*sound` is zero if the matrix is singular. */
om2rt_status om2rt_invert_sparse(om2rt_work *w, size_t n, size_t count, const uint32_t *at,
                                 const double *entries, double *inverse, int *sound);

/* Solves from `memory`, or if that is NULL from the guess in `x`. */
om2rt_status om2rt_solve_anyhow(om2rt_work *w, const om2rt_loop *loop, const void *known,
                                const double *scales, double *memory, double *x);

/* Gives the relations of a loop at `x`, with `known` as for its residual. */
typedef om2rt_status om2rt_switches(om2rt_work *w, const void *known, const double *x,
                                    om2rt_boolean *live);

/* Solves a loop whose relations depend on its unknowns. `held`, a part of `known`, has the values
 * that they keep during each try; `live` is scratch. The loop is `affine` if it is so while they
 * are held. */
om2rt_status om2rt_solve_mixed(om2rt_work *w, const om2rt_loop *loop, const void *known,
                               const double *scales, double *memory, double *x,
                               om2rt_switches *switches, size_t count, om2rt_boolean *held,
                               om2rt_boolean *live, int affine);

#endif
