// Lays a run of tasks over one grid, as the stages of a blocked pass. The grid is that of the views which they
// change, and an item's position in it is the element that the item writes.
#ifndef KPL_SRC_GRAPH_STAGES_H
#define KPL_SRC_GRAPH_STAGES_H

#include "src/graph/group.h"

enum { MAX_GRID_RANK = 3, MAX_REACH = 4 };

typedef struct stage {
  const task *task;
  const touch *anchor; // a write, which gives an item its position
  box box;             // the positions of its items
} stage;

typedef struct grid {
  int rank;
  int slowest_first[MAX_RANK]; // the views' dimensions
  int axes[MAX_GRID_RANK];     // on a GPU, the dimension of its planes, rows and columns; or -1
  ARRAY(stage) stages;
  ARRAY(const kpl_view *) fields;  // the views that some stage changes, and perhaps some inputs
  ARRAY(const kpl_view *) to_move; // those that a GPU's pass is to leave in their other place, though it need not
  bool has_reach;                  // some item touches a field away from its own position
  double volume;                   // of the largest stage
} grid;

// How far from an item's position an access to a field lies, in one dimension.
typedef struct distance {
  int least, most;
} distance;

// Returns why it cannot be done, or NULL.
const char *lay_grid(arena *arena, const task *const *tasks, int count, grid *grid);
// Makes a field of each view of plain numbers that the stages only read, and only near their positions.
void add_inputs(arena *arena, grid *grid);
// Which of the fields it is, or -1.
int field_of(const grid *grid, const kpl_view *view);
distance distance_of(const stage *stage, const touch *touch, int dimension);
// The grid's dimension along which the policy's index runs; or -1, if the index has only one value.
int dimension_of_index(const stage *stage, int index);
// It has under half the items of the largest stage, as a loop over a boundary has.
static inline bool is_thin(const grid *grid, const stage *stage) { return 2 * box_volume(&stage->box) < grid->volume; }

#endif
