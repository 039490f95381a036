// The engine's state, and the counted objects that hang from it.
#ifndef KPL_ENGINE_H
#define KPL_ENGINE_H

#include "backends/backend.h"
#include "base/table.h"
#include "base/util.h"
#include "jit/front/snippet.h"
#include "kpl.h"
#include "src/settings.h"

// Every counted object begins with this. The engine's list lets it free whatever is left when it is destroyed.
typedef struct object {
  struct object *previous, *next;
  kpl_engine *engine;
  int64_t references;
  void (*destroy)(void *object);
} object;

// A zeroed object of `size` bytes with one reference, or NULL. `destroy` frees what it holds, but not the object.
void *object_create(kpl_engine *engine, size_t size, void (*destroy)(void *));

enum { MAX_DEVICES = 32, RECENT_KERNELS = 4 };

// The refs of a list of views, in the memory of the space that reads them.
typedef struct list_table {
  digest key;
  struct allocation *allocation;
  uint64_t last_used;
} list_table;

// The place of the statement that kpl_execute() is running. It is not that of what listeners do meanwhile.
typedef struct caller {
  const char *file; // or NULL
  int line, listening_depth;
} caller;

struct kpl_engine {
  uint32_t listened; // the categories of event that somebody wants now
  struct tools *tools;
  int listening_depth; // above 0 inside a listener

  kpl_hooks hooks;
  kpl_hooks *hook_sets; // see hooks.c
  int hook_set_count;
  caller caller;
  settings settings;
  error error;
  text late_failure; // of a GPU's kernel, until a call that waits reports it
  text reply;        // what kpl_info() last returned

  object objects;   // the head of a ring
  object *deferred; // released inside a listener, and still to be destroyed
  bool closing;     // releases do nothing, since everything is about to go
  table types, sources, reducers, programs, kernels;
  table unused_names; // those that have been found valid, for a program that does not reach them
  table warnings;     // that have been given
  list_table list_tables[KPL_MAX_ARGS];
  uint64_t clock; // ticks at each use of a kernel or a list's table

  kpl_space *spaces[MAX_DEVICES]; // the default instances of the open devices
  int space_count;
  kpl_space *default_space, *working[MAX_DEVICES];
  kpl_space *instances; // all of them, linked
  uint32_t last_instance_id;

  struct allocation *allocations; // linked
  uint64_t live_bytes, bytes_at_reclaim;
  int reclaiming_depth; // above 0 inside the hook that frees memory

  struct watcher *watcher;    // NULL until a launch is checked for more than bounds
  int64_t followed_count;     // of the allocations whose writes are followed
  uint64_t digested_launches; // since the file was opened

  kpl_graph *recording;
  const char *volatile running;
  char recent[RECENT_KERNELS][96]; // the labels of the latest GPU kernels
  unsigned recent_count;
};

#define REFUSE(engine, ...) FAIL(&(engine)->error, BAD_ARGUMENT, __VA_ARGS__)
#define NO_MEMORY_IN(engine) OUT_OF_MEMORY(&(engine)->error)

// Where the script is now, or the host's statement.
place engine_locate(kpl_engine *engine);
// `label`; or, if that is NULL or empty, the script's file:line, written into `room`.
const char *engine_label(kpl_engine *engine, const char *label, phrase *room);
// Whether a label says only where the script is, which an error says anyway.
bool engine_is_default_label(kpl_engine *engine, const char *label);
// Shows "file:line: warning: ..." through the hook, unless it has shown the same before.
void engine_warn(kpl_engine *engine, const char *format, ...) __attribute__((format(printf, 2, 3)));
// Destroys what listeners released. Call it when the outermost delivery of an event is over.
void engine_settle(kpl_engine *engine);
// Fails while a graph is being recorded. `action` completes "cannot ...".
status engine_forbid_recording(kpl_engine *engine, const char *action);
// Copies a caller's struct of options, of whatever release, into ours. `given` may be NULL.
status options_read(kpl_engine *engine, const void *given, void *ours, size_t size);

static inline const char *host_compiler_command(const kpl_engine *engine) {
  return engine->settings.cc ? engine->settings.cc : "cc";
}

#endif
