// A scatter as an argument: a view, and a way to add to it from many threads. Atomics always work. But where the view
// is small beside the work, each CPU thread or GPU block adds to a private copy, and the copies are added up
// afterwards. A copy has the view's strides, and covers all the bytes that it spans.
#include "base/tunables.h"
#include "jit/parameters.h"
#include "jit/user_code.h"
#include "src/launch/arguments.h"
#include "src/launch/launch.h"
#include "src/launch/program.h"

#include <stdio.h>

// The words that follow the shape. The first is where index 0 of the first copy would be: an address on a CPU, and an
// offset on a GPU. The second is the bytes from one copy to the next, or of the one copy.
enum { COPIES, SPAN, LOWEST, OWN_WORDS };

static const kpl_view *view_in(const kpl_arg *given) { return ((const kpl_scatter *)given->value)->view; }
static const kpl_type *type_of_cells(const kpl_arg *given) {
  return view_in(given) ? view_in(given)->facts.type : NULL;
}

static status inspect(launch_state *state, argument *argument) {
  kpl_scatter scatter;
  const char *name = argument->given->name;
  TRY(options_read(state->engine, argument->given->value, &scatter, sizeof scatter));
  if (!scatter.view) return REFUSE(state->engine, "scatter '%s' lacks its view", name);
  TRY(inspect_view(state, argument, scatter.view));
  argument->traits.aligned = false;
  argument->words += OWN_WORDS;
  const kpl_kind kind = argument->type->kind;
  if (kind == KPL_BOOL || kind == KPL_STRUCT || kind == KPL_ARRAY)
    return REFUSE(state->engine, "scatter '%s' needs a view of numbers, not of %s", name, argument->type->name);
  return view_check_writable(scatter.view);
}

// ---- Choosing ----

static int64_t cells_of(const kpl_view *view) { return (view->high - view->low) / (int64_t)view->facts.type->size; }
static int64_t copy_count(const launch_state *state) {
  return state->count > 1 ? state->space->facts.concurrency - 1 : 0;
}

static int64_t copy_bytes(const launch_state *state, const kpl_view *view) {
  enum { ALIGNMENT = 16, LINE_PAIR = 128 }; // an odd count of those keeps copies out of each other's cache sets
  const int64_t bytes = view->high - view->low;
  return on_gpu(state) ? round_up(bytes, ALIGNMENT) : (divide_up(bytes, LINE_PAIR) | 1) * LINE_PAIR;
}

// A guess, since a body may add any number of times.
static int64_t additions(const launch_state *state) {
  const bool may_loop = state->program->body_has_loop || state->traits.team_size;
  return min64(state->count, INT64_MAX >> 16) * (may_loop ? SCATTER_LOOP_ADDITIONS : 1);
}

static bool copies_pay_on_cpu(const launch_state *state, const argument *argument) {
  const kpl_engine *engine = state->engine;
  const int64_t each = copy_bytes(state, argument->view), copies = copy_count(state);
  int64_t room = (int64_t)SCATTER_COPIES_MIB << 20;
  if (engine->settings.memory_limit) room = min64(room, (int64_t)(engine->settings.memory_limit - engine->live_bytes));
  if (!argument->traits.exclusive || each > (room - state->copy_bytes) / copies) return false;
  return cells_of(argument->view) * copies <= max64(SCATTER_FEW_CELLS, SCATTER_CELLS_AN_ATOMIC * additions(state));
}

static bool copy_pays_on_gpu(const launch_state *state, const argument *argument) {
  const kernel_traits *traits = &state->traits;
  if (traits->pattern != PATTERN_FOR || traits->team_size || traits->checked || argument->type->size < 4) return false;
  return copy_bytes(state, argument->view) <= SCATTER_SHARED_BYTES - state->copy_bytes &&
         cells_of(argument->view) * SCATTER_ADDITIONS_A_CELL <= additions(state);
}

static status choose_method(launch_state *state, argument *argument) {
  argument->offset = state->copy_bytes;
  argument->traits.method = SCATTER_ATOMICALLY;
  if (state->traits.checked & WATCHING_CHECKS) return OK; // the checks follow atomics
  if (on_gpu(state) && copy_pays_on_gpu(state, argument)) {
    argument->traits.method = SCATTER_IN_BLOCK;
    state->copy_bytes += copy_bytes(state, argument->view);
    state->command.dispatch.gpu.shared_bytes = (uint32_t)state->copy_bytes;
    state->traits.loops = true;
  } else if (!on_gpu(state) && (!copy_count(state) || copies_pay_on_cpu(state, argument))) {
    argument->traits.method = SCATTER_PLAINLY;
    state->copy_bytes += copy_count(state) * copy_bytes(state, argument->view);
  }
  return OK;
}

