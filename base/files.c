// Files and folders, over POSIX.
#include "base/files.h"
#include "base/util.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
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

bool folder_make_temporary(char path[PATH_MAX]) {
  const char *parents[] = {getenv("TMPDIR"), "/tmp", "/var/tmp", "/dev/shm"};
  for (int n = 0; n < COUNT_OF(parents); n++)
    if (parents[n] && *parents[n] && path_join(path, parents[n], "kpl-XXXXXX") && mkdtemp(path)) return true;
  return false;
}

void folder_remove(const char *path) {
  DIR *folder = opendir(path);
  if (!folder) return;
  for (struct dirent *entry; (entry = readdir(folder));) unlinkat(dirfd(folder), entry->d_name, 0);
  closedir(folder);
  rmdir(path);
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
  do {
    if (snprintf(draft->temporary, PATH_MAX, "%.*s.kpl-%x-%llx.part", folder_length, draft->path, (unsigned)getpid(),
                 (unsigned long long)monotonic_ns()) >= PATH_MAX)
      return refuse(ENAMETOOLONG);
    draft->descriptor = open(draft->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  } while (draft->descriptor < 0 && errno == EEXIST);
  if (draft->descriptor >= 0 && exists) fchmod(draft->descriptor, old.st_mode & 0777);
  return draft->descriptor >= 0;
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
