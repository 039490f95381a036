// XXH3 digests, and an open-addressed table.
#include "base/table.h"

#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

digest digest_of(const void *bytes, size_t count) {
  const XXH128_hash_t hash = XXH3_128bits(bytes, count);
  return (digest){hash.low64, hash.high64};
}

static table_entry *entry_for(const table *table, digest key) {
  for (size_t at = key.low;; at++) {
    table_entry *entry = &table->entries[at & (table->capacity - 1)];
    if (!entry->value || same_digest(entry->key, key)) return entry;
  }
}

void *table_find(const table *table, digest key) { return table->capacity ? entry_for(table, key)->value : NULL; }

bool table_insert(table *table, digest key, void *value) {
  if (2 * table->count >= table->capacity) {
    struct table larger = {.count = table->count, .capacity = table->capacity ? 2 * table->capacity : 32};
    larger.entries = calloc(larger.capacity, sizeof *larger.entries);
    if (!larger.entries) return false;
    for (size_t n = 0; n < table->capacity; n++)
      if (table->entries[n].value) *entry_for(&larger, table->entries[n].key) = table->entries[n];
    free(table->entries);
    *table = larger;
  }
  *entry_for(table, key) = (table_entry){key, value};
  table->count++;
  return true;
}

void table_remove(table *table, table_entry *entry) {
  const size_t mask = table->capacity - 1;
  entry->value = NULL;
  table->count--;
  // The entries that follow may have been placed past it.
  for (size_t at = (entry - table->entries + 1) & mask; table->entries[at].value; at = (at + 1) & mask) {
    const table_entry moving = table->entries[at];
    table->entries[at].value = NULL;
    *entry_for(table, moving.key) = moving;
  }
}

void table_free(table *table, void (*free_value)(void *)) {
  for (size_t n = 0; n < table->capacity; n++)
    if (table->entries[n].value && free_value) free_value(table->entries[n].value);
  free(table->entries);
  *table = (struct table){0};
}
