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

  kpl_graph *graph;
  MUST(kpl_graph_begin(engine));
  MUST(KPL_PARALLEL_SCAN(engine, "count", kpl_indices_of(y), "acc += 1; if (final) y(i) = acc;", "sum", (double *)NULL,
                         KPL_ARG(y)));
  MUST(kpl_graph_end(engine, &graph));
  MUST(kpl_graph_launch(engine, graph, 1));
  MUST(kpl_view_get(engine, y, &end, 1, &last));
  CHECK(last == 4, "the scan with no total gave %g", last);
}

// The answer is the body's own expression, as this file's compiler reads it.
static void check_unsigned_and_results(void) {
  const uint64_t seed = UINT64_C(0x9E3779B97F4A7C15);
  const unsigned hash = 0x85EBCA6BU;
  unsigned long long bits[2];
  int at = 0;
  MUST(KPL_PARALLEL_REDUCE(engine, "bits", kpl_range(0, 1), "acc |= (seed >> 40) + seed % 7 + (hash * hash >> 8);",
                           "bor", &bits[at++], KPL_ARG(seed), KPL_ARG(hash)));
  CHECK(at == 1 && bits[0] == (seed >> 40) + seed % 7 + (hash * hash >> 8), "%llu, after %d", bits[0], at);
  bool found;
  MUST(KPL_PARALLEL_REDUCE(engine, "find", kpl_range(0, 3), "acc = acc || i == 2;", "lor", &found));
  CHECK(found, "it was not found");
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
  SHOW(KPL_PARALLEL_FOR(engine, NULL, kpl_indices_of(none), ";"));
  SHOW(KPL_PARALLEL_FOR(engine, NULL, four, "x(i) = a;", KPL_ARG(x), kpl_named_number("a", KPL_SIGNED, 3, &result)));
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
  check_unsigned_and_results();
  show_errors();
  kpl_engine_destroy(engine);
}
