/* The CAN module. Its `texts` are the interface, the channel, and the names of the messages and
 * then of the ports. It keeps time by counting its steps, which no reset or rewind takes back. */
#define _GNU_SOURCE
#include "can_bus.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "../instance/system.h"
#include "can_codec.h"

enum { FALL_BACK, HOLD, STOP };            /* on a timeout */
enum { VALID, STALE, ERROR, UNAVAILABLE }; /* of a signal; the last two are as in J1939 */
enum {                                     /* the first outputs */
       RECEIVED,
       TIMEOUTS,
       MALFORMED,
       BAD_CHECKSUMS,
       BAD_COUNTERS,
       LOST,
       BAD_VALUES,
       SENT,
       UNSENT,
       SATURATED,
       BUS_ERRORS,
       COUNTS,
       ANY_STALE = COUNTS,
       ANY_FAULT
};
enum { MOST_IN_A_STEP = 4096 };
enum { TO_ALL = 0xff };               /* J1939's global address */
static const int64_t PARTING = 5e7;   /* ns that the last frames may wait for room */
static const double ROUNDING = 1e-10; /* s */

/* The setup is this head, the messages, the fields, the ports and the numbers. Indices of what a
 * message or a port lacks are -1. */
typedef struct can_head {
  double adapter, first_timeout, needs_fd, message_count, field_count, port_count;
} can_head;

typedef struct can_message {
  double sends, id, mask, destination, length;
  double first_field, field_count, first_port, port_count;
  double counter, last_count, checksum, checksum_kind, data_ids_at, data_id_count;
  double timeout, on_timeout, slot; /* The outputs `received` and `stale` are at the slot. */
  double cycle, on_change, pages, frame_length, is_fd, switches_rate, fill;
} can_message;

/* An input or an output: `scale` times a field's number, plus `offset`. A stick takes its sign from
 * three more fields. */
typedef struct can_port {
  double slot, status_slot, field, positive, negative, neutral;
  double scale, offset, safe, is_boolean;
} can_port;

typedef struct field_state {
  uint64_t bits;
  int status;      /* STALE until it has come */
  int64_t seen;    /* the step at which it came */
  bool is_present; /* in the frame at hand */
  bool is_given;   /* by an input */
} field_state;

typedef struct message_state {
  uint64_t frames, counter;
  int64_t seen;
  bool timed_out;
  unsigned told; /* a bit for each count that has been explained */
  double cycles; /* that have begun */
  unsigned page, pending;
} message_state;

typedef struct can {
  const can_head *head;
  const can_message *messages, *messages_end;
  const can_field *fields;
  const can_port *ports;
  const double *numbers;
  om2rt_module_data *data;
  can_bus bus;
  int64_t steps;
  uint64_t counts[COUNTS];
  message_state *states, whole_bus;
  field_state *values;
} can;

static message_state *state_of(can *c, const can_message *m) {
  return m ? &c->states[m - c->messages] : &c->whole_bus;
}

static const char *name_of(const can *c, const can_message *m) {
  return c->data->texts[2 + (m - c->messages)];
}

