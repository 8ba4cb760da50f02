/* The external functions of OM2RT.Tables. */
#include "support/builtin.h"
#include "support/lookup.h"

void *om2rt_block_table_open(om2rt_work *w, const char *name, const double *cells, size_t rows,
                             size_t columns, int form) {
  const char *problem;
  om2rt_lookup *table = om2rt_lookup_create(cells, rows, columns, form, &problem);
  if (!table) om2rt_throw(w, -1, "the table %.200s cannot be used: %s", name, problem);
  return table;
}

void om2rt_block_table_close(om2rt_work *w, void *table) {
  (void)w;
  om2rt_lookup_free(table);
}

static void borrow(om2rt_work *w, int inputs, int data, const int *way, double u1, double u2,
                   double *values) {
  if (!w->lender || !w->lender->look_up(w->lender, inputs, data, way, u1, u2, values))
    om2rt_throw(w, -1, "the table has no data number %d. Give it a <lookup> in a config.", data);
}

double om2rt_block_table_at(om2rt_work *w, void *table, int inputs, int data, int method,
                            int beyond_1, int beyond_2, int order_1, int order_2, double u1,
                            double u2) {
  const int way[OM2RT_WAY_SIZE] = {method, beyond_1, beyond_2, order_1, order_2};
  if (data == 1) return om2rt_lookup_at(table, way, u1, u2);
  double value;
  borrow(w, inputs, data, way, u1, u2, &value);
  return value;
}

void om2rt_block_table_slopes(om2rt_work *w, void *table, int data, int method, int beyond_1,
                              int beyond_2, double u1, double u2, double *value, double *slope_1,
                              double *slope_2) {
  const int way[OM2RT_WAY_SIZE] = {method, beyond_1, beyond_2, OM2RT_WITH_SLOPES};
  double three[3] = {0};
  if (data == 1)
    om2rt_lookup_slopes(table, way, u1, u2, three);
  else
    borrow(w, 2, data, way, u1, u2, three);
  *value = three[0], *slope_1 = three[1], *slope_2 = three[2];
}
