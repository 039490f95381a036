// A scatter as an argument: a view, and a way to add to it from many threads. Atomics always work. But where the view
// is small beside the work, each CPU thread or GPU block adds to a private copy, and the copies are added up
// afterwards. A copy has the view's strides, and covers all the elements that it spans.
//
// With `max`, the kernel never touches the view. Its pointer leads to a further copy, the first, and in every copy each
// real number is a cell of 128 bits. Those are added up afterwards too, and rounded into the view. A CPU keeps large
// copies with few terms in segments, which jit/kernels/builtins/segments_host.h describes.
#include "base/tunables.h"
#include "jit/parameters.h"
#include "jit/user_code.h"
#include "src/data/type.h"
#include "src/launch/arguments.h"
#include "src/launch/launch.h"
#include "src/launch/program.h"
#include "src/launch/same_bits.h"

#include <math.h>
#include <stdio.h>

#include "jit/kernels/builtins/long_sums.h" // which needs <stdint.h> first

// The words that follow the shape. The first is where index 0 of the first private copy would be: an address on a CPU,
// and an offset on a GPU; or, for the checks, the address of the view's own index 0. The second is the bytes from one
// copy to the next, or of the one copy.
enum { COPIES, SPAN, LOWEST, MAX, UNIT, OWN_WORDS };
enum { SEGMENT_BYTES = SCATTER_SEGMENT_CELLS * sizeof(kpl_word_pair) };

static const kpl_view *view_in(const kpl_arg *given) { return ((const kpl_scatter *)given->value)->view; }
static const kpl_type *type_of_cells(const kpl_arg *given) {
  return view_in(given) ? view_in(given)->facts.type : NULL;
}

static status check_max(const launch_state *state, const argument *argument, double max) {
  const char *name = argument->given->name;
  if (!(max > 0) || isinf(max))
    return REFUSE(state->engine, "the max of scatter '%s' must be a positive, finite number, not %g", name, max);
  if (argument->type->kind == KPL_FLOATING || argument->type->kind == KPL_COMPLEX) return OK;
  return REFUSE(state->engine, "scatter '%s' takes no max: its sums of %s are exact already", name,
                argument->type->name);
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
  argument->traits.has_max = scatter.max != 0;
  if (argument->traits.has_max) TRY(check_max(state, argument, scatter.max));
  return view_check_writable(scatter.view);
}

// ---- Choosing ----

static int64_t cells_of(const kpl_view *view) { return (view->high - view->low) / (int64_t)view->facts.type->size; }
static int64_t copy_count(const launch_state *state) {
  return state->count > 1 ? state->space->facts.concurrency - 1 : 0;
}

static int reals_in(const kpl_type *type) { return type->kind == KPL_COMPLEX ? 2 : 1; }
// That an element takes in a copy.
static int64_t element_bytes(const argument *argument) {
  return (int64_t)(argument->traits.has_max ? reals_in(argument->type) * sizeof(kpl_word_pair) : argument->type->size);
}

static int64_t bytes_of_cells(const argument *argument) { return cells_of(argument->view) * element_bytes(argument); }

static int64_t copy_bytes(const launch_state *state, const argument *argument) {
  enum { ALIGNMENT = 16, LINE_PAIR = 128 }; // an odd count of those keeps copies out of each other's cache sets
  int64_t bytes = bytes_of_cells(argument);
  if (argument->traits.method == SCATTER_IN_SEGMENTS)
    bytes = (divide_up(bytes, SEGMENT_BYTES) + 1) * (int64_t)(SEGMENT_BYTES + sizeof(uint32_t));
  return on_gpu(state) ? round_up(bytes, ALIGNMENT) : (divide_up(bytes, LINE_PAIR) | 1) * LINE_PAIR;
}

// A guess, since a body may add any number of times.
static int64_t additions(const launch_state *state) {
  const bool may_loop = state->program->body_has_loop || state->traits.team_size;
  return min64(state->count, INT64_MAX >> 16) * (may_loop ? SCATTER_LOOP_ADDITIONS : 1);
}

static bool copies_pay_on_cpu(const launch_state *state, const argument *argument) {
  const kpl_engine *engine = state->engine;
  const int64_t each = copy_bytes(state, argument), copies = copy_count(state);
  int64_t room = ((int64_t)SCATTER_COPIES_MIB << 20) + argument->traits.has_max * each;
  if (engine->settings.memory_limit) room = min64(room, (int64_t)(engine->settings.memory_limit - engine->live_bytes));
  const bool is_apart = argument->traits.exclusive || argument->traits.has_max;
  if (!is_apart || each > (room - state->copy_bytes) / (copies + argument->traits.has_max)) return false;
  return cells_of(argument->view) * copies <= max64(SCATTER_FEW_CELLS, SCATTER_CELLS_AN_ATOMIC * additions(state));
}

