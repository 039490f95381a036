// A small coverage-guided fuzzer, which needs nothing but the project's compiler. A seed and a count fix its inputs.
//
//   kpl-fuzz TARGET SEED COUNT     so many inputs; or, with a count such as 600s, for so many seconds
#include "spec/fuzz/fuzz.h"
#include "base/files.h"
#include "base/util.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_LENGTH = 2048, MAX_KEPT = 4096, EDGES = 1 << 16, INPUTS_PER_ENGINE = 64, SECONDS_PER_INPUT = 60 };

typedef struct input {
  size_t length;
  bool accepted;
  char bytes[MAX_LENGTH];
} input;

static input kept[MAX_KEPT], current;
static int kept_count;

// ---- Coverage ----

static uint8_t hits[EDGES], seen[EDGES];

// The compiler calls this at each basic block of the parsers.
void __sanitizer_cov_trace_pc(void) {
  static uintptr_t previous;
  const uintptr_t here = (uintptr_t)__builtin_return_address(0) - (uintptr_t)hits; // the same wherever we are loaded
  uint8_t *count = &hits[(here * 31 ^ previous) % EDGES];
  *count += *count < UINT8_MAX;
  previous = here;
}

// Whether the latest input took an edge for the first time, or about twice as often as any input before.
static bool is_novel(void) {
  bool novel = false;
  for (uint8_t *at = hits; at < hits + EDGES; at += 64) {
    if (memcmp(at, (const uint8_t[64]){0}, 64) == 0) continue;
    for (int n = 0; n < 64; n++) {
      const uint8_t bucket = at[n] ? power_of_two_below(at[n]) : 0;
      novel |= (bucket & ~seen[at - hits + n]) != 0;
      seen[at - hits + n] |= bucket;
    }
    memset(at, 0, 64);
  }
  return novel;
}

// ---- Mutation ----

static uint64_t state;

static size_t below(size_t bound) {
  state = state * UINT64_C(6364136223846793005) + 1442695040888963407;
  return bound ? (state >> 33) % bound : 0;
}

// Mostly one that was accepted, since few changes mend an input that is broken.
static const input *pick_parent(void) {
  const input *parent = &kept[below(kept_count)];
  while (!parent->accepted && below(32)) parent = &kept[below(kept_count)];
  return parent;
}

static void insert(size_t at, const char *bytes, size_t count) {
  if (current.length + count > MAX_LENGTH) return;
  memmove(current.bytes + at + count, current.bytes + at, current.length - at);
  memcpy(current.bytes + at, bytes, count);
  current.length += count;
}

// The first place from `at` that follows a `mark`; or the end.
static size_t after_mark(const input *input, size_t at, char mark) {
  const char *found = memchr(input->bytes + at, mark, input->length - at);
  return found ? (size_t)(found + 1 - input->bytes) : input->length;
}

// Inserts or replaces a whole word or statement, which a grammar is likelier to take than a change to a few bytes.
static void mutate_between_marks(const char *word) {
  const char mark = below(3) ? ' ' : ';';
  const input *other = &kept[below(kept_count)];
  const size_t at = after_mark(&current, below(current.length), mark);
  const size_t end = below(2) ? after_mark(&current, at, mark) : at;
  const size_t from = after_mark(other, below(other->length), mark);
  memmove(current.bytes + at, current.bytes + end, current.length - end);
  current.length -= end - at;
  if (mark == ' ' && below(3))
    insert(at, word, strlen(word));
  else
    insert(at, other->bytes + from, after_mark(other, from, mark) - from);
}

