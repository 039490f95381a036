// What the rest of the engine tells a graph that is being recorded.
#ifndef KPL_GRAPH_H
#define KPL_GRAPH_H

#include "src/data/view.h"
#include "src/launch/command.h"

// The instance that the graph runs on; NULL before its first work, or if there is no graph.
kpl_space *graph_space(const kpl_graph *graph);
// Fails if the graph already has another instance.
status graph_bind(kpl_graph *graph, kpl_space *space);
// The same, and it keeps the kernel loaded.
struct kernel;
status graph_use_kernel(kpl_graph *graph, kpl_space *space, struct kernel *kernel);
status graph_add(kpl_graph *graph, kpl_space *space, const command *command);
// The count of its commands; one of them; and the dropping of all but the first few.
int graph_length(const kpl_graph *graph);
const command *graph_command(const kpl_graph *graph, int number);
void graph_rewind(kpl_graph *graph, int length);
// Where work is to be noted for the optimiser; or NULL, as when there is no graph.
struct journal *graph_journal(kpl_graph *graph);
// Runs its own commands.
status graph_run(kpl_graph *graph, int64_t times);
// Takes back the extra memory of one of the engine's graphs. Returns false if none has any.
bool graphs_give_up_memory(kpl_engine *engine);
status graph_keep(kpl_graph *graph, allocation *allocation);
// The graph is good only until the container grows.
struct container;
status graph_use_container(kpl_graph *graph, const struct container *container);
// Counts one more launch with the pool. A replay finds the key of its first such launch at `*key`.
status graph_use_pool(kpl_graph *graph, kpl_pool *pool, uint64_t **launches, void **key);

#endif
