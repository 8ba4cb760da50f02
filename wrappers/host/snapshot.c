/* A snapshot of a rig: the tick, the values, and each module but the external ones. It holds for
 * the host that made it, and is no stored format. */
#include "host_impl.h"

typedef struct module_head {
  int64_t next;
  om2rt_status status;
  size_t size;
  char message[OM2RT_MESSAGE_SIZE];
} module_head;

static size_t size_of(host_module *m) {
  if (is_external(m)) return 0;
  return m->inside.snapshot_size ? m->inside.snapshot_size(m) : m->type.state_size;
}

/* A recorder holds the variables of a module that is between its ticks. */
static size_t held_size(const host_tap *tap) {
  return tap->kind == HOST_ROWS && tap->samples_always ? tap->count * sizeof *tap->columns : 0;
}

size_t host_snapshot_size(host *h) {
  size_t size = sizeof h->tick + h->snapshot_count * sizeof *h->values;
  for (size_t i = 0; i < h->module_count; i++) size += sizeof(module_head) + size_of(h->modules[i]);
  for (size_t i = 0; i < h->tap_count; i++) size += held_size(h->taps[i]);
  return size;
}

static char *put(char *to, const void *from, size_t size) {
  return (char *)memcpy(to, from, size) + size;
}

static const char *take(const char *from, void *to, size_t size) {
  memcpy(to, from, size);
  return from + size;
}

void host_save(host *h, char *to) {
  to = put(to, &h->tick, sizeof h->tick);
  to = put(to, h->values, h->snapshot_count * sizeof *h->values);
  for (size_t i = 0; i < h->tap_count; i++)
    to = put(to, h->taps[i]->columns, held_size(h->taps[i]));
  for (size_t i = 0; i < h->module_count; i++) {
    host_module *m = h->modules[i];
    module_head head = {m->next, m->status, size_of(m), ""};
    memcpy(head.message, m->data.message, sizeof head.message);
    to = put(to, &head, sizeof head);
    if (m->inside.save)
      m->inside.save(m, to);
    else
      memcpy(to, m->data.state, head.size);
    to += head.size;
  }
}

bool host_restore(host *h, const char *from) {
  from = take(from, &h->tick, sizeof h->tick);
  from = take(from, h->values, h->snapshot_count * sizeof *h->values);
  for (size_t i = 0; i < h->tap_count; i++)
    from = take(from, h->taps[i]->columns, held_size(h->taps[i]));
  h->ending = false;
  for (size_t i = 0; i < h->module_count; i++) {
    host_module *m = h->modules[i];
    module_head head;
    from = take(from, &head, sizeof head);
    m->next = head.next;
    m->status = head.status;
    memcpy(m->data.message, head.message, sizeof head.message);
    if (!m->inside.restore)
      memcpy(m->data.state, from, head.size);
    else if (m->inside.restore(m, from, head.size) == OM2RT_FAILED)
      return host_take_status(h, m, OM2RT_FAILED);
    from += head.size;
  }
  return host_mark_due(h);
}
