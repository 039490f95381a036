// Files and folders, over POSIX.
#include "base/files.h"
#include "base/table.h"
#include "base/util.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool refuse(int cause) {
  errno = cause;
  return false;
}

// Closes a descriptor, and keeps the first failure's errno.
static bool close_after(int descriptor, bool succeeded) {
  const int cause = errno;
  const bool closed = close(descriptor) == 0;
  return succeeded ? closed : refuse(cause);
}

ssize_t read_all(int descriptor, void *bytes, size_t count) {
  size_t done = 0;
  while (done < count) {
    const ssize_t got = read(descriptor, (char *)bytes + done, count - done);
    if (got == 0) break;
    if (got < 0 && errno != EINTR) return -1;
    if (got > 0) done += got;
  }
  return (ssize_t)done;
}

bool write_all(int descriptor, const void *bytes, size_t count) {
  for (size_t done = 0; done < count;) {
    const ssize_t put = write(descriptor, (const char *)bytes + done, count - done);
    if (put < 0 && errno != EINTR) return false;
    if (put > 0) done += put;
  }
  return true;
}

static bool read_regular(int descriptor, size_t limit, text *contents) {
  struct stat facts;
  if (fstat(descriptor, &facts) != 0) return false;
  if (!S_ISREG(facts.st_mode)) return refuse(S_ISDIR(facts.st_mode) ? EISDIR : EINVAL);
  if ((size_t)facts.st_size > limit) return refuse(EFBIG);
  const size_t start = contents->length;
  char *room = text_extend(contents, facts.st_size);
  if (!room) return refuse(ENOMEM);
  const ssize_t got = read_all(descriptor, room, facts.st_size);
  text_truncate(contents, start + max64(got, 0));
  return got >= 0;
}

bool file_read(const char *path, size_t limit, text *contents) {
  const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  return descriptor >= 0 && close_after(descriptor, read_regular(descriptor, limit, contents));
}

bool file_write(const char *path, const void *bytes, size_t count) {
  const int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  return descriptor >= 0 && close_after(descriptor, write_all(descriptor, bytes, count));
}

bool path_join(char path[PATH_MAX], const char *folder, const char *name) {
  return snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX || refuse(ENAMETOOLONG);
}

bool folder_make(const char *path, mode_t mode) {
  char partial[PATH_MAX];
  if (!path_join(partial, path, "")) return false;
  for (char *slash = strchr(partial + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    if (mkdir(partial, mode) != 0 && errno != EEXIST && access(partial, F_OK) != 0) return false;
    *slash = '/';
  }
  return true;
}

// Drafts and temporary folders are named after their process, and are open for as long as they exist. So a signal
// handler can find them all among the descriptors, with no list that threads would have to lock.
#define DRAFT_PREFIX ".kpl-%x-"
#define FOLDER_PREFIX "kpl-%x-"

bool folder_make_temporary(temporary_folder *folder) {
  const char *parents[] = {getenv("TMPDIR"), "/tmp", "/var/tmp", "/dev/shm"};
  char name[32];
  snprintf(name, sizeof name, FOLDER_PREFIX "XXXXXX", (unsigned)getpid());
  for (int n = 0; n < COUNT_OF(parents); n++) {
    if (!parents[n] || !*parents[n] || !path_join(folder->path, parents[n], name) || !mkdtemp(folder->path)) continue;
    folder->descriptor = open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder->descriptor >= 0) return true;
    rmdir(folder->path);
  }
  return false;
}

// Calls `visit` for each name in an open folder. Unlike readdir, it allocates nothing.
static void each_name(int folder, void (*visit)(int folder, const char *name)) {
  _Alignas(struct dirent64) char entries[2048];
  for (;;) {
    const long filled = syscall(SYS_getdents64, folder, entries, sizeof entries);
    if (filled <= 0) return;
    for (long at = 0; at < filled;) {
      const struct dirent64 *entry = (const struct dirent64 *)(entries + at);
      visit(folder, entry->d_name);
      at += entry->d_reclen;
    }
  }
}

static void remove_file(int folder, const char *name) { unlinkat(folder, name, 0); }

static void remove_with_files(const char *path) {
  const int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder >= 0) {
    each_name(folder, remove_file);
    close(folder);
  }
  rmdir(path);
}

void folder_remove(const temporary_folder *folder) {
  each_name(folder->descriptor, remove_file);
  rmdir(folder->path);
  close(folder->descriptor);
}

