// Finds where a blocked pass on a GPU may run its stages without first testing each cell.
#ifndef KPL_SRC_GRAPH_CALM_H
#define KPL_SRC_GRAPH_CALM_H

#include "src/graph/stages.h"

// Cells that are in every field, in the range of every stage that is not thin, and in that of none that is.
box find_calm(const grid *grid);
// Whether the stage may run even outside its range, if what it writes there is then undone.
bool runs_anywhere(const grid *grid, const stage *stage);

#endif