static void mutate(const fuzz_target *target, size_t word_count) {
  const size_t at = below(current.length + 1), dropped = below(1 + min64((int64_t)(current.length - at), 12));
  const input *other = &kept[below(kept_count)];
  const size_t from = below(other->length), taken = below(other->length - from + 1);
  const char *word = target->words[below(word_count)];
  if (below(2)) return mutate_between_marks(word);
  if (below(4) == 0) {
    for (size_t n = at; n < current.length; n++)
      if (is_digit(current.bytes[n])) return (void)(current.bytes[n] = (char)('0' + below(10)));
  }
  if (below(2)) {
    memmove(current.bytes + at, current.bytes + at + dropped, current.length - at - dropped);
    current.length -= dropped;
  }
  switch (below(8)) {
  case 0: insert(at, (char[]){(char)below(256)}, 1); break;
  case 1: insert(at, (char[]){(char)('0' + below(10))}, 1); break;
  case 2: insert(at, other->bytes + from, taken); break;
  case 3:
    for (size_t times = below(70); times > 0; times--) insert(at, word, strlen(word));
    break;
  case 4: current.length = below(4) ? current.length : at; break;
  default: insert(at, word, strlen(word));
  }
}

// ---- Running ----

// A failed check, a sanitizer's report and a hang all end here.
static void show_input(int signal_number) {
  static const char title[] = "kpl-fuzz: the input was:\n";
  const bool shown =
      write(STDERR_FILENO, title, sizeof title - 1) > 0 && write(STDERR_FILENO, current.bytes, current.length) >= 0;
  _exit(shown ? 128 + signal_number : 1);
}

__attribute__((visibility("default"))) const char *__asan_default_options(void) { return "abort_on_error=1"; }
__attribute__((visibility("default"))) const char *__ubsan_default_options(void) { return "abort_on_error=1"; }

void fuzz_fail(const char *claim, int line) {
  fprintf(stderr, "kpl-fuzz: the check at line %d failed: %s\n", line, claim);
  abort();
}

// From a block of its exact size, so that AddressSanitizer sees a read past the end.
static bool run(const fuzz_target *target, kpl_engine *engine) {
  CHECK(current.length <= MAX_LENGTH);
  char *bytes = calloc(current.length + 1, 1);
  CHECK(bytes);
  alarm(SECONDS_PER_INPUT);
  const bool accepted = target->run(engine, memcpy(bytes, current.bytes, current.length), current.length);
  free(bytes);
  return accepted;
}

static void fuzz(const fuzz_target *target, int64_t limit, bool in_seconds) {
  size_t word_count = 0;
  while (target->words[word_count]) word_count++;
  const char *const *seed = target->seeds;
  const int64_t start = monotonic_ns();
  long long count = 0, accepted = 0;
  kpl_engine *engine = NULL;
  for (; (in_seconds ? (monotonic_ns() - start) / 1000000000 : count) < limit; count++) {
    if (count % INPUTS_PER_ENGINE == 0) {
      if (engine) kpl_engine_destroy(engine);
      CHECK(kpl_engine_create(NULL, &engine) == KPL_OK && kpl_configure(engine, "space", "serial") == KPL_OK);
    }
    if (*seed) {
      current.length = 0;
      insert(0, *seed, strlen(*seed));
    } else {
      current = *pick_parent();
      for (size_t changes = 1 + below(1 + below(4)); changes > 0; changes--) mutate(target, word_count);
    }
    accepted += current.accepted = run(target, engine);
    CHECK(current.accepted || !*seed);
    if ((is_novel() || *seed) && kept_count < MAX_KEPT) kept[kept_count++] = current;
    seed += *seed != NULL;
  }
  if (engine) kpl_engine_destroy(engine);
  printf("%s: %lld inputs, %lld accepted, %d kept\n", target->name, count, accepted, kept_count);
}

int main(int count, char **words) {
  const fuzz_target *target = fuzz_targets;
  while (count == 4 && target->name && !same_string(target->name, words[1])) target++;
  if (count != 4 || !target->name) {
    fputs("usage: kpl-fuzz npy|struct|pool|log|front SEED COUNT[s]\n", stderr);
    return 2;
  }
  temporary_folder folder;
  char *unit;
  state = strtoull(words[2], NULL, 10);
  const int64_t limit = strtoll(words[3], &unit, 10);
  setenv("TMPDIR", "/dev/shm", 1); // on a disk, the files would take nearly all the time
  CHECK(folder_make_temporary(&folder) && chdir(folder.path) == 0);
  signal(SIGABRT, show_input);
  signal(SIGALRM, show_input);
  fuzz(target, limit, *unit == 's');
  folder_remove(&folder);
  return 0;
}
