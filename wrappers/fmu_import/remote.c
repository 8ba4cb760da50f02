/* An FMU in a process of its own, whose crash is then only a failure. */
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fmu.h"

struct fmu_remote {
  const fmu_table *table;
  int socket;
  pid_t process, parent;
  double time;
  char failure[OM2RT_MESSAGE_SIZE]; /* set once there is no process */
};

/* Returns zero or the error's number. What the FMU prints goes to the standard error. */
static int spawn(fmu_remote *r, char *program, int socket) {
  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
  sigset_t none, all;
  sigemptyset(&none), sigfillset(&all);
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, socket, FMU_SOCKET);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  if (fcntl(STDERR_FILENO, F_GETFD) == 0)
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  char *words[] = {program, NULL};
  const int error = posix_spawn(&r->process, program, &actions, &attributes, words, environ);
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  return error;
}

static int start(fmu_remote *r) {
  int sockets[2];
  char *program;
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) < 0) return errno;
  r->socket = sockets[0];
  int error = ENOMEM;
  if (asprintf(&program, "%s/fmu_process", r->table->folder) >= 0) {
    /* A folder that has travelled in an archive may have lost its permissions. */
    if (access(program, X_OK) < 0) chmod(program, 0755);
    error = spawn(r, program, sockets[1]);
    free(program);
  }
  close(sockets[1]);
  return error;
}

fmu_remote *fmu_remote_new(const fmu_table *table) {
  fmu_remote *r = calloc(1, sizeof *r);
  if (!r) return NULL;
  *r = (fmu_remote){.table = table, .socket = -1, .parent = getpid()};
  const int error = start(r);
  if (error) {
    r->process = 0;
    snprintf(r->failure, sizeof r->failure,
             "The process for the FMU %.100s cannot be started: %s. Check that programs may run "
             "from the module's folder.",
             table->name, strerror(error));
  }
  return r;
}

/* Gives the process two seconds to end by itself, and returns its status. */
static int reap(fmu_remote *r) {
  int status = 0;
  pid_t ended = 0;
  for (useconds_t pause = 50; pause < 1000000; usleep(pause), pause *= 2)
    if ((ended = waitpid(r->process, &status, WNOHANG))) break;
  if (!ended) {
    kill(r->process, SIGKILL);
    while (waitpid(r->process, &status, 0) < 0 && errno == EINTR) continue;
  }
  r->process = 0;
  return status;
}

static void note_loss(fmu_remote *r) {
  char how[100];
  shutdown(r->socket, SHUT_RDWR);
  const int status = reap(r);
  if (!WIFSIGNALED(status))
    snprintf(how, sizeof how, "ended its process with the status %d", WEXITSTATUS(status));
  else if (WTERMSIG(status) == SIGALRM)
    snprintf(how, sizeof how, "hung, and was stopped");
  else
    snprintf(how, sizeof how, "crashed (%s)", strsignal(WTERMSIG(status)));
  snprintf(r->failure, sizeof r->failure,
           "The FMU %.100s %s at time %.9g. Check its parameters and inputs, or tell its maker.",
           r->table->name, how, r->time);
}

/* An FMU that writes where it should not may spoil the answer, which is therefore checked. */
static bool ask(fmu_remote *r, fmu_request *request, const fmu_blocks *blocks) {
  om2rt_report *report = blocks->report;
  request->max_event_iterations = report->max_event_iterations;
  request->note_count = OM2RT_NOTE_COUNT - report->note_count;
  const fmu_request asked = *request;
  if (!fmu_send(r->socket, FMU_ASKING, r->table, request, blocks) ||
      !fmu_receive_request(r->socket, request) || request->verb != asked.verb ||
      request->wants_derivatives != asked.wants_derivatives ||
      request->wants_indicators != asked.wants_indicators ||
      request->note_count > asked.note_count ||
      (asked.verb != FMU_MEASURE && request->size != asked.size) ||
      !fmu_receive_parts(r->socket, FMU_ANSWERING, r->table, request, blocks)) {
    *request = asked;
    return false;
  }
  report->message[OM2RT_MESSAGE_SIZE - 1] = 0;
  for (uint32_t i = 0; i < request->note_count; i++)
    report->notes[report->note_count++].text[OM2RT_MESSAGE_SIZE - 1] = 0;
  report->notes_lost += request->notes_lost;
  report->event_iterations += request->event_iterations;
  return true;
}

void fmu_remote_serve(fmu_remote *r, fmu_request *request, const fmu_blocks *blocks) {
  if (request->verb < FMU_STEP) r->time = request->t;
  if (r->process && ask(r, request, blocks)) {
    if (request->verb == FMU_STEP) r->time = request->t;
    return;
  }
  if (r->process) note_loss(r);
  memcpy(blocks->report->message, r->failure, sizeof r->failure);
  if (request->verb == FMU_SAVE) memset(blocks->state, 0, request->size);
  request->status = OM2RT_FAILED;
  request->next_event = INFINITY;
}

void fmu_remote_free(fmu_remote *r) {
  /* A fork has a copy of the instance, but the process is not its to end. */
  if (r->process && r->parent == getpid()) {
    fmu_request quit = {.verb = FMU_QUIT};
    fmu_send(r->socket, FMU_ASKING, r->table, &quit, NULL);
    reap(r);
  }
  if (r->socket >= 0) close(r->socket);
  free(r);
}
