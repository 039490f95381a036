// A GPU reaches only pinned host memory, so a driver copies ordinary memory through pinned buffers of its own, on one
// thread. That thread is several times slower than the bus. Here all the CPU's threads do its work.
//
// The copy is cut into pieces, which take two buffers in turn: while the GPU moves one piece, the threads fill or empty
// the other buffer. The GPU has only one piece queued at a time, so to wait for a buffer is to wait for the instance.
// The host would have waited for the driver's own copy too. Nothing is in flight afterwards, so all of a device's
// instances share one pair of buffers.
#include "src/data/pinned_copy.h"
#include "base/tunables.h"
#include "src/data/transfer.h"
#include "src/launch/command.h"

static bool is_between(const kpl_view *host, const kpl_view *device) {
  return host->facts.memory == KPL_MEMORY_HOST && device->facts.memory == KPL_MEMORY_DEVICE;
}

bool pinned_copy_prepare(kpl_space *gpu, const kpl_view *to, const kpl_view *from, pinned_copy *copy) {
  kpl_engine *engine = gpu->object.engine;
  const int64_t bytes = to->facts.size * (int64_t)to->facts.type->size;
  // A graph can hold only the driver's work.
  if (bytes < PINNED_COPY_FROM_BYTES || engine->recording) return false;
  if (!is_between(from, to) && !is_between(to, from)) return false;
  *copy = (pinned_copy){.gpu = gpu,
                        .to = to->facts.data,
                        .from = from->facts.data,
                        .bytes = bytes,
                        .piece_bytes = min64(power_of_two_below(bytes / PINNED_COPY_PIECES), PINNED_COPY_PIECE_BYTES),
                        .to_gpu = is_between(from, to)};
  return space_for_host(engine, &copy->host) == OK &&
         space_workspace(gpu->root, WORK_PINNED_COPY, 2 * copy->piece_bytes, &copy->buffers) == OK;
}

typedef enum mover { BY_THREADS, BY_GPU } mover;

// Moves the piece at `offset` into its buffer, or out of it. The GPU's move is only queued.
static status move_piece(const pinned_copy *copy, int64_t offset, mover mover) {
  if (offset < 0 || offset >= copy->bytes) return OK;
  char *buffer = copy->buffers + offset % (2 * copy->piece_bytes);
  const bool fills = (mover == BY_THREADS) == copy->to_gpu;
  char *to = fills ? buffer : copy->to + offset;
  const char *from = fills ? copy->from + offset : buffer;
  const int64_t bytes = min64(copy->piece_bytes, copy->bytes - offset);
  if (mover == BY_THREADS) return transfer_bytes(copy->host, to, from, bytes, !copy->to_gpu);
  return command_run(copy->gpu, &(command){.kind = DO_COPY, .to = to, .from = from, .bytes = bytes});
}

status pinned_copy_run(const pinned_copy *copy) {
  // Whichever fills the buffers is a piece ahead.
  const int64_t step = copy->piece_bytes, gpu_lag = copy->to_gpu ? step : 0, threads_lag = step - gpu_lag;
  // Queued work, such as a graph, may still be writing what the threads will read.
  if (copy->to_gpu) TRY(space_wait(copy->gpu, NULL));
  for (int64_t offset = 0; offset < copy->bytes + step; offset += step) {
    TRY(move_piece(copy, offset - gpu_lag, BY_GPU));
    const status moved = move_piece(copy, offset - threads_lag, BY_THREADS);
    TRY(space_wait(copy->gpu, NULL));
    TRY(moved);
  }
  return OK;
}
