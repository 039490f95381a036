// Hazards: two pieces of queued work, on different instances, that touch one allocation. These calls put them in
// sequence.
#ifndef KPL_SRC_DATA_HAZARDS_H
#define KPL_SRC_DATA_HAZARDS_H

#include "src/data/view.h"

bool space_reaches(const kpl_space *space, const allocation *allocation);
bool space_reaches_all(const kpl_space *space, kpl_view *const *views, int count);
// Call before each piece of work on `space` that touches the allocation, after `space->issued` has been advanced.
status allocation_use(allocation *allocation, kpl_space *space);
// Only records such a use.
status allocation_note(allocation *allocation, kpl_space *space);
// Makes the next work on `space` follow every earlier use, on any instance.
status allocation_follow(allocation *allocation, kpl_space *space);
// Makes later work on other instances follow what `space` has queued so far.
void allocation_lead(allocation *allocation, kpl_space *space);
// Waits until the host may touch it.
status allocation_wait(allocation *allocation);
// The same for a caller that can report nothing.
void allocation_drain(allocation *allocation);
// As allocation_wait, and tools see a fence for each wait that it needs.
status allocation_fence(allocation *allocation, const char *label);
void allocations_forget(kpl_engine *engine, const kpl_space *space);

// For a copy, fill or algorithm that was given no space: the default space if it reaches all the views, or else where
// they live. Surround the work with `views_follow` and `views_lead`, so that it needs no fence.
status space_for_views(kpl_engine *engine, kpl_view *const *views, int count, kpl_space **space);
status views_follow(kpl_view *const *views, int count, kpl_space *space);
void views_lead(kpl_view *const *views, int count, kpl_space *space);

#endif
