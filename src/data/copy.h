// Copies and fills between any two memories.
#ifndef KPL_SRC_DATA_COPY_H
#define KPL_SRC_DATA_COPY_H

#include "src/data/view.h"

// kpl_deep_copy and kpl_deep_fill with no events, for the engine's own purposes.
status view_copy(kpl_engine *engine, kpl_space *space, kpl_view *to, kpl_view *from);
status view_fill(kpl_engine *engine, kpl_space *space, kpl_view *to, const void *value);

#endif
