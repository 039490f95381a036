// The engine of a Lua state: how it is made or joined, the hooks that it calls, and how the state lets go of it.
//
// A handle records the generation in which it was made, which is how it knows that its object has since been released.
// A generation ends with kpl.finalize(), or with the engine.
#include "lua/binding/cdata.h"
#include "lua/binding/dlpack.h"
#include "lua/binding/module.h"
#include "lua/binding/mpi.h"
#include "lua/binding/sharing.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

// ---- Hooks ----

static int locate(void *data, char *file, size_t capacity) {
  binding *binding = data;
  return is_host_calling(binding) ? 0 : locate_script(binding->L, file, capacity);
}

static int collect(lua_State *L) {
  const bool running = lua_gc(L, LUA_GCISRUNNING, 0) != 0;
  lua_gc(L, LUA_GCCOLLECT, 0);
  if (!running) lua_gc(L, LUA_GCSTOP, 0);
  return 0;
}

// A collection costs time in proportion to Lua's heap, so views must grow by more than that to repay it.
static bool reclaim(void *data, uint64_t growth, bool urgent) {
  enum { LEAST_GROWTH = 32 << 20 };
  binding *binding = data;
  if (!urgent) {
    if (growth < LEAST_GROWTH || is_host_calling(binding) || lua_gc(binding->L, LUA_GCISRUNNING, 0) != 1) return false;
    if (growth / 2048 < (uint64_t)lua_gc(binding->L, LUA_GCCOUNT, 0)) return false;
  }
  binding_call(binding, collect, NULL);
  // What an object with a finalizer holds goes one cycle later.
  if (urgent) binding_call(binding, collect, NULL);
  return true;
}

static void report(void *data, const char *text) {
  (void)data;
  fflush(stdout);
  fputs(text, stderr);
}

static void warn(void *data, const char *text) {
  (void)data;
  fflush(stdout);
  fprintf(stderr, "%s\n", text);
}

static void fail(void *data, const char *text) {
  binding *binding = data;
  if (binding->exit_status) *binding->exit_status = EXIT_FAILURE;
  fflush(stdout);
  fprintf(stderr, "kpl: %s\n", text);
}

// ---- The engine's life ----

static void make_engine_tables(lua_State *L) {
  for (int slot = 0; slot < SLOT_ERROR; slot++) {
    if (slot == SLOT_SHARED)
      push_weak_table(L, "v");
    else
      lua_newtable(L);
    set_slot(L, slot);
  }
}

bool is_checked_by_default(const binding *binding) {
  static const char *const off[] = {"0", "false", "no", "off"};
  const char *value = binding->engine ? kpl_setting(binding->engine, "checked") : NULL;
  for (int n = 0; value && n < COUNT_OF(off); n++)
    if (strcasecmp(value, off[n]) == 0) return false;
  return value != NULL;
}

static kpl_hooks hooks_of(binding *binding) {
  return (kpl_hooks){sizeof(kpl_hooks), binding, locate, reclaim, report, warn, fail, NULL};
}

static void take_engine(binding *binding, kpl_engine *engine) {
  kpl_type_get(engine, "double", &binding->double_type);
  kpl_type_get(engine, "bool", &binding->bool_type);
  binding->engine = engine;
}

kpl_status start_engine(lua_State *L) {
  binding *binding = binding_of(L);
  note_caller(binding, L);
  luaL_checkstack(L, 4, NULL);
  if (binding->is_borrowed) {
    lua_pushliteral(L, "the host has destroyed the engine");
    return KPL_ERROR_UNAVAILABLE;
  }
  make_engine_tables(L);
  const kpl_hooks hooks = hooks_of(binding);
  kpl_engine *engine = NULL;
  kpl_status status = kpl_engine_create(&hooks, &engine);
  for (const char *const *pair = binding->settings; status == KPL_OK && pair && *pair; pair += 2)
    status = kpl_configure(engine, pair[0], pair[1]);
  if (status == KPL_OK) {
    take_engine(binding, engine);
    return KPL_OK;
  }
  char message[MESSAGE_BYTES];
  snprintf(message, sizeof message, "%s", engine ? kpl_error(engine) : "out of memory");
  if (engine) kpl_engine_destroy(engine);
  lua_pushstring(L, message);
  return status;
}

