// Decides how each replay of a graph runs: as it was recorded, or by one of its routes.
#ifndef KPL_SRC_GRAPH_OPTIMISER_H
#define KPL_SRC_GRAPH_OPTIMISER_H

#include "src/graph/journal.h"

typedef struct optimiser optimiser;

// NULL if memory ran out. The options are of this release's size.
optimiser *optimiser_create(kpl_engine *engine, const kpl_graph_options *options);
void optimiser_destroy(optimiser *optimiser);
journal *journal_of(optimiser *optimiser);
// Call when the recording has ended. It refuses a `discard` that is wrong.
status optimiser_start(optimiser *optimiser, kpl_graph *recorded);

status run_optimised(optimiser *optimiser, int64_t times);
// Drops the routes that have extra memory, and frees that. Returns whether there was any.
bool give_up_spares(optimiser *optimiser);
status explain_optimiser(optimiser *optimiser, text *out);

#endif
