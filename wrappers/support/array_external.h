/* Arrays as external functions see them: Integer is `int`, and FORTRAN stores by columns. */
#ifndef OM2RT_SUPPORT_ARRAY_EXTERNAL_H
#define OM2RT_SUPPORT_ARRAY_EXTERNAL_H

#include "support/array.h"

/* A copy of an Integer array with `int` elements, and the way back. */
om2rt_array om2rt_pack_integers(om2rt_work *w, om2rt_array a);
om2rt_array om2rt_unpack_integers(om2rt_work *w, om2rt_array packed);
/* For an output, at the start of whose storage a function has written `int` elements. */
void om2rt_unpack_integers_in_place(om2rt_array a);

/* The elements of a String array, none of them NULL. */
const char **om2rt_c_strings(om2rt_array a);
/* Sets the elements to copies of what a function returned, which it may overwrite later. */
void om2rt_keep_strings(om2rt_work *w, om2rt_array a, const char *const *strings);

/* Copies with the same dimensions and the other order of elements. */
om2rt_array om2rt_to_column_major(om2rt_work *w, om2rt_array a);
om2rt_array om2rt_from_column_major(om2rt_work *w, om2rt_array a);

#endif
