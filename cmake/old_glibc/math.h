/* Stands in front of an old glibc's, which makes calls of these. Every step has them. */
#include_next <math.h>

#undef isfinite
#undef isinf
#undef isnan
#define isfinite(x) __builtin_isfinite(x)
#define isinf(x) __builtin_isinf(x)
#define isnan(x) __builtin_isnan(x)
