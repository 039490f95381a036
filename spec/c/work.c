// One small program for each part of the engine.
#include "work.h"
#include "check.h"

#include "base/error.h"

#include <string.h>

enum { N = 1000 };

static kpl_status make_view(kpl_engine *engine, const char *type_name, int rank, const int64_t *extents,
                            kpl_view **view) {
  const kpl_type *type;
  TRY(kpl_type_get(engine, type_name, &type));
  return kpl_view_create(engine, type, rank, extents, &(kpl_view_options){sizeof(kpl_view_options), .label = "x"},
                         view);
}

// 1, 2, ..., N.
static kpl_status make_ramp(kpl_engine *engine, kpl_view **x) {
  double values[N];
  for (int n = 0; n < N; n++) values[n] = n + 1;
  TRY(make_view(engine, "double", 1, (int64_t[]){N}, x));
  return kpl_view_write(engine, *x, values);
}

static kpl_status expect_at(kpl_engine *engine, kpl_view *x, int64_t index, double expected) {
  double value;
  TRY(kpl_view_get(engine, x, &index, 1, &value));
  CHECK(value == expected, "%g is not %g", value, expected);
  return OK;
}

typedef kpl_status pattern(kpl_engine *engine, const kpl_launch *launch);

// Binds `x`, and `extra` if it has a name. With no policy, runs over `x`.
static kpl_status run(kpl_engine *engine, pattern *pattern, const char *body, kpl_view *x, kpl_arg extra,
                      kpl_launch launch) {
  const kpl_policy range = {sizeof range, KPL_RANGE, .hi = {kpl_view_describe(x)->size}};
  const kpl_arg args[] = {{"x", KPL_ARG_VIEW, x, NULL}, extra};
  launch.size = sizeof launch;
  launch.label = "work";
  launch.policy = launch.policy ? launch.policy : &range;
  launch.args = args;
  launch.arg_count = extra.name ? 2 : 1;
  TRY(kpl_source_create(engine, body, strlen(body), NULL, 0, &launch.body));
  return pattern(engine, &launch);
}

static kpl_status add_one(kpl_engine *engine, kpl_view *x, const kpl_policy *policy) {
  return run(engine, kpl_parallel_for, "x(i) += 1;", x, (kpl_arg){0}, (kpl_launch){.policy = policy});
}

kpl_status add_and_sum(kpl_engine *engine, int64_t count, double step, kpl_math math) {
  kpl_view *x;
  double sum = 0;
  TRY(make_view(engine, "double", 1, &count, &x));
  const kpl_arg constant = {"step", KPL_ARG_CONSTANT, &step, kpl_view_describe(x)->type};
  TRY(run(engine, kpl_parallel_for, "x(i) += step * 1.0;", x, constant, (kpl_launch){.math = math}));
  TRY(run(engine, kpl_parallel_reduce, "acc += x(i);", x, (kpl_arg){0}, (kpl_launch){.result = &sum}));
  CHECK(sum == step * (double)count, "the sum is %g", sum);
  kpl_release(x);
  return OK;
}

static kpl_status views(kpl_engine *engine) {
  kpl_view *x, *part, *grid, *turned, *mirror, *longer, *wrapped, *large;
  const kpl_type *particle;
  void *raw;
  TRY(make_ramp(engine, &x));
  TRY(kpl_view_sub(engine, x, &(kpl_pick){KPL_PICK_RANGE, 10, 20, 1}, 1, &part));
  TRY(kpl_view_reshape(engine, x, 2, (int64_t[]){10, N / 10}, &grid));
  TRY(kpl_view_transpose(engine, grid, NULL, 0, &turned));
  TRY(kpl_view_mirror(engine, part, NULL, KPL_MEMORY_HOST, KPL_MIRROR_COPY, &mirror));
  TRY(kpl_view_resize(engine, mirror, 1, (int64_t[]){30}, &longer));
  TRY(kpl_malloc(engine, "raw", 10 * sizeof(double), NULL, KPL_MEMORY_HOST, &raw));
  const kpl_view_options on_host = {sizeof on_host, .memory = KPL_MEMORY_HOST};
  TRY(kpl_view_wrap(engine, raw, kpl_view_describe(x)->type, 1, (int64_t[]){10}, &on_host, &wrapped));
  TRY(kpl_deep_copy(engine, NULL, wrapped, part));
  TRY(kpl_free(engine, raw));
  TRY(kpl_struct_create(engine, "particle", "double pos[3], mass; int32_t id;", NULL, &particle));
  TRY(kpl_view_create(engine, particle, 1, (int64_t[]){1 << 16}, NULL, &large));
  kpl_release(large);
  TRY(expect_at(engine, wrapped, 9, 20));
  return expect_at(engine, longer, 9, 20);
}

