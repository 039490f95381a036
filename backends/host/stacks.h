// The stacks that a CPU's kernels run on: whether a kernel fits them, and what happens when one overflows.
#ifndef KPL_BACKENDS_HOST_STACKS_H
#define KPL_BACKENDS_HOST_STACKS_H

#include "backends/backend.h"

// Makes the compiler report its large frames, and touch each page of a frame so that none can jump the guard page.
#define STACK_FLAGS "-Wframe-larger-than=16384 -fstack-clash-protection"

// Appends to a binary the sizes of the frames that the compiler's log reports.
void stacks_note_frames(const char *log, text *binary);
// Whether the log reports any.
bool stacks_has_large_frame(const char *log);
// Refuses a binary with a frame that cannot fit the stacks of the device's threads.
status stacks_admit(const device *device, const text *binary, error *error);
// The most that the large frames of any one loaded kernel add up to.
size_t stacks_large_frames(void);
// Each worker thread calls this before it runs a kernel.
void stacks_prepare_worker(void);

#endif
