/* The tables of the OM2RT library and of configs. One holds what every method needs, so the method
 * can change at any time. It needs nothing but the C library, and never changes once it is made. */
#ifndef OM2RT_SUPPORT_LOOKUP_H
#define OM2RT_SUPPORT_LOOKUP_H

#include <stddef.h>

/* The enumerations of OM2RT.Tables. */
enum {
  OM2RT_BY_CONSTANT = 1,
  OM2RT_BY_COEFFICIENT,
  OM2RT_BY_STEP,
  OM2RT_BY_LINE,
  OM2RT_BY_SPLINE,
  OM2RT_BY_MONOTONE
};
enum { OM2RT_BEYOND_FLAT = 1, OM2RT_BEYOND_LINEAR, OM2RT_BEYOND_PERIODIC };

typedef enum om2rt_lookup_form {
  OM2RT_PAIRS,  /* rows of u and y */
  OM2RT_MATRIX, /* u1 down the first column, and u2 along the first row */
  OM2RT_TRIPLES /* rows of u1, u2 and y, in which each u1 may have other points of u2 */
} om2rt_lookup_form;

typedef struct om2rt_lookup om2rt_lookup;

/* `cells` is stored by rows. It returns NULL and sets `problem` if they make no table. */
om2rt_lookup *om2rt_lookup_create(const double *cells, size_t rows, size_t columns,
                                  om2rt_lookup_form form, const char **problem);
/* A table of two inputs that is a surface. It does not copy `bytes`; see surface.h. */
om2rt_lookup *om2rt_lookup_of_surface(const void *bytes, size_t size, const char **problem);
void om2rt_lookup_free(om2rt_lookup *table);

/* The places in `way`. Orders are those of a derivative, and zero for the value. */
enum { OM2RT_METHOD, OM2RT_BEYOND_1, OM2RT_BEYOND_2, OM2RT_ORDER_1, OM2RT_ORDER_2, OM2RT_WAY_SIZE };

/* A table of one input passes over `u2`. The constant is 1, and so is the coefficient. */
double om2rt_lookup_at(const om2rt_lookup *table, const int *way, double u1, double u2);

/* For a table of two inputs: the value, and its slopes along u1 and u2. A lender gives these three
 * if the first order is OM2RT_WITH_SLOPES. */
enum { OM2RT_WITH_SLOPES = -1 };
void om2rt_lookup_slopes(const om2rt_lookup *table, const int *way, double u1, double u2,
                         double *three);

/* For a table of one input: the ends of the stretch around `u` on which the step method has one
 * value, so that ends[0] <= u < ends[1]. */
void om2rt_lookup_tread(const om2rt_lookup *table, int beyond, double u, double *ends);

#endif
