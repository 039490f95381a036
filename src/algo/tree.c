// The tree that folds by an operation of the user's. Its shape decides the bits of results, and so is frozen.
//
// Level 0 is the elements, and a node of each level above is the left fold of 16 children. A node of level 1 is a
// *leaf*, and one of level 2 a *branch*. A reduction only goes up. A scan then comes down: a node's children get their
// prefixes by a left fold that starts from the prefix of the node before it. reduce_by_key is a scan that starts afresh
// at each *head*, the first element of a run of equal keys.
//
// One small kernel, bodies/fold_tree.h, does any level for any type. But nearly all the work is in the two lowest, so
// for many elements of a small type a *tiled* kernel does those two at once, in the same order:
//
//              The two lowest levels     The levels above
//   CPU scan   scan_tiles_host.h         the same launch
//   CPU reduce fold_tiles.h              fold_tree.h
//   GPU scan   scan_tiles_gpu.h          fold_levels_gpu.h
//   GPU reduce fold_tiles.h              fold_levels_gpu.h
#include "src/algo/tree.h"
#include "base/tunables.h"
#include "src/launch/same_bits.h"

#include <assert.h>

enum { MAX_LEVELS = 20, BRANCH_LEVEL = 2, BRANCH_SIZE = TREE_FAN * TREE_FAN, SPREAD_LANES = 1 << TREE_SPREAD_BITS };
enum { REDUCTION_TILE_SIZE = BRANCH_SIZE * SPREAD_LANES, WINDOW_SIZE = TREE_FAN * TREE_GPU_LEVEL_THREADS };
static_assert(TREE_FAN == 16, "the tiled scans are written for leaves of 16");
static_assert((int)TREE_TILED_FROM > REDUCTION_TILE_SIZE, "a tiled reduction spreads both its levels");

typedef struct tree {
  fold fold;
  const char *emit; // writes a scan's output; a reduction has none
  bool exclusive;
  kpl_view *nodes, *root; // only a GPU's tiled tree has the root apart, where the host can read it
  int bottom, top;        // the tiled kernel does the levels below `bottom`
  int64_t counts[MAX_LEVELS], starts[MAX_LEVELS + 1]; // of each level, in `nodes`
} tree;

#define ARG_SEED(fold) ((kpl_arg){"kpl_seed", KPL_ARG_SCALAR, (fold)->seed ? (fold)->seed : zero_value, (fold)->type})

static bool is_tiled(const job *job, const kpl_type *type) {
  return job->n >= TREE_TILED_FROM && type->size <= TREE_TILED_MOST_BYTES;
}

// ---- Any level ----

// In a reduction's wide levels, siblings lie this far apart, so that neighbouring threads read neighbouring elements.
static int64_t lanes_at(const tree *tree, int level) {
  return !tree->emit && tree->counts[level] > TREE_FAN * SPREAD_LANES ? SPREAD_LANES : 1;
}

// A tiled tree keeps no leaves, so its branches come first in `nodes`.
static status make_nodes(job *job, tree *tree, bool tiled) {
  tree->bottom = tiled ? BRANCH_LEVEL : 0;
  tree->counts[0] = job->n;
  int level = 0;
  do {
    assert(level + 2 <= MAX_LEVELS);
    const int64_t count = tree->counts[level], lanes = lanes_at(tree, level);
    level++;
    tree->counts[level] = count / (TREE_FAN * lanes) * lanes + min64(count % (TREE_FAN * lanes), lanes);
    tree->starts[level + 1] = level < tree->bottom ? 0 : tree->starts[level] + tree->counts[level];
  } while (tree->counts[level] > 1);
  tree->top = level;
  return job_temporary(job, tree->fold.type, tree->starts[level + 1], &tree->nodes);
}

