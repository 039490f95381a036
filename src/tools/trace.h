// A Chrome trace, written as it grows. Every function accepts NULL, which is no trace.
#ifndef KPL_SRC_TOOLS_TRACE_H
#define KPL_SRC_TOOLS_TRACE_H

#include "src/tools/profile.h"

typedef struct trace trace;
enum { HOST_TRACK, REGION_TRACK, FIRST_GPU_TRACK }; // and then one for each GPU instance

status trace_open(const char *path, trace **trace, error *error);
void trace_name_track(trace *trace, uint32_t track, const char *space, uint32_t instance);
void trace_span(trace *trace, const char *name, const char *category, uint32_t track, int64_t begin, int64_t end);
void trace_boundary(trace *trace, const row *row, uint64_t id, bool opens, int64_t time);
void trace_mark(trace *trace, const char *name, const char *value, int64_t time);
void trace_memory(trace *trace, const char *memory, uint64_t bytes, int64_t time);
// Appends where the trace is, or why it is not. With no `report`, drops it.
void trace_close(trace *trace, text *report);

#endif