// The sum of 1 + 2i and 3 + 4i, and then the last of their imaginary parts.
static kpl_status complex_numbers(kpl_engine *engine) {
  const kpl_type *type;
  const kpl_reducer *reducer;
  kpl_view *z, *backwards, *imaginary;
  double sum[2];
  TRY(kpl_type_get(engine, "complex128", &type));
  TRY(kpl_reducer_get(engine, "sum", type, &reducer));
  TRY(kpl_view_create(engine, type, 1, (int64_t[]){2},
                      &(kpl_view_options){sizeof(kpl_view_options), .layout = KPL_LAYOUT_NATIVE}, &z));
  TRY(kpl_view_write(engine, z, (double[]){1, 2, 3, 4}));
  TRY(run(engine, kpl_parallel_reduce, "acc += x(i);", z, (kpl_arg){0},
          (kpl_launch){.reducer = reducer, .result = sum}));
  CHECK(type->kind == KPL_COMPLEX && sum[0] == 4 && sum[1] == 6, "the sum is %g%+gi", sum[0], sum[1]);
  TRY(kpl_view_sub(engine, z, &(kpl_pick){KPL_PICK_RANGE, 1, -1, -1}, 1, &backwards));
  TRY(kpl_view_field(engine, backwards, "im", &imaginary));
  return expect_at(engine, imaginary, 0, 4);
}

static kpl_status launches(kpl_engine *engine) {
  kpl_view *x;
  kpl_policy aside = {sizeof aside, KPL_RANGE, .hi = {N}};
  double sum = 0;
  TRY(make_ramp(engine, &x));
  TRY(kpl_space_get(engine, NULL, &aside.space));
  TRY(kpl_instance_create(engine, aside.space, NULL, &aside.space));
  TRY(add_one(engine, x, &aside));
  TRY(kpl_fence(engine, NULL, NULL));
  TRY(run(engine, kpl_parallel_reduce, "acc += x(i);", x, (kpl_arg){0}, (kpl_launch){.result = &sum}));
  CHECK(sum == N * (N + 3) / 2.0, "the sum is %g", sum);
  return OK;
}

static kpl_status reducers(kpl_engine *engine) {
  const kpl_reducer *parts[2], *both;
  kpl_view *x;
  kpl_pool *pool;
  struct {
    double most, bins[2];
  } result;
  TRY(kpl_reducer_get(engine, "max", NULL, &parts[0]));
  TRY(kpl_reducer_get(engine, "sum", NULL, &parts[1]));
  TRY(kpl_reducer_array(engine, parts[1], 2, &parts[1]));
  TRY(kpl_reducer_combine(engine, (const char *[]){"most", "bins"}, parts, 2, &both));
  TRY(kpl_pool_create(engine, 1, NULL, &pool));
  TRY(make_ramp(engine, &x));
  TRY(run(engine, kpl_parallel_reduce, "acc.most = kpl_max(acc.most, x(i)); acc.bins[kpl_rand_below(rng, 2)] += 1;", x,
          (kpl_arg){"rng", KPL_ARG_POOL, pool, NULL}, (kpl_launch){.reducer = both, .result = &result}));
  CHECK(result.most == N && result.bins[0] + result.bins[1] == N, "the largest is %g", result.most);
  return OK;
}

static kpl_status scans(kpl_engine *engine) {
  kpl_view *x;
  double total = 0;
  TRY(make_ramp(engine, &x));
  TRY(run(engine, kpl_parallel_scan, "acc += x(i);", x, (kpl_arg){0}, (kpl_launch){.result = &total}));
  CHECK(total == N * (N + 1) / 2.0, "the total is %g", total);
  return OK;
}