static status launch_level(job *job, const tree *tree, int level, bool down) {
  const fold *fold = &tree->fold;
  const bool of_elements = level == 0, seeded = of_elements && fold->seed;
  const int64_t lanes = lanes_at(tree, level);
  return job_launch(
      job,
      &(launch_request){
          .body = kernel_file("bodies/fold_tree.h"),
          .pieces = {fold->item, fold->join, tree->emit ? tree->emit : ""},
          .args = {ARG_VIEW("kpl_nodes", tree->nodes), ARG_CONSTANT("kpl_fan", TREE_FAN), ARG_INT("kpl_lanes", lanes),
                   ARG_INT("kpl_width", tree->counts[level]), ARG_INT("kpl_children", tree->starts[level]),
                   ARG_INT("kpl_parents", tree->starts[level + 1]), ARG_BOOL("kpl_of_elements", of_elements),
                   ARG_BOOL("kpl_down", down), ARG_BOOL("kpl_seeded", seeded),
                   ARG_BOOL("kpl_exclusive", tree->exclusive), ARG_SEED(fold), fold->extra[0], fold->extra[1]},
          .hi = tree->counts[level + 1]});
}

// Takes steps up from `level`, and then steps down to it.
static status launch_steps_on_gpu(job *job, const tree *tree, int64_t level, int64_t ups, int64_t downs) {
  const fold *fold = &tree->fold;
  double starts[MAX_LEVELS + 1]; // a list among a kernel's arguments is of doubles
  for (int n = 0; n <= MAX_LEVELS; n++) starts[n] = (double)tree->starts[n];
  const kpl_arg_list list = {MAX_LEVELS + 1, starts};
  const int64_t room = WINDOW_SIZE + WINDOW_SIZE / 7; // for the levels above a window too, and for gaps
  return job_launch(job, &(launch_request){.body = kernel_file("bodies/fold_levels_gpu.h"),
                                           .pieces = {fold->join},
                                           .args = {ARG_VIEW("kpl_nodes", tree->nodes),
                                                    ARG_VIEW("kpl_root", tree->root),
                                                    ARG_SCRATCH("kpl_window", fold->type, 0, room),
                                                    {"kpl_starts", KPL_ARG_NUMBERS, &list, NULL},
                                                    ARG_CONSTANT("kpl_fan", TREE_FAN),
                                                    ARG_CONSTANT("kpl_spread", tree->emit ? 1 : SPREAD_LANES),
                                                    ARG_INT("kpl_level", level),
                                                    ARG_INT("kpl_ups", ups),
                                                    ARG_INT("kpl_downs", downs),
                                                    fold->extra[0],
                                                    fold->extra[1]},
                                           .hi = divide_up(tree->counts[level], WINDOW_SIZE),
                                           .team_size = TREE_GPU_LEVEL_THREADS});
}

static bool has_gpu_levels(const job *job, const tree *tree) { return tree->bottom && job->space->facts.is_gpu; }

static status take_step(job *job, const tree *tree, int level, bool down) {
  return has_gpu_levels(job, tree) ? launch_steps_on_gpu(job, tree, level, !down, down)
                                   : launch_level(job, tree, level, down);
}

// From this level up there are so few nodes that one of a GPU's teams does them all, in one launch.
static int first_narrow_level(const job *job, const tree *tree) {
  int level = has_gpu_levels(job, tree) ? tree->bottom : tree->top;
  while (level < tree->top && tree->counts[level] > WINDOW_SIZE) level++;
  return level;
}

// The root goes in the instance's mailbox, past its flag, which saves copying it from the GPU.
static status aim_root(job *job, tree *tree) {
  enum { OFFSET = 64 };
  const workspace_role role = job->engine->listening_depth ? WORK_LISTENERS_MAILBOX : WORK_MAILBOX;
  char *mailbox;
  TRY(space_workspace(job->space, role, OFFSET + tree->fold.type->size, &mailbox));
  kpl_view_facts shape = tree->nodes->facts;
  shape.extents[0] = 1;
  shape.data = mailbox + OFFSET;
  TRY(view_over(job->space->workspaces[role].allocation, &shape, &tree->root));
  assert(job->held_count < MAX_HELD);
  job->held[job->held_count++] = tree->root;
  return OK;
}

