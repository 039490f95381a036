// Host memory. Large blocks are mapped, so that they get huge pages, stay untouched until used, and go straight back.
#include "backends/host/host.h"
#include "base/tunables.h"
#include "base/util.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { CACHE_LINE = 64, CACHE_WAY = 4096, HUGE_PAGE = 2 << 20, MAPPED_FROM = HUGE_PAGE };

// Arrays that all start at one place in a page fight for the same cache sets, and a store to one stalls loads from the
// next.
static size_t next_stagger(void) {
  static atomic_uint count;
  return (size_t)atomic_fetch_add(&count, 1) * ARRAY_STAGGER_LINES * CACHE_LINE % CACHE_WAY;
}

static void *allocate_staggered(size_t bytes) {
  const size_t stagger = next_stagger();
  char *start = aligned_alloc(CACHE_WAY, round_up((int64_t)(bytes + stagger), CACHE_WAY));
  return start ? start + stagger : NULL;
}

static void *map(size_t bytes) {
  const size_t stagger = next_stagger(), length = round_up((int64_t)(bytes + stagger), sysconf(_SC_PAGESIZE));
  char *start = mmap(NULL, length + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) return NULL;
  const size_t lead = -(uintptr_t)start % HUGE_PAGE;
  if (lead) munmap(start, lead);
  munmap(start + lead + length, HUGE_PAGE - lead);
  madvise(start + lead, length, MADV_HUGEPAGE);
  return start + lead + stagger;
}

status host_allocate(queue *queue, memory_kind kind, size_t bytes, void **memory, error *error) {
  (void)queue, (void)kind;
  if (bytes < ARRAY_STAGGERED_BYTES)
    *memory = aligned_alloc(CACHE_LINE, round_up((int64_t)bytes, CACHE_LINE));
  else
    *memory = bytes < MAPPED_FROM ? allocate_staggered(bytes) : map(bytes);
  return *memory ? OK : OUT_OF_MEMORY(error);
}

void host_release(queue *queue, memory_kind kind, void *memory, size_t bytes) {
  (void)queue, (void)kind;
  const size_t stagger = bytes < ARRAY_STAGGERED_BYTES ? 0 : (uintptr_t)memory % CACHE_WAY;
  if (bytes >= MAPPED_FROM)
    munmap((char *)memory - stagger, bytes + stagger);
  else
    free((char *)memory - stagger);
}
