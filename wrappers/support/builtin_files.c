/* Lets the standard library's file readers find the copies in a module that has been moved.
 *
 * The linker puts each of these in front of its namesake (--wrap). A model may write a file and
 * read it back, so unlike a table they take the copy only where the original is gone.
 */
#include "support/builtin_system.h"

void __real_ModelicaIO_readMatrixSizes(const char *file, const char *name, int *size);
void __real_ModelicaIO_readRealMatrix(const char *file, const char *name, double *cells,
                                      size_t rows, size_t columns, int verbose);
int __real_ModelicaInternal_stat(const char *file);
int __real_ModelicaInternal_countLines(const char *file);
void __real_ModelicaInternal_readFile(const char *file, const char **lines, size_t count);
const char *__real_ModelicaInternal_readLine(const char *file, int line, int *at_end);
void __real_ModelicaStreams_closeFile(const char *file);

static const char *found(const char *file, char *copy) {
  return !om2rt_file_exists(file) && om2rt_find_resource(file, copy) ? copy : file;
}

void __wrap_ModelicaIO_readMatrixSizes(const char *file, const char *name, int *size) {
  char copy[OM2RT_PATH_SIZE];
  __real_ModelicaIO_readMatrixSizes(found(file, copy), name, size);
}

void __wrap_ModelicaIO_readRealMatrix(const char *file, const char *name, double *cells,
                                      size_t rows, size_t columns, int verbose) {
  char copy[OM2RT_PATH_SIZE];
  __real_ModelicaIO_readRealMatrix(found(file, copy), name, cells, rows, columns, verbose);
}

int __wrap_ModelicaInternal_stat(const char *file) {
  char copy[OM2RT_PATH_SIZE];
  return __real_ModelicaInternal_stat(found(file, copy));
}

int __wrap_ModelicaInternal_countLines(const char *file) {
  char copy[OM2RT_PATH_SIZE];
  return __real_ModelicaInternal_countLines(found(file, copy));
}

void __wrap_ModelicaInternal_readFile(const char *file, const char **lines, size_t count) {
  char copy[OM2RT_PATH_SIZE];
  __real_ModelicaInternal_readFile(found(file, copy), lines, count);
}

const char *__wrap_ModelicaInternal_readLine(const char *file, int line, int *at_end) {
  char copy[OM2RT_PATH_SIZE];
  return __real_ModelicaInternal_readLine(found(file, copy), line, at_end);
}

void __wrap_ModelicaStreams_closeFile(const char *file) {
  char copy[OM2RT_PATH_SIZE];
  __real_ModelicaStreams_closeFile(found(file, copy));
}
