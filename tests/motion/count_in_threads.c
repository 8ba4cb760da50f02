/* Preloaded into a process, counts the allocations of the threads that om2rt's host starts. */
#include <stddef.h>
#include <string.h>
#include <sys/prctl.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);

_Atomic long allocations;

static void note(void) {
  char name[16];
  prctl(PR_GET_NAME, name);
  allocations += !strncmp(name, "om2rt ", 6);
}

void *malloc(size_t size) { return note(), __libc_malloc(size); }
void *calloc(size_t count, size_t size) { return note(), __libc_calloc(count, size); }
void *realloc(void *memory, size_t size) { return note(), __libc_realloc(memory, size); }
