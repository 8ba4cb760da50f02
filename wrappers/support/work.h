/* The state of one evaluation, and how emitted code reports trouble.
 *
 * Straight-line code reports a failure and returns a status. Modelica functions cannot, so they
 * throw: control returns to the equation that called them, which then returns the status. All
 * their memory is in the arena, so nothing leaks.
 */
#ifndef OM2RT_SUPPORT_WORK_H
#define OM2RT_SUPPORT_WORK_H

#include <setjmp.h>
#include <stdarg.h>

#include "om2rt/model.h"
#include "support/compiler.h"

#define OM2RT_COLD __attribute__((cold, noinline))
#define OM2RT_THROWS __attribute__((cold, noreturn))
#define OM2RT_PRINTF(at) __attribute__((format(printf, at, at + 1)))
#ifdef __OPTIMIZE__
#define OM2RT_INLINE static inline __attribute__((always_inline, unused))
#else /* Inlining would only make cold code slow to compile. */
#define OM2RT_INLINE static inline __attribute__((unused))
#endif
#define OM2RT_RARELY(condition) __builtin_expect(!!(condition), 0)

typedef const char *om2rt_string;
typedef const void *om2rt_box; /* a value passed to or from a function argument */

/* A place in the model that a message can name. */
typedef struct om2rt_site {
  const char *subject; /* such as "the equation for y"; may be empty */
  const char *file;    /* empty if unknown */
  int32_t line;
} om2rt_site;

/* What the equations are being evaluated for. */
typedef enum om2rt_phase {
  OM2RT_INITIAL,  /* initial equations and bound parameters */
  OM2RT_EVENT,    /* a pass of the event iteration */
  OM2RT_STEPPING, /* for a solver */
  OM2RT_READING   /* for someone who reads a variable: nothing that lasts may change */
} om2rt_phase;

typedef union om2rt_spill {
  double real;
  om2rt_integer integer;
  om2rt_boolean boolean;
  om2rt_string string;
  void *object;
} om2rt_spill;

struct om2rt_equations;

struct om2rt_work {
  void *context;
  om2rt_report *report;
  const struct om2rt_equations *equations;
  const om2rt_site *sites;
  double time;
  om2rt_phase phase;
  int32_t violated;   /* an assertion between events does not hold */
  int32_t reporting;  /* whether that is to be reported now, rather than only noticed */
  om2rt_status ended; /* OM2RT_TERMINATED or OM2RT_FAILED once the model has said so */

  jmp_buf *jump;    /* where a throw lands */
  int32_t equation; /* the site of the equation that `jump` belongs to */
  uintptr_t stack;  /* where the stack stood there */

  unsigned char *arena;
  size_t arena_size;
  size_t arena_used;

  double *loop_scratch;   /* OM2RT_LOOP_SCRATCH of the largest loop; loops never nest */
  om2rt_spill *spill;     /* values that cross from one part of a long function to the next */
  void **objects;         /* the external objects */
  uint64_t *object_marks; /* of the arguments that each was made from */
  uint64_t next_mark;     /* of the object that is being made */
  void *spare;            /* for the engine: room for the context, or for the indicators */

  /* OM2RT_RANDOM_STATE_SIZE bytes of the context for the impure random generator, if it is used. */
  void *random_state;
  const om2rt_lender *lender; /* or NULL */
};

#define OM2RT_RANDOM_STATE_SIZE 160

/* Writes "At t = 0.5 s, in <subject> (<file>:<line>): <text>" and returns OM2RT_RETRY. */
OM2RT_COLD om2rt_status om2rt_fault(om2rt_work *w, int site, const char *format, ...)
    OM2RT_PRINTF(3);
/* The same, but it leaves through `jump`. A site of -1 stands for the calling equation. */
OM2RT_THROWS void om2rt_throw(om2rt_work *w, int site, const char *format, ...) OM2RT_PRINTF(3);
OM2RT_THROWS void om2rt_vthrow(om2rt_work *w, int site, const char *format, va_list arguments);
/* Adds a note to the report. Warnings get the time and the calling equation. */
OM2RT_COLD void om2rt_vnote(om2rt_work *w, int is_warning, const char *format, va_list arguments);

OM2RT_THROWS void om2rt_arena_exhausted(om2rt_work *w, size_t wanted);

/* Memory that lasts until the calling equation is done. It is not zeroed. */
OM2RT_INLINE void *om2rt_allocate(om2rt_work *w, size_t size) {
  size_t start = (w->arena_used + 15) & ~(size_t)15;
  if (OM2RT_RARELY(size > w->arena_size - start)) om2rt_arena_exhausted(w, size);
  w->arena_used = start + size;
  return w->arena + start;
}

#endif
