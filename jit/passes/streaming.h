// Which views a large launch on a CPU fetches early, and which it writes past the caches.
#ifndef KPL_JIT_PASSES_STREAMING_H
#define KPL_JIT_PASSES_STREAMING_H

#include "jit/writer.h"

// How the body uses a view whose elements lie along its rows.
typedef struct traffic {
  bool is_near;     // every item uses it at its own index, or a fixed way from it
  bool is_streamed; // it only assigns there, and nothing else in the launch can see the element
  int64_t lead;     // the furthest that it reaches ahead in the slowest dimension of a tile
} traffic;

typedef struct streaming {
  bool streams;    // any view at all
  int dimension;   // the slowest of a tile
  traffic views[]; // by parameter
} streaming;

const streaming *find_streaming(const signature *signature, const effects *effects, loop_order order, arena *arena);
static inline bool is_streamed(const schedule *schedule, const parameter *view) {
  return schedule->streaming && schedule->streaming->views[view->number].is_streamed;
}
// Writes the macros that skeletons/host/streaming.h reads.
void declare_streaming(writer *writer);

#endif
