/* Threads, and the handing of steps to them. */
#define _GNU_SOURCE
#include "host_impl.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* Off the clock, the other thread is mostly about to post, and sleeping would cost far more. */
enum { SPINS = 4000 };

bool host_start_thread(pthread_t *thread, void *(*body)(void *), void *argument) {
  sigset_t all, before;
  sigfillset(&all);
  /* Signals from outside go to the other threads, and those of faults stay with this one. */
  const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
  for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) sigdelset(&all, faults[i]);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const int error = pthread_create(thread, NULL, body, argument);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return !error;
}

void host_enter_thread(_Atomic int64_t *id, const char *name) {
  prctl(PR_SET_NAME, name);
  prctl(PR_SET_TIMERSLACK, 1UL); /* or the system may wake it 50 us late on purpose */
  atomic_store(id, syscall(SYS_gettid));
}

bool host_wait_for(sem_t *semaphore, double seconds) {
  /* sem_timedwait goes by a clock that can be set, so it gets only short waits. */
  const int64_t end = om2rt_clock() + (int64_t)(1e9 * fmin(seconds, 1e9));
  for (;;) {
    const int64_t left = end - om2rt_clock();
    if (left <= 0) return !sem_trywait(semaphore);
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += left < 100000000 ? left : 100000000;
    if (until.tv_nsec >= 1000000000) until.tv_nsec -= 1000000000, until.tv_sec++;
    if (!sem_timedwait(semaphore, &until)) return true;
  }
}

static bool spin_for(const host *h, sem_t *semaphore) {
  for (int spins = is_unpaced(h) ? SPINS : 1; spins; spins--)
    if (!sem_trywait(semaphore)) return true;
  return false;
}

void *host_work(void *argument) {
  host_worker *worker = argument;
  host_enter_thread(&worker->id, "om2rt worker");
  for (;;) {
    host_module *m;
    if (!spin_for(worker->host, &worker->jobs))
      while (sem_wait(&worker->jobs) && errno == EINTR) continue;
    ring_take(&worker->queue, &m, 1);
    if (!m) return NULL;
    host_step_module(m);
    sem_post(&m->done);
  }
}

/* The queue has room for every module, and none is in it twice. */
void host_dispatch(host_worker *worker, host_module *m) {
  *(host_module **)ring_space(&worker->queue) = m;
  ring_publish(&worker->queue);
  sem_post(&worker->jobs);
}

/* Tells whether the module is now the host thread's to use. */
bool host_collect(host_module *m, double seconds) {
  if (m->busy)
    m->busy = seconds ? !spin_for(m->host, &m->done) && !host_wait_for(&m->done, seconds)
                      : sem_trywait(&m->done) != 0;
  return !m->busy;
}

bool host_is_stuck(host *h) {
  for (size_t i = 0; i < h->module_count; i++)
    if (!host_collect(h->modules[i], 0)) return true;
  return false;
}
