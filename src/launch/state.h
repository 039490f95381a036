// All that is known about one launch while it is under way. It lives on the stack of launch.c, whose steps fill it in
// from top to bottom.
#ifndef KPL_LAUNCH_STATE_H
#define KPL_LAUNCH_STATE_H

#include "src/data/view.h"
#include "src/launch/command.h"
#include "src/launch/schedule.h"

enum { MAX_PARAMS_BYTES = 32000 };

// One argument that the kernel will be given.
typedef struct argument {
  const kpl_arg *given;
  const struct argument_kind *kind;
  const kpl_type *type; // of the value or its elements; NULL if it has none
  const kpl_view *view; // if it is one
  argument_traits traits;
  bool is_read_only;
  uint16_t shared_offset; // of a scatter's copy in a GPU block's memory
  int slot;               // of its name in the program; -1 if every argument is bound
  int64_t words;          // of 8 bytes, that it takes among the packed arguments
  int64_t offset;         // of scratch, within its level; or of a scatter, within the workspace of copies
} argument;

// What a pool packs into a launch's arguments.
typedef struct pool_words {
  int64_t key, base;
} pool_words;

typedef struct launch_state {
  // What was asked for. The two structs of options are of this release's size.
  kpl_engine *engine;
  const kpl_launch *launch;
  const kpl_policy *policy;
  kpl_space *space;
  const kpl_reducer *reducer;
  int64_t count;                // of items or teams
  const char *label;            // NULL until launch_label() is asked
  bool is_partial;              // the result is for kpl_join_partials, so its exact sums are not rounded
  bool is_joined;               // a graph's optimiser made it, out of the user's launches
  bool only_updates;            // see launch_own_update()
  const pool_words *pool_words; // if set, by argument as given: what those launches had

  // What decides the kernel. recall.c keeps these, so they may depend only on what it writes into a request.
  kernel_traits traits;
  struct program *program;
  traversal traversal;
  bool crossed;            // the views disagree about which dimension is fastest
  const kpl_view *leading; // the view that chose the loop order, or NULL
  int argument_count, type_count;
  bool has_unused;      // some unused argument is of a kind that must hear of the launch
  bool has_extra_steps; // some argument's kind has `settle` or `finish`
  struct kernel *kernel;

  // What the kernel is given, and where its result goes.
  int64_t scratch_bytes[2]; // for one team, at each level
  int64_t copy_bytes;       // of the scatters' copies in the workspace
  int pool_count;
  kpl_view *direct_result; // a view that the kernel writes its result into, or NULL
  struct mailbox *mailbox; // where a GPU leaves a result for the host, or NULL
  uint64_t epoch;          // of the launch's last command
  command command;         // starts the kernel; it points to `pointers` and `packed_args`

  // Most of each of these is never touched.
  phrase label_room;
  kpl_launch copied_launch;
  kpl_policy copied_policy;
  argument arguments[KPL_MAX_ARGS];      // sorted by name
  const kpl_type *types[KPL_MAX_ARGS];   // the structs that unused arguments bring
  uint64_t *pool_launches[KPL_MAX_ARGS]; // the counts that this launch has advanced
  void *pointers[MAX_POINTERS];
  union {
    kpl_plan plan;
    int64_t packed_args[MAX_PARAMS_BYTES / 8]; // the plan, and then each argument's words
  };
} launch_state;

// A default label costs a walk of the script's stack, so it is found only when it is needed.
static inline const char *launch_label(launch_state *state) {
  if (!state->label) state->label = engine_label(state->engine, state->launch->label, &state->label_room);
  return state->label;
}

static inline bool on_gpu(const launch_state *state) { return state->space->facts.is_gpu; }
// Of a CPU. One thread runs a launch that is watched, so the same fault is found every time.
static inline int64_t thread_count(const launch_state *state) {
  return state->traits.checked & WATCHING_CHECKS ? 1 : state->space->facts.concurrency;
}

#endif
