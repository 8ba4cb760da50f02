/* What the files of the CAN module share. Its `texts` are the interface, the channel, and the names
 * of the messages and then of the ports. It keeps time by counting its steps, which no reset or
 * rewind takes back. */
#ifndef OM2RT_CAN_H
#define OM2RT_CAN_H

#include "can_bus.h"
#include "can_codec.h"

enum { FALL_BACK, HOLD, STOP };            /* on a timeout */
enum { VALID, STALE, ERROR, UNAVAILABLE }; /* of a signal; the last two are as in J1939 */
/* The first outputs */
enum {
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
  int status;      /* STALE until it has come; of one that is sent, ERROR if another went out */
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

static inline message_state *state_of(can *c, const can_message *m) {
  return m ? &c->states[m - c->messages] : &c->whole_bus;
}

static inline const char *name_of(const can *c, const can_message *m) {
  return c->data->texts[2 + (m - c->messages)];
}

static inline const can_port *ports_of(const can *c, const can_message *m, const can_port **end) {
  *end = c->ports + (size_t)(m->first_port + m->port_count);
  return c->ports + (size_t)m->first_port;
}

/* can.c */

/* Counts a fault, and explains the first of its kind in a message, or else on the bus. */
void can_complain(can *c, const can_message *m, int count, const char *format, ...)
    __attribute__((format(printf, 4, 5), cold));
/* Notes whether a field is in some data. Its selector has been asked before it. */
bool can_find_presence(can *c, size_t index, const uint8_t *data);
unsigned can_checksum_of(const can *c, const can_message *m, const struct canfd_frame *frame);

/* can_in.c */
om2rt_status can_start(om2rt_module_data *d);
om2rt_status can_output(om2rt_module_data *d);

/* can_out.c */
om2rt_status can_step(om2rt_module_data *d);
void can_stop(om2rt_module_data *d);

#endif
