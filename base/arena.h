// An arena hands out memory that is all given back at once, and an ARRAY is a typed list that grows inside one.
//
// As with `text`, running out of memory sets `failed`, which the owner checks once at the end. Code that could not go
// on without its memory, such as a parser, sets `on_failure` instead.
#ifndef KPL_BASE_ARENA_H
#define KPL_BASE_ARENA_H

#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>

// Starts as all zeros.
typedef struct arena {
  struct arena_block *blocks;
  size_t room; // the bytes left in the first block
  bool failed;
  jmp_buf *on_failure; // if set, a failure jumps there with the value 1
} arena;

// Zeroed and aligned for any type; or NULL.
void *arena_allocate(arena *arena, size_t bytes) __attribute__((malloc));
// These two give "" after a failure.
const char *arena_copy(arena *arena, const char *bytes, size_t count);
const char *arena_printf(arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));
void arena_free(arena *arena);

// NOLINTBEGIN(bugprone-macro-parentheses): these macros take types, and names to declare
#define NEW(arena, T) ((T *)arena_allocate(arena, sizeof(T)))

// Starts as all zeros. Growing moves the items.
#define ARRAY(T)         \
  struct {               \
    T *items;            \
    int count, capacity; \
  }

// Appends a value, unless memory has run out.
#define PUSH(arena, array, ...)                                                                    \
  do {                                                                                             \
    if ((array)->count < (array)->capacity ||                                                      \
        array_grow(arena, (void **)&(array)->items, &(array)->capacity, sizeof *(array)->items)) { \
      (array)->items[(array)->count] = (__VA_ARGS__);                                              \
      (array)->count++;                                                                            \
    }                                                                                              \
  } while (0)

// Makes room for `more` items, which saves the copies of growing to that in steps.
#define RESERVE(arena, array, more) \
  array_reserve(arena, (void **)&(array)->items, &(array)->capacity, sizeof *(array)->items, (array)->count + (more))

// A loop in which `item` points to each item in turn.
#define FOR_EACH(item, array) \
  for (__typeof__((array).items + 0) item = (array).items; item && item < (array).items + (array).count; item++)
// NOLINTEND(bugprone-macro-parentheses)

bool array_reserve(arena *arena, void **items, int *capacity, size_t item_bytes, int wanted);
bool array_grow(arena *arena, void **items, int *capacity, size_t item_bytes);

#endif
