// A C program that uses kpl with no Lua: it integrates 4 / (1 + x^2) on the default space, a GPU if there is one.
//
//   cc c_host.c $(pkg-config --cflags --libs kpl)
#include <kpl.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static kpl_engine *engine;

static void check(kpl_status status) {
  if (status == KPL_OK) return;
  fprintf(stderr, "c_host: %s\n", engine ? kpl_error(engine) : "out of memory");
  exit(1);
}

static const kpl_source *source(const char *text) {
  const kpl_source *made;
  check(kpl_source_create(engine, text, strlen(text), NULL, 0, &made));
  return made;
}

int main(void) {
  const int64_t n = 100000;
  const double width = 1.0 / (double)n;
  const kpl_type *real;
  kpl_view *height;
  check(kpl_engine_create(NULL, &engine));
  check(kpl_type_get(engine, "double", &real));
  check(kpl_view_create(engine, real, 1, &n, NULL, &height));

  const kpl_policy range = {.size = sizeof range, .kind = KPL_RANGE, .hi = {n}};
  const kpl_arg args[] = {{"height", KPL_ARG_VIEW, height, NULL}, {"width", KPL_ARG_SCALAR, &width, real}};
  kpl_launch launch = {.size = sizeof launch, .label = "sample", .policy = &range, .args = args, .arg_count = 2};
  launch.body = source("double x = (i + 0.5) * width; height(i) = 4 / (1 + x * x);");
  check(kpl_parallel_for(engine, &launch));

  double area = 0;
  launch.label = "integrate";
  launch.body = source("acc += height(i) * width;");
  launch.result = &area;
  check(kpl_parallel_reduce(engine, &launch));

  printf("pi is %.9f on %s\n", area, kpl_space_describe(kpl_view_describe(height)->space)->name);
  kpl_release(height);
  kpl_engine_destroy(engine);
  return area > 3.141592653 && area < 3.141592654 ? 0 : 1;
}