static kpl_status teams(kpl_engine *engine) {
  kpl_view *x;
  TRY(make_ramp(engine, &x));
  const kpl_policy league = {sizeof league, KPL_TEAM, .hi = {3}, .team_size = 4};
  const kpl_arg scratch = {"s", KPL_ARG_SCRATCH, &(kpl_scratch){1, 1, {4}}, kpl_view_describe(x)->type};
  TRY(run(engine, kpl_parallel_for,
          "s(team_rank) = team_rank; kpl_team_barrier(); KPL_SINGLE { x(league_rank) += s(3); }", x, scratch,
          (kpl_launch){.policy = &league}));
  return expect_at(engine, x, 2, 6);
}

static kpl_status team_reducers(kpl_engine *engine) {
  kpl_view *x;
  const kpl_reducer *most;
  TRY(make_ramp(engine, &x));
  TRY(kpl_reducer_get(engine, "max", NULL, &most));
  const kpl_policy league = {sizeof league, KPL_TEAM, .hi = {1}, .vector_length = KPL_AUTO_LANES};
  TRY(run(engine, kpl_parallel_for, "KPL_TEAM_REDUCE(m, most, j, 1, 7) m = kpl_max(m, x(j)); KPL_SINGLE x(0) = m;", x,
          (kpl_arg){"most", KPL_ARG_REDUCER, most, NULL}, (kpl_launch){.policy = &league}));
  return expect_at(engine, x, 0, 7);
}

static kpl_status scatters(kpl_engine *engine) {
  kpl_view *x, *sums;
  TRY(make_ramp(engine, &x));
  TRY(make_ramp(engine, &sums));
  const kpl_policy backwards = {sizeof backwards, .lo = {5}, .hi = {0}, .step = -2};
  const kpl_scatter scatter = {sizeof scatter, .view = sums};
  TRY(run(engine, kpl_parallel_for, "s(0) += x(i);", x, (kpl_arg){"s", KPL_ARG_SCATTER, &scatter, NULL},
          (kpl_launch){.policy = &backwards}));
  return expect_at(engine, sums, 0, 1 + 6 + 4 + 2);
}

static kpl_status exact_scatters(kpl_engine *engine) {
  kpl_view *x, *sums;
  TRY(make_ramp(engine, &x));
  TRY(make_ramp(engine, &sums));
  const kpl_scatter scatter = {sizeof scatter, sums, .max = 1e20};
  TRY(run(engine, kpl_parallel_for, "s(0) += i % 2 ? 1e20 : -1e20; s(0) += x(i);", x,
          (kpl_arg){"s", KPL_ARG_SCATTER, &scatter, NULL}, (kpl_launch){0}));
  return expect_at(engine, sums, 0, 1 + N * (N + 1.0) / 2);
}

// Each part by itself would round to 1e30 or its negative.
static kpl_status partial_sums(kpl_engine *engine) {
  static const char body[] = "acc += i ? 1e30 : -1e30; acc += 1;";
  double total = 0;
  kpl_launch launch = {sizeof launch, .result = &total};
  TRY(kpl_reducer_get(engine, "exact_sum", NULL, &launch.reducer));
  TRY(kpl_source_create(engine, body, strlen(body), NULL, 0, &launch.body));
  uint64_t partials[256];
  const size_t bytes = kpl_partial_size(launch.reducer);
  CHECK(2 * bytes <= sizeof partials, "a partial result takes %zu bytes", bytes);
  for (int part = 0; part < 2; part++) {
    launch.policy = &(kpl_policy){sizeof(kpl_policy), .lo = {part}, .hi = {part + 1}};
    TRY(kpl_partial_reduce(engine, &launch, (char *)partials + part * bytes));
  }
  launch.policy = NULL;
  TRY(kpl_join_partials(engine, &launch, partials, 2));
  CHECK(total == 2, "%g is not 2", total);
  CHECK(kpl_reducer_join(engine, launch.reducer, &total, &total, 1) != KPL_OK, "rounded sums were joined");
  return KPL_OK;
}

