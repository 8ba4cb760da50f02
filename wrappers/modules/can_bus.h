/* The way to a CAN bus. Each kind is a socket whose datagrams are the frames of SocketCAN. */
#ifndef OM2RT_CAN_BUS_H
#define OM2RT_CAN_BUS_H

#include <netinet/in.h>

#include <linux/can.h>

#include "modules.h"

enum { CAN_MOST_PEERS = 8, CAN_NOTE_SIZE = 400 };

typedef struct can_bus {
  enum { CAN_KERNEL, CAN_LOOPBACK, CAN_ADAPTER } kind;
  int socket;
  struct sockaddr_in peers[CAN_MOST_PEERS]; /* of the loopback; the latest to be heard is first */
  size_t peer_count;
} can_bus;

typedef union can_datagram {
  struct canfd_frame frame;
  char note[CAN_NOTE_SIZE]; /* a sentence about what has gone wrong */
} can_datagram;

typedef enum can_event {
  CAN_NOTHING,
  CAN_FRAME,
  CAN_OTHER,   /* of no account */
  CAN_GARBLED, /* a datagram that is no frame */
  CAN_TROUBLE, /* with a note */
  CAN_REFUSAL  /* the adapter would not send a frame; with a note */
} can_event;

/* `filters` name the frames that are wanted. Others may come too. */
om2rt_status can_open_kernel(can_bus *bus, om2rt_module_data *d, const char *channel, bool needs_fd,
                             const struct can_filter *filters, size_t filter_count);
om2rt_status can_open_loopback(can_bus *bus, om2rt_module_data *d, const char *channel);
/* `socket` leads to the threads of om2rt/_rig/can_adapter.py. */
om2rt_status can_open_adapter(can_bus *bus, om2rt_module_data *d, int socket);

/* Neither waits. The second returns zero, or the system's error. */
can_event can_receive(can_bus *bus, can_datagram *got);
int can_send(can_bus *bus, const struct canfd_frame *frame, bool is_fd);

#endif
