/* The operations that Real and Integer arrays share. array_math.h includes this once for each. */

#define OM2RT_ELEMENTS(array) ((OM2RT_NUMBER *)(array).data)

/* Returns an array of the shape of `a`, whose element `i` is `value`. */
#define OM2RT_RETURN_EACH(value)                                                                   \
  om2rt_array result = om2rt_like(w, a, sizeof(OM2RT_NUMBER));                                     \
  for (size_t i = 0, count = om2rt_count(a); i < count; i++) OM2RT_ELEMENTS(result)[i] = (value);  \
  return result

static inline om2rt_array OM2RT_NAMED(add)(om2rt_work *w, om2rt_array a, om2rt_array b) {
  if (OM2RT_RARELY(!om2rt_same_shape(a, b))) om2rt_bad_shapes(w, "an addition", a, b);
  OM2RT_RETURN_EACH(OM2RT_ELEMENTS(a)[i] + OM2RT_ELEMENTS(b)[i]);
}

static inline om2rt_array OM2RT_NAMED(subtract)(om2rt_work *w, om2rt_array a, om2rt_array b) {
  if (OM2RT_RARELY(!om2rt_same_shape(a, b))) om2rt_bad_shapes(w, "a subtraction", a, b);
  OM2RT_RETURN_EACH(OM2RT_ELEMENTS(a)[i] - OM2RT_ELEMENTS(b)[i]);
}

static inline om2rt_array OM2RT_NAMED(multiply)(om2rt_work *w, om2rt_array a, om2rt_array b) {
  if (OM2RT_RARELY(!om2rt_same_shape(a, b))) om2rt_bad_shapes(w, "a multiplication", a, b);
  OM2RT_RETURN_EACH(OM2RT_ELEMENTS(a)[i] * OM2RT_ELEMENTS(b)[i]);
}

static inline om2rt_array OM2RT_NAMED(scale)(om2rt_work *w, om2rt_array a, OM2RT_NUMBER s) {
  OM2RT_RETURN_EACH(OM2RT_ELEMENTS(a)[i] * s);
}

static inline om2rt_array OM2RT_NAMED(shift)(om2rt_work *w, om2rt_array a, OM2RT_NUMBER s) {
  OM2RT_RETURN_EACH(OM2RT_ELEMENTS(a)[i] + s);
}

static inline om2rt_array OM2RT_NAMED(subtract_from)(om2rt_work *w, OM2RT_NUMBER s, om2rt_array a) {
  OM2RT_RETURN_EACH(s - OM2RT_ELEMENTS(a)[i]);
}

/* Reductions. Those of an empty array are as in the Modelica specification, section 10.3.4. */

static inline OM2RT_NUMBER OM2RT_NAMED(sum)(om2rt_array a) {
  OM2RT_NUMBER sum = 0;
  for (size_t i = 0, count = om2rt_count(a); i < count; i++) sum += OM2RT_ELEMENTS(a)[i];
  return sum;
}

static inline OM2RT_NUMBER OM2RT_NAMED(product)(om2rt_array a) {
  OM2RT_NUMBER product = 1;
  for (size_t i = 0, count = om2rt_count(a); i < count; i++) product *= OM2RT_ELEMENTS(a)[i];
  return product;
}

static inline OM2RT_NUMBER OM2RT_NAMED(min)(om2rt_array a) {
  size_t count = om2rt_count(a);
  OM2RT_NUMBER least = count ? OM2RT_ELEMENTS(a)[0] : OM2RT_NUMBER_MAX;
  for (size_t i = 1; i < count; i++)
    if (OM2RT_ELEMENTS(a)[i] < least) least = OM2RT_ELEMENTS(a)[i];
  return least;
}

static inline OM2RT_NUMBER OM2RT_NAMED(max)(om2rt_array a) {
  size_t count = om2rt_count(a);
  OM2RT_NUMBER greatest = count ? OM2RT_ELEMENTS(a)[0] : -OM2RT_NUMBER_MAX;
  for (size_t i = 1; i < count; i++)
    if (OM2RT_ELEMENTS(a)[i] > greatest) greatest = OM2RT_ELEMENTS(a)[i];
  return greatest;
}

