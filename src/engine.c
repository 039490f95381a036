// An engine's life, the counting of its objects, and what every call shares: labels, options and errors.
#include "src/check/watcher.h"
#include "src/data/type.h"
#include "src/events.h"
#include "src/launch/kernel.h"
#include "src/launch/reducer.h"
#include "src/source.h"
#include "src/space.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

const char *kpl_version(void) { return KPL_VERSION_STRING; }
const char *kpl_error(const kpl_engine *engine) { return engine ? engine->error.message : "out of memory"; }
void kpl_error_set(kpl_engine *engine, const char *words) { error_write(&engine->error, "%s", words ? words : ""); }
const char *kpl_running_kernel(const kpl_engine *engine) { return engine->running; }

void *object_create(kpl_engine *engine, size_t size, void (*destroy)(void *)) {
  object *made = calloc(1, size), *head = &engine->objects;
  if (!made) return NULL;
  *made = (object){.previous = head, .next = head->next, .engine = engine, .references = 1, .destroy = destroy};
  head->next->previous = made;
  head->next = made;
  return made;
}

static void unlink_object(object *object) {
  object->previous->next = object->next;
  object->next->previous = object->previous;
}

// A release may come between a failure and the reading of its message.
static void destroy_object(object *object) {
  kpl_engine *engine = object->engine; // NOLINT(clang-analyzer-unix.Malloc): a destroyed instance has left its list
  char message[sizeof engine->error.message];
  const size_t length = strlen(engine->error.message) + 1;
  memcpy(message, engine->error.message, length);
  object->destroy(object);
  memcpy(engine->error.message, message, length);
  free(object);
}

kpl_engine *kpl_engine_of(const void *pointer) { return pointer ? ((const object *)pointer)->engine : NULL; }

void kpl_retain(void *pointer) {
  if (pointer) ((object *)pointer)->references++;
}

void kpl_release(void *pointer) {
  object *object = pointer;
  if (!object || object->engine->closing) return;
  assert(object->references > 0);
  object->references--;
  if (object->references > 0) return;
  unlink_object(object);
  if (object->engine->listening_depth) {
    object->next = object->engine->deferred;
    object->engine->deferred = object;
  } else {
    destroy_object(object);
  }
}

void engine_settle(kpl_engine *engine) {
  while (engine->deferred) {
    object *object = engine->deferred;
    engine->deferred = object->next;
    destroy_object(object);
  }
}

kpl_status kpl_engine_create(const kpl_hooks *hooks, kpl_engine **result) {
  kpl_engine *engine = calloc(1, sizeof *engine);
  *result = engine;
  if (!engine) return NO_MEMORY;
  engine->objects.next = engine->objects.previous = &engine->objects;
  engine->last_instance_id = 1;
  TRY(options_read(engine, hooks, &engine->hooks, sizeof engine->hooks));
  return settings_from_environment(engine);
}

// Objects refer to one another in any order. So all are destroyed before any is freed, and the spaces go last.
void kpl_engine_destroy(kpl_engine *engine) {
  if (!engine) return;
  if (engine->hooks.closing) engine->hooks.closing(engine->hooks.data);
  if (engine->recording) kpl_graph_end(engine, NULL);
  for (kpl_space *space = engine->instances; space; space = space->next) space_drain(space, NULL);
  if (engine->late_failure.length && engine->hooks.fail)
    engine->hooks.fail(engine->hooks.data, engine->late_failure.data);
  tools_stop(engine);
  engine_settle(engine);
  engine->closing = true;
  object *head = &engine->objects;
  for (kpl_space *space = engine->instances; space; space = space->next) unlink_object(&space->object);
  for (object *object = head->next; object != head; object = object->next) object->destroy(object);
  tools_close(engine);
  table_free(&engine->kernels, kernel_free);
  while (engine->instances) destroy_object(&engine->instances->object);
  for (object *object = head->next, *next; object != head; object = next) {
    next = object->next;
    free(object);
  }
  table_free(&engine->programs, free);
  table_free(&engine->unused_names, NULL);
  table_free(&engine->warnings, NULL);
  table_free(&engine->reducers, reducer_free);
  table_free(&engine->types, type_free);
  table_free(&engine->sources, source_free);
  watcher_free(engine->watcher);
  settings_free(&engine->settings);
  text_free(&engine->late_failure);
  text_free(&engine->reply);
  free(engine->hook_sets);
  free(engine);
}

place engine_locate(kpl_engine *engine) {
  place place;
  const caller *caller = &engine->caller;
  if (caller->file && caller->listening_depth == engine->listening_depth) {
    snprintf(place.file, sizeof place.file, "%s", caller->file);
    place.line = caller->line;
    return place;
  }
  place.file[0] = '\0';
  place.line = engine->hooks.locate ? engine->hooks.locate(engine->hooks.data, place.file, sizeof place.file) : 0;
  return place;
}

void engine_warn(kpl_engine *engine, const char *format, ...) {
  if (!engine->hooks.warn) return;
  const place place = engine_locate(engine);
  error warning;
  const int length = place.line ? sprintf(warning.message, "%s:%d: warning: ", place.file, place.line)
                                : sprintf(warning.message, "warning: ");
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(warning.message + length, sizeof warning.message - length, format, arguments);
  va_end(arguments);
  const digest key = digest_of(warning.message, strlen(warning.message));
  if (!table_find(&engine->warnings, key) && table_insert(&engine->warnings, key, engine))
    engine->hooks.warn(engine->hooks.data, warning.message);
}

const char *engine_label(kpl_engine *engine, const char *label, phrase *room) {
  if (label && *label) return label;
  const place place = engine_locate(engine);
  if (!place.line) return "unnamed";
  const size_t length = strlen(place.file), kept = sizeof room->text - 16;
  snprintf(room->text, sizeof room->text, "%.*s:%d", (int)kept, place.file + (length > kept ? length - kept : 0),
           place.line);
  return room->text;
}

bool engine_is_default_label(kpl_engine *engine, const char *label) {
  phrase room;
  return same_string(label, engine_label(engine, NULL, &room));
}

status engine_forbid_recording(kpl_engine *engine, const char *action) {
  return engine->recording ? REFUSE(engine, "cannot %s while recording a graph", action) : OK;
}

status options_read(kpl_engine *engine, const void *given, void *ours, size_t size) {
  const size_t theirs = given ? *(const size_t *)given : 0;
  if (given && (theirs < sizeof theirs || theirs > 1 << 16))
    return REFUSE(engine, "a struct of options must start with its own size, not %zu", theirs);
  for (size_t at = size; at < theirs; at++)
    if (((const char *)given)[at]) return REFUSE(engine, "an option comes from a release later than %s", kpl_version());
  const size_t common = theirs < size ? theirs : size;
  if (common) memcpy(ours, given, common);
  memset((char *)ours + common, 0, size - common);
  return OK;
}
