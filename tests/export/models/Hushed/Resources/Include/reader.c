#include <stdio.h>

static double number_in(const char *path) {
  double number = -1;
  FILE *file = fopen(path, "r");
  if (file && fscanf(file, "%lf", &number) != 1) number = -2;
  if (file) fclose(file);
  return number;
}
