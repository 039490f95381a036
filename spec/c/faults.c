// Fails each of the engine's allocations in turn, in one of the programs of work.c. The linker sends the engine's calls
// of malloc and its kin here.
//
//   kpl-faults NAME [once]     without `once`, it runs again after each failure, which must then succeed
#include "check.h"
#include "work.h"

#include <errno.h>
#include <pthread.h>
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

// ROCm leaks when it finds no device.
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void) { return "leak:libamdhip64"; }

static work *chosen;
static long refusals;
static bool retries;

static void *run_program(void *unused) {
  kpl_engine *engine = NULL;
  kpl_status status = kpl_engine_create(NULL, &engine);
  const bool created = status == KPL_OK;
  if (created) status = chosen(engine);
  CHECK(status == KPL_OK || (status == KPL_ERROR_MEMORY && strstr(kpl_error(engine), "memory")),
        "allocation %ld gives status %d: %s", first_failure, status, kpl_error(engine));
  refusals += status != KPL_OK;
  if (retries && created && status != KPL_OK && first_failure == last_failure)
    CHECK(chosen(engine) == KPL_OK, "after allocation %ld failed: %s", first_failure, kpl_error(engine));
  kpl_engine_destroy(engine);
  return unused;
}

// Fails the allocations from `first` to `last`, and returns whether the program came that far. It runs on a new thread,
// since a thread keeps the stacks of its teams until it ends.
static bool attempt(long first, long last) {
  asked = 0;
  first_failure = first;
  last_failure = last;
  pthread_t thread;
  CHECK(!pthread_create(&thread, NULL, run_program, NULL) && !pthread_join(thread, NULL), "no thread");
  CHECK(block_count == 0, "%ld blocks leak if allocation %ld fails", (long)block_count, first);
  CHECK(mapped_bytes == 0, "a mapping leaks if allocation %ld fails", first);
  return asked > first;
}

int main(int argc, char **argv) {
  chosen = argc > 1 ? work_named(argv[1]) : NULL;
  CHECK(chosen, "name one of the programs in work.c");
  retries = argc == 2;
  attempt(-1, -1); // fills the cache
  CHECK(refusals == 0, "the program fails by itself");
  const long files = take_census().files;
  long position = 0;
  for (; attempt(position, position); position++) {
    attempt(position, INT32_MAX);
    CHECK(count_entries("/proc/self/fd") == files, "a file stays open if allocation %ld fails", position);
  }
  printf("%ld allocations, %ld refusals\n", position, refusals);
}