static void remove_if_unfinished(int descriptors, const char *number) {
  char path[PATH_MAX] = "", draft_prefix[32], folder_prefix[32];
  if (readlinkat(descriptors, number, path, sizeof path - 1) <= 0 || path[0] != '/') return;
  snprintf(draft_prefix, sizeof draft_prefix, DRAFT_PREFIX, (unsigned)getpid());
  snprintf(folder_prefix, sizeof folder_prefix, FOLDER_PREFIX, (unsigned)getpid());
  const char *name = strrchr(path, '/') + 1;
  if (starts_with(name, draft_prefix)) unlink(path);
  if (starts_with(name, folder_prefix) && strlen(name) == strlen(folder_prefix) + strlen("XXXXXX"))
    remove_with_files(path);
}

void remove_unfinished_files(void) {
  const int descriptors = open("/proc/self/fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptors < 0) return;
  each_name(descriptors, remove_if_unfinished);
  close(descriptors);
}

// How the name of every draft of a path ends.
static const char *draft_ending(const char *path, char ending[static 32]) {
  const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
  snprintf(ending, 32, "-%llx.part", (unsigned long long)digest_of(name, strlen(name)).high);
  return ending;
}

bool draft_open(draft *draft, const char *path, mode_t mode) {
  struct stat old;
  const bool exists = stat(path, &old) == 0;
  draft->temporary[0] = '\0';
  if (exists && !S_ISREG(old.st_mode)) {
    draft->descriptor = open(path, O_WRONLY | O_CLOEXEC);
    return draft->descriptor >= 0;
  }
  if (exists && access(path, W_OK) != 0) return false;

  // Through a symbolic link, replace the file and keep the link.
  if (!(exists && realpath(path, draft->path)) && snprintf(draft->path, PATH_MAX, "%s", path) >= PATH_MAX)
    return refuse(ENAMETOOLONG);
  const char *slash = strrchr(draft->path, '/');
  const int folder_length = slash ? (int)(slash + 1 - draft->path) : 0;
  char ending[32];
  do {
    if (snprintf(draft->temporary, PATH_MAX, "%.*s" DRAFT_PREFIX "%llx%s", folder_length, draft->path,
                 (unsigned)getpid(), (unsigned long long)monotonic_ns(), draft_ending(draft->path, ending)) >= PATH_MAX)
      return refuse(ENAMETOOLONG);
    draft->descriptor = open(draft->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  } while (draft->descriptor < 0 && errno == EEXIST);
  if (draft->descriptor >= 0 && exists) fchmod(draft->descriptor, old.st_mode & 0777);
  return draft->descriptor >= 0;
}

// Their process may have been on another host, so only their age can tell. The new draft has the file server's time.
void remove_dead_drafts(const draft *draft) {
  enum { DEAD_SECONDS = 60, MAX_FOLDER_BYTES = 256 << 10 }; // to list a larger folder would slow every save
  if (!draft->temporary[0]) return;
  char path[PATH_MAX], ending[32];
  const char *slash = strrchr(draft->path, '/');
  snprintf(path, sizeof path, "%.*s.", slash ? (int)(slash + 1 - draft->path) : 0, draft->path);
  draft_ending(draft->path, ending);
  DIR *folder = opendir(path);
  if (!folder) return;
  struct stat ours, facts;
  if (fstat(draft->descriptor, &ours) == 0 && fstat(dirfd(folder), &facts) == 0 && facts.st_size <= MAX_FOLDER_BYTES)
    for (const struct dirent *file; (file = readdir(folder));)
      if (starts_with(file->d_name, ".kpl-") && strstr(file->d_name, ending) &&
          fstatat(dirfd(folder), file->d_name, &facts, 0) == 0 && facts.st_mtime < ours.st_mtime - DEAD_SECONDS)
        unlinkat(dirfd(folder), file->d_name, 0);
  closedir(folder);
}

static void remove_temporary(const draft *draft) {
  const int cause = errno;
  if (draft->temporary[0]) unlink(draft->temporary);
  errno = cause;
}

bool draft_publish(draft *draft, bool durable) {
  if (!draft->temporary[0]) return close(draft->descriptor) == 0;
  const bool written = close_after(draft->descriptor, !durable || fsync(draft->descriptor) == 0 || errno == EINVAL);
  if (written && rename(draft->temporary, draft->path) == 0) return true;
  remove_temporary(draft);
  return false;
}

void draft_abandon(draft *draft) {
  close_after(draft->descriptor, false);
  remove_temporary(draft);
}
