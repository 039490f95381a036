// The orders in which reductions and scans join their items. They decide the bits of every floating-point result, so
// they are FROZEN: each depends only on the number of items and the accumulator's size, and no number here or in
// same_bits.c may ever change. docs/same-bits.md states them for users, and spec/core/pinned_bits.lua holds them.
#ifndef KPL_LAUNCH_SAME_BITS_H
#define KPL_LAUNCH_SAME_BITS_H

#include "jit/signature.h"

enum {
  LANES = 256,  // of a reduction's chunk, and of a scan's tile
  FAN_IN = 256, // the wide partial results that are folded from left to right, at each level of their tree
  MAX_WIDE_PARTIAL_BYTES = 64 << 20,
};

// An algorithm with an operation of the user's folds through a tree. A node has TREE_FAN children, which in a
// reduction lie 2^TREE_SPREAD_BITS apart.
enum { TREE_FAN = 16, TREE_SPREAD_BITS = 5 };

// A team's reduction has virtual lanes, and a member's has at most VIRTUAL_VECTOR_LANES. Their scans go in groups.
enum { VIRTUAL_VECTOR_LANES = 32, TEAM_SCAN_GROUP = 16, NARROW_BYTES = 128 };
int virtual_lanes(size_t acc_bytes);

// A scatter with `max` keeps this many bits of a term below the highest bit of that.
enum { SCATTER_BITS_BELOW_MAX = 90 };

// Whether the accumulator is too large for each lane to have one.
bool is_wide(pattern pattern, size_t acc_bytes);
// The items in a chunk of a narrow reduction.
int64_t reduction_chunk_items(int64_t count);
// The consecutive items of one lane, in a tile of a narrow scan.
int scan_lane_items(size_t acc_bytes);
// The runs that a wide reduction or scan is cut into.
int64_t wide_runs(pattern pattern, int64_t count, int64_t acc_bytes);
// The most runs that a reduction cuts a league into.
int64_t league_runs(int64_t acc_bytes, int team_size);

#endif
