/* The program in which an FMU runs by itself. It serves the requests that remote.c sends. */
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "fmu.h"

enum { PATIENCE = 2 }; /* seconds that a call may go on after Ctrl-C */

static volatile sig_atomic_t is_busy, is_alarmed;

/* om2rt takes Ctrl-C between two calls, and so cannot while the FMU hangs. */
static void on_interrupt(int number) {
  (void)number;
  if (is_busy && !is_alarmed) is_alarmed = 1, alarm(PATIENCE);
}

/* Ends the process when om2rt has ended, even if the FMU hangs. */
static void *watch_om2rt(void *unused) {
  struct pollfd socket = {FMU_SOCKET, POLLRDHUP, 0};
  (void)unused;
  while (poll(&socket, 1, -1) <= 0) continue;
  sleep(PATIENCE);
  _exit(1);
}

static void serve(fmu *f, const fmu_table *table, fmu_blocks *blocks) {
  om2rt_report *report = blocks->report;
  fmu_request request;
  while (fmu_receive_request(FMU_SOCKET, &request) && request.verb != FMU_QUIT) {
    if (request.verb > FMU_MEASURE && !(blocks->state = realloc(blocks->state, request.size + 1)))
      return;
    if (!fmu_receive_parts(FMU_SOCKET, FMU_ASKING, table, &request, blocks)) return;
    report->max_event_iterations = request.max_event_iterations;
    is_busy = 1;
    fmu_serve(f, &request, blocks);
    is_busy = 0;
    if (is_alarmed) is_alarmed = 0, alarm(0);

    /* The request has come with the number of notes for which om2rt has room. */
    if (request.note_count > report->note_count) request.note_count = report->note_count;
    request.notes_lost = report->notes_lost + report->note_count - request.note_count;
    request.event_iterations = report->event_iterations;
    report->event_iterations = report->note_count = report->notes_lost = 0;
    if (!fmu_send(FMU_SOCKET, FMU_ANSWERING, table, &request, blocks)) return;
  }
}

int main(int count, char **words) {
  static fmu_table table;
  static om2rt_report report;
  if (count != 1 || fcntl(FMU_SOCKET, F_SETFD, FD_CLOEXEC) < 0 || !fmu_read_table(&table, words[0]))
    return 2;
  const fmu_head *head = &table.head;
  fmu_blocks blocks = {calloc(head->offset[FMU_GROUP_COUNT] + 1, 1),
                       &report,
                       calloc(head->state_count + 1, sizeof(double)),
                       calloc(head->state_count + 1, sizeof(double)),
                       calloc(head->indicator_count + 1, sizeof(double)),
                       NULL};
  fmu *f = fmu_new(&table);
  pthread_t watcher;
  if (!f || !blocks.context || !blocks.x || !blocks.dx || !blocks.g ||
      pthread_create(&watcher, NULL, watch_om2rt, NULL))
    return 2;

  const struct sigaction interrupt = {.sa_handler = on_interrupt, .sa_flags = SA_RESTART};
  sigaction(SIGINT, &interrupt, NULL);
  /* om2rt stops in order at these, and needs the FMU for that. */
  signal(SIGTERM, SIG_IGN);
  signal(SIGHUP, SIG_IGN);
  serve(f, &table, &blocks);
  fmu_free(f);
  return 0;
}
