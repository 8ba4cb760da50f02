/* Lines of CSV from a flat JSON array of numbers, without the GIL. */
#include "core.h"

/* `out` has room for the text, and for an ending after each row. Returns where it has got to. */
static char *break_lines(const char *cell, const char *end, Py_ssize_t width, const char *ending,
                         size_t ending_size, char *out) {
  for (Py_ssize_t left = width; cell < end;) {
    const char *comma = memchr(cell, ',', (size_t)(end - cell));
    size_t size = (size_t)((comma ? comma : end) - cell);
    if (size > 2 && !memcmp(cell + size - 2, ".0", 2)) size -= 2;
    memcpy(out, cell, size);
    out += size;
    if (--left) {
      *out++ = ',';
    } else {
      memcpy(out, ending, ending_size);
      out += ending_size, left = width;
    }
    cell = comma ? comma + 1 : end;
  }
  return out;
}

PyObject *core_lines(PyObject *module, PyObject *arguments) {
  (void)module;
  const char *text, *ending;
  Py_ssize_t size, width, ending_size;
  if (!PyArg_ParseTuple(arguments, "y#ny#", &text, &size, &width, &ending, &ending_size))
    return NULL;
  if (size < 2 || width < 1) return PyErr_Format(PyExc_ValueError, "there are no numbers");
  Py_ssize_t cells = 1;
  for (Py_ssize_t i = 0; i < size; i++) cells += text[i] == ',';
  PyObject *lines = PyBytes_FromStringAndSize(NULL, size + cells / width * ending_size);
  if (!lines) return NULL;
  char *first = PyBytes_AS_STRING(lines);
  PyThreadState *thread = PyEval_SaveThread();
  const char *last =
      break_lines(text + 1, text + size - 1, width, ending, (size_t)ending_size, first);
  PyEval_RestoreThread(thread);
  return _PyBytes_Resize(&lines, last - first) < 0 ? NULL : lines;
}
