// The simulated device's memory. Allocations come from one large reserved range, each ending just before an unmapped
// page, and addresses are reused as late as possible, so an overrun or a use after free faults. Device memory is
// opened by the queued work that touches it, and closed again before the host program goes on.
#include "sim.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ALIGNMENT = 256, RESERVE = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE };

static char *arena, *cursor;
static size_t arena_bytes, page;
static sim_allocation *allocations; // in order of address
static size_t count, capacity;
static size_t used[SIM_MAX_DEVICES];
static bool any_open;

static size_t round_up(size_t bytes, size_t unit) { return (bytes + unit - 1) / unit * unit; }
static char *first_page(const sim_allocation *a) { return a->start - (uintptr_t)a->start % page; }
static char *end_of(const sim_allocation *a) { return a->start + round_up(a->bytes, ALIGNMENT); }

// The margins keep a pointer that was offset beyond its allocation inside the range.
static char *lowest(void) { return arena + arena_bytes / 8; }
static char *highest(void) { return arena + arena_bytes / 8 * 7; }

static bool reserve(void) {
  page = sysconf(_SC_PAGESIZE);
  for (arena_bytes = (size_t)1 << 38; arena_bytes >> 26; arena_bytes /= 2) {
    void *range = mmap(NULL, arena_bytes, PROT_NONE, RESERVE, -1, 0);
    if (range == MAP_FAILED) continue;
    arena = range;
    cursor = lowest();
    return true;
  }
  return false;
}

// The index of the first allocation that starts after the address.
static size_t rank(const void *address) {
  size_t low = 0, high = count;
  while (low < high) {
    const size_t middle = (low + high) / 2;
    if ((uintptr_t)allocations[middle].start <= (uintptr_t)address)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

const sim_allocation *sim_find(const void *address) {
  const size_t next = rank(address);
  if (next == 0) return NULL;
  const sim_allocation *a = &allocations[next - 1];
  return (uintptr_t)address - (uintptr_t)a->start < a->bytes ? a : NULL;
}

void sim_mark_pooled(const void *address) { allocations[sim_find(address) - allocations].from_pool = true; }

bool sim_is_foreign(const void *address) { return (uintptr_t)address - (uintptr_t)arena >= arena_bytes; }

static void protect(sim_allocation *a, bool open) {
  if (a->space != SIM_DEVICE_MEMORY || a->is_open == open) return;
  if (mprotect(first_page(a), end_of(a) - first_page(a), open ? PROT_READ | PROT_WRITE : PROT_NONE) != 0) abort();
  a->is_open = open;
  any_open |= open;
}

void sim_open_memory(const sim_allocation *allocation) {
  if (allocation) protect(&allocations[allocation - allocations], true);
}

void sim_close_memory(void) {
  for (size_t i = 0; any_open && i < count; i++) protect(&allocations[i], false);
  any_open = false;
}

// The first gap from `at` on that holds the pages and a guard page after them.
static char *find_gap(char *at, size_t span) {
  for (size_t i = rank(at - 1); i < count && first_page(&allocations[i]) < at + span + page; i++)
    at = end_of(&allocations[i]) + page;
  return at + span <= highest() ? at : NULL;
}

static void insert(const sim_allocation *a) {
  if (count == capacity) {
    capacity = 2 * capacity + 64;
    sim_allocation *grown = realloc(allocations, capacity * sizeof *a);
    if (!grown) abort();
    allocations = grown;
  }
  const size_t at = rank(a->start);
  memmove(&allocations[at + 1], &allocations[at], (count++ - at) * sizeof *a);
  allocations[at] = *a;
}

sim_status sim_map(void **out, size_t bytes, sim_space space, int device) {
  if (!out || bytes == 0) return sim_fail(SIM_BAD_VALUE, "an allocation needs a size");
  const bool on_device = space == SIM_DEVICE_MEMORY;
  // Managed and pinned memory may outgrow the device, but filling them must not exhaust the host.
  const size_t room = on_device ? sim_machine.memory - used[device] : (size_t)1 << 33;
  if (bytes > room) return sim_fail(SIM_NO_MEMORY, "%zu bytes wanted, %zu free", bytes, room);
  if (!arena && !reserve()) return sim_fail(SIM_NO_MEMORY, "the host has no address space to spare");

  const size_t span = round_up(bytes, page);
  char *pages = find_gap(cursor, span);
  if (!pages) pages = find_gap(lowest(), span);
  if (!pages || mprotect(pages, span, PROT_READ | PROT_WRITE) != 0)
    return sim_fail(SIM_NO_MEMORY, "the host cannot map %zu more bytes", bytes);
  cursor = pages + span + page;

  const sim_allocation made = {pages + span - round_up(bytes, ALIGNMENT), bytes, space, device, .is_open = true};
  any_open = true;
  memset(pages, SIM_GARBAGE, span);
  insert(&made);
  if (on_device) used[device] += bytes;
  *out = made.start;
  return SIM_OK;
}

static bool is_garbage(const char *from, const char *to) {
  while (from < to && (unsigned char)*from == SIM_GARBAGE) from++;
  return from == to;
}

sim_status sim_unmap(void *start) {
  const sim_allocation *found = sim_find(start);
  if (!found || found->start != start) return sim_fail(SIM_BAD_ADDRESS, "%p was freed twice", start);
  sim_open_memory(found);
  const sim_allocation a = *found;
  const size_t at = found - allocations;
  memmove(&allocations[at], &allocations[at + 1], (--count - at) * sizeof a);
  if (a.space == SIM_DEVICE_MEMORY) used[a.device] -= a.bytes;

  // Alignment leaves slack that no guard page covers.
  const bool intact = is_garbage(first_page(&a), a.start) && is_garbage(a.start + a.bytes, end_of(&a));
  if (mmap(first_page(&a), end_of(&a) - first_page(&a), PROT_NONE, RESERVE | MAP_FIXED, -1, 0) == MAP_FAILED) abort();
  return intact ? SIM_OK
                : sim_fail(SIM_BAD_ADDRESS, "something wrote just outside the %zu bytes at %p", a.bytes, start);
}
