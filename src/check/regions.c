// Shadows go by address, so views that overlap share theirs. Memory that the kernel cannot write needs no cells.
#include "src/check/regions.h"
#include "src/check/unwritten.h"

#include <stdlib.h>

_Static_assert(sizeof(kpl_shadow) == 14, "with a bit for each byte, a complex number's shadow takes 16 bytes");

// The sizes of a type's numbers, or-ed together. A struct may hold a complex number at any multiple of one part.
static size_t grains_of(const kpl_type *type, bool is_field) {
  if (type->kind == KPL_ARRAY) return grains_of(type->element, true);
  if (type->kind != KPL_STRUCT) return is_field ? type->alignment : type->size;
  size_t grains = 0;
  for (int n = 0; n < type->count; n++) grains |= grains_of(type->fields[n].type, true);
  return grains;
}

static region region_of(const watcher *watcher, const subject *subject) {
  region made = {.low = subject->low,
                 .bytes = subject->high - subject->low,
                 .is_scratch = subject->role == SCRATCH_ROLE,
                 .may_write = subject->may_write,
                 .shift = __builtin_ctzll(grains_of(subject->facts.type, false))};
  if (subject->allocation && watcher->launch.traits.checked & CHECK_INIT) {
    made.written = subject->allocation->written;
    made.first_byte = (uintptr_t)subject->allocation->data;
  }
  return made;
}

static int by_address(const void *a, const void *b) {
  const uintptr_t first = ((const region *)a)->low, second = ((const region *)b)->low;
  return (first > second) - (first < second);
}

static void absorb(region *whole, const region *part) {
  const uintptr_t offset = part->low - whole->low;
  whole->bytes = max64((int64_t)whole->bytes, (int64_t)(offset + part->bytes));
  whole->may_write |= part->may_write;
  whole->shift = __builtin_ctzll(offset | 1u << whole->shift | 1u << part->shift);
}

// Returns how many there are.
static int64_t find_regions(const watcher *watcher, region *regions) {
  int64_t count = 0, merged = 0;
  EACH_SUBJECT(subject, &watcher->subjects) {
    if (!subject->is_result && subject->low < subject->high) regions[count++] = region_of(watcher, subject);
  }
  qsort(regions, count, sizeof *regions, by_address);
  for (int64_t n = 0; n < count; n++) {
    if (merged && regions[n].low - regions[merged - 1].low < regions[merged - 1].bytes)
      absorb(&regions[merged - 1], &regions[n]);
    else
      regions[merged++] = regions[n];
  }
  return merged;
}

static size_t cell_count(const watcher *watcher, const region *region) {
  return region->may_write && watcher->launch.traits.checked & CHECK_RACES ? region->bytes >> region->shift : 0;
}

static size_t scratch_bit_bytes(const watcher *watcher, const region *region) {
  const bool is_followed = watcher->launch.traits.checked & CHECK_INIT && !watcher->launch.has_unseen_accesses;
  return region->is_scratch && is_followed ? divide_up((int64_t)region->bytes, 8) : 0;
}

static status reserve_shadow(kpl_engine *engine, watcher *watcher, size_t bytes) {
  if (bytes <= watcher->shadow_bytes && watcher->clock < MOST_WATCHED_ITEMS) return OK;
  free(watcher->shadow);
  watcher->shadow_bytes = watcher->clock = 0;
  TRY(allocate_shadow(engine, bytes, "to check this launch for races", (void **)&watcher->shadow));
  watcher->shadow_bytes = bytes;
  return OK;
}

status lay_out_regions(kpl_engine *engine, watcher *watcher) {
  free(watcher->regions);
  watcher->region_count = 0;
  region *regions = watcher->regions = malloc((count_subjects(&watcher->subjects) + 1) * sizeof *regions);
  if (!regions) return NO_MEMORY_IN(engine);
  region *const end = regions + find_regions(watcher, regions);
  size_t cells = 0, bit_bytes = 0;
  for (const region *region = regions; region < end; region++) {
    cells += cell_count(watcher, region);
    bit_bytes += scratch_bit_bytes(watcher, region);
  }
  TRY(reserve_shadow(engine, watcher, cells * sizeof(kpl_shadow)));
  text_free(&watcher->scratch_bits);
  uint8_t *next_bits = (uint8_t *)text_extend(&watcher->scratch_bits, bit_bytes);
  if (!next_bits) return NO_MEMORY_IN(engine);
  kpl_shadow *next_cell = (kpl_shadow *)watcher->shadow;
  for (region *region = regions; region < end; region++) {
    if (cell_count(watcher, region)) {
      region->cells = next_cell;
      next_cell += cell_count(watcher, region);
    }
    if (scratch_bit_bytes(watcher, region)) {
      region->written = next_bits;
      region->first_byte = region->low;
      next_bits += scratch_bit_bytes(watcher, region);
    }
    if (region->cells || region->written) regions[watcher->region_count++] = *region;
  }
  return OK;
}
