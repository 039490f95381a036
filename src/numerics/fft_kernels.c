// Fourier transforms by kpl's own kernels: launches the steps of fft_steps.h, whose bodies are in jit/kernels/bodies.
//
// The first step reads the source, and the last writes the result. The others take turns between two buffers in the
// instance's workspace. The tables are made at a plan's first call on each device, and are kept.
#include "jit/files.h"
#include "src/data/type.h"
#include "src/launch/launch.h"
#include "src/numerics/fft_steps.h"

// Where a dense array starts.
typedef struct array {
  allocation *allocation;
  char *data;
} array;

static array array_of(const kpl_view *view) { return (array){view->allocation, view->facts.data}; }

typedef struct transform {
  kpl_engine *engine;
  kpl_space *space;
  kpl_fft *fft;
  const kpl_type *complex, *real;
  array buffers[2];
} transform;

// ---- Shapes ----

// Some dimensions, and the C for an index in each.
typedef struct dimensions {
  int rank;
  int64_t extents[MAX_RANK];
  const char *indices[MAX_RANK];
} dimensions;

static void add_dimension(dimensions *all, const char *index, int64_t extent) {
  all->indices[all->rank] = index;
  all->extents[all->rank++] = extent;
}

// Adds the step's fastest dimensions. One of a single element is left out, so that a CPU's innermost loop is long.
static dimensions with_fastest(dimensions slower, const fft_step *step) {
  if (step->joined > 1) add_dimension(&slower, "k", step->joined);
  if (step->inner > 1) add_dimension(&slower, "inner", step->inner);
  return slower;
}

typedef struct step_shapes {
  dimensions items, from, to;
} step_shapes;

static step_shapes shapes_of(const fft_step *step) {
  const int64_t outer = step->outer;
  if (step->kind != PASS)
    return (step_shapes){with_fastest((dimensions){2, {outer, step->to_length}, {"outer", "k"}}, step),
                         with_fastest((dimensions){2, {outer, step->from_length}, {"outer", "at"}}, step),
                         with_fastest((dimensions){2, {outer, step->to_length}, {"outer", "at"}}, step)};
  const int64_t radix = step->radix, groups = step->to_length / radix / step->joined;
  return (step_shapes){with_fastest((dimensions){2, {outer, groups}, {"outer", "group"}}, step),
                       with_fastest((dimensions){3, {outer, radix, groups}, {"outer", "at", "group"}}, step),
                       with_fastest((dimensions){3, {outer, groups, radix}, {"outer", "group", "at"}}, step)};
}

static kpl_view_facts row_major(const kpl_type *type, int rank, const int64_t *extents) {
  kpl_view_facts shape = {.label = "a transform's numbers", .type = type, .rank = rank};
  memcpy(shape.extents, extents, rank * sizeof *extents);
  shape_pack_as(&shape, KPL_LAYOUT_RIGHT);
  return shape;
}

static status view_array(array array, const kpl_type *type, const dimensions *all, kpl_view **view) {
  kpl_view_facts shape = row_major(type, all->rank, all->extents);
  shape.data = array.data;
  return view_over(array.allocation, &shape, view);
}

// ---- Steps ----

static digest key_of(const transform *transform, const fft_table *table) {
  const digest parts[] = {digest_of_address(transform->space->device), digest_of(table, sizeof *table)};
  return digest_of(parts, sizeof parts);
}

// NULL if it has not been made.
static kpl_view *find_table(const transform *transform, const fft_table *table) {
  return table->kind == NO_TABLE ? NULL : table_find(&transform->fft->kept, key_of(transform, table));
}

static void define_element(text *body, const char *macro, const char *view, const dimensions *all) {
  text_printf(body, "#define %s(at) %s", macro, view);
  for (int d = 0; d < all->rank; d++) text_printf(body, "%s%s", d ? ", " : "(", all->indices[d]);
  text_put(body, ")\n");
}

static void write_body(text *body, const fft_step *step, const step_shapes *shapes) {
  static const char *const files[] = {[PASS] = "bodies/fft_pass.h",
                                      [RESIZE] = "bodies/fft_resize.h",
                                      [MIRROR] = "bodies/fft_resize.h",
                                      [SPLIT] = "bodies/fft_pairs.h",
                                      [MERGE] = "bodies/fft_pairs.h"};
  define_element(body, "FROM", "from", &shapes->from);
  define_element(body, "TO", "to", &shapes->to);
  text_printf(body, "#define RADIX %d\n#define HAS_TABLE %d\n#define MIRRORS %d\n#define MERGES %d\n", step->radix,
              step->table.kind != NO_TABLE, step->kind == MIRROR, step->kind == MERGE);
  text_printf(body, "#define FROM_REAL %d\n#define TO_REAL %d\n", step->is_from_real, step->is_to_real);
  text_put(body, kernel_file("bodies/fft_step.h"));
  text_put(body, kernel_file(files[step->kind]));
}

