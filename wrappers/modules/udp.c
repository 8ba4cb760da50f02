/* UDP in and out. The first of their `texts` is a numeric address. */
#define _GNU_SOURCE
#include "modules.h"

#include <errno.h>
#include <linux/sock_diag.h>
#include <netdb.h>
#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "../instance/system.h"
#include "packet.h"
#include "udp_link.h"

enum { HOLD, FALL_BACK, STOP };                   /* on a timeout */
enum { RECEIVED, LOST, LATE, MALFORMED, COUNTS }; /* the outputs after the fields; then `stale` */
enum { MOST_IN_A_STEP = 4096, RESTARTED_AFTER = 16 }; /* packets; and late ones in a row */

typedef struct udp_setup {
  double port, big_endian, size, counter_at, counter_size;
  double timeout, first_timeout, on_timeout, is_clock, field_count;
  packet_field fields[];
} udp_setup;

typedef struct udp {
  udp_link link;
  uint64_t counter; /* of the latest packet that was taken, or of the next to be sent */
  uint64_t counts[COUNTS];
  unsigned late_in_a_row;
  int64_t idle_steps;
  bool fresh, has_overflowed;
  unsigned char *latest; /* the latest good packet, behind `packet` */
  unsigned char packet[];
} udp;

static const udp_setup *setup_of(om2rt_module_data *d) {
  return (const udp_setup *)module_of(d)->setup;
}

static void close_socket(om2rt_module_data *d) {
  udp *u = d->handle;
  udp_link_close(&u->link);
  free(u);
}

static om2rt_status open_socket(om2rt_module_data *d) {
  const udp_setup *s = setup_of(d);
  udp *u = d->handle = calloc(1, sizeof *u + 2 * (size_t)s->size);
  if (!u) return host_refuse(d, "There is not enough memory for it.");
  u->latest = u->packet + (size_t)s->size;
  if (udp_link_open(&u->link, d, d->texts[0], (int)s->port) == OM2RT_OK) return OM2RT_OK;
  free(u);
  return OM2RT_FAILED;
}

/* In */

static om2rt_status open_in(om2rt_module_data *d) {
  if (open_socket(d) != OM2RT_OK) return OM2RT_FAILED;
  const udp *u = d->handle;
  setsockopt(u->link.socket, SOL_SOCKET, SO_RCVBUF, &(int){1 << 20}, sizeof(int));
  if (!bind(u->link.socket, (const struct sockaddr *)&u->link.address, u->link.address_size))
    return OM2RT_OK;
  host_refuse(d, "Cannot listen on port %d of %.100s: %s. Choose another port or address.",
              (int)setup_of(d)->port, d->texts[0], strerror(errno));
  close_socket(d);
  return OM2RT_FAILED;
}

/* Tells whether a packet is newer than the latest, and counts those that it shows to be lost. */
static bool is_in_order(udp *u, const udp_setup *s) {
  const size_t size = (size_t)s->counter_size;
  if (!size) return true;
  const uint64_t mask = UINT64_MAX >> (64 - 8 * size);
  const uint64_t counter = packet_bits(u->packet + (size_t)s->counter_at, size, s->big_endian);
  const uint64_t ahead = (counter - u->counter) & mask;
  if (u->counts[RECEIVED] == 1 && !counter && !ahead) return false; /* a repeated first packet */
  if (u->counts[RECEIVED] && ahead && ahead <= mask / 2) {
    u->counts[LOST] += ahead - 1;
  } else if (u->counts[RECEIVED] && (!ahead || (counter && ++u->late_in_a_row < RESTARTED_AFTER))) {
    u->counts[LATE]++;
    return false;
  }
  u->late_in_a_row = 0;
  u->counter = counter;
  return true;
}

/* Looks at one packet. Returns false if none is waiting. */
static bool receive(udp *u, const udp_setup *s) {
  const ssize_t size = recv(u->link.socket, u->packet, (size_t)s->size, MSG_TRUNC);
  if (size < 0) return false;
  bool sound = size == s->size;
  for (size_t i = 0; sound && i < s->field_count; i++)
    sound = isfinite(packet_read(u->packet, &s->fields[i], s->big_endian));
  if (!sound) {
    u->counts[MALFORMED]++;
  } else if (is_in_order(u, s)) {
    memcpy(u->latest, u->packet, (size_t)size);
    u->counts[RECEIVED]++;
    u->fresh = true;
  }
  return true;
}

