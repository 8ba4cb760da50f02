/* The CAN module: opening it, and what receiving and sending have in common. */
#include "can.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

void can_complain(can *c, const can_message *m, int count, const char *format, ...) {
  message_state *state = state_of(c, m);
  c->counts[count]++;
  if (state->told >> count & 1) return;
  state->told |= 1u << count;
  char text[HOST_NOTE_SIZE];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  c->data->log(c->data, text);
}

static void free_all(can *c) {
  if (c) free(c->states), free(c->values);
  free(c);
}

static om2rt_status open_bus(can *c, om2rt_module_data *d, struct can_filter *filters) {
  if (c->head->adapter >= 0) return can_open_adapter(&c->bus, d, (int)c->head->adapter);
  if (!strcmp(d->texts[0], "loopback")) return can_open_loopback(&c->bus, d, d->texts[1]);
  size_t count = 0;
  for (const can_message *m = c->messages; m < c->messages_end; m++)
    if (!m->sends) filters[count++] = (struct can_filter){(canid_t)m->id, (canid_t)m->mask};
  return can_open_kernel(&c->bus, d, d->texts[1], c->head->needs_fd, filters, count);
}

static om2rt_status open_module(om2rt_module_data *d) {
  const can_head *head = (const can_head *)module_of(d)->setup;
  const size_t messages = (size_t)head->message_count, fields = (size_t)head->field_count;
  struct can_filter *filters = calloc(messages + 1, sizeof *filters);
  can *c = d->handle = calloc(1, sizeof *c);
  om2rt_status status;
  if (filters && c && (c->states = calloc(messages + 1, sizeof *c->states)) &&
      (c->values = calloc(fields + 1, sizeof *c->values))) {
    c->data = d;
    c->head = head;
    c->messages = (const can_message *)(head + 1);
    c->messages_end = c->messages + messages;
    c->fields = (const can_field *)c->messages_end;
    c->ports = (const can_port *)(c->fields + fields);
    c->numbers = (const double *)(c->ports + (size_t)head->port_count);
    for (size_t i = 0; i < fields; i++) c->values[i].status = STALE;
    status = open_bus(c, d, filters);
  } else {
    status = host_refuse(d, "There is not enough memory.");
  }
  free(filters);
  if (status != OM2RT_OK) free_all(c);
  return status;
}

static void close_module(om2rt_module_data *d) {
  close(((can *)d->handle)->bus.socket);
  free_all(d->handle);
}

bool can_find_presence(can *c, size_t index, const uint8_t *data) {
  const can_field *f = &c->fields[index];
  bool found = f->selector < 0;
  if (!found && c->values[(size_t)f->selector].is_present) {
    const can_field *selector = &c->fields[(size_t)f->selector];
    const double number = can_number(selector, can_get(data, selector));
    const double *cases = c->numbers + (size_t)f->cases_at;
    for (size_t i = 0; !found && i < f->case_count; i++) found = cases[i] == number;
  }
  return c->values[index].is_present = found;
}

unsigned can_checksum_of(const can *c, const can_message *m, const struct canfd_frame *frame) {
  const uint64_t count = m->counter < 0 ? 0 : can_get(frame->data, &c->fields[(size_t)m->counter]);
  const double data_id = c->numbers[(size_t)m->data_ids_at + count % (size_t)m->data_id_count];
  return can_checksum((can_checksum_kind)m->checksum_kind, &c->fields[(size_t)m->checksum],
                      frame->can_id & CAN_EFF_MASK, (unsigned)data_id, frame->data,
                      (size_t)m->length);
}

const om2rt_module_type can_type = {.version = OM2RT_MODULE_VERSION,
                                    .table_size = sizeof can_type,
                                    .name = "can",
                                    .flags = OM2RT_MODULE_EXTERNAL,
                                    .open = open_module,
                                    .close = close_module,
                                    .start = can_start,
                                    .output = can_output,
                                    .step = can_step,
                                    .stop = can_stop};