static kpl_status lists(kpl_engine *engine) {
  kpl_view *x, *items;
  kpl_list *list;
  TRY(make_ramp(engine, &x));
  TRY(kpl_list_create(engine, NULL, kpl_view_describe(x)->type, 1, NULL, &list));
  const kpl_arg q = {"q", KPL_ARG_LIST, list, NULL};
  const kpl_policy over_list = {sizeof over_list, .list = list};
  TRY(run(engine, kpl_parallel_for, "if (i == 3) kpl_push(q, x(i));", x, q, (kpl_launch){0}));
  TRY(kpl_list_reserve(engine, list, 2));
  TRY(run(engine, kpl_parallel_for, "kpl_push(q, 2 * q(i));", x, q, (kpl_launch){.policy = &over_list}));
  TRY(kpl_list_view(engine, list, &items));
  return expect_at(engine, items, 1, 8);
}

static kpl_status maps(kpl_engine *engine) {
  kpl_view *x, *values;
  kpl_map *map;
  const kpl_type *key;
  TRY(make_ramp(engine, &x));
  TRY(kpl_type_get(engine, "int16", &key));
  TRY(kpl_map_create(engine, "map", key, kpl_view_describe(x)->type, 3, NULL, &map));
  TRY(run(engine, kpl_parallel_for, "if (i < 3) kpl_map_insert(m, -i, x(i)); if (i == 1) kpl_map_erase(m, -i);", x,
          (kpl_arg){"m", KPL_ARG_MAP, map, NULL}, (kpl_launch){0}));
  TRY(kpl_map_reserve(engine, map, 100));
  TRY(kpl_map_entries(engine, map, NULL, &values));
  return expect_at(engine, values, 0, 3);
}

static kpl_status algorithms(kpl_engine *engine) {
  kpl_view *x;
  int64_t kept = 0;
  TRY(make_ramp(engine, &x));
  kpl_algorithm_call call = {sizeof call, "remove_if", .views = {x}, .result = &kept};
  TRY(kpl_source_create(engine, "x > 10", 6, NULL, 0, &call.expressions[0]));
  TRY(kpl_algorithm(engine, &call));
  CHECK(kept == 10, "%d are kept", (int)kept);
  TRY(kpl_algorithm(engine, &(kpl_algorithm_call){sizeof call, "sort", .views = {x}}));
  return expect_at(engine, x, 0, 1);
}

static kpl_status graphs(kpl_engine *engine) {
  kpl_view *x, *y;
  kpl_graph *graph;
  TRY(make_ramp(engine, &x));
  TRY(make_ramp(engine, &y));
  TRY(kpl_graph_begin(engine));
  kpl_status recorded = add_one(engine, x, NULL);
  if (recorded == OK) recorded = kpl_deep_copy(engine, NULL, y, x);
  const kpl_status ended = kpl_graph_end(engine, recorded == OK ? &graph : NULL);
  TRY(recorded);
  TRY(ended);
  TRY(kpl_graph_launch(engine, graph, 3));
  return expect_at(engine, y, 0, 4);
}

static kpl_status fused_graphs(kpl_engine *engine) {
  kpl_view *x, *between;
  kpl_graph *graph;
  const char *words;
  TRY(make_ramp(engine, &x));
  TRY(make_ramp(engine, &between));
  TRY(kpl_graph_begin_with(engine, &(kpl_graph_options){sizeof(kpl_graph_options), &between, 1, KPL_OPTIMIZE_AT_ONCE}));
  kpl_status recorded = kpl_deep_copy(engine, NULL, between, x);
  if (recorded == OK) recorded = add_one(engine, between, NULL);
  if (recorded == OK) recorded = kpl_deep_copy(engine, NULL, x, between);
  const kpl_status ended = kpl_graph_end(engine, recorded == OK ? &graph : NULL);
  TRY(recorded);
  TRY(ended);
  TRY(kpl_graph_launch(engine, graph, 40));
  TRY(kpl_graph_explain(engine, graph, &words));
  CHECK(strstr(words, "3 launches fused") && strstr(words, "is not stored"), "%s", words);
  return expect_at(engine, x, 0, 41);
}

static kpl_status npy(kpl_engine *engine) {
  kpl_view *x, *loaded;
  TRY(make_ramp(engine, &x));
  TRY(kpl_save(engine, "x.npy", x));
  TRY(kpl_load(engine, "x.npy", NULL, -1, &loaded));
  return expect_at(engine, loaded, N - 1, N);
}

