// Prints the worst error of each function in a table of results, and the arguments that gave it.
//
//   kpl-judge FILE.npy TYPE COLUMNS NAME...     the rows are x, y, and then the results of each function
#include "spec/maths/oracle.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static double item(const void *table, bool is_float, long n) {
  return is_float ? ((const float *)table)[n] : ((const double *)table)[n];
}

int main(int count, char **words) {
  if (count < 5) return 2;
  const bool is_float = strcmp(words[2], "float") == 0;
  const long columns = strtol(words[3], NULL, 10), bytes = (count - 2) * columns * (is_float ? 4 : 8);
  FILE *file = fopen(words[1], "rb");
  void *table = malloc(bytes);
  const bool is_read = file && table && fseek(file, -bytes, SEEK_END) == 0 && fread(table, bytes, 1, file) == 1;
  for (int row = 2; is_read && row < count - 2; row++) {
    double worst = -1, worst_x = 0, worst_y = 0;
    for (long n = 0; n < columns; n++) {
      const double x = item(table, is_float, n), y = item(table, is_float, columns + n);
      const double error = error_of(words[row + 2], is_float, x, y, item(table, is_float, row * columns + n));
      if (error > worst) worst = error, worst_x = x, worst_y = y;
    }
    printf("%s %.3f at %.17g, %.17g\n", words[row + 2], worst, worst_x, worst_y);
  }
  if (file) fclose(file);
  free(table);
  return !is_read;
}
