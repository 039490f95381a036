// The disk cache. An entry is a file named KEY-MAKER.kpl: KEY hashes the source, the options and the processor, and
// MAKER hashes the compiler. It holds a checksum and then the binary. Entries appear by rename, so no lock is needed.
#include "jit/cache.h"
#include "base/files.h"
#include "base/table.h"
#include "base/util.h"
#include "jit/front/snippet.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

// The entries that start with one hex digit are a shelf. Each shelf is bounded apart, so that storing an entry looks
// at a sixteenth of the others.
enum { SHELVES = 16, SHELF_BYTES = 32 << 20, SMALLEST_FILE = 4096 };
enum { KEY_DIGITS = 32, MAKER_DIGITS = 16, NAME_SIZE = KEY_DIGITS + 1 + MAKER_DIGITS + sizeof ".kpl" };
enum { HOUR = 3600 };

// ---- The folder ----

static bool locate(const char *folder, char path[PATH_MAX]) {
  const char *base = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
  if (folder && *folder) return snprintf(path, PATH_MAX, "%s", folder) < PATH_MAX;
  if (base && *base == '/') return path_join(path, base, "kpl");
  return home && *home && path_join(path, home, ".cache/kpl");
}

// Whoever can write an entry can run code as us.
static bool is_trusted(const struct stat *facts) {
  return (facts->st_uid == geteuid() || facts->st_uid == 0) && !(facts->st_mode & (S_IWGRP | S_IWOTH));
}

// Why the folder cannot be used, or NULL.
static const char *objection_to(const char *path) {
  struct stat facts;
  if (stat(path, &facts) != 0) return strerror(errno);
  if (!S_ISDIR(facts.st_mode)) return strerror(ENOTDIR);
  return is_trusted(&facts) ? NULL : "another user can write to it";
}

static bool is_entry(const char *name) {
  static const char hex[] = "0123456789abcdef";
  return strspn(name, hex) == KEY_DIGITS && name[KEY_DIGITS] == '-' &&
         strspn(name + KEY_DIGITS + 1, hex) == MAKER_DIGITS &&
         same_string(name + KEY_DIGITS + 1 + MAKER_DIGITS, ".kpl");
}

// The next entry whose name starts with `prefix`, or NULL.
static const char *next_entry(DIR *folder, const char *prefix) {
  for (const struct dirent *file; folder && (file = readdir(folder));)
    if (starts_with(file->d_name, prefix) && is_entry(file->d_name)) return file->d_name;
  return NULL;
}

// A process that is killed while it writes leaves its draft behind.
static void remove_stale_drafts(DIR *folder) {
  struct stat facts;
  rewinddir(folder);
  for (const struct dirent *file; (file = readdir(folder));)
    if (starts_with(file->d_name, ".kpl-") && same_string(strrchr(file->d_name, '.'), ".part") &&
        fstatat(dirfd(folder), file->d_name, &facts, 0) == 0 && facts.st_mtime < time(NULL) - HOUR)
      unlinkat(dirfd(folder), file->d_name, 0);
}

// ---- Reading ----

// It covers the name too, so that an entry cannot pass for another.
static digest checksum(const char *name, const char *binary, size_t length) {
  const digest parts[] = {digest_of(name, strlen(name)), digest_of(binary, length)};
  return digest_of(parts, sizeof parts);
}

static bool read_entry(const char *folder, const char *name, text *binary) {
  char path[PATH_MAX];
  const int file = path_join(path, folder, name) ? open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK) : -1;
  if (file < 0) return false;
  struct stat facts;
  digest sum;
  text contents = {0};
  const bool sound = fstat(file, &facts) == 0 && is_trusted(&facts) && facts.st_size <= SHELF_BYTES &&
                     read_all(file, &sum, sizeof sum) == sizeof sum &&
                     text_extend(&contents, facts.st_size - sizeof sum) &&
                     read_all(file, contents.data, contents.length) == (ssize_t)contents.length &&
                     same_digest(sum, checksum(name, contents.data, contents.length));
  if (sound) text_append(binary, contents.data, contents.length);
  if (sound && facts.st_mtime < time(NULL) - HOUR) futimens(file, NULL); // what is in use is the last to go
  text_free(&contents);
  close(file);
  return sound;
}

static bool read_any_makers_entry(const char *folder, const char *key, text *binary) {
  DIR *listing = opendir(folder);
  const char *name;
  while ((name = next_entry(listing, key)) && !read_entry(folder, name, binary)) {}
  if (listing) closedir(listing);
  return name != NULL;
}

// ---- Writing ----

typedef struct entry {
  time_t used;
  int64_t bytes;
  char name[NAME_SIZE];
} entry;

static int newest_first(const void *a, const void *b) {
  const time_t first = ((const entry *)a)->used, second = ((const entry *)b)->used;
  return (first < second) - (first > second);
}

