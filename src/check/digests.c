// A hash covers only what the same-bits promise does: the numbers in row-major order, with no padding, and with one
// pattern for every NaN. Containers have no lines, since their items land in any order.
#include "src/check/digests.h"
#include "src/check/subjects.h"
#include "src/data/copy.h"
#include "src/node.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

status set_digests(kpl_engine *engine, const char *path) {
  FILE *file = NULL;
  if (path) {
    text name = {0};
    text_put(&name, path);
    if (job_rank()) text_printf(&name, ".%d", job_rank());
    file = name.failed ? NULL : fopen(name.data, "we");
    const status result =
        file ? OK
             : FAIL(&engine->error, IO_FAILED, "cannot write digests to %s: %s", text_string(&name), strerror(errno));
    text_free(&name);
    TRY(result);
  }
  if (engine->settings.digests) fclose(engine->settings.digests);
  engine->settings.digests = file;
  engine->digested_launches = 0;
  return OK;
}

// ---- Hashing ----

static bool is_nan(const char *number, size_t size) {
  const uint64_t infinity = size == 2 ? 0x7c00 : size == 4 ? 0x7f800000 : 0x7ff0000000000000;
  uint64_t bits = 0;
  memcpy(&bits, number, size);
  return (bits & UINT64_MAX >> (65 - 8 * size)) > infinity;
}

// Moves a value's numbers down to `to`, which is not after it, and returns their end.
static char *pack_numbers(const kpl_type *type, const char *from, char *to) {
  if (type->kind == KPL_ARRAY) {
    for (int64_t n = 0; n < type->count; n++) to = pack_numbers(type->element, from + n * type->element->size, to);
    return to;
  }
  if (type->fields) {
    for (int n = 0; n < type->count; n++) to = pack_numbers(type->fields[n].type, from + type->fields[n].offset, to);
    return to;
  }
  if (type->kind == KPL_FLOATING && is_nan(from, type->size))
    memset(to, 0xff, type->size);
  else if (to != from)
    memmove(to, from, type->size);
  return to + type->size;
}

static status read_elements(kpl_space *space, const subject *subject, char *buffer) {
  kpl_engine *engine = space->object.engine;
  kpl_view_facts shape = subject->facts;
  shape.label = subject->label;
  kpl_view *view = NULL, *packed = NULL;
  status result = view_over(subject->allocation, &shape, &view);
  if (result == OK) result = view_of_buffer(engine, buffer, shape.type, shape.rank, shape.extents, &packed);
  if (result == OK) result = view_copy(engine, space, packed, view);
  if (result == OK) result = space_wait(space, NULL);
  kpl_release(view);
  kpl_release(packed);
  return result;
}

static status hash_elements(kpl_space *space, const subject *subject, uint64_t *hash) {
  const kpl_type *type = subject->facts.type;
  const size_t bytes = subject->facts.size * type->size;
  char *buffer = malloc(bytes + 1), *end = buffer;
  if (!buffer)
    return FAIL(&space->object.engine->error, NO_MEMORY, "out of memory: cannot allocate %s for the digest of '%s'",
                phrase_of_bytes(bytes).text, subject->label);
  const status result = read_elements(space, subject, buffer);
  for (size_t at = 0; result == OK && at < bytes; at += type->size) end = pack_numbers(type, buffer + at, end);
  *hash = digest_of(buffer, end - buffer).low;
  free(buffer);
  return result;
}

// ---- Lines ----

typedef struct digested_launch {
  char label[128];
  int64_t subject_count; // they follow this struct
} digested_launch;

static status write_lines(kpl_space *space, const void *params) {
  kpl_engine *engine = space->object.engine;
  FILE *file = engine->settings.digests;
  if (!file) return OK; // a graph has outlived the setting
  const digested_launch *launch = params;
  const subject *subjects = (const subject *)(launch + 1);
  const uint64_t number = ++engine->digested_launches;
  for (const subject *subject = subjects; subject < subjects + launch->subject_count; subject++) {
    if (!subject->may_write || (subject->role != PLAIN_ROLE && subject->role != SCATTER_ROLE)) continue;
    uint64_t hash;
    TRY(hash_elements(space, subject, &hash));
    fprintf(file, "%" PRIu64 "\t%s\t%s\t%016" PRIx64 "\n", number, launch->label, subject->label, hash);
  }
  return fflush(file) == 0 ? OK : FAIL(&engine->error, IO_FAILED, "cannot write digests: %s", strerror(errno));
}

// Frees `subjects`.
static status submit_lines(kpl_space *space, const char *label, text *subjects) {
  digested_launch launch = {.subject_count = count_subjects(subjects)};
  snprintf(launch.label, sizeof launch.label, "%.120s", label);
  return submit_with_subjects(space, write_lines, &launch, sizeof launch, subjects);
}

status digest_launch(launch_state *state) {
  text subjects = {0};
  gather_subjects(state, &subjects);
  return submit_lines(state->space, launch_label(state), &subjects);
}

status digest_joined_results(kpl_engine *engine, const kpl_launch *launch) {
  kpl_space *space = NULL;
  TRY(space_or_default(engine, &space));
  text subjects = {0};
  phrase room;
  append_results(launch, &subjects);
  return submit_lines(space, engine_label(engine, launch->label, &room), &subjects);
}

status digest_call(kpl_space *space, const char *label, kpl_view *const *views, int count) {
  text subjects = {0};
  for (int n = 0; n < count; n++) append_subject(&subjects, views[n], PLAIN_ROLE, true);
  return submit_lines(space, label, &subjects);
}