static status launch_step(const transform *transform, const fft_step *step, const step_shapes *shapes, kpl_view *from,
                          kpl_view *to) {
  double from_sign, to_sign, scale; // room for a real number of either width
  const number_format *format = format_of(transform->real);
  format->from_double(step->conjugates_from ? -1 : 1, &from_sign);
  format->from_double(step->conjugates_to ? -1 : 1, &to_sign);
  format->from_double(step->scale, &scale);
  kpl_arg args[7] = {{"from", KPL_ARG_VIEW, from, NULL},
                     {"to", KPL_ARG_VIEW, to, NULL},
                     {"from_sign", KPL_ARG_SCALAR, &from_sign, transform->real},
                     {"to_sign", KPL_ARG_SCALAR, &to_sign, transform->real},
                     {"scale", KPL_ARG_SCALAR, &scale, transform->real}};
  int count = 5;
  if (step->table.kind) args[count++] = (kpl_arg){"table", KPL_ARG_VIEW, find_table(transform, &step->table), NULL};
  if (step->units.kind) args[count++] = (kpl_arg){"units", KPL_ARG_VIEW, find_table(transform, &step->units), NULL};

  kpl_policy policy = {
      .size = sizeof policy, .kind = KPL_MDRANGE, .rank = shapes->items.rank, .space = transform->space};
  memcpy(policy.hi, shapes->items.extents, sizeof policy.hi);
  memcpy(policy.names, shapes->items.indices, sizeof policy.names);
  kpl_launch launch = {.label = "kpl: Fourier transform", .policy = &policy, .args = args, .arg_count = count};
  text body = {0};
  write_body(&body, step, shapes);
  const status result =
      body.failed ? NO_MEMORY_IN(transform->engine) : launch_own(transform->engine, &launch, body.data);
  text_free(&body);
  return result;
}

static status run_step(const transform *transform, const fft_step *step, array source, array target) {
  const step_shapes shapes = shapes_of(step);
  kpl_view *from = NULL, *to = NULL;
  status result = view_array(source, step->is_from_real ? transform->real : transform->complex, &shapes.from, &from);
  if (result == OK)
    result = view_array(target, step->is_to_real ? transform->real : transform->complex, &shapes.to, &to);
  if (result == OK) result = launch_step(transform, step, &shapes, from, to);
  kpl_release(from);
  kpl_release(to);
  return result;
}

static status run_steps(const transform *transform, const fft_steps *steps, array source, array result) {
  for (int n = 0; n < steps->count; n++) {
    const array target = n == steps->count - 1 ? result : transform->buffers[n % 2];
    TRY(run_step(transform, &steps->at[n], source, target));
    source = target;
  }
  return OK;
}

// ---- Tables ----

static status fill_by_formula(const transform *transform, const fft_table *table, kpl_view *view) {
  const bool is_chirp = table->kind == CHIRP;
  const kpl_arg args[] = {{"table", KPL_ARG_VIEW, view, NULL},
                          {"n", KPL_ARG_SCALAR, &table->n, type_number(KPL_SIGNED, sizeof table->n)},
                          {"is_chirp", KPL_ARG_SCALAR, &is_chirp, type_number(KPL_BOOL, sizeof is_chirp)}};
  const kpl_policy policy = policy_over(view, transform->space);
  kpl_launch launch = {.label = "kpl: roots of unity", .policy = &policy, .args = args, .arg_count = COUNT_OF(args)};
  return launch_own(transform->engine, &launch, kernel_file("bodies/fft_table.h"));
}

// Transforms the chirp, through the call's buffers. The chirp and the twiddles exist already: tables are made in the
// order of the steps, and earlier steps use those.
static status fill_filter(const transform *transform, const fft_table *filter, kpl_view *view) {
  fft_table chirp = *filter;
  chirp.kind = CHIRP;
  fft_steps steps;
  plan_filter(filter->columns, &steps);
  return run_steps(transform, &steps, array_of(find_table(transform, &chirp)), array_of(view));
}

