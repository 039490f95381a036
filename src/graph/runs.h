// Cuts a course into runs of tasks, each of which one blocked pass can take.
#ifndef KPL_SRC_GRAPH_RUNS_H
#define KPL_SRC_GRAPH_RUNS_H

#include "src/graph/group.h"

// A task that is in no run has a group to itself. The reasons for those are added to `objections`.
group_list find_runs(planning *planning, pieces *objections);

#endif
