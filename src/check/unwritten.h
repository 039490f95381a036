// Which bytes of host memory have been written, for the check of unwritten reads.
#ifndef KPL_SRC_CHECK_UNWRITTEN_H
#define KPL_SRC_CHECK_UNWRITTEN_H

#include "jit/signature.h"
#include "src/data/view.h"

// Zeroed memory for a check's records. `what` completes "cannot allocate 1 GiB of shadow memory ...".
status allocate_shadow(kpl_engine *engine, size_t bytes, const char *what, void **shadow);

// For a new allocation of the user's that was not filled.
status note_uninitialised(allocation *allocation);
// Gives it a bit for each byte, all of which say "unwritten".
status start_following(allocation *allocation);
// All of it then counts as written.
void stop_following(allocation *allocation);

static inline bool follows_writes(const kpl_engine *engine) {
  return engine->followed_count || engine->settings.checked & CHECK_INIT;
}

// Marks the elements of a shape as written, now.
void mark_written(allocation *allocation, const kpl_view_facts *shape);
// The same by a command, which a graph can keep. After a copy each is as written as its source in `from`, which may be
// NULL.
status follow_write(kpl_space *space, allocation *allocation, const kpl_view_facts *shape, const kpl_view *from);
// Under the setting, fails if a library is about to read an unwritten element of the view. It too is a command.
status check_written(kpl_space *space, const kpl_view *view);

// ---- Runs of bits ----

static inline uint8_t mask_of_run(size_t first, size_t count) {
  return (uint8_t)(((1u << (count < 8 ? count : 8)) - 1) << first % 8);
}

static inline void set_bits(uint8_t *bits, size_t first, size_t count) {
  for (const size_t end = first + count; first < end; first = (first | 7) + 1)
    bits[first / 8] |= mask_of_run(first, end - first);
}

static inline bool has_any_bit(const uint8_t *bits, size_t first, size_t count) {
  for (const size_t end = first + count; first < end; first = (first | 7) + 1)
    if (bits[first / 8] & mask_of_run(first, end - first)) return true;
  return false;
}

#endif
