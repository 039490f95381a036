// A schedule says how a kernel runs on one kind of target. src/launch/schedule.c chooses it, and the generator does as
// it says.
#ifndef KPL_JIT_SCHEDULE_H
#define KPL_JIT_SCHEDULE_H

#include "backends/backend.h"

// The dimensions of a policy, four bits each, with the one that varies fastest in the lowest.
typedef uint32_t loop_order;

static inline int nth_fastest_dimension(loop_order order, int n) { return (int)(order >> (4 * n)) & 7; }

typedef struct schedule {
  bool is_gpu;
  math_mode math;
  loop_order loop_order;

  // The order in which a reduction or a scan joins its items, from src/launch/same_bits.c.
  bool exact; // any order gives the same bits
  bool wide;  // the accumulator is too large for each lane to have one
  int lanes, fan_in, scan_items;

  int sums;       // the exact ones, which a further entry point rounds
  int held_terms; // the body's statements whose terms for those the skeleton adds, many at a time

  int team_size, vector_lanes;
  int threads;           // of a GPU's block
  int resident_blocks;   // that should fit a multiprocessor at once, which limits their registers; or 0
  int batch;             // the items that a GPU's thread runs together
  bool fibres;           // a CPU's team members meet, so each needs a stack
  bool may_fail;         // by kpl_abort, for lack of room in a container, or for a term above a scatter's max
  bool leaves;           // a kpl_abort ends its thread, since it cannot just return
  bool keeps_current;    // each thread keeps its item's indices where a library can find them
  bool concludes;        // partial results are joined by a second entry point
  bool restricts;        // the pointers of exclusive views are `restrict`
  bool restricts_inputs; // so are those of the exclusive views that nothing writes
  bool interleaves;      // a CPU's neighbouring items cannot affect each other
  bool inlines;          // every function that a CPU's item calls, where calls would stop vectorising or copy refs
  bool transposes;       // some view is used with its rows along the second fastest dimension
  bool has_few_items;    // too few to fill a GPU, and each has a long loop
  bool calls_sin;        // a CPU's kernel uses the engine's build of sin, cos and tan, if there is one
  bool calls_exp;        // and of exp
  int jam_width;         // the most of them that go through their loops together; or 0
  int bins;              // the bytes of each integer of a wide accumulator that a GPU's block shares; or 0
  bool unrolls_loops;    // a GPU's long loops, so that it has many loads to schedule

  // What the passes found, or NULL. These last only as long as the signature.
  const struct streaming *streaming;
  const struct staging *staging;
  const struct jam *jam;
} schedule;

#endif
