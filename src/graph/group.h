// A group is some of a graph's tasks that run as one piece of work. The passes gather tasks into groups.
#ifndef KPL_SRC_GRAPH_GROUP_H
#define KPL_SRC_GRAPH_GROUP_H

#include "src/graph/composer.h"
#include "src/graph/dependence.h"

typedef enum joining {
  ALONE,        // one task, as it was recorded
  UNNEEDED,     // one task, none of whose stores is read
  FUSED,        // fusion.c
  SIDE_BY_SIDE, // side_by_side.c
  IN_BANDS,     // bands.c
  IN_STRIPS,    // strips.c
  MARCHING,     // marching.c
  COPY_BACK,    // of a view from its stand-in. It has no tasks
} joining;

typedef struct group {
  joining joining;
  task_list tasks;
  int past;                    // the position in the course after its last task
  ARRAY(struct group *) parts; // that run side by side
  composer *kernel;            // its one launch, if it has a new one
  dispatch *launches;          // in bands or strips, each task's own; lowering.c fills them in
  struct bands *bands;
  struct strips *strips;
  struct march *march;
  stand_in copy;
  pieces notes; // for the user
} group;

typedef ARRAY(group *) group_list;

// A second place for each view that a blocked pass moves. All of a graph's routes share them.
typedef struct spares {
  arena arena;
  stand_ins views;
} spares;

// What the passes share.
typedef struct planning {
  kpl_engine *engine;
  kpl_space *space;
  arena *arena;   // which has `on_failure`
  bool tries_all; // for tests: whatever is right is done, whether or not it pays
  course course;
  int replay_length; // in tasks
  spares *spares;
} planning;

group *group_of(planning *planning, joining joining, const task *const *tasks, int count);
composer *new_composer(const planning *planning);
void add_once(arena *arena, pieces *list, const char *words);
void note(const planning *planning, group *group, const char *format, ...) __attribute__((format(printf, 3, 4)));
// The hull of its tasks' ranges, which have one rank.
box range_of(const task_list *tasks);
task_list both_lists(arena *arena, const task_list *first, const task_list *second);
// An upper bound on the arguments of a launch that joins them.
int count_arguments(const task_list *tasks);

// Of the distinct views that the tasks touch.
double bytes_in_use(arena *arena, const task_list *tasks);
// What one of a CPU's threads can keep close.
int64_t cache_of_thread(const kpl_space *space);
bool fits_caches(const planning *planning, const task_list *tasks);

// Joins `later` to `earlier`, or returns false.
typedef bool joiner(planning *planning, group *earlier, group *later);
// Offers each group to those before it, nearest first, as far back as it may move.
void gather(planning *planning, group_list *groups, joiner *join);

#endif
