// Launches in one statement. This file is both C and C++. It prints the errors that it provokes, one after another.
#include "check.h"
#include "kpl.h"

#define MUST(call) CHECK((call) == KPL_OK, "%s", kpl_error(engine))
#define SHOW(call)                           \
  do {                                       \
    CHECK((call) != KPL_OK, "it succeeded"); \
    puts(kpl_error(engine));                 \
  } while (0)

static kpl_engine *engine;
static kpl_view *x, *y;
static int compiles, steps;

static void count_compile(void *count, const kpl_event *event) { *(int *)count += event->kind == KPL_END_COMPILE; }

static void step(void) {
  MUST(KPL_PARALLEL_FOR(engine, "axpy", kpl_range(0, 4), "y(i) += a * x(i);", KPL_ARG(x), KPL_ARG(y),
                        KPL_NAMED("a", 0.5 * ++steps)));
}

static void check_loop(void) {
  kpl_listener *listener;
  MUST(KPL_PARALLEL_FOR(engine, NULL, kpl_indices_of(x), "x(i) = i + 1;", KPL_ARG(x)));
  step();
  kpl_finish_compiling(engine);
  MUST(kpl_listen(engine, KPL_COMPILES, count_compile, &compiles, &listener));
  check_cycles_are_flat(step);
  CHECK(compiles == 0, "the loop compiled %d kernels", compiles);
  double peak;
  MUST(KPL_PARALLEL_REDUCE(engine, "peak", kpl_indices_of(y), "acc = fmax(acc, y(i));", "max", &peak, KPL_ARG(y)));
  CHECK(peak == steps * (steps + 1), "the peak is %g after %d steps", peak, steps);
}

static void check_types_and_policies(void) {
  const float single = 0.25f;
  const short little = -3;
  const size_t large = (size_t)1 << 40;
  const bool flag = true;
  int64_t total;
  MUST(KPL_PARALLEL_REDUCE(engine, "types", kpl_range(0, 1),
                           "acc += sizeof single + (int)(4 * single) + little + large + flag;", "sum", &total,
                           KPL_ARG(single), KPL_ARG(little), KPL_ARG(large), KPL_ARG(flag)));
  CHECK(total == (int64_t)large + 3, "the total is %ld", (long)total);

  const int64_t lo[] = {-1, 2}, hi[] = {2, 4};
  int32_t count;
  MUST(KPL_PARALLEL_REDUCE(engine, "box", kpl_mdrange(2, lo, hi), "acc += i + j;", "sum", &count));
  CHECK(count == 15, "the count is %d", count);
  MUST(KPL_PARALLEL_REDUCE(engine, "teams", kpl_team(3, 2), "acc += league_rank + team_rank;", "sum", &count));
  CHECK(count == 9, "the count is %d", count);

  double sum, last;
  const int64_t end = 3;
  MUST(KPL_PARALLEL_SCAN(engine, "scan", kpl_indices_of(x), "if (final) y(i) = acc; acc += x(i);", "sum", &sum,
                         KPL_ARG(x), KPL_ARG(y)));
  MUST(kpl_view_get(engine, y, &end, 1, &last));
  CHECK(sum == 10 && last == 6, "the scan gave %g and %g", sum, last);
}

static void show_errors(void) {
  double result;
  kpl_view *none = NULL;
  const kpl_policy four = kpl_range(0, 4);
  SHOW(KPL_PARALLEL_FOR(engine, NULL, four, "x(i) = misspelt;", KPL_ARG(x)));
  SHOW(KPL_PARALLEL_FOR(engine, NULL, kpl_range(4, 0), "x(i) = 0;", KPL_ARG(x)));
  SHOW(KPL_PARALLEL_FOR(engine, NULL, kpl_range(0, 9), "x(i) = 1;", KPL_ARG(x)));
  SHOW(KPL_PARALLEL_FOR(engine, NULL, four, "none(i) = 0;", KPL_ARG(none)));
  SHOW(KPL_PARALLEL_FOR(engine, NULL, four, "if (i == 2) kpl_abort(\"at %d\", (int)i);"));
  SHOW(KPL_PARALLEL_REDUCE(engine, NULL, four, "acc.val = 0;", "minloc", &result));
  SHOW(KPL_PARALLEL_REDUCE(engine, NULL, four, "acc += 1;", "total", &result));
}

int main(void) {
  const int64_t n = 4;
  const kpl_type *real;
  MUST(kpl_engine_create(NULL, &engine));
  MUST(kpl_type_get(engine, "double", &real));
  MUST(kpl_view_create(engine, real, 1, &n, NULL, &x));
  MUST(kpl_view_create(engine, real, 1, &n, NULL, &y));
  check_loop();
  check_types_and_policies();
  show_errors();
  kpl_engine_destroy(engine);
}
