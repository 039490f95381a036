// A new mapping stays untouched until it is used, and goes straight back to the system. But its first touch costs more
// than most kernels do. So when a program asks again for about a size that it has freed, as a loop with temporaries
// does, that mapping is *kept*: once freed it lies *idle*, until the next such request.
//
// Idle mappings give way to new ones, so that all together hold no more than were ever in use at once. The system may
// also take their pages when it is short of memory. Where that would not help, none is kept.
#include "backends/host/mappings.h"
#include "base/files.h"
#include "base/util.h"

#include <sys/mman.h>
#include <sys/resource.h>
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

static void trim_idle(mappings *mappings, size_t most_bytes) {
  size_t bytes = 0;
  for (kept_mapping *kept = mappings->kept; kept < mappings->kept + KEPT_MAPPINGS; kept++) {
    if (!kept->is_idle) continue;
    if (bytes + kept->length <= most_bytes) {
      bytes += kept->length;
    } else {
      munmap(kept->start, kept->length);
      *kept = (kept_mapping){0};
    }
  }
}

void unmap_idle(mappings *mappings) { trim_idle(mappings, 0); }

static char *take_idle(mappings *mappings, size_t length) {
  for (kept_mapping *kept = mappings->kept; kept < mappings->kept + KEPT_MAPPINGS; kept++) {
    if (!kept->is_idle || kept->length < length || kept->length > length + 2 * slack_of(length)) continue;
    kept->is_idle = false;
    return kept->start;
  }
  return NULL;
}

static bool is_limited(int resource) {
  struct rlimit limit;
  return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

// Whether the system limits what is mapped, with pages or without. An idle mapping could then make any malloc fail.
static bool are_mappings_limited(void) {
  text policy = {0};
  const bool is_strict = file_read("/proc/sys/vm/overcommit_memory", 64, &policy) && *text_string(&policy) == '2';
  text_free(&policy);
  return is_strict || is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA);
}

// NULL unless a mapping of about this length has been freed lately.
static kept_mapping *place_to_keep(mappings *mappings, size_t length) {
  bool is_repeat = false;
  for (int n = 0; n < KEPT_MAPPINGS; n++)
    is_repeat |= (size_t)abs64((int64_t)mappings->freed[n] - (int64_t)length) <= slack_of(length);
  for (kept_mapping *kept = mappings->kept; kept < mappings->kept + KEPT_MAPPINGS; kept++)
    if (is_repeat && !kept->start) return are_mappings_limited() ? NULL : kept;
  return NULL;
}

static char *take_new(mappings *mappings, size_t length) {
  const size_t room = mappings->most_in_use + slack_of(mappings->most_in_use);
  trim_idle(mappings, max64((int64_t)room - (int64_t)(mappings->in_use + length), 0));
  kept_mapping *kept = place_to_keep(mappings, length);
  const size_t roomy = whole_pages(length + slack_of(length));
  char *start = map(kept ? roomy : whole_pages(length));
  if (start && kept) *kept = (kept_mapping){start, roomy, false};
  if (start) return start;
  unmap_idle(mappings);
  return map(whole_pages(length));
}

char *take_mapping(mappings *mappings, size_t length) {
  char *start = take_idle(mappings, length);
  if (!start) start = take_new(mappings, length);
  if (start) mappings->in_use += length;
  if (mappings->in_use > mappings->most_in_use) mappings->most_in_use = mappings->in_use;
  return start;
}

void return_mapping(mappings *mappings, char *start, size_t length) {
  mappings->in_use -= length;
  for (kept_mapping *kept = mappings->kept; kept < mappings->kept + KEPT_MAPPINGS; kept++) {
    if (kept->start != start) continue;
    kept->is_idle = madvise(start, kept->length, MADV_FREE) == 0; // which fails for locked pages
    if (kept->is_idle) return;
    munmap(start, kept->length);
    *kept = (kept_mapping){0};
    return;
  }
  munmap(start, length);
  mappings->freed[mappings->freed_count++ % KEPT_MAPPINGS] = length;
}
