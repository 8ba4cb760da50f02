/* From the inputs of a CAN module to the frames that it sends. */
#define _GNU_SOURCE
#include "can.h"

#include <errno.h>
#include <unistd.h>

#include "../instance/system.h"

static const int64_t PARTING = 5e7; /* ns that the last frames may wait for room */

/* Gives a field the nearest valid number, or what stands for a status. Returns whether that is new.
 */
static bool give(can *c, double index, double number, int status) {
  if (index < 0) return false;
  const can_field *f = &c->fields[(size_t)index];
  field_state *value = &c->values[(size_t)index];
  const uint64_t before = value->bits;
  if (f->kind != PACKET_FLOAT) number = rint(number);
  const double valid = fmin(fmax(isnan(number) ? 0 : number, f->low), f->high);
  value->status = (status == VALID ? valid != number : !f->error) ? ERROR : VALID;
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
    /* The nearest number would be an end of the range, such as full torque. */
    const bool is_finite = isfinite(in[(size_t)p->slot]);
    const double value = is_finite ? in[(size_t)p->slot] : p->safe;
    const double asked = p->status_slot < 0 ? VALID : in[(size_t)p->status_slot];
    const int status = asked == UNAVAILABLE           ? UNAVAILABLE
                       : asked == ERROR || !is_finite ? ERROR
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
    if (!can_find_presence(c, i, frame.data)) continue;
    if (c->values[i].is_given) {
      can_put(frame.data, f, c->values[i].bits);
    } else if (f->fixed_count) {
      const size_t at = (size_t)f->fixed_at + state->page % (size_t)f->fixed_count;
      can_put(frame.data, f, can_bits(f, c->numbers[at]));
    }
  }
  if (m->counter >= 0) can_put(frame.data, &c->fields[(size_t)m->counter], state->counter);
  if (m->checksum >= 0)
    can_put(frame.data, &c->fields[(size_t)m->checksum], can_checksum_of(c, m, &frame));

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
  can_complain(c, NULL, UNSENT,
               "%s could not be sent: %s.%s The output `unsent` counts such frames.", name_of(c, m),
               strerror(error),
               is_lack_of_room(error) ? " The bus is full, or no other node acknowledges." : "");
}

/* A frame that finds no room is tried at each step, with fresh values, until the next is due. */
om2rt_status can_step(om2rt_module_data *d) {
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

void can_stop(om2rt_module_data *d) {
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