static bool segments_pay(const launch_state *state, const argument *argument) {
  return argument->traits.has_max && bytes_of_cells(argument) > SCATTER_UNQUEUED_BYTES &&
         additions(state) / (copy_count(state) + 1) <= SCATTER_SPARSE_TERMS * cells_of(argument->view);
}

static bool copy_pays_on_gpu(const launch_state *state, const argument *argument) {
  const kernel_traits *traits = &state->traits;
  if (traits->pattern != PATTERN_FOR || traits->team_size || traits->checked || element_bytes(argument) < 4)
    return false;
  return copy_bytes(state, argument) <= SCATTER_SHARED_BYTES - (int64_t)state->command.dispatch.gpu.shared_bytes &&
         cells_of(argument->view) * SCATTER_ADDITIONS_A_CELL <= additions(state);
}

// In the workspace.
static int64_t copies_kept(const launch_state *state, const argument *argument) {
  if (!argument->view->facts.size) return 0;
  return (has_thread_copies(argument->traits.method) ? copy_count(state) : 0) + argument->traits.has_max;
}

static status choose_method(launch_state *state, argument *argument) {
  argument->offset = state->copy_bytes;
  argument->traits.method = SCATTER_ATOMICALLY;
  const bool is_watched = state->traits.checked & WATCHING_CHECKS; // the checks follow atomics
  if (on_gpu(state) && copy_pays_on_gpu(state, argument)) {
    argument->traits.method = SCATTER_IN_BLOCK;
    argument->shared_offset = (uint16_t)state->command.dispatch.gpu.shared_bytes;
    state->command.dispatch.gpu.shared_bytes += (uint32_t)copy_bytes(state, argument);
    state->traits.loops = true;
  } else if (!on_gpu(state) && !is_watched) {
    argument->traits.method = segments_pay(state, argument) ? SCATTER_IN_SEGMENTS : SCATTER_PLAINLY;
    if (copy_count(state) && !copies_pay_on_cpu(state, argument)) argument->traits.method = SCATTER_ATOMICALLY;
  }
  state->copy_bytes += copies_kept(state, argument) * copy_bytes(state, argument);
  return OK;
}

// ---- Launching ----

static int64_t bits_of_max(const argument *argument) {
  int64_t bits = 0;
  if (argument->traits.has_max) memcpy(&bits, &((const kpl_scatter *)argument->given->value)->max, sizeof bits);
  return bits;
}

// The position of a cell's lowest bit.
static int64_t unit_of(const argument *argument) {
  const int highest = kpl_take_apart(bits_of_max(argument), 8).position + kpl_fraction_bits(8);
  return max64(highest - SCATTER_BITS_BELOW_MAX, 0);
}

