/* Whether this processor can run a module. */
#include "processor.h"

#include <stdio.h>
#include <string.h>

#include "../support/instructions.h"

#if defined __x86_64__
#include <cpuid.h>

enum { A, B, C, D };
enum { WIDE = 0x6, WIDEST = 0xe6 }; /* in XCR0 */

static int has(unsigned leaf, unsigned subleaf, int word, int bit, unsigned saved) {
  unsigned words[4], low = 0, high;
  if (saved && __get_cpuid(1, words, words + B, words + C, words + D) && words[C] & bit_OSXSAVE)
    __asm__("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  return (low & saved) == saved &&
         __get_cpuid_count(leaf, subleaf, words, words + B, words + C, words + D) &&
         words[word] >> bit & 1;
}
#elif defined __aarch64__
#include <sys/auxv.h>

static int has(unsigned long word, int bit) { return getauxval(word) >> bit & 1; }
#endif

void om2rt_missing_instructions(const om2rt_model *model, char *names, size_t size) {
  const size_t end = offsetof(om2rt_model, instructions) + sizeof model->instructions;
  const char *needed = model->table_size >= end && model->instructions ? model->instructions : "";
  *names = 0;
#define CHECK(name, macro, ...)                                                                    \
  if (strstr(needed, " " name "=1 ") && !has(__VA_ARGS__))                                         \
    snprintf(names + strlen(names), size - strlen(names), "%s%s", *names ? ", " : "", name);
  OM2RT_INSTRUCTION_SETS(CHECK)
}
