// What the files of the host back end share.
#ifndef KPL_BACKEND_HOST_H
#define KPL_BACKEND_HOST_H

#include "backends/backend.h"
#include "backends/host/mappings.h"

typedef struct host_device {
  device device;
  mappings mappings;
} host_device;

extern const compiler host_compiler;

// The child of a fork must start no threads.
bool host_has_forked(void);

status host_allocate(queue *queue, memory_kind kind, size_t bytes, void **memory, error *error);
void host_release(queue *queue, memory_kind kind, void *memory, size_t bytes);

#endif