// A scan's narrow levels come down again in the same launch.
static status go_up(job *job, tree *tree) {
  if (has_gpu_levels(job, tree)) TRY(aim_root(job, tree));
  const int narrow = first_narrow_level(job, tree), rest = tree->top - narrow;
  for (int level = tree->bottom; level < narrow; level++) TRY(take_step(job, tree, level, false));
  return rest ? launch_steps_on_gpu(job, tree, narrow, rest, tree->emit ? rest : 0) : OK;
}

static status go_down(job *job, const tree *tree) {
  for (int level = first_narrow_level(job, tree) - 1; level >= tree->bottom; level--)
    TRY(take_step(job, tree, level, true));
  return OK;
}

static status read_root(job *job, const tree *tree, void *root) {
  if (tree->root) return kpl_view_get(job->engine, tree->root, &(int64_t){0}, 1, root);
  return job->n ? kpl_view_get(job->engine, tree->nodes, &tree->starts[tree->top], 1, root) : OK;
}

// ---- Reductions ----

static status reduce_tiles(job *job, const tree *tree) {
  const fold *fold = &tree->fold;
  const bool seeded = fold->seed;
  return job_launch(
      job, &(launch_request){.body = kernel_file("bodies/fold_tiles.h"),
                             .pieces = {fold->item, fold->join},
                             .args = {ARG_VIEW("kpl_nodes", tree->nodes), ARG_CONSTANT("kpl_fan", TREE_FAN),
                                      ARG_CONSTANT("kpl_lanes", SPREAD_LANES),
                                      ARG_SCRATCH("kpl_rows", fold->type, 0, TREE_FAN * SPREAD_LANES),
                                      ARG_BOOL("kpl_seeded", seeded), ARG_SEED(fold), fold->extra[0], fold->extra[1]},
                             .hi = divide_up(job->n, REDUCTION_TILE_SIZE),
                             .team_size = job->space->facts.is_gpu ? TREE_GPU_REDUCE_THREADS : 1});
}

status tree_reduce(job *job, const fold *fold, void *total) {
  tree tree = {.fold = *fold};
  // Terms may be heavy, so each of a CPU's threads must get a tile.
  const bool fills_space = job->space->facts.is_gpu || job->n >= REDUCTION_TILE_SIZE * job->space->facts.concurrency;
  TRY(make_nodes(job, &tree, fills_space && is_tiled(job, fold->type)));
  if (tree.bottom) TRY(reduce_tiles(job, &tree));
  TRY(go_up(job, &tree));
  return read_root(job, &tree, total);
}

// ---- Scans ----

// A scan, as its tiled kernels see it. By key, they fold bare values, and the tree above them counts the runs too.
typedef struct tiled_scan {
  fold fold;
  bool by_key, exclusive;
  kpl_view *edges, *heads, *few_keys; // a GPU's
} tiled_scan;

static const char *by_key_switch(const tiled_scan *scan) {
  return scan->by_key ? "#define KPL_BY_KEY 1" : "#define KPL_BY_KEY 0";
}

// Whether an output is too large for a CPU's caches, and can be written past them in whole lines.
static bool should_stream(const job *job, const kpl_view *output) {
  const bool is_large = 2 * job->n * (int64_t)element_of(output)->size > space_cache_bytes(job->space);
  return is_large && output->facts.strides[0] == 1 && (uintptr_t)output->facts.data % 64 == 0;
}