static om2rt_status wait_for_packet(om2rt_module_data *d, double seconds) {
  udp *u = d->handle;
  const int64_t end = om2rt_clock() + (int64_t)(1e9 * seconds);
  for (int64_t left = end - om2rt_clock(); !u->fresh; left = end - om2rt_clock()) {
    const bool any = receive(u, setup_of(d));
    if (left <= 0) break;
    const struct timespec time = {left / 1000000000, left % 1000000000};
    if (!any) ppoll(&(struct pollfd){.fd = u->link.socket, .events = POLLIN}, 1, &time, NULL);
  }
  return u->fresh ? OM2RT_OK : OM2RT_RETRY;
}

/* A full socket drops the newest packets, so what it then holds is old. */
static void take_waiting_packets(om2rt_module_data *d) {
  udp *u = d->handle;
  int count = 0;
  while (count < MOST_IN_A_STEP && receive(u, setup_of(d))) count++;
  uint32_t memory[SK_MEMINFO_VARS] = {0};
  if (count < 2 || u->has_overflowed ||
      getsockopt(u->link.socket, SOL_SOCKET, SO_MEMINFO, memory, &(socklen_t){sizeof memory}))
    return;
  if ((u->has_overflowed = memory[SK_MEMINFO_DROPS]))
    d->log(d,
           "More packets have come between two steps than the system keeps, so this step's values "
           "are old. Unless the rig was paused, give the module a shorter step.");
}

static om2rt_status output_in(om2rt_module_data *d) {
  const udp_setup *s = setup_of(d);
  udp *u = d->handle;
  if (!s->is_clock) take_waiting_packets(d);
  u->idle_steps = u->fresh ? 0 : u->idle_steps + 1;
  u->fresh = false;

  const double timeout = u->counts[RECEIVED] ? s->timeout : s->first_timeout;
  const double silence = (double)(u->idle_steps * module_of(d)->substeps) * d->step;
  const bool timed_out = silence > timeout;
  const bool has_values = u->counts[RECEIVED] && !(timed_out && s->on_timeout == FALL_BACK);
  double *out = d->outputs;
  for (const packet_field *f = s->fields; f < s->fields + (size_t)s->field_count; f++)
    *out++ = has_values ? packet_read(u->latest, f, s->big_endian) : f->start;
  for (int i = 0; i < COUNTS; i++) *out++ = (double)u->counts[i];
  *out = timed_out || !u->counts[RECEIVED];
  if (!timed_out || s->on_timeout != STOP) return OM2RT_OK;
  u->idle_steps = 0;
  return host_refuse(d, "No good packet has come for %g s. Check the sender, or raise the timeout.",
                     timeout);
}

const om2rt_module_type udp_in_type = {.version = OM2RT_MODULE_VERSION,
                                       .table_size = sizeof udp_in_type,
                                       .name = "udp-in",
                                       .flags = OM2RT_MODULE_EXTERNAL,
                                       .open = open_in,
                                       .close = close_socket,
                                       .output = output_in,
                                       .wait = wait_for_packet};

/* Out */

static void transmit(om2rt_module_data *d) {
  udp *u = d->handle;
  if (udp_link_send(&u->link, u->packet, (size_t)setup_of(d)->size)) return;
  if (u->counts[LOST]++) return;
  char text[200];
  snprintf(text, sizeof text, "A packet could not be sent: %s. Its output `lost` counts them.",
           strerror(errno));
  d->log(d, text);
}

static om2rt_status send_inputs(om2rt_module_data *d) {
  const udp_setup *s = setup_of(d);
  udp *u = d->handle;
  for (size_t i = 0; i < s->field_count; i++)
    packet_write(u->packet, &s->fields[i], s->big_endian, d->inputs[i]);
  packet_put_bits(u->packet + (size_t)s->counter_at, (size_t)s->counter_size, s->big_endian,
                  u->counter++);
  transmit(d);
  return OM2RT_OK;
}

static void send_last(om2rt_module_data *d) { send_inputs(d); }

static om2rt_status output_out(om2rt_module_data *d) {
  const udp *u = d->handle;
  d->outputs[0] = (double)u->counts[LOST];
  return OM2RT_OK;
}

/* Without a counter, the receiver could not tell it from a new one. */
static void repeat(host_module *m) {
  const udp *u = m->data.handle;
  if (u->counter == 1 && setup_of(&m->data)->counter_size) transmit(&m->data);
}

const om2rt_module_type udp_out_type = {.version = OM2RT_MODULE_VERSION,
                                        .table_size = sizeof udp_out_type,
                                        .name = "udp-out",
                                        .flags = OM2RT_MODULE_EXTERNAL,
                                        .open = open_socket,
                                        .close = close_socket,
                                        .output = output_out,
                                        .step = send_inputs,
                                        .stop = send_last};

const host_inside udp_out_inside = {.repeat = repeat};
