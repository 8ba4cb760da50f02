/* What passes between om2rt and an FMU's process: a request, and the memory that it is about. */
#include <errno.h>
#include <sys/socket.h>

#include "fmu.h"

enum { MOST_PARTS = 8 };

typedef struct message {
  struct iovec parts[MOST_PARTS];
  size_t count;
} message;

static void add(message *m, void *bytes, size_t size) {
  if (size) m->parts[m->count++] = (struct iovec){bytes, size};
}

static void add_groups(message *m, const fmu_table *table, char *context, fmu_group first,
                       fmu_group end) {
  const uint32_t *offset = table->head.offset;
  add(m, context + offset[first], offset[end] - offset[first]);
}

static void add_parts(message *m, fmu_way way, const fmu_table *table, const fmu_request *request,
                      const fmu_blocks *b) {
  const fmu_verb verb = request->verb;
  const size_t states = table->head.state_count * sizeof(double);
  const bool is_event = verb == FMU_INITIALIZE || verb == FMU_EVENT;
  if (way == FMU_ASKING) {
    if (verb <= FMU_STEP) {
      add_groups(m, table, b->context, 0, is_event ? FMU_OUTPUTS : FMU_TUNABLE);
      add(m, b->x, states);
    }
    if (verb == FMU_RESTORE) add(m, b->state, request->size);
    return;
  }
  if (request->status != OM2RT_OK) add(m, b->report->message, sizeof b->report->message);
  add(m, b->report->notes + b->report->note_count, request->note_count * sizeof(om2rt_note));
  if (request->status == OM2RT_FAILED) return;
  if (is_event) {
    add_groups(m, table, b->context, 0, FMU_OUTPUTS);
    add(m, b->x, states);
  }
  if (request->wants_derivatives) add(m, b->dx, states);
  if (request->wants_indicators) add(m, b->g, table->head.indicator_count * sizeof(double));
  if (verb == FMU_GET_OUTPUTS) add_groups(m, table, b->context, FMU_OUTPUTS, FMU_OTHERS);
  if (verb == FMU_GET_ALL) add_groups(m, table, b->context, FMU_OUTPUTS, FMU_GROUP_COUNT);
  if (verb == FMU_SAVE) add(m, b->state, request->size);
}

static bool transfer(int socket, message *m, bool sends) {
  struct msghdr rest = {.msg_iov = m->parts, .msg_iovlen = m->count};
  while (rest.msg_iovlen) {
    ssize_t done = sends ? sendmsg(socket, &rest, MSG_NOSIGNAL) : recvmsg(socket, &rest, 0);
    if (done < 0 && errno == EINTR) continue;
    if (done <= 0) return false;
    for (; rest.msg_iovlen && (size_t)done >= rest.msg_iov->iov_len; rest.msg_iovlen--)
      done -= (ssize_t)rest.msg_iov++->iov_len;
    if (!done) continue;
    rest.msg_iov->iov_base = (char *)rest.msg_iov->iov_base + done;
    rest.msg_iov->iov_len -= (size_t)done;
  }
  return true;
}

bool fmu_send(int socket, fmu_way way, const fmu_table *table, fmu_request *request,
              const fmu_blocks *blocks) {
  message m = {.parts = {{request, sizeof *request}}, .count = 1};
  add_parts(&m, way, table, request, blocks);
  return transfer(socket, &m, true);
}

bool fmu_receive_request(int socket, fmu_request *request) {
  message m = {.parts = {{request, sizeof *request}}, .count = 1};
  return transfer(socket, &m, false);
}

bool fmu_receive_parts(int socket, fmu_way way, const fmu_table *table, const fmu_request *request,
                       const fmu_blocks *blocks) {
  message m = {.count = 0};
  add_parts(&m, way, table, request, blocks);
  return transfer(socket, &m, false);
}