// One launch does the whole scan. Unless it goes `down`, it only counts the runs.
static status scan_on_host(job *job, const tiled_scan *scan, bool down, int64_t *runs) {
  enum { RUNS_AT = 2, STATE_WORDS = 4 };
  const fold *fold = &scan->fold;
  const bool seeded = fold->seed;
  const int64_t branches =
      power_of_two_below(TREE_HOST_TILE_BYTES / (BRANCH_SIZE * max64((int64_t)fold->type->size, 4)));
  // Terms may be heavy, so tiles shrink until every thread has one.
  const int64_t threads = job->space->facts.concurrency;
  const int64_t tile_size = BRANCH_SIZE * min64(branches, divide_up(job->n, BRANCH_SIZE * threads));
  const int64_t teams = min64(threads, divide_up(job->n, tile_size));
  const bool streams = !scan->by_key && should_stream(job, job->views[1]);
  kpl_view *state, *open;
  TRY(job_temporary(job, TYPE_INT64, STATE_WORDS, &state));
  TRY(job_temporary(job, fold->type, 2 * MAX_LEVELS, &open));
  TRY(job_clear(job, state));
  TRY(job_launch(
      job,
      &(launch_request){.body = kernel_file("bodies/scan_tiles_host.h"),
                        .pieces = {fold->item, fold->join, by_key_switch(scan)},
                        .args = {ARG_VIEW("kpl_state", state), ARG_VIEW("kpl_open", open),
                                 ARG_CONSTANT("kpl_most_branches", branches), ARG_INT("kpl_tile_size", tile_size),
                                 ARG_BOOL("kpl_streams", streams), ARG_CONSTANT("kpl_patience", TREE_HOST_EAGER_TRIES),
                                 ARG_CONSTANT("kpl_exclusive", scan->exclusive), ARG_BOOL("kpl_down", down),
                                 ARG_BOOL("kpl_seeded", seeded), ARG_SEED(fold),
                                 ARG_SCRATCH("kpl_terms", fold->type, 0, branches * BRANCH_SIZE),
                                 ARG_SCRATCH("kpl_leaves", fold->type, 0, branches * TREE_FAN),
                                 ARG_SCRATCH("kpl_all_cuts", type_number(KPL_UNSIGNED, 2), 0, branches * TREE_FAN)},
                        .hi = teams,
                        .team_size = 1,
                        .heavy = teams > 1}));
  return runs ? kpl_view_get(job->engine, state, &(int64_t){RUNS_AT}, 1, runs) : OK;
}

static status scan_tiles_on_gpu(job *job, const tree *tree, tiled_scan *scan, bool down) {
  enum { UNIT_SIZE = 2 * BRANCH_SIZE, SPACED_UNIT_SIZE = UNIT_SIZE + 32 };
  const fold *fold = &scan->fold;
  const kpl_type *half_word = type_number(KPL_UNSIGNED, 2);
  const bool seeded = fold->seed;
  const int64_t units = divide_up(job->n, UNIT_SIZE);
  const int64_t groups = power_of_two_below(TREE_GPU_TILE_BYTES / (UNIT_SIZE * max64((int64_t)fold->type->size, 4)));
  if (!down) TRY(job_temporary(job, fold->type, units * TREE_FAN, &scan->edges));
  if (!down && scan->by_key) {
    TRY(job_temporary(job, half_word, units * 2 * TREE_FAN, &scan->heads));
    TRY(job_temporary(job, element_of(job->views[0]), units * TREE_GPU_FEW_HEADS, &scan->few_keys));
  }
  return job_launch(
      job,
      &(launch_request){
          .body = kernel_file("bodies/scan_tiles_gpu.h"),
          .pieces = {fold->item, fold->join, by_key_switch(scan)},
          .args = {ARG_VIEW("kpl_nodes", tree->nodes), ARG_VIEW("kpl_edges", scan->edges),
                   ARG_CONSTANT("kpl_exclusive", scan->exclusive), ARG_CONSTANT("kpl_down", down),
                   ARG_CONSTANT("kpl_few", TREE_GPU_FEW_HEADS), ARG_BOOL("kpl_seeded", seeded), ARG_SEED(fold),
                   ARG_SCRATCH("kpl_all_terms", fold->type, 0, groups * SPACED_UNIT_SIZE),
                   ARG_SCRATCH("kpl_all_leaves", fold->type, 0, groups * 3 * TREE_FAN),
                   ARG_SCRATCH("kpl_all_offsets", half_word, 0, groups * (down ? UNIT_SIZE : TREE_GPU_FEW_HEADS)),
                   ARG_VIEW(scan->by_key ? "kpl_heads" : NULL, scan->heads), ARG_VIEW("kpl_few_keys", scan->few_keys)},
          .hi = divide_up(units, groups),
          .team_size = 32 * groups});
}

