// A new mapping stays untouched until it is used, and goes straight back to the system. But its first touch costs more
// than most kernels do. So when a program asks again for about a size that it has freed, as a loop with temporaries
// does, that mapping is *kept*: once freed it is a *spare*, for the next such request.
//
// Spares give way to new mappings, so that all together hold no more than were ever in use at once. The system may also
// take their pages when it is short of memory.
#include "backends/host/mappings.h"
#include "base/util.h"

#include <sys/mman.h>
#include <unistd.h>

static size_t whole_pages(size_t bytes) { return round_up((int64_t)bytes, sysconf(_SC_PAGESIZE)); }

static char *map(size_t length) {
  char *start = mmap(NULL, length + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) return NULL;
  const size_t lead = -(uintptr_t)start % HUGE_PAGE;
  if (lead) munmap(start, lead);
  munmap(start + lead + length, HUGE_PAGE - lead);
  madvise(start + lead, length, MADV_HUGEPAGE);
  return start + lead;
}

static size_t slack_of(size_t length) { return length / KEPT_MAPPING_SLACK; }

static void trim_spares(mappings *mappings, size_t most_bytes) {
  size_t bytes = 0;
  for (kept_mapping *kept = mappings->kept; kept < mappings->kept + KEPT_MAPPINGS; kept++) {
    if (!kept->is_spare) continue;
    if (bytes + kept->length <= most_bytes) {
      bytes += kept->length;
    } else {
      munmap(kept->start, kept->length);
      *kept = (kept_mapping){0};
    }
  }
}

void unmap_spares(mappings *mappings) { trim_spares(mappings, 0); }

static char *take_spare(mappings *mappings, size_t length) {
  for (kept_mapping *kept = mappings->kept; kept < mappings->kept + KEPT_MAPPINGS; kept++) {
    if (!kept->is_spare || kept->length < length || kept->length > length + 2 * slack_of(length)) continue;
    kept->is_spare = false;
    return kept->start;
  }
  return NULL;
}

// NULL unless a mapping of about this length has been freed lately.
static kept_mapping *place_to_keep(mappings *mappings, size_t length) {
  bool is_repeat = false;
  for (int n = 0; n < KEPT_MAPPINGS; n++)
    is_repeat |= (size_t)abs64((int64_t)mappings->freed[n] - (int64_t)length) <= slack_of(length);
  for (kept_mapping *kept = mappings->kept; kept < mappings->kept + KEPT_MAPPINGS; kept++)
    if (is_repeat && !kept->start) return kept;
  return NULL;
}

static char *take_new(mappings *mappings, size_t length) {
  const size_t room = mappings->most_in_use + slack_of(mappings->most_in_use);
  trim_spares(mappings, max64((int64_t)room - (int64_t)(mappings->in_use + length), 0));
  kept_mapping *kept = place_to_keep(mappings, length);
  const size_t roomy = whole_pages(length + slack_of(length));
  char *start = map(kept ? roomy : whole_pages(length));
  if (start && kept) *kept = (kept_mapping){start, roomy, false};
  if (start) return start;
  unmap_spares(mappings);
  return map(whole_pages(length));
}

char *take_mapping(mappings *mappings, size_t length) {
  char *start = take_spare(mappings, length);
  if (!start) start = take_new(mappings, length);
  if (start) mappings->in_use += length;
  if (mappings->in_use > mappings->most_in_use) mappings->most_in_use = mappings->in_use;
  return start;
}

void return_mapping(mappings *mappings, char *start, size_t length) {
  mappings->in_use -= length;
  for (kept_mapping *kept = mappings->kept; kept < mappings->kept + KEPT_MAPPINGS; kept++) {
    if (kept->start != start) continue;
    madvise(start, kept->length, MADV_FREE);
    kept->is_spare = true;
    return;
  }
  munmap(start, length);
  mappings->freed[mappings->freed_count++ % KEPT_MAPPINGS] = length;
}
