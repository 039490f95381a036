// Assembles a kernel's source. The hard parts are real files, in jit/kernels, which read macros such as KPL_RANK to
// learn what they are compiled for. From top to bottom, a source holds:
//
//   facts       those macros, from the signature and the schedule
//   dialect     what lets the rest be both C, for a CPU, and C++, for a GPU
//   parameters  the types of the arguments, and the struct that a launch fills
//   skeleton    the loop or the threads, which call kpl_body once for each item
//   built-ins   only those that the user's C needs
//   user's C    last, so that its macros cannot disturb ours
#include "jit/generate.h"
#include "base/tunables.h"
#include "jit/accumulator.h"
#include "jit/edits.h"
#include "jit/files.h"
#include "jit/parameters.h"
#include "jit/passes/exact_sums.h"
#include "jit/passes/scatters.h"
#include "jit/passes/staging.h"
#include "jit/passes/streaming.h"
#include "jit/passes/watching.h"
#include "jit/struct_helpers.h"
#include "jit/user_code.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>

static void write_facts(writer *writer, bool is_quick) {
  const signature *signature = writer->signature;
  const kernel_traits *traits = &signature->traits;
  const schedule *schedule = writer->schedule;
  int generators = 0;
  bool has_scratch = false;
  FOR_EACH (parameter, signature->parameters) {
    if (has_role(parameter, POOL_ROLE)) generators |= 1 << parameter->traits.generator;
    has_scratch |= has_role(parameter, SCRATCH_ROLE);
  }
  const struct {
    const char *name;
    int64_t value;
  } facts[] = {
      {"RANK", traits->rank},
      {"LOOP_ORDER", schedule->loop_order},
      {"NARROW", traits->narrow && schedule->is_gpu},
      {"STAGES", schedule->staging != NULL},
      {"STREAMS", schedule->streaming && schedule->streaming->streams},
      {"FETCHES", schedule->streaming != NULL},
      {"INTERLEAVES", schedule->interleaves},
      {"INLINES", schedule->inlines},
      {"JAM", schedule->jam_width},
      {"BIN_BYTES", schedule->bins},
      {"SHARED_BINS_BYTES", SCATTER_SHARED_BYTES},
      {"SCATTER_QUEUE", SCATTER_QUEUE},
      {"SEGMENT_CELLS", SCATTER_SEGMENT_CELLS},
      {"UNQUEUED_BYTES", SCATTER_UNQUEUED_BYTES},
      {"CHECKED", traits->checked != 0},
      {"WATCHES", is_watched(signature, writer->effects, schedule->is_gpu)},
      {"FAST", schedule->math >= MATH_FAST},
      {"LIBRARY_MATHS", writer->effects->needs_library_maths || (schedule->is_gpu && schedule->math != MATH_STRICT)},
      {"CALLS_SIN", schedule->calls_sin},
      {"CALLS_EXP", schedule->calls_exp},
      {"LEAVES", schedule->leaves},
      {"KEEPS_CURRENT", schedule->keeps_current},
      {"STEPS", traits->steps},
      {"LOOPS", traits->loops && schedule->is_gpu},
      {"OVER_LIST", traits->over_list && schedule->is_gpu},
      {"TEAMS", traits->team_size != 0},
      {"REDUCES", traits->pattern != PATTERN_FOR},
      {"SCANS", traits->pattern == PATTERN_SCAN},
      {"EXACT", schedule->exact},
      {"WIDE", schedule->wide},
      {"SUMS", schedule->sums},
      {"HELD_TERMS", schedule->held_terms},
      {"MOST_WINDOWS", MOST_WINDOWS},
      {"ACC_BYTES", signature->accumulator ? (int64_t)signature->accumulator->size : 0},
      {"PARTS", count_parts(signature)},
      {"LANES", schedule->lanes},
      {"FAN_IN", schedule->fan_in},
      {"ITEMS", schedule->scan_items},
      {"THREADS", schedule->threads},
      {"BATCH", schedule->batch},
      {"TEAM_SIZE", max64(schedule->team_size, 1)},
      {"AUTO_TEAM", traits->team_size < 0},
      {"VECTOR_LANES", schedule->vector_lanes},
      {"FIBRES", schedule->fibres},
      {"HAS_SCRATCH", has_scratch},
      {"GENERATORS", generators},
      {"SCAN_TILES", HOST_SCAN_TILES},
      {"LAST_FOLD_BATCH", is_quick ? 1 : BATCH_OF_LAST_FOLD},
      {"PREFETCH_BYTES", PREFETCH_BYTES_AHEAD},
  };
  for (int n = 0; n < COUNT_OF(facts); n++)
    WRITE(writer, "#define KPL_%s %" PRId64 "\n", facts[n].name, facts[n].value);
}

static void paste_for_target(writer *writer, const char *folder, const char *name) {
  phrase path;
  snprintf(path.text, sizeof path.text, "%s/%s.h", folder, name);
  paste_file(writer, path.text);
}

static void paste_dialect(writer *writer, const compiler *compiler) {
  paste_file(writer, "dialect/basics.h");
  paste_for_target(writer, "dialect", compiler->name);
  if (compiler->is_gpu) paste_file(writer, "dialect/gpu.h");
}