static status scan_up(job *job, tree *tree, tiled_scan *scan) {
  TRY(make_nodes(job, tree, is_tiled(job, scan->fold.type)));
  if (tree->bottom) TRY(scan_tiles_on_gpu(job, tree, scan, false));
  return go_up(job, tree);
}

static status scan_down(job *job, const tree *tree, tiled_scan *scan) {
  TRY(go_down(job, tree));
  return tree->bottom ? scan_tiles_on_gpu(job, tree, scan, true) : OK;
}

static bool is_tiled_on_host(const job *job) { return !job->space->facts.is_gpu && is_tiled(job, job->type); }

status tree_scan(job *job, const fold *fold, bool exclusive) {
  tiled_scan scan = {.fold = *fold, .exclusive = exclusive};
  if (is_tiled_on_host(job)) return scan_on_host(job, &scan, true, NULL);
  tree tree = {.fold = *fold, .emit = "kpl_b(kpl_j) = kpl_exclusive ? kpl_before : kpl_sum;", .exclusive = exclusive};
  TRY(scan_up(job, &tree, &scan));
  return scan_down(job, &tree, &scan);
}

// ---- Reductions by key ----

static status need_room_for_runs(job *job, int64_t runs) {
  TRY(need_room(job, 2, runs));
  return need_room(job, 3, runs);
}

status tree_reduce_by_key(job *job, int64_t *runs) {
  const bool surely_fits = min64(length_of(job->views[2]), length_of(job->views[3])) >= job->n;
  tiled_scan scan = {.fold = {.type = job->type,
                              .item = "kpl_item = kpl_b(kpl_j);",
                              .join = "const auto x = kpl_sum; const auto y = kpl_item; kpl_sum = ($1);"},
                     .by_key = true,
                     .exclusive = true};
  if (is_tiled_on_host(job)) {
    if (!surely_fits) TRY(scan_on_host(job, &scan, false, runs));
    if (!surely_fits) TRY(need_room_for_runs(job, *runs));
    return scan_on_host(job, &scan, true, runs);
  }

  // A node is {the runs that begin in it, the total of its last}.
  tree tree = {
      .fold = {.item =
                   "bool kpl_hit = false;\n"
                   "if (kpl_j > 0) { const auto x = kpl_a(kpl_j - 1); const auto y = kpl_a(kpl_j); kpl_hit = ($0); }\n"
                   "kpl_item.runs = !kpl_hit; kpl_item.total = kpl_b(kpl_j);",
               .join = "const auto x = kpl_sum.total; const auto y = kpl_item.total;\n"
                       "kpl_sum.runs += kpl_item.runs;\n"
                       "if (kpl_item.runs) kpl_sum.total = y; else kpl_sum.total = ($1);"},
      .emit = "if (kpl_item.runs) kpl_c(kpl_sum.runs - 1) = kpl_a(kpl_j);\n"
              "if (kpl_item.runs && kpl_j > 0) kpl_d(kpl_before.runs - 1) = kpl_before.total;\n"
              "if (kpl_j == kpl_n - 1) kpl_d(kpl_sum.runs - 1) = kpl_sum.total;"};
  TRY(type_record(job->engine, (const char *[]){"runs", "total"}, (const kpl_type *[]){TYPE_INT64, job->type}, 2,
                  &tree.fold.type));
  int64_t root[2 + MAX_STRUCT_BYTES / sizeof(int64_t)] = {0};
  TRY(scan_up(job, &tree, &scan));
  // A GPU stands idle while the host reads the root, so that comes last if it can.
  if (surely_fits) TRY(scan_down(job, &tree, &scan));
  TRY(read_root(job, &tree, root));
  *runs = root[0];
  if (surely_fits) return OK;
  TRY(need_room_for_runs(job, *runs));
  return scan_down(job, &tree, &scan);
}