/* Counts a fault, and explains the first of its kind in a message, or else on the bus. */
__attribute__((format(printf, 4, 5), cold)) static void
complain(can *c, const can_message *m, int count, const char *format, ...) {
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

/* Both ways */

/* Notes whether a field is in some data. Its selector has been asked before it. */
static bool find_presence(can *c, size_t index, const uint8_t *data) {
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

static unsigned checksum_of(const can *c, const can_message *m, const struct canfd_frame *frame) {
  const uint64_t count = m->counter < 0 ? 0 : can_get(frame->data, &c->fields[(size_t)m->counter]);
  const double data_id = c->numbers[(size_t)m->data_ids_at + count % (size_t)m->data_id_count];
  return can_checksum((can_checksum_kind)m->checksum_kind, &c->fields[(size_t)m->checksum],
                      frame->can_id & CAN_EFF_MASK, (unsigned)data_id, frame->data,
                      (size_t)m->length);
}

static const can_port *ports_of(const can *c, const can_message *m, const can_port **end) {
  *end = c->ports + (size_t)(m->first_port + m->port_count);
  return c->ports + (size_t)m->first_port;
}

static const char *port_name(const can *c, const can_port *p) {
  return c->data->texts[2 + (size_t)c->head->message_count + (size_t)(p - c->ports)];
}

/* Receiving */

static bool is_alive(can *c, const can_message *m, const uint8_t *data) {
  if (m->counter < 0) return true;
  message_state *state = state_of(c, m);
  const uint64_t count = can_get(data, &c->fields[(size_t)m->counter]);
  const uint64_t period = (uint64_t)m->last_count + 1;
  if (count >= period || (state->frames && count == state->counter)) {
    complain(c, m, BAD_COUNTERS, "The counter of %s %s %llu. Such frames are dropped.",
             name_of(c, m), count < period ? "stands still at" : "is beyond its last value, at",
             (unsigned long long)count);
    return false;
  }
  if (state->frames) c->counts[LOST] += (count + period - state->counter - 1) % period;
  state->counter = count;
  return true;
}

static int status_of(const can_field *f, double number) {
  if (f->unavailable && number >= f->unavailable) return UNAVAILABLE;
  return number >= f->low && number <= f->high ? VALID : ERROR;
}

/* Gives a port's latest value and returns its status, however old they are. */
static int read_port(const can *c, const can_port *p, double *value) {
  const field_state *own = &c->values[(size_t)p->field];
  const double number = can_number(&c->fields[(size_t)p->field], own->bits);
  *value = p->scale * number + p->offset;
  if (p->is_boolean) *value = *value != 0;
  if (p->positive < 0) return own->status;

  const field_state none = {0};
  const field_state *ahead = &c->values[(size_t)p->positive];
  const field_state *back = &c->values[(size_t)p->negative];
  const field_state *neutral = p->neutral < 0 ? &none : &c->values[(size_t)p->neutral];
  const bool rests = neutral->status == VALID && neutral->bits; /* A stick may lack that switch. */
  if (own->status == ERROR || ahead->status == ERROR || back->status == ERROR ||
      neutral->status == ERROR)
    return ERROR;
  if (own->status || ahead->status) return own->status ? own->status : ahead->status;
  if (back->status) return back->status;
  if (!!ahead->bits + !!back->bits + rests > 1) return ERROR;
  *value = ahead->bits ? *value : back->bits ? 0 - *value : 0;
  return VALID;
}

static void take_frame(can *c, const can_message *m, const struct canfd_frame *frame) {
  if (frame->len < m->length) {
    complain(c, m, MALFORMED, "%s has come with %d of its %g bytes. Such frames are dropped.",
             name_of(c, m), frame->len, m->length);
    return;
  }
  if (m->checksum >= 0) {
    const unsigned found = (unsigned)can_get(frame->data, &c->fields[(size_t)m->checksum]);
    const unsigned wanted = checksum_of(c, m, frame);
    if (found != wanted) {
      complain(c, m, BAD_CHECKSUMS,
               "%s has come with the checksum 0x%X in place of 0x%X. Such frames are dropped.",
               name_of(c, m), found, wanted);
      return;
    }
  }
  if (!is_alive(c, m, frame->data)) return;

  message_state *state = state_of(c, m);
  state->frames++, state->seen = c->steps, c->counts[RECEIVED]++;
  for (size_t i = (size_t)m->first_field; i < m->first_field + m->field_count; i++) {
    if (!find_presence(c, i, frame->data)) continue;
    field_state *value = &c->values[i];
    value->bits = can_get(frame->data, &c->fields[i]);
    value->status = status_of(&c->fields[i], can_number(&c->fields[i], value->bits));
    value->seen = c->steps;
  }
  for (const can_port *end, *p = ports_of(c, m, &end); p < end; p++) {
    double value;
    if (c->values[(size_t)p->field].is_present && read_port(c, p, &value) == ERROR)
      complain(c, m, BAD_VALUES,
               "%s has come as an error, or outside its range. It has its safe value meanwhile.",
               port_name(c, p));
  }
}

static bool is_meant(const can_message *m, canid_t id) {
  if (m->sends || (id ^ (canid_t)m->id) & (canid_t)m->mask) return false;
  const unsigned destination = id >> 8 & 0xff;
  return m->destination < 0 || destination == m->destination || destination == TO_ALL;
}

static void take_waiting_frames(can *c) {
  can_datagram got;
  can_event event;
  for (int i = 0; i < MOST_IN_A_STEP && (event = can_receive(&c->bus, &got)); i++) {
    if (event == CAN_GARBLED)
      complain(c, NULL, MALFORMED, "A datagram has come that is no frame. Such are dropped.");
    if (event == CAN_TROUBLE || event == CAN_REFUSAL)
      complain(c, NULL, event == CAN_TROUBLE ? BUS_ERRORS : UNSENT, "%.*s", CAN_NOTE_SIZE - 1,
               got.note);
    for (const can_message *m = c->messages; event == CAN_FRAME && m < c->messages_end; m++)
      if (is_meant(m, got.frame.can_id)) take_frame(c, m, &got.frame);
  }
}

static bool is_older(const can *c, int64_t step, double seconds) {
  return (double)(c->steps - step) * c->data->step > seconds + ROUNDING;
}

/* Writes a message's outputs. Returns whether it, or one of its pages, is overdue. */
static bool show_message(can *c, const can_message *m, double *out) {
  const message_state *state = state_of(c, m);
  const double first_timeout = fmax(c->head->first_timeout, m->timeout);
  bool overdue = is_older(c, state->seen, state->frames ? m->timeout : first_timeout);
  bool stale = overdue || !state->frames;
  for (const can_port *end, *p = ports_of(c, m, &end); p < end; p++) {
    const field_state *own = &c->values[(size_t)p->field];
    double value;
    const int status = read_port(c, p, &value);
    const bool old = is_older(c, own->seen, status == STALE ? first_timeout : m->timeout);
    out[(size_t)p->slot] = status == VALID && (!old || m->on_timeout == HOLD) ? value : p->safe;
    if (p->status_slot >= 0) out[(size_t)p->status_slot] = old ? STALE : status;
    if (status == ERROR) out[ANY_FAULT] = true;
    overdue |= old, stale |= old || status == STALE;
  }
  out[(size_t)m->slot] = (double)state->frames;
  out[(size_t)m->slot + 1] = stale;
  if (stale) out[ANY_STALE] = out[ANY_FAULT] = true;
  return overdue;
}

static om2rt_status output(om2rt_module_data *d) {
  can *c = d->handle;
  om2rt_status status = OM2RT_OK;
  take_waiting_frames(c);
  d->outputs[ANY_STALE] = d->outputs[ANY_FAULT] = false;
  for (const can_message *m = c->messages; m < c->messages_end; m++) {
    if (m->sends) continue;
    message_state *state = state_of(c, m);
    const bool was_overdue = state->timed_out;
    if (!(state->timed_out = show_message(c, m, d->outputs)) || was_overdue) continue;
    const double seconds = state->frames ? m->timeout : fmax(c->head->first_timeout, m->timeout);
    if (m->on_timeout == STOP) {
      c->counts[TIMEOUTS]++;
      status =
          host_refuse(d, "No good %s has come for %g s. Check the sender, or raise the timeout.",
                      name_of(c, m), seconds);
    } else {
      complain(c, m, TIMEOUTS, "No good %s has come for %g s. Its signals %s.", name_of(c, m),
               seconds, m->on_timeout == HOLD ? "hold" : "have their safe values");
    }
  }
  for (int i = 0; i < COUNTS; i++) d->outputs[i] = (double)c->counts[i];
  return status;
}

/* After a failure for want of frames, a reset gives the senders their time again. */
static om2rt_status start(om2rt_module_data *d) {
  can *c = d->handle;
  for (const can_message *m = c->messages; m < c->messages_end; m++) {
    message_state *state = state_of(c, m);
    if (m->on_timeout != STOP || !state->timed_out) continue;
    state->timed_out = false, state->frames = 0, state->seen = c->steps;
    for (size_t i = (size_t)m->first_field; i < m->first_field + m->field_count; i++)
      c->values[i] = (field_state){.status = STALE, .seen = c->steps};
  }
  return OM2RT_OK;
}

/* Sending */

/* Gives a field the nearest valid number, or what stands for a status. Returns whether that is new.
 */
static bool give(can *c, double index, double number, int status) {
  if (index < 0) return false;
  const can_field *f = &c->fields[(size_t)index];
  field_state *value = &c->values[(size_t)index];
  const uint64_t before = value->bits;
  if (f->kind != PACKET_FLOAT) number = rint(number);
  const double valid = fmin(fmax(isnan(number) ? 0 : number, f->low), f->high);
  value->status = status == VALID && valid != number ? ERROR : VALID;
  if (status == VALID || !f->error)
    value->bits = can_bits(f, valid);
  else
    value->bits = status == ERROR ? (uint64_t)f->error : UINT64_MAX;
  value->is_given = true;
  return value->bits != before;
}

/* Returns whether any field has changed. */
static bool take_inputs(can *c, const can_message *m) {
  const double *in = c->data->inputs;
  bool changed = false;
  for (const can_port *end, *p = ports_of(c, m, &end); p < end; p++) {
    const double value = in[(size_t)p->slot];
    const double asked = p->status_slot < 0 ? VALID : in[(size_t)p->status_slot];
    const int status = asked == UNAVAILABLE                 ? UNAVAILABLE
                       : asked == ERROR || !isfinite(value) ? ERROR
                                                            : VALID;
    const double number = ((p->positive < 0 ? value : fabs(value)) - p->offset) / p->scale;
    changed |= give(c, p->field, number, status);
    if (p->positive < 0) continue;
    const double travel =
        can_number(&c->fields[(size_t)p->field], c->values[(size_t)p->field].bits);
    const bool moved = p->scale * travel + p->offset != 0;
    changed |= give(c, p->positive, moved && value > 0, status);
    changed |= give(c, p->negative, moved && value < 0, status);
    changed |= give(c, p->neutral, !moved, status);
  }
  return changed;
}

/* Sends a message's next page. Returns zero, or the system's error. */
static int send_page(can *c, const can_message *m) {
  message_state *state = state_of(c, m);
  struct canfd_frame frame = {.can_id = (canid_t)m->id,
                              .len = (uint8_t)m->frame_length,
                              .flags = m->switches_rate ? CANFD_BRS : 0};
  memset(frame.data, (int)m->fill, frame.len);
  for (size_t i = (size_t)m->first_field; i < m->first_field + m->field_count; i++) {
    const can_field *f = &c->fields[i];
    if (!find_presence(c, i, frame.data)) continue;
    if (c->values[i].is_given) {
      can_put(frame.data, f, c->values[i].bits);
    } else if (f->fixed_count) {
      const size_t at = (size_t)f->fixed_at + state->page % (size_t)f->fixed_count;
      can_put(frame.data, f, can_bits(f, c->numbers[at]));
    }
  }
  if (m->counter >= 0) can_put(frame.data, &c->fields[(size_t)m->counter], state->counter);
  if (m->checksum >= 0)
    can_put(frame.data, &c->fields[(size_t)m->checksum], checksum_of(c, m, &frame));

  const int error = can_send(&c->bus, &frame, m->is_fd);
  if (error) return error;
  c->counts[SENT]++;
  state->counter = state->counter < m->last_count ? state->counter + 1 : 0;
  state->page = (state->page + 1) % (unsigned)m->pages;
  for (const can_port *end, *p = ports_of(c, m, &end); p < end; p++)
    if (c->values[(size_t)p->field].is_present && c->values[(size_t)p->field].status == ERROR)
      c->counts[SATURATED]++;
  return 0;
}

static bool is_lack_of_room(int error) { return error == EAGAIN || error == ENOBUFS; }

static void give_up(can *c, const can_message *m, int error) {
  complain(c, NULL, UNSENT, "%s could not be sent: %s.%s The output `unsent` counts such frames.",
           name_of(c, m), strerror(error),
           is_lack_of_room(error) ? " The bus is full, or no other node acknowledges." : "");
}

/* A frame that finds no room is tried at each step, with fresh values, until the next is due. */
static om2rt_status step(om2rt_module_data *d) {
  can *c = d->handle;
  const double now = (double)c->steps * d->step + ROUNDING;
  int error = 0;
  for (const can_message *m = c->messages; m < c->messages_end; m++) {
    message_state *state = state_of(c, m);
    const bool due = m->sends && m->cycle && now >= state->cycles * m->cycle;
    if (!due && !state->pending && !m->on_change) continue;
    if (due && state->pending) give_up(c, m, ENOBUFS);
    if (due) state->cycles++, state->pending += !state->pending;
    if ((take_inputs(c, m) || !c->steps) && m->on_change) state->pending = (unsigned)m->pages;
    for (; state->pending && !is_lack_of_room(error); state->pending--) {
      if (is_lack_of_room(error = send_page(c, m))) break;
      if (error) give_up(c, m, error);
    }
  }
  c->steps++;
  return OM2RT_OK;
}

static void send_last(om2rt_module_data *d) {
  can *c = d->handle;
  const int64_t end = om2rt_clock() + PARTING;
  for (const can_message *m = c->messages; m < c->messages_end; m++) {
    if (m->sends) take_inputs(c, m);
    for (int page = 0, error; m->sends && page < m->pages; page++) {
      while (is_lack_of_room(error = send_page(c, m)) && om2rt_clock() < end) usleep(200);
      if (error) give_up(c, m, error);
    }
  }
}

const om2rt_module_type can_type = {.version = OM2RT_MODULE_VERSION,
                                    .table_size = sizeof can_type,
                                    .name = "can",
                                    .flags = OM2RT_MODULE_EXTERNAL,
                                    .open = open_module,
                                    .close = close_module,
                                    .start = start,
                                    .output = output,
                                    .step = step,
                                    .stop = send_last};
