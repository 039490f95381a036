// An arena is a list of blocks. Small requests are cut from the end of the first, and a large one gets its own.
#include "base/arena.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_BYTES = 32 << 10, ALIGNMENT = _Alignof(max_align_t) };

typedef struct arena_block {
  struct arena_block *next;
  _Alignas(ALIGNMENT) char bytes[];
} arena_block;

static void *fail(arena *arena) {
  arena->failed = true;
  if (arena->on_failure) longjmp(*arena->on_failure, 1);
  return NULL;
}

static void *add_block(arena_block **link, size_t bytes) {
  arena_block *block = calloc(1, sizeof *block + bytes);
  if (!block) return NULL;
  block->next = *link;
  *link = block;
  return block->bytes;
}

void *arena_allocate(arena *arena, size_t bytes) {
  bytes = (bytes / ALIGNMENT + (bytes % ALIGNMENT != 0 || bytes == 0)) * ALIGNMENT;
  if (bytes > BLOCK_BYTES / 4) {
    void *own = add_block(arena->blocks ? &arena->blocks->next : &arena->blocks, bytes);
    return own ? own : fail(arena);
  }
  if (bytes > arena->room) {
    if (!add_block(&arena->blocks, BLOCK_BYTES)) return fail(arena);
    arena->room = BLOCK_BYTES;
  }
  arena->room -= bytes;
  return arena->blocks->bytes + arena->room;
}

const char *arena_copy(arena *arena, const char *bytes, size_t count) {
  char *copy = arena_allocate(arena, count + 1);
  return copy ? memcpy(copy, bytes, count) : "";
}

const char *arena_printf(arena *arena, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const size_t count = vsnprintf(NULL, 0, format, arguments);
  va_end(arguments);
  char *room = arena_allocate(arena, count + 1);
  if (!room) return "";
  va_start(arguments, format);
  vsnprintf(room, count + 1, format, arguments);
  va_end(arguments);
  return room;
}

void arena_free(arena *arena) {
  while (arena->blocks) {
    arena_block *next = arena->blocks->next;
    free(arena->blocks);
    arena->blocks = next;
  }
  *arena = (struct arena){0};
}

bool array_reserve(arena *arena, void **items, int *capacity, size_t item_bytes, int wanted) {
  if (wanted <= *capacity) return true;
  if (*capacity > INT_MAX / 2) return fail(arena);
  const int larger = wanted > 2 * *capacity ? wanted : 2 * *capacity;
  void *room = arena_allocate(arena, larger * item_bytes);
  if (!room) return false;
  if (*items) memcpy(room, *items, *capacity * item_bytes);
  *items = room;
  *capacity = larger;
  return true;
}

bool array_grow(arena *arena, void **items, int *capacity, size_t item_bytes) {
  return array_reserve(arena, items, capacity, item_bytes, *capacity ? *capacity + 1 : 4);
}
