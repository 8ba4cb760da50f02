#define _GNU_SOURCE
#include "udp_link.h"

#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <unistd.h>

#include "modules.h"

om2rt_status udp_link_open(udp_link *link, om2rt_module_data *d, const char *address, int port) {
  const struct addrinfo hints = {.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV,
                                 .ai_socktype = SOCK_DGRAM};
  struct addrinfo *found;
  char service[16];
  snprintf(service, sizeof service, "%d", port);
  if (getaddrinfo(address, service, &hints, &found))
    return host_refuse(d, "%.100s is no address.", address);
  link->address_size = found->ai_addrlen;
  memcpy(&link->address, found->ai_addr, found->ai_addrlen);
  link->socket = socket(found->ai_family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  const int error = errno;
  freeaddrinfo(found);
  if (link->socket >= 0) return OM2RT_OK;
  return host_refuse(d, "The system gives no socket: %s.", strerror(error));
}

void udp_link_close(udp_link *link) {
  if (link->socket >= 0) close(link->socket);
}

bool udp_link_send(const udp_link *link, const void *packet, size_t size) {
  return sendto(link->socket, packet, size, 0, (const struct sockaddr *)&link->address,
                link->address_size) >= 0;
}