static kpl_status csv(kpl_engine *engine) {
  kpl_view *x;
  kpl_contents *contents;
  int count;
  TRY(make_ramp(engine, &x));
  TRY(kpl_save_csv(engine, "x.csv", x, (const char *const[]){"ramp"}, 1));
  const kpl_load_options options = {.size = sizeof options, .format = KPL_CSV, .into = x};
  TRY(kpl_load_file(engine, "x.csv", &options, &contents));
  const kpl_entry *entries = kpl_contents_entries(contents, &count);
  CHECK(count == 2 && entries[0].view == x && strcmp(entries[1].string, "ramp") == 0, "%d entries", count);
  return expect_at(engine, x, N - 1, N);
}

static void answer(void *data, const kpl_event *event) {
  (void)data;
  if (event->kind == KPL_REQUEST_VALUES) event->outputs[0].value.integer = 8;
}

static kpl_status tools(kpl_engine *engine) {
  const kpl_tuning_info info = {sizeof info, KPL_TUNE_INT64, .set = (kpl_tuning_datum[]){{4}, {8}}, .set_count = 2};
  kpl_tuning_value tile = {.value = {4}};
  kpl_listener *listener;
  uint64_t section, context;
  kpl_view *x;
  TRY(kpl_listen(engine, KPL_ALL_EVENTS, answer, NULL, &listener));
  TRY(kpl_region_push(engine, "region"));
  TRY(kpl_configure(engine, "profile", "trace.json"));
  TRY(kpl_configure(engine, "tools", PLUGIN_PATH));
  TRY(kpl_section_create(engine, "section", &section));
  TRY(kpl_section_start(engine, section));
  TRY(make_ramp(engine, &x));
  TRY(add_one(engine, x, NULL));
  TRY(kpl_tuning_declare(engine, "tile", &info, true, &tile.id));
  TRY(kpl_tuning_begin(engine, &context));
  TRY(kpl_tuning_request(engine, context, &tile, 1));
  CHECK(tile.value.integer == 8, "the listener's answer was lost");
  return expect_at(engine, x, 0, 2);
}

static kpl_status compiling(kpl_engine *engine) {
  kpl_view *x;
  const char *facts;
  TRY(kpl_configure(engine, "cache_dir", "own-cache"));
  TRY(kpl_clear_cache(engine));
  TRY(make_ramp(engine, &x));
  TRY(add_one(engine, x, NULL));
  TRY(kpl_info(engine, &facts));
  return expect_at(engine, x, 0, 2);
}

static kpl_status mistakes(kpl_engine *engine) {
  kpl_view *x;
  TRY(make_ramp(engine, &x));
  const kpl_launch checked = {.checking = KPL_CHECK_ON};
  const kpl_status overrun = run(engine, kpl_parallel_for, "x(i + 1) = 0;", x, (kpl_arg){0}, checked);
  CHECK(overrun != OK, "an overrun passed");
  if (overrun != KPL_ERROR_KERNEL) return overrun;
  const kpl_status race = run(engine, kpl_parallel_for, "x(0) += 1;", x, (kpl_arg){0}, (kpl_launch){.checks = "races"});
  CHECK(race != OK, "a race passed");
  if (race != KPL_ERROR_KERNEL && !strstr(kpl_error(engine), "need a CPU")) return race;
  const kpl_status misspelt = run(engine, kpl_parallel_for, "x(i) = nonsense;", x, (kpl_arg){0}, (kpl_launch){0});
  CHECK(misspelt != OK, "nonsense compiled");
  return misspelt == KPL_ERROR_SOURCE ? OK : misspelt;
}

work *work_named(const char *name) {
  static const struct {
    const char *name;
    work *run;
  } works[] = {{"views", views},
               {"launches", launches},
               {"reducers", reducers},
               {"scans", scans},
               {"teams", teams},
               {"algorithms", algorithms},
               {"graphs", graphs},
               {"fused graphs", fused_graphs},
               {"npy", npy},
               {"csv", csv},
               {"tools", tools},
               {"compiling", compiling},
               {"mistakes", mistakes},
               {"team_reducers", team_reducers},
               {"scatters", scatters},
               {"exact_scatters", exact_scatters},
               {"partial_sums", partial_sums},
               {"lists", lists},
               {"maps", maps},
               {"complex", complex_numbers}};
  for (size_t n = 0; n < sizeof works / sizeof *works; n++)
    if (strcmp(works[n].name, name) == 0) return works[n].run;
  return NULL;
}
