/* An FMU's shared library, and those functions of FMI 2.0 and 3.0 that om2rt calls. */
#ifndef OM2RT_FMU_LIBRARY_H
#define OM2RT_FMU_LIBRARY_H

#include "table.h"

typedef enum fmi_status { FMI_OK, FMI_WARNING, FMI_DISCARD, FMI_ERROR, FMI_FATAL } fmi_status;

typedef enum fmi_function {
  FMI_INSTANTIATE, /* in FMI 3, for model exchange */
  FMI_INSTANTIATE_COSIMULATION,
  FMI_FREE_INSTANCE,
  FMI_SET_LOGGING,
  FMI_ENTER_CONFIGURATION,
  FMI_EXIT_CONFIGURATION,
  FMI_SET_UP_EXPERIMENT,
  FMI_ENTER_INITIALISATION,
  FMI_EXIT_INITIALISATION,
  FMI_TERMINATE,
  FMI_ENTER_EVENT_MODE,
  FMI_UPDATE_DISCRETE,
  FMI_ENTER_CONTINUOUS_MODE,
  FMI_COMPLETED_STEP,
  FMI_SET_TIME,
  FMI_SET_STATES,
  FMI_GET_STATES,
  FMI_GET_NOMINALS,
  FMI_GET_DERIVATIVES,
  FMI_GET_INDICATORS,
  FMI_ENTER_STEP_MODE,
  FMI_DO_STEP,
  FMI_GET_BOOLEAN_STATUS,
  FMI_GET_REAL_STATUS,
  FMI_GET_STATE,
  FMI_SET_STATE,
  FMI_FREE_STATE,
  FMI_STATE_SIZE,
  FMI_SERIALISE,
  FMI_DESERIALISE,
  FMI_GET,                            /* plus an fmu_type */
  FMI_SET = FMI_GET + FMU_TYPE_COUNT, /* likewise */
  FMI_FUNCTION_COUNT = FMI_SET + FMU_TYPE_COUNT
} fmi_function;

typedef void fmi_any(void);

typedef struct fmi_library {
  void *handle;
  fmi_any *functions[FMI_FUNCTION_COUNT]; /* NULL for those that it lacks */
} fmi_library;

enum { FMI_NAME_SIZE = 64 };

/* Returns NULL, or the loader's reason for failing. */
const char *fmi_open(fmi_library *library, const fmu_table *table);
void fmi_close(fmi_library *library, const fmu_table *table);
/* Fills `name` with the function's name in that version of the standard, and returns it. */
const char *fmi_name(fmi_function function, uint32_t version, char *name);

#endif
