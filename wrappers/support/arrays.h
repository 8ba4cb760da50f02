/* All that emitted Modelica functions need for their values: arrays, strings and boxes. */
#ifndef OM2RT_SUPPORT_ARRAYS_H
#define OM2RT_SUPPORT_ARRAYS_H

#include "support/array.h"
#include "support/array_external.h"
#include "support/array_math.h"
#include "support/array_shape.h"
#include "support/boxes.h"
#include "support/scalars.h"
#include "support/strings.h"

#endif
