/* A UDP socket that does not block, and the address that it listens at or sends to. */
#ifndef OM2RT_UDP_LINK_H
#define OM2RT_UDP_LINK_H

#include <stdbool.h>
#include <sys/socket.h>

#include "om2rt/module.h"

typedef struct udp_link {
  int socket;
  struct sockaddr_storage address;
  socklen_t address_size;
} udp_link;

/* The address is numeric. The cause of a failure goes to the module's message. */
om2rt_status udp_link_open(udp_link *link, om2rt_module_data *d, const char *address, int port);
void udp_link_close(udp_link *link);
/* After false, errno has the cause. */
bool udp_link_send(const udp_link *link, const void *packet, size_t size);

#endif
