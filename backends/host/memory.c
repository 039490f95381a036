// Host memory. Large blocks are mapped, so that they get huge pages, stay untouched until used, and go straight back.
#include "backends/host/host.h"
#include "base/tunables.h"
#include "base/util.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20, MAPPED_FROM = HUGE_PAGE };

// Arrays that all start on a huge page fight for the same cache sets, and a store to one stalls loads from the next.
static size_t next_stagger(void) {
  static atomic_uint count;
  return (size_t)(atomic_fetch_add(&count, 1) % ARRAY_STAGGERS) * ARRAY_STAGGER_LINES * CACHE_LINE;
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
  *memory = bytes >= MAPPED_FROM ? map(bytes) : aligned_alloc(CACHE_LINE, round_up((int64_t)bytes, CACHE_LINE));
  return *memory ? OK : OUT_OF_MEMORY(error);
}

void host_release(queue *queue, memory_kind kind, void *memory, size_t bytes) {
  (void)queue, (void)kind;
  const size_t stagger = (uintptr_t)memory % HUGE_PAGE;
  if (bytes >= MAPPED_FROM)
    munmap((char *)memory - stagger, bytes + stagger);
  else
    free(memory);
}
