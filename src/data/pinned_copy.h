// Large copies between ordinary host memory and a GPU, through pinned buffers.
#ifndef KPL_SRC_DATA_PINNED_COPY_H
#define KPL_SRC_DATA_PINNED_COPY_H

#include "src/data/view.h"

typedef struct pinned_copy {
  kpl_space *gpu, *host;
  char *to, *buffers;
  const char *from;
  int64_t bytes, piece_bytes;
  bool to_gpu;
} pinned_copy;

// Whether a copy between two dense views should go this way, and can. If not, the driver can still do it.
bool pinned_copy_prepare(kpl_space *gpu, const kpl_view *to, const kpl_view *from, pinned_copy *copy);
// Follows the work that the instance has queued, and is done when it returns.
status pinned_copy_run(const pinned_copy *copy);

#endif
