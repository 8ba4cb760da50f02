#ifndef OM2RT_PYTHON_PROCESSOR_H
#define OM2RT_PYTHON_PROCESSOR_H

#include "om2rt/model.h"

/* Lists the instruction sets that a model's code may use and that this processor lacks. */
void om2rt_missing_instructions(const om2rt_model *model, char *names, size_t size);

#endif
