// What launches need of a hash map.
#ifndef KPL_SRC_DATA_MAP_H
#define KPL_SRC_DATA_MAP_H

#include "jit/kernels/builtins/map_layout.h"
#include "src/data/containers.h"

// Queues the work that frees the slots of erased keys, if there turn out to be many. It does not wait.
status map_tidy(kpl_map *map, kpl_space *space);

#endif