static void paste_skeleton(writer *writer) {
  static const char *const patterns[] = {[PATTERN_FOR] = "for", [PATTERN_REDUCE] = "reduce", [PATTERN_SCAN] = "scan"};
  const kernel_traits *traits = &writer->signature->traits;
  const schedule *schedule = writer->schedule;
  const char *folder = schedule->is_gpu ? "skeletons/gpu" : "skeletons/host";
  paste_file(writer, "skeletons/items.h");
  if (schedule->held_terms) declare_held_terms(writer);
  if (schedule->sums) paste_for_target(writer, folder, "exact_sums");
  if (schedule->staging) {
    declare_staging(writer);
    paste_file(writer, "skeletons/gpu/staging.h");
  }
  if (!traits->team_size) {
    if (schedule->bins) return paste_file(writer, "skeletons/gpu/bins.h");
    if (schedule->wide) return paste_file(writer, "skeletons/wide.h");
    return paste_for_target(writer, folder, patterns[traits->pattern]);
  }
  paste_for_target(writer, folder, "members");
  if (schedule->wide) paste_file(writer, "skeletons/wide_join.h");
  if (!schedule->wide && traits->pattern == PATTERN_REDUCE) paste_for_target(writer, folder, "join");
  paste_for_target(writer, folder, "team");
}

// The skeleton's, or one that readies something around that.
static const char *main_function(const writer *writer, bool has_block_copies) {
  if (has_block_copies) return "kpl_run_with_copies";
  if (writer->effects->checks_terms && !writer->schedule->is_gpu) return "kpl_run_with_queues";
  return writer->schedule->sums ? "kpl_run_with_sums" : "kpl_run";
}

// An algorithm's library may set KPL_MIN_BLOCKS. The simulated GPU finds entry points by the comments.
static void write_entry_points(writer *writer, bool has_block_copies) {
  const schedule *schedule = writer->schedule;
  WRITE(writer, "#ifdef KPL_MIN_BLOCKS\n#define KPL_BOUNDS KPL_THREADS, KPL_MIN_BLOCKS\n");
  WRITE(writer, "#else\n#define KPL_BOUNDS KPL_THREADS");
  if (schedule->resident_blocks) WRITE(writer, ", %d", schedule->resident_blocks);
  WRITE(writer, "\n#endif\n// entry: kpl_main\nKPL_ENTRY(kpl_main, %s)\n", main_function(writer, has_block_copies));
  if (schedule->concludes) WRITE(writer, "// entry: kpl_finish\nKPL_ENTRY(kpl_finish, kpl_conclude)\n");
  if (!schedule->sums) return;
  // This one must clear the sums even after a fault.
  WRITE(writer, "#undef KPL_BEGIN_CHECKS\n#define KPL_BEGIN_CHECKS(p)\n");
  WRITE(writer, "// entry: kpl_round\nKPL_ENTRY(kpl_round, kpl_round_sums)\n");
}

static void write_kernel(writer *writer, const compiler *compiler, bool is_quick) {
  const signature *signature = writer->signature;
  WRITE(writer, GENERATED_LINE);
  write_facts(writer, is_quick);
  // Our own namespace lets libraries use names that the vendors have taken, such as max and float3.
  if (compiler->is_gpu)
    WRITE(writer, "extern __shared__ __attribute__((aligned(16))) char kpl_shared[];\nnamespace kpl_device {\n");
  paste_dialect(writer, compiler);
  if (is_quick) WRITE(writer, "#undef KPL_UNROLL\n#define KPL_UNROLL KPL_NO_UNROLL\n");
  paste_file(writer, "skeletons/plan.h");
  paste_file(writer, "builtins/maths.h");
  paste_file(writer, "builtins/views.h");
  if (writer->effects->has_half) paste_file(writer, "dialect/half.h");
  if (writer->effects->has_complex)
    paste_file(writer, compiler->is_gpu ? "dialect/complex_gpu.h" : "dialect/complex_host.h");

  declare_parameters(writer);
  declare_streaming(writer);
  const bool has_block_copies = declare_block_copies(writer);
  if (signature->leaves.count) paste_file(writer, "builtins/reducers.h");
  if (writer->schedule->keeps_current) paste_file(writer, "builtins/current.h");
  if (writer->schedule->leaves) paste_file(writer, "builtins/leaving.h");
  if (signature->traits.checked) {
    paste_file(writer, "builtins/checked.h");
    paste_file(writer, "builtins/spans.h");
  }
  paste_skeleton(writer);

  FOR_EACH (parameter, signature->parameters) {
    if (parameter->kind->needs) paste_file(writer, parameter->kind->needs);
  }
  if (writer->effects->checks_terms) paste_file(writer, "builtins/exact_scatter.h");
  paste_built_ins(writer);
  FOR_EACH (parameter, signature->parameters) {
    if (parameter->kind->declare_functions) parameter->kind->declare_functions(writer, parameter);
  }
  write_struct_helpers(writer);
  declare_watches(writer);

  write_libraries(writer);
  write_entry_points(writer, has_block_copies);
  write_reducers(writer);
  if (writer->schedule->sums) write_sum_stores(writer);
  write_body(writer);
  if (compiler->is_gpu) WRITE(writer, "}\n#ifdef KPL_END_OF_SOURCE\nKPL_END_OF_SOURCE\n#endif\n");
}

static void generate(const signature *signature, const effects *effects, const schedule *schedule,
                     const compiler *compiler, bool is_quick, text *source) {
  assert(schedule->is_gpu == compiler->is_gpu);
  writer writer = {.signature = signature, .effects = effects, .schedule = schedule, .out = source};
  write_kernel(&writer, compiler, is_quick);
  disguise_letters(source);
  source->failed |= writer.arena.failed;
  arena_free(&writer.arena);
}

void generate_source(const signature *signature, const effects *effects, const schedule *schedule,
                     const compiler *compiler, text *source) {
  generate(signature, effects, schedule, compiler, false, source);
}

void generate_quick_source(const signature *signature, const effects *effects, const schedule *schedule,
                           const compiler *compiler, text *source) {
  struct schedule unbatched = *schedule;
  unbatched.batch = 1;
  generate(signature, effects, &unbatched, compiler, true, source);
}
