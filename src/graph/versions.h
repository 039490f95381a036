// The flow of values through a blocked pass on a GPU. Each field starts as a version in memory, and each stage that
// writes it makes another. This works out how much of each version a block must make, when, and where it keeps it.
#ifndef KPL_SRC_GRAPH_VERSIONS_H
#define KPL_SRC_GRAPH_VERSIONS_H

#include "src/graph/stages.h"

// The grid's dimensions, from the slowest. A grid of rank 2 has no columns; or, if it is flat, only one plane.
enum { PLANES, ROWS, COLUMNS };

static inline bool is_flat(const grid *grid) { return grid->axes[PLANES] < 0; }

// How far beyond the cells that a block stores something must be right: below them and above, along each axis.
typedef struct margin {
  int below[MAX_GRID_RANK], above[MAX_GRID_RANK];
} margin;

// In each turn a version gets one plane, which is `lag` behind the turn. A plane's age is the turns since it was made.
typedef struct version {
  const kpl_view *view;
  int stage;              // that makes it, or -1 for what is in memory
  struct version *before; // of the same field
  bool starts_as_before;  // its stage reads the element, or may not write it
  struct version *source; // of the cells that its stage does not write, if any of them is wanted
  bool loads_edges;       // the source is memory, and those few cells come straight from there

  region wanted; // the cells whose values matter
  margin margin;
  bool is_kept; // in registers
  int lag;
  int depth;                          // the ages that each thread keeps of its own cells
  int youngest_shared, oldest_shared; // the ages that other threads read; 0 if they read none
  unsigned shared_rows;               // a bit for each of a thread's rows that they read

  region stored; // the cells that the pass leaves in memory, if this is a field's last version
  bool is_moved; // they go to the field's other place, since other blocks may still be reading this one
} version;

typedef struct stage_flow {
  bool runs;
  margin margin;
  int lag;
  version **inputs, **outputs; // by field. An output is NULL if the stage does not write that field
} stage_flow;

typedef struct flow {
  const grid *grid;
  int patch; // the consecutive rows of a plane that each thread has
  ARRAY(version *) versions;
  stage_flow *stages;
  margin halo; // the widest of the margins
  box domain;  // the hull of what is stored
} flow;

// `past` is the position in the course after the last stage. Returns why it cannot be done, or NULL.
const char *trace_versions(planning *planning, const grid *grid, int past, int patch, flow *flow);
// Whether an access is to the element that the stage itself makes.
bool is_output(const flow *flow, int stage, const touch *touch);
// Whether the thread that has the `row` of its patch must read it from shared memory.
bool is_shared(const flow *flow, const stage *stage, const touch *touch, int row);

#endif
