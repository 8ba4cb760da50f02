/* What the C needs to know of an FMU's description. om2rt/_fmi/table.py writes it. */
#ifndef OM2RT_FMU_TABLE_H
#define OM2RT_FMU_TABLE_H

#include <stdbool.h>

#include "om2rt/model.h"

#define FMU_TABLE_FORMAT 1
/* Each byte of a value that nobody has given, and that the FMU therefore chooses. */
#define FMU_UNSET 0xA5

/* The context has the groups in this order. The states' nominal values follow the calculated. */
typedef enum fmu_group {
  FMU_CONTINUOUS_INPUTS,
  FMU_DISCRETE_INPUTS,
  FMU_TUNABLE,
  FMU_FIXED,
  FMU_STRUCTURAL,
  FMU_START_VALUES,
  FMU_CALCULATED,
  FMU_OUTPUTS,
  FMU_OTHERS,
  FMU_GROUP_COUNT
} fmu_group;

typedef enum fmu_type {
  FMU_FLOAT64,
  FMU_FLOAT32,
  FMU_INT8,
  FMU_UINT8,
  FMU_INT16,
  FMU_UINT16,
  FMU_INT32,
  FMU_UINT32,
  FMU_INT64,
  FMU_UINT64,
  FMU_BOOLEAN,
  FMU_STRING,
  FMU_BINARY, /* in the context, a string of hexadecimal digits */
  FMU_TYPE_COUNT
} fmu_type;

enum {
  FMU_COSIMULATION = 1,
  FMU_ISOLATED = 2,
  FMU_ONLY_ONCE = 4, /* in a process */
  FMU_HAS_STATE = 8,
  FMU_SERIALISES = 16,
  FMU_COMPLETES_STEPS = 32,
  FMU_CONSTANT_STEP = 64,
  FMU_EVENT_MODE = 128,
  FMU_DISCRETE_REALS = 256, /* among its inputs */
  FMU_NEEDS_TOOL = 512,
  FMU_OF_OMC = 1024
};

/* Variables of one group and one type. They lie side by side, and one call gets or sets them. */
typedef struct fmu_run {
  uint32_t type;
  uint32_t first, count; /* of the variables, each of which may be an array */
  uint32_t cells, offset;
} fmu_run;

/* The start of the file. The arrays of fmu_table follow in their order, and then its texts. */
typedef struct fmu_head {
  uint32_t format, checksum; /* Adler-32 of all that follows it */
  uint32_t version, flags, string_size;
  uint32_t state_count, indicator_count, nonzero_count, colour_count;
  uint32_t variable_count, category_count, nominal_offset;
  uint32_t first_run[FMU_GROUP_COUNT + 1], offset[FMU_GROUP_COUNT + 1];
} fmu_head;

typedef struct fmu_table {
  fmu_head head;
  const fmu_run *runs;
  const uint32_t *references, *sizes; /* (variable_count) */
  om2rt_sparsity sparsity;
  const char *defaults; /* the context up to the outputs */
  const char *name, *fingerprint, *token, *identifier, *library;
  const char **categories, **state_names, **variable_names;

  char *folder; /* as the loader has spelt it */
  void *bytes;
} fmu_table;

/* Reads the table that lies beside a file. After a failure, too, it is to be freed. */
bool fmu_read_table(fmu_table *table, const char *beside);
void fmu_free_table(fmu_table *table);

#endif
