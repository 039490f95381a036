// Fails each of the engine's allocations in turn, in one of the programs of work.c. The linker sends the engine's calls
// of malloc and its kin here.
//
//   kpl-faults NAME
#include "check.h"
#include "work.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

static atomic_long asked, mapped_bytes;
static long first_failure = -1, last_failure = -1;

static bool refuses(void) {
  const long position = asked++;
  if (position < first_failure || position > last_failure) return false;
  errno = ENOMEM;
  return true;
}

// The engine's live blocks. It also frees some that the C library made, which are not here.
static _Atomic(void *) blocks[1 << 14];
static atomic_long block_count;

static void replace_block(void *old, void *new) {
  for (size_t n = 0; n < sizeof blocks / sizeof *blocks; n++) {
    void *expected = old;
    if (blocks[n] != old || !atomic_compare_exchange_strong(&blocks[n], &expected, new)) continue;
    block_count += (new != NULL) - (old != NULL);
    return;
  }
}

static void *note(void *block) {
  if (block) replace_block(NULL, block);
  return block;
}

#define WRAP(name, parameters, arguments) \
  void *__real_##name parameters;         \
  void *__wrap_##name parameters { return refuses() ? NULL : note(__real_##name arguments); }
WRAP(malloc, (size_t size), (size))
WRAP(calloc, (size_t count, size_t size), (count, size))
WRAP(aligned_alloc, (size_t alignment, size_t size), (alignment, size))
WRAP(strdup, (const char *string), (string))
WRAP(strndup, (const char *string, size_t length), (string, length))

void *__real_realloc(void *block, size_t size);
void *__wrap_realloc(void *block, size_t size) {
  if (refuses()) return NULL;
  if (block) replace_block(block, NULL);
  return note(__real_realloc(block, size));
}

void __real_free(void *block);
void __wrap_free(void *block) {
  if (block) replace_block(block, NULL);
  __real_free(block);
}

static long whole_pages(size_t length) { return (long)((length + 4095) / 4096 * 4096); }

void *__real_mmap(void *address, size_t length, int protection, int flags, int descriptor, off_t offset);
void *__wrap_mmap(void *address, size_t length, int protection, int flags, int descriptor, off_t offset) {
  void *start = refuses() ? MAP_FAILED : __real_mmap(address, length, protection, flags, descriptor, offset);
  if (start != MAP_FAILED) mapped_bytes += whole_pages(length);
  return start;
}

int __real_munmap(void *start, size_t length);
int __wrap_munmap(void *start, size_t length) {
  mapped_bytes -= whole_pages(length);
  return __real_munmap(start, length);
}

// Fails the allocations from `first` to `last`. Returns whether the program came that far.
static bool attempt(const work *work, long first, long last, long *refusals) {
  asked = 0;
  first_failure = first;
  last_failure = last;
  kpl_engine *engine = NULL;
  kpl_status status = kpl_engine_create(NULL, &engine);
  const bool created = status == KPL_OK;
  if (created) status = work->run(engine);
  CHECK(status == KPL_OK || (status == KPL_ERROR_MEMORY && (!engine || strstr(kpl_error(engine), "memory"))),
        "allocation %ld gives status %d: %s", first, status, engine ? kpl_error(engine) : "");
  *refusals += status != KPL_OK;
  if (created && status != KPL_OK && first == last)
    CHECK(work->run(engine) == KPL_OK, "after allocation %ld failed: %s", first, kpl_error(engine));
  if (engine) kpl_engine_destroy(engine);
  return asked > first;
}

int main(int argc, char **argv) {
  const work *work = works;
  while (work->name && argc == 2 && strcmp(work->name, argv[1]) != 0) work++;
  CHECK(work->name && argc == 2, "name one of the programs in work.c");

  long refusals = 0, position = 0;
  attempt(work, -1, -1, &refusals); // fills the cache, and the stacks that threads keep for teams
  CHECK(refusals == 0, "the program fails by itself");
  const long kept_bytes = mapped_bytes, files = take_census().files;
  for (bool reached = true; reached; position++) {
    reached = attempt(work, position, position, &refusals);
    attempt(work, position, INT32_MAX, &refusals);
    CHECK(block_count == 0, "%ld blocks leak if allocation %ld fails", (long)block_count, position);
    CHECK(mapped_bytes <= kept_bytes, "a mapping leaks if allocation %ld fails", position);
    CHECK(count_entries("/proc/self/fd") == files, "a file stays open if allocation %ld fails", position);
  }
  printf("%ld allocations, %ld refusals\n", position - 1, refusals);
}
