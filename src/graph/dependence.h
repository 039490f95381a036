// Which of a graph's tasks must keep their order, and which of their stores anything will read.
#ifndef KPL_SRC_GRAPH_DEPENDENCE_H
#define KPL_SRC_GRAPH_DEPENDENCE_H

#include "src/graph/task.h"

// Whether the same indices name the same element in both. Views that overlap in any other way may share any element.
bool same_view(const kpl_view *a, const kpl_view *b);
// Whether they may reach one element, which one of them writes.
bool touches_conflict(const touch *a, const touch *b);
// Whether only items with equal indices can reach one element by them.
bool meet_in_one_item(const task *first, const touch *a, const task *second, const touch *b);
bool tasks_conflict(const task_list *first, const task_list *second);

// The tasks of some whole replays, in an order that gives the recorded result.
typedef struct course {
  task_list tasks;
  kpl_view *const *discards;
  int discard_count;
} course;

// Whether anything may read those elements as they are just before the task at `position`.
bool is_live(const course *course, int position, const kpl_view *view, const box *elements, arena *arena);
// The first task that is sure to read an element of the view which nothing before it can have written; or NULL.
const task *reader_of_old_values(const course *course, const kpl_view *view, arena *arena);

#endif
