// A task is an action of a graph, with what the front end knows of it: which elements of which views it touches.
#ifndef KPL_SRC_GRAPH_TASK_H
#define KPL_SRC_GRAPH_TASK_H

#include "jit/front/effects.h"
#include "src/graph/box.h"
#include "src/graph/journal.h"

enum { NO_INDEX = -1, ANY_PLACE = -2 };

// Where an access lies in one dimension of its view: at one of the policy's indices, or at none, plus an offset.
typedef struct location {
  int index; // a dimension of the policy, NO_INDEX, or ANY_PLACE
  int64_t least, most;
} location;

// One access in the text; or all that may be done to a view whose elements are reached in some other way.
typedef struct touch {
  const kpl_view *view;
  const char *name;
  const node *node; // NULL if it stands for the whole view
  bool reads, writes;
  bool sees_earlier; // it may read what was there before the launch
  bool is_certain;   // every item comes to it
  bool fills_box;    // it is sure to reach all of `box`,
  bool covers;       // and to write it
  location at[MAX_RANK];
  box box; // the elements that it may reach
} touch;

typedef struct task {
  const action *action;
  kpl_launch launch; // the action's, with a body
  signature signature;
  const effects *effects;
  loop_order loop_order;
  box range;
  ARRAY(touch) touches;
  int64_t operations; // of one item
  bool draws, has_inexact_maths, has_costly_maths;

  // Reasons, or NULL. Each implies those after it.
  const char *is_barrier;  // it may touch anything, so nothing moves past it
  const char *is_rigid;    // its items may not run in another order
  const char *is_separate; // its body cannot go into another kernel
} task;

typedef ARRAY(const task *) task_list;

// The arena must have `on_failure`.
const task *read_task(kpl_engine *engine, const action *action, arena *arena);
const kpl_arg *argument_of(const task *task, const parameter *parameter);
box box_of_view(const kpl_view *view);
// Whether a library declares the word, as a name or as a tag.
bool is_of_library(const word *word);

static inline bool is_single(location at) { return at.index != ANY_PLACE && at.least == at.most; }
static inline bool same_location(location a, location b) {
  return is_single(a) && is_single(b) && a.index == b.index && a.least == b.least;
}
// Whether two accesses of one view are to the same single element, for any item.
bool same_element(const touch *a, const touch *b);

#endif