/* Vectors and matrices */

static inline OM2RT_NUMBER OM2RT_NAMED(dot)(om2rt_work *w, om2rt_array a, om2rt_array b) {
  if (OM2RT_RARELY(a.ndims != 1 || b.ndims != 1 || a.dims[0] != b.dims[0]))
    om2rt_bad_shapes(w, "a scalar product", a, b);
  OM2RT_NUMBER sum = 0;
  for (int32_t i = 0; i < a.dims[0]; i++) sum += OM2RT_ELEMENTS(a)[i] * OM2RT_ELEMENTS(b)[i];
  return sum;
}

/* Matrix times matrix, matrix times vector, or vector times matrix. */
static inline om2rt_array OM2RT_NAMED(matrix_product)(om2rt_work *w, om2rt_array a, om2rt_array b) {
  int ndims = a.ndims + b.ndims - 2;
  if (OM2RT_RARELY(a.ndims > 2 || b.ndims > 2 || ndims < 1 || a.dims[a.ndims - 1] != b.dims[0]))
    om2rt_bad_shapes(w, "a matrix product", a, b);
  om2rt_integer dims[] = {a.ndims == 2 ? a.dims[0] : 1, b.ndims == 2 ? b.dims[1] : 1};
  om2rt_array result = om2rt_unset(w, sizeof(OM2RT_NUMBER), ndims, dims + (a.ndims == 1));
  size_t rows = (size_t)dims[0], inner = (size_t)b.dims[0], columns = (size_t)dims[1];
  for (size_t i = 0; i < rows; i++)
    for (size_t j = 0; j < columns; j++) {
      OM2RT_NUMBER sum = 0;
      for (size_t k = 0; k < inner; k++)
        sum += OM2RT_ELEMENTS(a)[i * inner + k] * OM2RT_ELEMENTS(b)[k * columns + j];
      OM2RT_ELEMENTS(result)[i * columns + j] = sum;
    }
  return result;
}

static inline const OM2RT_NUMBER *OM2RT_NAMED(triple)(om2rt_work *w, om2rt_array a,
                                                      const char *operation) {
  if (OM2RT_RARELY(a.ndims != 1 || a.dims[0] != 3))
    om2rt_bad_shapes(w, operation, a, (om2rt_array){.ndims = 1, .dims = {3}});
  return a.data;
}

static inline om2rt_array OM2RT_NAMED(cross)(om2rt_work *w, om2rt_array a, om2rt_array b) {
  const OM2RT_NUMBER *x = OM2RT_NAMED(triple)(w, a, "cross()");
  const OM2RT_NUMBER *y = OM2RT_NAMED(triple)(w, b, "cross()");
  OM2RT_NUMBER z[] = {x[1] * y[2] - x[2] * y[1], x[2] * y[0] - x[0] * y[2],
                      x[0] * y[1] - x[1] * y[0]};
  return om2rt_vector(w, sizeof *z, 3, z);
}

static inline om2rt_array OM2RT_NAMED(skew)(om2rt_work *w, om2rt_array a) {
  const OM2RT_NUMBER *x = OM2RT_NAMED(triple)(w, a, "skew()");
  OM2RT_NUMBER rows[] = {0, -x[2], x[1], x[2], 0, -x[0], -x[1], x[0], 0};
  return om2rt_clone(w, om2rt_view(w, rows, sizeof *rows, 2, (om2rt_integer[]){3, 3}));
}

static inline om2rt_array OM2RT_NAMED(identity)(om2rt_work *w, om2rt_integer n) {
  om2rt_array result = om2rt_zeros(w, sizeof(OM2RT_NUMBER), 2, (om2rt_integer[]){n, n});
  for (om2rt_integer i = 0; i < n; i++) OM2RT_ELEMENTS(result)[i * (n + 1)] = 1;
  return result;
}

#undef OM2RT_RETURN_EACH
#undef OM2RT_ELEMENTS
#undef OM2RT_NAMED
#undef OM2RT_NUMBER_MAX
#undef OM2RT_NUMBER
