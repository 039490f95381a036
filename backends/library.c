// Opens other people's libraries at run time.
//
// A machine often has several releases, and the loader goes by name, so asking it for each name in turn would take the
// system's newest over the one that the user chose. So we go by place, and take the newest name only within a place:
// what the process has loaded; each folder of LD_LIBRARY_PATH; the toolkit that a variable names; the loader's other
// folders; and the toolkit's usual folder.
#include "backends/library.h"
#include "base/files.h"
#include "base/util.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

// `folder` ends with a slash; or is empty, to let the loader search.
static void *open_in(library *library, const char *folder, int flags) {
  for (const char *const *file = library->files; *file; file++) {
    char path[PATH_MAX + NAME_MAX];
    snprintf(path, sizeof path, "%s%s", folder, *file);
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL | flags);
    if (handle) return handle;
    const char *cause = dlerror();
    // A file that is there and will not load says more than one that is missing.
    if (cause && (!library->failure[0] || !strstr(cause, "No such file")))
      snprintf(library->failure, sizeof library->failure, "cannot load %s (%s)", library->title, cause);
  }
  return NULL;
}

static void *open_on_path(library *library) {
  const char *list = secure_getenv("LD_LIBRARY_PATH");
  void *handle = NULL;
  while (list && *list && !handle) {
    char folder[PATH_MAX];
    const int length = (int)strcspn(list, ":");
    snprintf(folder, sizeof folder, "%.*s/", length, list);
    if (length) handle = open_in(library, folder, 0);
    list += length + (list[length] == ':');
  }
  return handle;
}

static void *open_under(library *library, const char *root) {
  static const char *const names[] = {"lib64/", "lib/"};
  void *handle = NULL;
  for (int n = 0; root && *root && n < COUNT_OF(names) && !handle; n++) {
    char folder[PATH_MAX];
    if (path_join(folder, root, names[n])) handle = open_in(library, folder, 0);
  }
  return handle;
}

static void find_library(library *library) {
  void *handle = open_in(library, "", RTLD_NOLOAD);
  if (!handle) handle = open_on_path(library);
  for (const char *const *variable = library->variables; variable && *variable && !handle; variable++)
    handle = open_under(library, secure_getenv(*variable));
  if (!handle) handle = open_in(library, "", 0);
  if (!handle) handle = open_under(library, library->usual_root);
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
  if (library->handle) return OK;
  if (!library->package) return FAIL(error, UNAVAILABLE, "%s", library->failure);
  return FAIL(error, UNAVAILABLE, "%s; install %s", library->failure, library->package);
}

const char *library_path(const library *library) {
  struct link_map *map;
  return dlinfo(library->handle, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : "";
}
