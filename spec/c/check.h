// What the C tests share: checks that end the process, and a census of what it holds.
#ifndef KPL_SPEC_CHECK_H
#define KPL_SPEC_CHECK_H

#include <dirent.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition, ...)                                                \
  do {                                                                       \
    if (condition) break;                                                    \
    fprintf(stderr, "%s:%d: %s is false: ", __FILE__, __LINE__, #condition); \
    fprintf(stderr, __VA_ARGS__);                                            \
    fputc('\n', stderr);                                                     \
    exit(1);                                                                 \
  } while (0)

static inline long count_entries(const char *path) {
  DIR *folder = opendir(path);
  CHECK(folder, "%s", path);
  long count = 0;
  while (readdir(folder)) count++;
  closedir(folder);
  return count;
}

typedef struct census {
  long threads, files, mappings, heap_bytes;
} census;

// AddressSanitizer has a heap of its own, and finds leaks by itself.
static inline census take_census(void) {
  census now = {count_entries("/proc/self/task"), count_entries("/proc/self/fd"), 0, 0};
#ifndef __SANITIZE_ADDRESS__
  FILE *maps = fopen("/proc/self/maps", "r");
  CHECK(maps, "there is no /proc");
  for (int c; (c = getc(maps)) != EOF;) now.mappings += c == '\n';
  fclose(maps);
  now.heap_bytes = (long)mallinfo2().uordblks;
#endif
  return now;
}

// Runs `cycle` 200 times after a warm-up. The heap may drift by less than half its smallest block a cycle.
static inline void check_cycles_are_flat(void (*cycle)(void)) {
  enum { WARM_UP = 20, CYCLES = 200, SMALLEST_BLOCK = 32 };
  for (int n = 0; n < WARM_UP; n++) cycle();
  const census before = take_census();
  for (int n = 0; n < CYCLES; n++) cycle();
  const census after = take_census();
  CHECK(after.threads == before.threads, "%ld more threads", after.threads - before.threads);
  CHECK(after.files == before.files, "%ld more open files", after.files - before.files);
  CHECK(after.mappings - before.mappings < 8, "%ld more mappings", after.mappings - before.mappings);
  CHECK(after.heap_bytes - before.heap_bytes < (long)CYCLES * SMALLEST_BLOCK / 2, "%ld more bytes",
        after.heap_bytes - before.heap_bytes);
}

#endif
