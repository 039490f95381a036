// Copies and fills within the memory that one space can reach.
#ifndef KPL_TRANSFER_H
#define KPL_TRANSFER_H

#include "src/data/view.h"

// Rewrites two views of equal extents with as few dimensions as will do, at least one, in the order of `to`.
void shapes_merge(kpl_view_facts *to, kpl_view_facts *from);
// The views do not overlap, and are not empty. A fill has a `value` and no `from`.
status transfer(kpl_space *space, kpl_view *to, kpl_view *from, const void *value);
// Copies now, on the threads of a CPU's space. If it `streams`, it writes past the caches.
status transfer_bytes(kpl_space *host, void *to, const void *from, int64_t bytes, bool streams);

#endif
