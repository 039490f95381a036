// A C program that uses kpl with no Lua: it integrates 4 / (1 + x^2) on the default space, a GPU if there is one.
//
//   cc c_host.c $(pkg-config --cflags --libs kpl)
#include <kpl.h>

#include <stdio.h>
#include <stdlib.h>

static kpl_engine *engine;

static void check(kpl_status status) {
  if (status == KPL_OK) return;
  fprintf(stderr, "%s\n", kpl_error(engine));
  exit(1);
}

int main(void) {
  const int64_t n = 100000;
  const double width = 1.0 / (double)n;
  const kpl_type *real;
  kpl_view *height;
  check(kpl_engine_create(NULL, &engine));
  check(kpl_type_get(engine, "double", &real));
  check(kpl_view_create(engine, real, 1, &n, NULL, &height));

  double area;
  check(KPL_PARALLEL_FOR(engine, "sample", kpl_range(0, n),
                         "double x = (i + 0.5) * width; height(i) = 4 / (1 + x * x);", KPL_ARG(height),
                         KPL_ARG(width)));
  check(KPL_PARALLEL_REDUCE(engine, "integrate", kpl_indices_of(height), "acc += height(i) * width;", "sum", &area,
                            KPL_ARG(height), KPL_ARG(width)));

  printf("pi is %.9f on %s\n", area, kpl_space_describe(kpl_view_describe(height)->space)->name);
  kpl_release(height);
  kpl_engine_destroy(engine);
  return area > 3.141592653 && area < 3.141592654 ? 0 : 1;
}
