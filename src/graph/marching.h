// Blocks a run of launches on a GPU, as one kernel that takes the grid through all of them in a single pass over
// memory.
#ifndef KPL_SRC_GRAPH_MARCHING_H
#define KPL_SRC_GRAPH_MARCHING_H

#include "src/graph/versions.h"

// base/tunables.h has one for each kind of pass.
typedef struct march_shape {
  int threads, width;      // of a block, and of its tile in columns
  int patch;               // the rows of each thread
  int resident;            // the blocks that should fit a multiprocessor, which limits their registers
  int calm_turns;          // that are unrolled together; or 0, if every cell is tested
  int least_share_percent; // of a tile, that its block stores
} march_shape;

// A block has a tile of rows and columns, and marches through a chunk of the planes.
typedef struct march {
  grid grid;
  flow flow;
  march_shape shape;
  int64_t step[MAX_GRID_RANK];  // the cells that a block stores, along each axis
  int64_t count[MAX_GRID_RANK]; // of blocks
  int first_turn, extra_turns;  // relative to the chunk's first plane; and beyond its length
  double bytes;                 // that it reads and writes
  bool moves;                   // some field
} march;

// Returns why it cannot be done, or would not pay; or else NULL, and fills in the group, whose `past` is set.
const char *plan_march(planning *planning, const grid *grid, group *group);

// The bytes that a task reads and writes when it runs by itself.
double traffic_of(const task *task);

// The planes of a version that shared memory holds, which is a power of 2, or 0; and the elements from one to the next.
int ring_planes(const march *march, const version *version);
int ring_pitch(const march *march);

#endif