// It allocates nothing, and needs no upvalue.
static void drop_engine(lua_State *L, binding *binding) {
  binding->engine = NULL;
  for (int slot = 0; slot < SLOT_ERROR; slot++) {
    lua_pushboolean(L, false);
    lua_rawseti(L, LUA_REGISTRYINDEX, binding->slots[slot]);
  }
}

static int stop_for_host(lua_State *L) {
  stop_engine(L);
  return 0;
}

static void on_engine_closing(void *data) {
  binding *binding = data;
  binding_call(binding, stop_for_host, NULL);
  if (binding->engine) { // Lua has no memory left even for that call; but no handle may outlive its object
    cancel_loans(binding);
    settle_exchanges();
    binding->generation++;
    drop_engine(binding->spare_thread, binding);
  }
  binding->first_generation = binding->generation;
}

kpl_status join_engine(lua_State *L, kpl_engine *engine) {
  binding *binding = binding_of(L);
  make_engine_tables(L);
  kpl_hooks hooks = hooks_of(binding);
  hooks.closing = on_engine_closing;
  const kpl_status status = kpl_hooks_add(engine, &hooks);
  if (status != KPL_OK) {
    lua_pushstring(L, kpl_error(engine));
    return status;
  }
  binding->is_borrowed = true;
  take_engine(binding, engine);
  return KPL_OK;
}

// Gives back all that the script holds of an engine that lives on. Its listeners hear of that, and go last.
static void release_everything(lua_State *L) {
  binding *binding = binding_of(L);
  if (binding->is_recording && kpl_graph_recording(binding->engine)) kpl_graph_end(binding->engine, NULL);
  release_handles(L);
  release_deferred(L);
  abandon_cdata(L);
  close_listeners(L);
}

// Ages every handle, and either destroys the engine or leaves it as if the script had never run.
static void end_generation(lua_State *L, bool destroys) {
  binding *binding = binding_of(L);
  luaL_checkstack(L, 8, NULL);
  forget_direct_access(L, 0);
  note_caller(binding, L);
  binding->closing = true;
  cancel_loans(binding);
  settle_exchanges();
  if (!destroys) release_everything(L);
  binding->generation++;
  if (destroys)
    kpl_engine_destroy(binding->engine);
  else
    forget_handles(L, binding->generation - 1);
  binding->closing = false;
  binding->finalize_wanted = false;
}

void stop_engine(lua_State *L) {
  binding *binding = binding_of(L);
  if (!binding->engine) return;
  end_generation(L, !binding->is_borrowed);
  if (binding->is_borrowed) kpl_hooks_remove(binding->engine, binding);
  drop_engine(L, binding);
}

// A host that shares the engine holds its address, so a script cannot end it.
void finalize_engine(lua_State *L) {
  const binding *binding = binding_of(L);
  if (!binding->is_shared) return stop_engine(L);
  if (!binding->engine) return;
  end_generation(L, false);
  make_engine_tables(L);
}

kpl_engine *engine_in(lua_State *L, binding *binding) {
  if (UNLIKELY(binding->closing)) raise_error(L, "kpl is shutting down");
  if (UNLIKELY(!binding->engine) && start_engine(L) != KPL_OK) raise_error(L, "%s", lua_tostring(L, -1));
  if (UNLIKELY(binding->loans)) collect_loans(L);
  note_caller(binding, L);
  return binding->engine;
}

void push_engine_table(lua_State *L) {
  if (!binding_of(L)->engine) engine_of(L);
  push_slot(L, SLOT_ENGINE);
}