// Removes the least recently used entries of a shelf, until `bytes` more would fit.
static void make_room(const char *folder, char shelf, int64_t bytes) {
  DIR *listing = opendir(folder);
  if (!listing) return;
  text list = {0};
  struct stat facts;
  for (const char *name; (name = next_entry(listing, (char[]){shelf, '\0'}));) {
    if (fstatat(dirfd(listing), name, &facts, AT_SYMLINK_NOFOLLOW) != 0) continue;
    entry found = {facts.st_mtime, clamp64(facts.st_size, SMALLEST_FILE, SHELF_BYTES), ""};
    memcpy(found.name, name, NAME_SIZE);
    text_append(&list, &found, sizeof found);
  }
  const entry *entries = (const entry *)list.data;
  const size_t count = list.length / sizeof *entries;
  if (count) qsort(list.data, count, sizeof *entries, newest_first);
  for (size_t n = 0; n < count; n++)
    if ((bytes += entries[n].bytes) > SHELF_BYTES) unlinkat(dirfd(listing), entries[n].name, 0);
  text_free(&list);
  remove_stale_drafts(listing);
  closedir(listing);
}

static void write_entry(const char *folder, const char *name, const text *binary) {
  const digest sum = checksum(name, binary->data, binary->length);
  char path[PATH_MAX];
  draft draft;
  if (binary->length > SHELF_BYTES - sizeof sum || !folder_make(folder, 0700) || objection_to(folder)) return;
  make_room(folder, name[0], (int64_t)(sizeof sum + binary->length));
  if (!path_join(path, folder, name)) return;
  unlink(path); // a draft would take on a bad entry's permissions
  if (!draft_open(&draft, path, 0644)) return;
  if (write_all(draft.descriptor, &sum, sizeof sum) && write_all(draft.descriptor, binary->data, binary->length))
    draft_publish(&draft, false);
  else
    draft_abandon(&draft);
}

// ---- The interface ----

// With no compiler, this fails and leaves the KEY alone in `name`.
static status name_entry(const target *target, math_mode math, const char *source, char name[NAME_SIZE], error *error) {
  const digest of_source = digest_of(source, strlen(source));
  text facts = {0};
  text_append(&facts, &of_source, sizeof of_source);
  text_printf(&facts, "%s\n", target->compiler->name);
  target->compiler->describe(target->machine, math, &facts);
  const digest key = digest_of(facts.data, facts.length);
  sprintf(name, "%016" PRIx64 "%016" PRIx64, key.high, key.low);

  text_printf(&facts, "\n%s\n", target->machine);
  status result = target->compiler->identify(target->machine, &facts, error);
  if (facts.failed) result = OUT_OF_MEMORY(error);
  if (result == OK) sprintf(name + KEY_DIGITS, "-%016" PRIx64 ".kpl", digest_of(facts.data, facts.length).low);
  text_free(&facts);
  return result;
}

status cache_compile(const char *folder, const target *target, math_mode math, const char *source, text *binary,
                     bool *cached, text *log, error *error) {
  char path[PATH_MAX], name[NAME_SIZE];
  *cached = false;
  const status named = name_entry(target, math, source, name, error);
  if (named == NO_MEMORY) return named;
  const bool wanted = locate(folder, path) && !strstr(source, UNSEEN_HEADER);
  if (wanted && !objection_to(path))
    *cached = named == OK ? read_entry(path, name, binary) : read_any_makers_entry(path, name, binary);
  if (*cached) return binary->failed ? OUT_OF_MEMORY(error) : OK;
  TRY(named);
  TRY(target->compiler->compile(target->machine, math, source, binary, log, error));
  if (wanted) write_entry(path, name, binary);
  return OK;
}

bool cache_lacks(const char *folder, const target *target, math_mode math, const char *source) {
  char path[PATH_MAX], name[NAME_SIZE], entry[PATH_MAX];
  error ignored;
  if (name_entry(target, math, source, name, &ignored) != OK) return false;
  return !locate(folder, path) || !path_join(entry, path, name) || access(entry, R_OK) != 0;
}

status cache_clear(const char *folder, error *error) {
  char path[PATH_MAX];
  if (!locate(folder, path)) return OK;
  DIR *listing = opendir(path);
  int cause = listing || errno == ENOENT ? 0 : errno;
  if (listing) {
    for (const char *name; (name = next_entry(listing, ""));)
      if (unlinkat(dirfd(listing), name, 0) != 0 && errno != ENOENT) cause = errno;
    remove_stale_drafts(listing);
    closedir(listing);
  }
  return cause ? FAIL(error, IO_FAILED, "cannot clear the cache in %s: %s", path, strerror(cause)) : OK;
}

void cache_describe(const char *folder, text *line) {
  char path[PATH_MAX];
  struct stat facts;
  if (!locate(folder, path)) return text_put(line, "not used: set KPL_CACHE_DIR, XDG_CACHE_HOME or HOME to a folder");
  if (access(path, F_OK) != 0 && errno == ENOENT) return text_printf(line, "%s (not made yet)", path);
  const char *objection = objection_to(path);
  if (objection) return text_printf(line, "%s (not used: %s)", path, objection);
  int64_t count = 0, bytes = 0;
  DIR *listing = opendir(path);
  for (const char *name; (name = next_entry(listing, "")); count++)
    if (fstatat(dirfd(listing), name, &facts, AT_SYMLINK_NOFOLLOW) == 0) bytes += facts.st_size;
  if (listing) closedir(listing);
  text_printf(line, "%s (%" PRId64 " kernel%s, %s of at most %s%s)", path, count, count == 1 ? "" : "s",
              phrase_of_bytes(bytes).text, phrase_of_bytes(SHELVES * SHELF_BYTES).text,
              access(path, W_OK) == 0 ? "" : ", read-only");
}
