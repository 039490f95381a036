// Drives a vendor's run-time compiler.
#include "backends/gpu/rtc.h"
#include "backends/gpu/driver.h"
#include "base/util.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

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

int rtc_fetch(void *program, int (*size_of)(void *, size_t *), int (*get)(void *, char *), text *result) {
  size_t size = 0;
  const int code = size_of(program, &size);
  if (code || !size) return code ? code : RTC_COMPILATION_FAILED;
  char *room = text_extend(result, size); // hiprtc also writes a NUL, for which there is room
  return room ? get(program, room) : RTC_OUT_OF_MEMORY;
}

status rtc_compile(library *library, const char *options, const char *source, rtc_collector *collect, void *context,
                   text *log, error *error) {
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
    rtc_fetch(program, rtc->log_size, rtc->log, log);
  else
    code = collect(program, context);
  rtc->destroy(&program);

  text_truncate(log, strlen(text_string(log)));
  if (log->failed || code == RTC_OUT_OF_MEMORY) return OUT_OF_MEMORY(error);
  if (code == RTC_COMPILATION_FAILED && log->length) return BAD_SOURCE;
  while (log->length && is_blank(log->data[log->length - 1])) text_truncate(log, log->length - 1);
  if (code)
    return FAIL(error, UNAVAILABLE, "%s failed with error %d for %s: %s", library->title, code, words[0],
                log->length ? log->data : "it gives no reason (does TMPDIR exist?)");
  return OK;
}
