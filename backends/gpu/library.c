// Opens the vendors' libraries at run time, and drives their run-time compilers, which share one interface.
#include "backends/gpu/driver.h"
#include "base/files.h"
#include "base/util.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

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

// By its file, since a version number misses patch releases, and hiprtc's never changes.
status rtc_identify(library *library, text *identity, error *error) {
  TRY(library_open(library, error));
  Dl_info origin;
  struct stat facts;
  char path[PATH_MAX];
  if (dladdr((void *)((const rtc *)library->functions)->compile, &origin) && realpath(origin.dli_fname, path) &&
      stat(path, &facts) == 0)
    text_printf(identity, "%s (%lld bytes, stamp %lld)", path, (long long)facts.st_size, (long long)facts.st_mtime);
  else
    text_put(identity, library->title);
  return OK;
}

static int fetch(void *program, int (*size_of)(void *, size_t *), int (*get)(void *, char *), text *result) {
  size_t size = 0;
  const int code = size_of(program, &size);
  char *room = code || !size ? NULL : text_extend(result, size); // hiprtc also writes a NUL, for which there is room
  return room ? get(program, room) : code;
}

status rtc_compile(library *library, const char *options, const char *source, text *binary, text *log, error *error) {
  TRY(library_open(library, error));
  const rtc *rtc = library->functions;
  char storage[512], *rest = storage;
  const char *words[32];
  int count = 0;
  snprintf(storage, sizeof storage, "%s", options);
  while (rest && count < COUNT_OF(words)) words[count++] = strsep(&rest, " ");

  void *program = NULL;
  int code = rtc->create(&program, source, "kernel", 0, NULL, NULL);
  if (code) return FAIL(error, UNAVAILABLE, "%s failed with error %d", library->title, code);
  code = rtc->compile(program, count, words);
  if (code)
    fetch(program, rtc->log_size, rtc->log, log);
  else
    code = fetch(program, rtc->code_size, rtc->code, binary);
  rtc->destroy(&program);

  text_truncate(log, strlen(text_string(log)));
  if (binary->failed || log->failed) return OUT_OF_MEMORY(error);
  if (code == RTC_COMPILATION_FAILED && log->length) return BAD_SOURCE;
  while (log->length && is_blank(log->data[log->length - 1])) text_truncate(log, log->length - 1);
  if (code || !binary->length)
    return FAIL(error, UNAVAILABLE, "%s failed with error %d for %s: %s", library->title, code, words[0],
                log->length ? log->data : "it gives no reason (does TMPDIR exist?)");
  return OK;
}
