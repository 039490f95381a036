// Writes the kernel of a blocked pass on a GPU.
#ifndef KPL_SRC_GRAPH_MARCH_KERNEL_H
#define KPL_SRC_GRAPH_MARCH_KERNEL_H

#include "src/graph/marching.h"

// `composer` has the stand-ins that hold the fields before the pass. `others` has the place that each moved field goes
// to, by field.
void compose_march(composer *composer, const march *march, const kpl_view *const *others);

#endif