static status make_table(const transform *transform, const fft_table *table) {
  if (table->kind == NO_TABLE || find_table(transform, table)) return OK;
  kpl_view_facts shape = row_major(transform->complex, 2, (int64_t[]){table->rows, table->columns});
  kpl_view *view;
  TRY(view_allocate(transform->engine, &shape, transform->space->root, KPL_MEMORY_DEVICE, FOR_PLAN, &view));
  // Allocating can run a finalizer, which may have used this plan and made the table.
  if (find_table(transform, table)) {
    kpl_release(view);
    return OK;
  }
  status result = table->kind == FILTER ? fill_filter(transform, table, view) : fill_by_formula(transform, table, view);
  // Wait for the fill, since another instance may be the next to read the table.
  if (result == OK) result = space_drain(transform->space, NULL);
  if (result == OK && !table_insert(&transform->fft->kept, key_of(transform, table), view))
    result = NO_MEMORY_IN(transform->engine);
  if (result != OK) kpl_release(view);
  return result;
}

// They are filled now even if a graph is being recorded, since other calls share them.
static status make_tables(const transform *transform, const fft_steps *steps) {
  kpl_graph *const recording = transform->engine->recording;
  transform->engine->recording = NULL;
  status result = OK;
  for (const fft_step *step = steps->at; result == OK && step < steps->at + steps->count; step++) {
    result = make_table(transform, &step->table);
    if (result == OK) result = make_table(transform, &step->units);
  }
  transform->engine->recording = recording;
  return result;
}

// ---- A call ----

// The signal's own order, but with a real signal's halved axis last, so that its pairs are complex numbers.
static void choose_order(const kpl_fft *fft, const kpl_view_facts *signal, int *slowest_first) {
  shape_order(signal, slowest_first);
  if (signal->type->kind == KPL_COMPLEX) return;
  const int halved = fft->axes[fft->axis_count - 1];
  int count = 0;
  for (int n = 0; n < signal->rank; n++)
    if (slowest_first[n] != halved) slowest_first[count++] = slowest_first[n];
  slowest_first[count] = halved;
}

static bool is_dense(const kpl_view_facts *shape, const int *slowest_first) {
  kpl_view_facts packed = *shape;
  shape_pack(&packed, slowest_first);
  return has_strides_of(shape, &packed);
}

// Takes the two buffers from the workspace, with the stand-ins of any staged views.
static status make_buffers(maths_call *call, const fft_steps *steps, transform *transform) {
  int64_t bytes[2] = {0};
  for (int n = 0; n < steps->count - 1; n++) {
    const fft_step *step = &steps->at[n];
    const int64_t size = step->outer * step->to_length * step->inner * (int64_t)transform->complex->size;
    bytes[n % 2] = max64(bytes[n % 2], round_up(size, WORKSPACE_ALIGNMENT));
  }
  void *work = NULL;
  TRY(make_stand_ins(call, bytes[0] + bytes[1], &work));
  if (!work) return OK;
  transform->buffers[0] = (array){call->workspace, work};
  transform->buffers[1] = (array){call->workspace, (char *)work + bytes[0]};
  return OK;
}

status transform_by_kernels(maths_call *call, void *data) {
  const fft_request *request = data;
  operand *to = &call->operands[0], *from = &call->operands[1];
  int slowest_first[MAX_RANK];
  choose_order(request->fft, &(request->is_inverse ? to : from)->shape, slowest_first);
  fft_steps steps;
  plan_transform(request, slowest_first, &steps);

  // With two steps or more, the source has been read before the result is written.
  const bool clashes = steps.count == 1 && views_overlap(to->given, from->given);
  if (!is_dense(&from->shape, slowest_first)) stage_operand(from, slowest_first);
  if (!is_dense(&to->shape, slowest_first) || clashes) stage_operand(to, slowest_first);
  const kpl_type *complex = request->fft->facts.spectrum_type;
  transform transform = {call->engine, call->space, request->fft, complex, .real = complex->fields[0].type};
  TRY(make_buffers(call, &steps, &transform));
  TRY(make_tables(&transform, &steps));

  if (from->is_staged) TRY(copy_scaled(call, from->stand_in, from->given, NULL, NULL));
  TRY(run_steps(&transform, &steps, array_of(from->is_staged ? from->stand_in : from->given),
                array_of(to->is_staged ? to->stand_in : to->given)));
  return to->is_staged ? copy_scaled(call, to->given, to->stand_in, NULL, NULL) : OK;
}
