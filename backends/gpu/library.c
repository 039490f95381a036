// Opens the vendors' libraries at run time.
#include "backends/gpu/library.h"
#include "base/files.h"
#include "base/util.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static void *open_under(const library *library, const char *root) {
  static const char *const folders[] = {"lib64", "lib"};
  for (const char *const *file = library->files; *file; file++)
    for (int n = 0; n < COUNT_OF(folders); n++) {
      char path[PATH_MAX];
      snprintf(path, sizeof path, "%s/%s/%s", root, folders[n], *file);
      void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
      if (handle) return handle;
    }
  return NULL;
}

static void find_library(library *library) {
  void *handle = NULL;
  for (const char *const *file = library->files; *file && !handle; file++) {
    handle = dlopen(*file, RTLD_NOW | RTLD_LOCAL);
    const char *cause = handle ? NULL : dlerror();
    // A file that is there and will not load says more than one that is missing.
    if (cause && (!library->failure[0] || !strstr(cause, "No such file")))
      snprintf(library->failure, sizeof library->failure, "cannot load %s (%s)", library->title, cause);
  }
  for (const char *const *root = library->roots; root && *root && !handle; root++) {
    const char *folder = **root == '/' ? *root : getenv(*root);
    if (folder && *folder) handle = open_under(library, folder);
  }
  for (int n = 0; handle && library->symbols[n]; n++) {
    void *function = dlsym(handle, library->symbols[n]);
    memcpy((void **)library->functions + n, &function, sizeof function);
    if (function) continue;
    snprintf(library->failure, sizeof library->failure, "%s is too old: it lacks %s", library->title,
             library->symbols[n]);
    handle = NULL;
  }
  library->handle = handle;
}

status library_open(library *library, error *error) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&lock);
  if (!library->tried) find_library(library);
  library->tried = true;
  pthread_mutex_unlock(&lock);
  return library->handle ? OK : FAIL(error, UNAVAILABLE, "%s", library->failure);
}
