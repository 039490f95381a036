// Writes a trace in Chrome's JSON format, which Perfetto opens. It takes its name once it is whole.
#include "src/tools/trace.h"
#include "base/files.h"
#include "src/tools/report.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { FLUSH_BYTES = 64 << 10, REMEMBERED_TRACKS = 61 };

struct trace {
  draft draft;
  text path, buffer;
  pid_t process;
  int failure; // an errno
  uint32_t named[REMEMBERED_TRACKS];
};

static void flush(trace *trace) {
  if (!trace->failure && trace->buffer.failed) trace->failure = ENOMEM;
  if (!trace->failure && trace->process == getpid() &&
      !write_all(trace->draft.descriptor, trace->buffer.data, trace->buffer.length))
    trace->failure = errno;
  text_truncate(&trace->buffer, 0);
}

// By hand, since printf would be most of the cost of tracing a short kernel.
static void put_number(text *out, const char *key, uint64_t value, bool in_thousandths) {
  char digits[32], *end = digits + sizeof digits, *at = end;
  for (int place = 0; value || place <= 3 * in_thousandths; place++, value /= 10) {
    if (in_thousandths && place == 3) *--at = '.';
    *--at = (char)('0' + value % 10);
  }
  text_put(out, key);
  text_append(out, at, end - at);
}

static void put_string(text *out, const char *key, const char *value) {
  text_put(out, key);
  text_put(out, "\"");
  label_write(out, value, true);
  text_put(out, "\"");
}

// Leaves the record open for more members.
static text *record(trace *trace, const char *phase, const char *name, uint32_t track, int64_t time) {
  text *out = &trace->buffer;
  if (out->length >= FLUSH_BYTES) flush(trace);
  put_string(out, "},\n{\"ph\":", phase);
  put_string(out, ",\"name\":", name);
  put_number(out, ",\"pid\":", trace->process, false);
  put_number(out, ",\"tid\":", track + 1, false);
  put_number(out, ",\"ts\":", max64(time, 0), true);
  return out;
}

static void name_track(trace *trace, uint32_t track, const char *name) {
  put_string(record(trace, "M", "thread_name", track, 0), ",\"args\":{\"name\":", name);
  text_put(&trace->buffer, "}");
}

static void trace_free(trace *trace) {
  text_free(&trace->path);
  text_free(&trace->buffer);
  free(trace);
}

// The path is made absolute, in case the program changes its folder before the trace is whole.
static bool open_draft(trace *trace, const char *path) {
  for (const char *at = path; *at; at++)
    if (starts_with(at, "%p")) {
      text_printf(&trace->path, "%d", (int)trace->process);
      at++;
    } else {
      text_append(&trace->path, at, 1);
    }
  char folder[PATH_MAX], whole[PATH_MAX];
  errno = ENOMEM;
  if (trace->path.failed) return false;
  const bool joined = *path != '/' && getcwd(folder, sizeof folder) && path_join(whole, folder, trace->path.data);
  return draft_open(&trace->draft, joined ? whole : trace->path.data, 0666);
}

status trace_open(const char *path, trace **result, error *error) {
  trace *trace = calloc(1, sizeof *trace);
  if (!trace) return OUT_OF_MEMORY(error);
  trace->process = getpid();
  if (!open_draft(trace, path)) {
    const int cause = errno;
    trace_free(trace);
    if (cause == ENOMEM) return OUT_OF_MEMORY(error);
    return FAIL(error, IO_FAILED, "cannot write the trace '%s': %s", path, strerror(cause));
  }
  text_printf(&trace->buffer,
              "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n"
              "{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":%d,\"tid\":1,\"ts\":0,\"args\":{\"name\":\"kpl\"}",
              (int)trace->process);
  name_track(trace, HOST_TRACK, "host");
  name_track(trace, REGION_TRACK, "regions");
  *result = trace;
  return OK;
}

void trace_name_track(trace *trace, uint32_t track, const char *space, uint32_t instance) {
  if (!trace || trace->named[track % REMEMBERED_TRACKS] == track) return;
  trace->named[track % REMEMBERED_TRACKS] = track;
  char name[64];
  snprintf(name, sizeof name, "%s, instance %" PRIu32, space, instance);
  name_track(trace, track, name);
}

void trace_span(trace *trace, const char *name, const char *category, uint32_t track, int64_t begin, int64_t end) {
  if (!trace) return;
  put_string(record(trace, "X", name, track, begin), ",\"cat\":", category);
  put_number(&trace->buffer, ",\"dur\":", max64(end - begin, 0), true);
}

// Sections need not nest, so they are asynchronous events, which viewers match by id.
void trace_boundary(trace *trace, const row *row, uint64_t id, bool opens, int64_t time) {
  if (!trace) return;
  const char *phase = row->activity == IN_REGION ? (opens ? "B" : "E") : (opens ? "b" : "e");
  put_string(record(trace, phase, row->name, REGION_TRACK, time), ",\"cat\":", activity_names[row->activity]);
  if (row->activity == IN_SECTION) put_number(&trace->buffer, ",\"id\":", id, false);
}

void trace_mark(trace *trace, const char *name, const char *value, int64_t time) {
  if (!trace) return;
  put_string(record(trace, "i", name, HOST_TRACK, time), ",\"s\":\"t\",\"cat\":", value ? "metadata" : "mark");
  if (!value) return;
  put_string(&trace->buffer, ",\"args\":{\"value\":", value);
  text_put(&trace->buffer, "}");
}

void trace_memory(trace *trace, const char *memory, uint64_t bytes, int64_t time) {
  if (!trace) return;
  put_string(record(trace, "C", "bytes", HOST_TRACK, time), ",\"args\":{", memory);
  put_number(&trace->buffer, ":", bytes, false);
  text_put(&trace->buffer, "}");
}

void trace_close(trace *trace, text *report) {
  if (!trace) return;
  text_put(&trace->buffer, "}\n]}\n");
  if (report) flush(trace);
  if (trace->process != getpid())
    close(trace->draft.descriptor); // the file is the parent's
  else if (!report || trace->failure)
    draft_abandon(&trace->draft);
  else if (!draft_publish(&trace->draft, false))
    trace->failure = errno;
  if (report && trace->failure)
    text_printf(report, "cannot write the trace '%s': %s\n", trace->path.data, strerror(trace->failure));
  else if (report)
    text_printf(report, "trace         %s\n", trace->path.data);
  trace_free(trace);
}
