#define _GNU_SOURCE
#include "can_bus.h"

#include <errno.h>
#include <fcntl.h>
#include <net/if.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <linux/can/error.h>
#include <linux/can/raw.h>

enum { MOST_FILTERS = 512 }; /* that the kernel takes */

static int new_socket(int family, int type, int protocol) {
  const int made = socket(family, type | SOCK_CLOEXEC, protocol);
  if (made >= 0) setsockopt(made, SOL_SOCKET, SO_RCVBUF, &(int){1 << 20}, sizeof(int));
  return made;
}

static om2rt_status join_interface(int socket, om2rt_module_data *d, const char *channel,
                                   bool needs_fd) {
  struct ifreq request = {0};
  snprintf(request.ifr_name, sizeof request.ifr_name, "%s", channel);
  if (strlen(channel) >= IFNAMSIZ || ioctl(socket, SIOCGIFINDEX, &request))
    return host_refuse(d, "There is no interface %.40s. `ip link` lists those that there are.",
                       channel);
  const struct sockaddr_can address = {.can_family = AF_CAN, .can_ifindex = request.ifr_ifindex};
  if (bind(socket, (const struct sockaddr *)&address, sizeof address))
    return host_refuse(d, "%s is no CAN interface: %s. `ip link` shows those as link/can.", channel,
                       strerror(errno));
  if (!ioctl(socket, SIOCGIFFLAGS, &request) && !(request.ifr_flags & IFF_UP))
    return host_refuse(d, "%s is down. Give it its bit rate, and run `ip link set %s up`.", channel,
                       channel);
  if (needs_fd && !ioctl(socket, SIOCGIFMTU, &request) && request.ifr_mtu < (int)CANFD_MTU)
    return host_refuse(d, "%s takes no FD frames. Set it up with `fd on`, or a vcan with `mtu 72`.",
                       channel);
  return OM2RT_OK;
}

om2rt_status can_open_kernel(can_bus *bus, om2rt_module_data *d, const char *channel, bool needs_fd,
                             const struct can_filter *filters, size_t filter_count) {
  *bus = (can_bus){.kind = CAN_KERNEL, .socket = new_socket(PF_CAN, SOCK_RAW, CAN_RAW)};
  if (bus->socket < 0)
    return host_refuse(d,
                       "This system gives no SocketCAN: %s. Load it with `modprobe can_raw`, or "
                       "choose another interface, such as loopback.",
                       strerror(errno));
  const can_err_mask_t errors = CAN_ERR_MASK & ~(CAN_ERR_LOSTARB | CAN_ERR_RESTARTED);
  setsockopt(bus->socket, SOL_CAN_RAW, CAN_RAW_FD_FRAMES, &(int){1}, sizeof(int));
  setsockopt(bus->socket, SOL_CAN_RAW, CAN_RAW_ERR_FILTER, &errors, sizeof errors);
  if (filter_count <= MOST_FILTERS)
    setsockopt(bus->socket, SOL_CAN_RAW, CAN_RAW_FILTER, filters,
               (socklen_t)(filter_count * sizeof *filters));
  if (join_interface(bus->socket, d, channel, needs_fd) == OM2RT_OK) return OM2RT_OK;
  close(bus->socket);
  return OM2RT_FAILED;
}

om2rt_status can_open_loopback(can_bus *bus, om2rt_module_data *d, const char *channel) {
  char *end;
  const long port = strtol(channel, &end, 10);
  if (*end || port < 1 || port > 65535)
    return host_refuse(d, "The channel of loopback is a port from 1 to 65535, not %.40s.", channel);
  const struct sockaddr_in address = {.sin_family = AF_INET,
                                      .sin_port = htons((uint16_t)port),
                                      .sin_addr = {htonl(INADDR_LOOPBACK)}};
  *bus = (can_bus){.kind = CAN_LOOPBACK, .socket = new_socket(AF_INET, SOCK_DGRAM, 0)};
  if (bus->socket >= 0 && !bind(bus->socket, (const struct sockaddr *)&address, sizeof address))
    return OM2RT_OK;
  host_refuse(d, "Cannot listen on port %ld of 127.0.0.1: %s. Choose another channel.", port,
              strerror(errno));
  if (bus->socket >= 0) close(bus->socket);
  return OM2RT_FAILED;
}

om2rt_status can_open_adapter(can_bus *bus, om2rt_module_data *d, int socket) {
  *bus = (can_bus){.kind = CAN_ADAPTER, .socket = fcntl(socket, F_DUPFD_CLOEXEC, 0)};
  if (bus->socket >= 0) return OM2RT_OK;
  return host_refuse(d, "The system gives no socket: %s.", strerror(errno));
}

static void meet(can_bus *bus, const struct sockaddr_in *peer) {
  size_t i = 0;
  while (i < bus->peer_count && (bus->peers[i].sin_port != peer->sin_port ||
                                 bus->peers[i].sin_addr.s_addr != peer->sin_addr.s_addr))
    i++;
  if (i == CAN_MOST_PEERS) i--;
  if (i == bus->peer_count) bus->peer_count++;
  memmove(bus->peers + 1, bus->peers, i * sizeof *peer);
  bus->peers[0] = *peer;
}

static const char *trouble_of(canid_t id) {
  if (id & CAN_ERR_BUSOFF) return "The controller has left the bus after too many errors";
  return id & CAN_ERR_ACK ? "No other node acknowledges frames" : "The bus reports an error";
}

can_event can_receive(can_bus *bus, can_datagram *got) {
  struct sockaddr_in peer;
  const bool has_peers = bus->kind == CAN_LOOPBACK;
  const ssize_t size =
      recvfrom(bus->socket, got, sizeof *got, MSG_DONTWAIT, has_peers ? (void *)&peer : NULL,
               has_peers ? &(socklen_t){sizeof peer} : NULL);
  if (size < 0 && (errno == EAGAIN || errno == EINTR)) return CAN_NOTHING;
  if (size < 0) {
    snprintf(got->note, sizeof got->note, "The bus cannot be read: %s.", strerror(errno));
    return CAN_TROUBLE;
  }
  if (has_peers) meet(bus, &peer);
  if (!size) return has_peers ? CAN_OTHER : CAN_NOTHING;
  if (size == CAN_NOTE_SIZE && bus->kind == CAN_ADAPTER) /* Its last byte tells which. */
    return got->note[CAN_NOTE_SIZE - 1] ? CAN_REFUSAL : CAN_TROUBLE;
  if ((size != CAN_MTU && size != CANFD_MTU) ||
      got->frame.len > (size == CAN_MTU ? CAN_MAX_DLEN : CANFD_MAX_DLEN))
    return CAN_GARBLED;
  const canid_t id = got->frame.can_id;
  if (!(id & CAN_ERR_FLAG)) return id & CAN_RTR_FLAG ? CAN_OTHER : CAN_FRAME;
  snprintf(got->note, sizeof got->note, "%s. Check the bit rate, the wiring and the termination.",
           trouble_of(id));
  return CAN_TROUBLE;
}

int can_send(can_bus *bus, const struct canfd_frame *frame, bool is_fd) {
  const size_t size = is_fd ? CANFD_MTU : CAN_MTU;
  if (bus->kind != CAN_LOOPBACK)
    return send(bus->socket, frame, size, MSG_DONTWAIT | MSG_NOSIGNAL) < 0 ? errno : 0;
  for (const struct sockaddr_in *peer = bus->peers; peer < bus->peers + bus->peer_count; peer++)
    sendto(bus->socket, frame, size, MSG_DONTWAIT, (const struct sockaddr *)peer, sizeof *peer);
  return 0;
}