// ---- Launching ----

static bool has_host_copies(const launch_state *state, const argument *argument) {
  return argument->traits.method == SCATTER_PLAINLY && copy_count(state) && argument->view->facts.size;
}

static status pack(launch_state *state, const argument *argument, int64_t *words) {
  const kpl_view *view = argument->view;
  int64_t *own = words + argument->words - OWN_WORDS;
  char *copies = NULL;
  if (has_host_copies(state, argument)) TRY(space_workspace(state->space, WORK_COPIES, state->copy_bytes, &copies));
  own[LOWEST] = (intptr_t)view->low - (intptr_t)view->origin;
  own[COPIES] = (intptr_t)copies + argument->offset - own[LOWEST];
  own[SPAN] = on_gpu(state) ? view->high - view->low : copy_bytes(state, view);
  return pack_view(state, argument, words);
}

// It leaves the copies zero for the next launch. A cell that got nothing is not written, since it may be a gap.
static const char adding_body[] =
    "enum { BLOCK = 512 };\n"
    "const int64_t first = i * BLOCK, count = kpl_min(BLOCK, kpl_size(cells) - first);\n"
    "kpl_typeof(cells) sums[BLOCK];\n"
    "memset(sums, 0, sizeof sums);\n"
    "for (int64_t copy = 0; copy < kpl_extent(copies, 0); copy++)\n"
    "  for (int64_t n = 0; n < count; n++) sums[n] += copies(copy, first + n), copies(copy, first + n) = 0;\n"
    "for (int64_t n = 0; n < count; n++)\n"
    "  if (sums[n] != 0) cells(first + n) += sums[n];\n";

static status add_up(launch_state *state, kpl_view *cells, kpl_view *copies) {
  const kpl_policy policy = {.size = sizeof policy, .hi = {divide_up(cells->facts.size, 512)}, .space = state->space};
  const kpl_arg args[] = {{"cells", KPL_ARG_VIEW, cells, NULL}, {"copies", KPL_ARG_VIEW, copies, NULL}};
  kpl_launch launch = {.label = "kpl: add up a scatter", .policy = &policy, .args = args, .arg_count = COUNT_OF(args)};
  return launch_own(state->engine, &launch, adding_body);
}

static status finish(launch_state *state, const argument *argument) {
  if (!has_host_copies(state, argument)) return OK;
  const kpl_view *view = argument->view;
  workspace *workspace = &state->space->workspaces[WORK_COPIES];
  const kpl_view_facts flat = {.label = view->facts.label,
                               .type = argument->type,
                               .rank = 1,
                               .data = view->low,
                               .extents = {cells_of(view)},
                               .strides = {1}};
  const kpl_view_facts stacked = {.label = "a scatter's copies",
                                  .type = argument->type,
                                  .rank = 2,
                                  .data = workspace->data + argument->offset,
                                  .extents = {copy_count(state), cells_of(view)},
                                  .strides = {copy_bytes(state, view) / (int64_t)argument->type->size, 1}};
  kpl_view *cells = NULL, *copies = NULL;
  status result = view_over(view->allocation, &flat, &cells);
  if (result == OK) result = view_over(workspace->allocation, &stacked, &copies);
  if (result == OK) result = add_up(state, cells, copies);
  if (result != OK) memset(workspace->data, 0, state->copy_bytes);
  kpl_release(cells);
  kpl_release(copies);
  return result;
}

static void describe(const argument *argument, char *words, size_t capacity) {
  snprintf(words, capacity, "view '%.110s'", argument->view->facts.label);
}

// ---- In the kernel ----

static void declare_fields(writer *writer, const parameter *scatter) {
  const int n = scatter->number;
  declare_shape(writer, scatter);
  WRITE(writer, "  int64_t kpl_copies%d, kpl_span%d, kpl_lowest%d;\n", n, n, n);
}

static void declare_local(writer *writer, const parameter *scatter) {
  const int n = scatter->number;
  if (scatter->traits.method == SCATTER_IN_BLOCK)
    WRITE(writer, "kpl_p%d = (%s *)(kpl_shared + kpl_p->kpl_copies%d);\n", n, scatter->type->c_name, n);
  declare_indexed(writer, scatter);
}

const argument_kind scatter_kind = {
    .in_kernel = {.role = SCATTER_ROLE,
                  .is_indexed = true,
                  .has_pointer = true,
                  .needs = "builtins/scatter.h",
                  .declare_fields = declare_fields,
                  .declare_local = declare_local},
    .type_of = type_of_cells,
    .inspect = inspect,
    .settle = choose_method,
    .pack = pack,
    .finish = finish,
    .describe = describe,
};
