/* An instance of an FMU, in this process or in another. Both take the same requests. */
#ifndef OM2RT_FMU_H
#define OM2RT_FMU_H

#include "table.h"

typedef enum fmu_verb {
  FMU_INITIALIZE,
  FMU_EVALUATE, /* the derivatives, the indicators, or both */
  FMU_GET_OUTPUTS,
  FMU_GET_ALL,
  FMU_ACCEPT,
  FMU_EVENT,
  FMU_STEP,
  FMU_MEASURE, /* sets `size` to that of the state */
  FMU_SAVE,
  FMU_RESTORE,
  FMU_QUIT
} fmu_verb;

/* It holds no pointer. An answer is the request, changed. */
typedef struct fmu_request {
  fmu_verb verb;
  bool wants_derivatives, wants_indicators;
  bool retuned;   /* parameters may have been written since the latest event */
  bool event_due; /* in the answer */
  om2rt_status status;
  double t, step, tolerance;
  double next_event; /* in the answer */
  size_t size;       /* of `state` */
  /* Between processes, these stand for the report. The answer has what is to be added to it. */
  uint32_t max_event_iterations, note_count, notes_lost;
  uint64_t event_iterations;
} fmu_request;

/* The memory that a request is about. */
typedef struct fmu_blocks {
  char *context;
  om2rt_report *report;
  double *x, *dx, *g;
  char *state;
} fmu_blocks;

typedef struct fmu fmu;

/* fmu.c. The FMU itself is not touched before FMU_INITIALIZE. NULL if there is no memory. */
fmu *fmu_new(const fmu_table *table);
void fmu_serve(fmu *f, fmu_request *request, const fmu_blocks *blocks);
void fmu_free(fmu *f);

/* remote.c */
typedef struct fmu_remote fmu_remote;
fmu_remote *fmu_remote_new(const fmu_table *table);
void fmu_remote_serve(fmu_remote *r, fmu_request *request, const fmu_blocks *blocks);
void fmu_remote_free(fmu_remote *r);

/* wire.c. A message is a request and then its parts. False means that the other side is gone. */
enum { FMU_SOCKET = 3 /* in the FMU's process */ };
typedef enum fmu_way { FMU_ASKING, FMU_ANSWERING } fmu_way;
bool fmu_send(int socket, fmu_way way, const fmu_table *table, fmu_request *request,
              const fmu_blocks *blocks);
bool fmu_receive_request(int socket, fmu_request *request);
bool fmu_receive_parts(int socket, fmu_way way, const fmu_table *table, const fmu_request *request,
                       const fmu_blocks *blocks);

#endif
