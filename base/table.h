// Content hashes, and a table from hashes to objects. A hash is wide enough to stand for what it was made from.
#ifndef KPL_BASE_TABLE_H
#define KPL_BASE_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct digest {
  uint64_t low, high;
} digest;

digest digest_of(const void *bytes, size_t count);
static inline digest digest_of_address(const void *address) { return digest_of(&address, sizeof address); }
static inline bool same_digest(digest a, digest b) { return a.low == b.low && a.high == b.high; }

typedef struct table_entry {
  digest key;
  void *value; // NULL in a free entry
} table_entry;

// Starts as all zeros.
typedef struct table {
  table_entry *entries;
  size_t count, capacity;
} table;

void *table_find(const table *table, digest key);
// The key must be new. False if memory ran out.
bool table_insert(table *table, digest key, void *value);
// Later entries may move back, to this place among others.
void table_remove(table *table, table_entry *entry);
// `free_value` may be NULL.
void table_free(table *table, void (*free_value)(void *));

#endif
