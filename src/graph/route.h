// A route is one way to run some replays of a graph: its tasks in groups, and the commands that those come to.
#ifndef KPL_SRC_GRAPH_ROUTE_H
#define KPL_SRC_GRAPH_ROUTE_H

#include "src/graph/group.h"
#include "src/graph/trials.h"

typedef struct route {
  arena arena;
  int replays;
  bool is_blocked; // it was asked to be
  bool is_new;     // it differs from what was recorded; and a blocked one, from one that is not
  group_list groups;
  pieces objections;   // to blocking
  kpl_graph *commands; // once it has been lowered

  // For the optimiser.
  const char *is_dropped; // why, or NULL
  double price;           // the seconds that its kernels would take to compile; negative until that is known
  int lacked;             // the kernels that were still to compile when `jobs` started
  int job_count;
  struct background_job *jobs[8];
  timing timing;
} route;

// `shared` has no arena yet, and its course is one replay.
status make_route(const planning *shared, int replays, bool is_blocked, route *route);
// Whether any of its groups is joined in that way, or in one that comes later in the list of ways.
bool has_group(const route *route, joining least);
void route_free(route *route);

#endif