static status pack(launch_state *state, const argument *argument, int64_t *words) {
  const kpl_view *view = argument->view;
  int64_t *own = words + argument->words - OWN_WORDS;
  char *copies = NULL;
  if (copies_kept(state, argument)) TRY(space_workspace(state->space, WORK_COPIES, state->copy_bytes, &copies));
  own[LOWEST] =
      ((intptr_t)view->low - (intptr_t)view->origin) / (int64_t)argument->type->size * element_bytes(argument);
  own[SPAN] = on_gpu(state) ? bytes_of_cells(argument) : copy_bytes(state, argument);
  own[MAX] = bits_of_max(argument);
  own[UNIT] = unit_of(argument);
  const intptr_t first = (intptr_t)copies + argument->offset - own[LOWEST];
  own[COPIES] = on_gpu(state) ? argument->shared_offset - own[LOWEST] : first + argument->traits.has_max * own[SPAN];
  if (state->traits.checked & WATCHING_CHECKS) own[COPIES] = (intptr_t)view->origin;
  TRY(pack_view(state, argument, words));
  if (argument->traits.has_max) state->pointers[state->command.dispatch.pointer_count - 1] = (void *)first;
  return OK;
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

// The same with `max`. The view's real numbers come as their bits, and a cell as two words.
static const char settling_body[] =
    "uint64_t low = 0, high = 0, any = 0;\n"
    "for (int64_t copy = 0; copy < kpl_extent(copies, 0); copy++) {\n"
    "  const uint64_t x = copies(copy, 2 * i), y = copies(copy, 2 * i + 1);\n"
    "  low += x, high += y + (low < x), any |= x | y;\n"
    "}\n"
    "kpl_done_with_cell(&copies(0, 2 * i), i == 0);\n"
    "if (!any) return;\n"
    "for (int64_t copy = 0; copy < kpl_extent(copies, 0); copy++) copies(copy, 2 * i) = copies(copy, 2 * i + 1) = 0;\n"
    "if (low | high) cells(i) = kpl_settle_cell(cells(i), sizeof cells(i), low, high, unit);\n";

// And for copies in segments. There is an item for each copy, which adds up its share of them in that copy's spare.
static const char segment_body[] =
    "const int64_t count = kpl_extent(copies, 0), bytes = 8 * kpl_extent(copies, 1);\n"
    "kpl_word_pair *const sums = kpl_spare_segment((char *)&copies(i, 0), bytes);\n"
    "for (int64_t segment = i; segment * KPL_SEGMENT_CELLS < kpl_size(cells); segment += count) {\n"
    "  if (!kpl_sum_segment(sums, (char *)&copies(0, 0), count, bytes, segment)) continue;\n"
    "  for (int64_t n = 0, at = segment * KPL_SEGMENT_CELLS; n < KPL_SEGMENT_CELLS; n++, at++) {\n"
    "    const uint64_t low = sums[n].low, high = sums[n].high;\n"
    "    sums[n].low = sums[n].high = 0;\n"
    "    if (low | high) cells(at) = kpl_settle_cell(cells(at), sizeof cells(at), low, high, unit);\n"
    "  }\n"
    "}\n";

static status add_up(launch_state *state, const argument *argument, kpl_view *cells, kpl_view *copies) {
  const bool has_max = argument->traits.has_max, in_segments = argument->traits.method == SCATTER_IN_SEGMENTS;
  const int64_t unit = unit_of(argument);
  const int64_t items = in_segments ? copies->facts.extents[0] : divide_up(cells->facts.size, has_max ? 1 : 512);
  const kpl_policy policy = {.size = sizeof policy, .hi = {items}, .space = state->space};
  const kpl_arg args[] = {{"cells", KPL_ARG_VIEW, cells, NULL},
                          {"copies", KPL_ARG_VIEW, copies, NULL},
                          {"unit", KPL_ARG_SCALAR, &unit, TYPE_INT64}};
  kpl_launch launch = {.label = "kpl: add up a scatter", .policy = &policy, .args = args, .arg_count = 2 + has_max};
  return launch_own_update(state->engine, &launch, in_segments ? segment_body : has_max ? settling_body : adding_body);
}

static status finish(launch_state *state, const argument *argument) {
  if (!copies_kept(state, argument)) return OK;
  const kpl_view *view = argument->view;
  const kpl_type *type = argument->type, *word = type;
  if (argument->traits.has_max) {
    type = type_number(KPL_UNSIGNED, type->size / reals_in(type));
    word = type_number(KPL_UNSIGNED, sizeof(uint64_t));
  }
  const workspace *workspace = &state->space->workspaces[WORK_COPIES];
  const kpl_view_facts flat = {.label = view->facts.label,
                               .type = type,
                               .rank = 1,
                               .data = view->low,
                               .extents = {(view->high - view->low) / (int64_t)type->size},
                               .strides = {1}};
  const int64_t used =
      argument->traits.method == SCATTER_IN_SEGMENTS ? copy_bytes(state, argument) : bytes_of_cells(argument);
  const kpl_view_facts stacked = {.label = "a scatter's copies",
                                  .type = word,
                                  .rank = 2,
                                  .data = workspace->data + argument->offset,
                                  .extents = {copies_kept(state, argument), used / (int64_t)word->size},
                                  .strides = {copy_bytes(state, argument) / (int64_t)word->size, 1}};
  kpl_view *cells = NULL, *copies = NULL;
  status result = view_over(view->allocation, &flat, &cells);
  if (result == OK) result = view_over(workspace->allocation, &stacked, &copies);
  if (result == OK) result = add_up(state, argument, cells, copies);
  if (result != OK) space_drop_workspace(state->space, WORK_COPIES);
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
  WRITE(writer, "  int64_t kpl_copies%d, kpl_span%d, kpl_lowest%d, kpl_max%d, kpl_unit%d;\n", n, n, n, n, n);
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
