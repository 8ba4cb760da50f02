/* From the frames that a CAN module receives to its outputs. */
#include "can.h"

enum { MOST_IN_A_STEP = 4096 };
enum { TO_ALL = 0xff }; /* J1939's global address */

static const char *port_name(const can *c, const can_port *p) {
  return c->data->texts[2 + (size_t)c->head->message_count + (size_t)(p - c->ports)];
}

static bool is_alive(can *c, const can_message *m, const uint8_t *data) {
  if (m->counter < 0) return true;
  message_state *state = state_of(c, m);
  const uint64_t count = can_get(data, &c->fields[(size_t)m->counter]);
  const uint64_t period = (uint64_t)m->last_count + 1;
  if (count >= period || (state->frames && count == state->counter)) {
    can_complain(c, m, BAD_COUNTERS, "The counter of %s %s %llu. Such frames are dropped.",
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
    can_complain(c, m, MALFORMED, "%s has come with %d of its %g bytes. Such frames are dropped.",
                 name_of(c, m), frame->len, m->length);
    return;
  }
  if (m->checksum >= 0) {
    const unsigned found = (unsigned)can_get(frame->data, &c->fields[(size_t)m->checksum]);
    const unsigned wanted = can_checksum_of(c, m, frame);
    if (found != wanted) {
      can_complain(c, m, BAD_CHECKSUMS,
                   "%s has come with the checksum 0x%X in place of 0x%X. Such frames are dropped.",
                   name_of(c, m), found, wanted);
      return;
    }
  }
  if (!is_alive(c, m, frame->data)) return;

  message_state *state = state_of(c, m);
  state->frames++, state->seen = c->steps, c->counts[RECEIVED]++;
  for (size_t i = (size_t)m->first_field; i < m->first_field + m->field_count; i++) {
    if (!can_find_presence(c, i, frame->data)) continue;
    field_state *value = &c->values[i];
    value->bits = can_get(frame->data, &c->fields[i]);
    value->status = status_of(&c->fields[i], can_number(&c->fields[i], value->bits));
    value->seen = c->steps;
  }
  for (const can_port *end, *p = ports_of(c, m, &end); p < end; p++) {
    double value;
    if (c->values[(size_t)p->field].is_present && read_port(c, p, &value) == ERROR)
      can_complain(
          c, m, BAD_VALUES,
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
      can_complain(c, NULL, MALFORMED, "A datagram has come that is no frame. Such are dropped.");
    if (event == CAN_TROUBLE || event == CAN_REFUSAL)
      can_complain(c, NULL, event == CAN_TROUBLE ? BUS_ERRORS : UNSENT, "%.*s", CAN_NOTE_SIZE - 1,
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

om2rt_status can_output(om2rt_module_data *d) {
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
      status = host_refuse(
          d, "No good frame of %s has come for %g s. Check the sender, or raise the timeout.",
          name_of(c, m), seconds);
    } else {
      can_complain(c, m, TIMEOUTS, "No good frame of %s has come for %g s. Its signals %s.",
                   name_of(c, m), seconds,
                   m->on_timeout == HOLD ? "hold" : "have their safe values");
    }
  }
  for (int i = 0; i < COUNTS; i++) d->outputs[i] = (double)c->counts[i];
  return status;
}

/* After a failure for want of frames, a reset gives the senders their time again. */
om2rt_status can_start(om2rt_module_data *d) {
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
