/* Counts the allocations, locks and system calls of a started instance, in its steps, reads,
 * writes, snapshots and restores. It then makes one of each itself, to show that they would be
 * counted. */
#define _GNU_SOURCE
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common.h"

static volatile struct {
  long allocations, locks, system_calls;
} seen;

/* The program's own definitions stand in for the C library's, in the module too. */
void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);
void *__libc_memalign(size_t, size_t);

void *malloc(size_t size) { return seen.allocations++, __libc_malloc(size); }
void *calloc(size_t count, size_t size) { return seen.allocations++, __libc_calloc(count, size); }
void *realloc(void *old, size_t size) { return seen.allocations++, __libc_realloc(old, size); }
void *aligned_alloc(size_t to, size_t size) {
  return seen.allocations++, __libc_memalign(to, size);
}
int posix_memalign(void **at, size_t to, size_t size) { return !(*at = aligned_alloc(to, size)); }

#define COUNT_LOCK(name, type)                                                                     \
  int name(type *lock) { return (void)lock, seen.locks++, 0; }
COUNT_LOCK(pthread_mutex_lock, pthread_mutex_t)
COUNT_LOCK(pthread_rwlock_rdlock, pthread_rwlock_t)
COUNT_LOCK(pthread_rwlock_wrlock, pthread_rwlock_t)
COUNT_LOCK(pthread_spin_lock, pthread_spinlock_t)

static void count_system_call(int signal) { (void)signal, seen.system_calls++; }

/* From here on a system call is counted instead of made. The test sees whatever is written. */
static void trap_system_calls(void) {
  struct sock_filter rules[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_rt_sigreturn, 3, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_write, 2, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 1, 0),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  const struct sock_fprog program = {sizeof rules / sizeof *rules, rules};
  signal(SIGSYS, count_system_call);
  require(!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) &&
              !prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program),
          "the kernel cannot filter system calls");
}

static void report(const char *what) {
  char line[200];
  const int size = snprintf(line, sizeof line, "%s %ld %ld %ld\n", what, seen.allocations,
                            seen.locks, seen.system_calls);
  require(write(1, line, (size_t)size) == size, "cannot write");
  seen.allocations = seen.locks = seen.system_calls = 0;
}

int main(int count, char **words) {
  const job work = read_job(count, words);
  const subject s = create(&work, 0);
  start(&work, &s, 1);
  trap_system_calls();

  seen.allocations = seen.locks = 0;
  for (long i = 0; i < work.steps; i++) {
    step(&work, &s, i);
    if (i % 10000 == 100) om2rt_instance_snapshot(s.sim, s.snapshot);
    if (i % 10000 == 110) restore(&s);
  }
  report("instance");

  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  char *volatile text = strdup("one");
  pthread_mutex_lock(&mutex);
  getppid();
  report(text);
  _Exit(0);
}
