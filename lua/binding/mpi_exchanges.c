// What lua/kpl/mpi/halos.lua cannot do in Lua: buffers that MPI can take, and their messages.
#include "base/table.h"
#include "lua/binding/mpi.h"
#include "lua/binding/spaces.h"
#include "lua/binding/views.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static int element_size(lua_State *L) {
  lua_pushinteger(L, (lua_Integer)kpl_view_describe(check_view(L, 1, "the view"))->type->size);
  return 1;
}

// buffer(space, bytes, is_sent) gives zeroed bytes that the space's kernels can reach; and MPI too, if they are sent.
static int make_buffer(lua_State *L) {
  kpl_engine *engine = begin_call(L, 3);
  kpl_space *space = check_space(L, 1, "the space");
  const bool is_pinned = lua_toboolean(L, 3) && !goes_direct(space);
  const kpl_view_options options = {.size = sizeof options,
                                    .label = "kpl.mpi buffer",
                                    .space = space,
                                    .memory = is_pinned ? KPL_MEMORY_PINNED : KPL_MEMORY_DEVICE};
  push_bytes(L, check_integer(L, 2, "the size"), &options);
  check_status(L, kpl_deep_fill(engine, NULL, to_view(L, -1), ""));
  return 1;
}

// alias(buffer, view) gives the buffer as elements of the view's type.
static int make_alias(lua_State *L) {
  kpl_engine *engine = begin_call(L, 2);
  const kpl_view_facts *buffer = kpl_view_describe(check_view(L, 1, "the buffer"));
  const kpl_type *type = kpl_view_describe(check_view(L, 2, "the view"))->type;
  const int64_t count = buffer->size / (int64_t)type->size;
  const kpl_view_options options = {
      .size = sizeof options, .label = buffer->label, .space = buffer->space, .memory = buffer->memory};
  check_status(L, kpl_view_wrap(engine, buffer->data, type, 1, &count, &options, push_view(L)));
  return 1;
}

// Zeroes the bytes that belong to no field, in `count` elements.
static void clear_padding(const kpl_type *type, char *data, int64_t count) {
  if (type->kind == KPL_ARRAY) clear_padding(type->element, data, count * type->count);
  if (type->kind != KPL_STRUCT) return;
  for (char *element = data; element < data + count * type->size; element += type->size) {
    size_t end = 0;
    for (const kpl_field *field = type->fields; field < type->fields + type->count; field++) {
      memset(element + end, 0, field->offset - end);
      clear_padding(field->type, element + field->offset, 1);
      end = field->offset + field->type->size;
    }
    memset(element + end, 0, type->size - end);
  }
}

// Gives a hash of a view's values, as a string.
static int fingerprint(lua_State *L) {
  kpl_engine *engine = begin_call(L, 1);
  kpl_view *view = check_view(L, 1, "the view");
  const size_t bytes = kpl_view_describe(view)->size * kpl_view_describe(view)->type->size;
  char *copy = calloc(bytes + 1, 1), text[40];
  if (!copy) raise_error(L, "out of memory for a copy of view '%s'", kpl_view_describe(view)->label);
  const kpl_status status = kpl_view_read(engine, view, copy);
  clear_padding(kpl_view_describe(view)->type, copy, kpl_view_describe(view)->size);
  const digest hash = digest_of(copy, bytes);
  free(copy);
  check_status(L, status);
  snprintf(text, sizeof text, "%016" PRIx64, hash.high);
  lua_pushstring(L, text);
  return 1;
}

// Lets MPI at the buffer, once its kernels have run. NULL for no buffer.
static char *open_buffer(lua_State *L, int at) {
  kpl_view *buffer = to_view(L, at);
  if (!buffer) return NULL;
  const kpl_view_facts *facts = kpl_view_describe(buffer);
  check_status(L, kpl_view_wait(engine_of(L), buffer));
  if (facts->memory == KPL_MEMORY_DEVICE) goes_direct(facts->space); // makes the device current
  return facts->data;
}

// start_exchange(words, messages, buffer) gives a pointer for finish_exchange. Each message is four numbers of the
// list: the peer, the length, and the offsets in the buffer of what is sent and of what is received. Call check()
// first.
static int start_exchange(lua_State *L) {
  take_arguments(L, 3);
  const char *words = check_string(L, 1, "the words");
  const int count = (int)lua_rawlen(L, 2) / 4;
  exchange_part *parts = lua_newbuffer(L, count * sizeof *parts);
  push_where(L);
  char *data = count ? open_buffer(L, 3) : NULL;
  for (int n = 0; n < count; n++)
    parts[n] = (exchange_part){(int)integer_in(L, 2, 4 * n + 1), (int)integer_in(L, 2, 4 * n + 2),
                               data + integer_in(L, 2, 4 * n + 3), data + integer_in(L, 2, 4 * n + 4)};
  lua_pushlightuserdata(L, mpi->start_exchange(parts, count, words, lua_tostring(L, -1)));
  kpl_retain(live_view(L, 3)); // a state that closes collects the buffer before it settles the exchanges
  return 1;
}

// finish_exchange(pointer, buffer) gives what went wrong, if anything did. Call check() first.
static int finish_exchange(lua_State *L) {
  trouble trouble;
  const bool good = mpi->finish_exchange(lua_touserdata(L, 1), &trouble);
  kpl_release(live_view(L, 2));
  if (good) return 0;
  lua_pushstring(L, trouble.text);
  return 1;
}

static int decline_exchange(lua_State *L) {
  int rank, size;
  trouble trouble;
  if (mpi->open(&rank, &size, &trouble)) mpi->decline_exchange((int)check_integer(L, 1, "the peer"));
  return 0;
}

void settle_exchanges(void) {
  if (mpi) mpi->settle_exchanges();
}

void open_exchanges(lua_State *L) {
  static const luaL_Reg functions[] = {{"element_size", element_size},
                                       {"buffer", make_buffer},
                                       {"alias", make_alias},
                                       {"fingerprint", fingerprint},
                                       {"start_exchange", start_exchange},
                                       {"finish_exchange", finish_exchange},
                                       {"decline_exchange", decline_exchange}};
  for (int n = 0; n < COUNT_OF(functions); n++) {
    push_function(L, "kpl.mpi", functions[n].func, NULL);
    lua_setfield(L, -2, functions[n].name);
  }
}
