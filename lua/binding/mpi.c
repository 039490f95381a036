// The calls of kpl.mpi that move views and values. lua/kpl/mpi.lua builds the rest on them.
#include "lua/binding/mpi.h"
#include "base/files.h"
#include "lua/binding/launch.h"
#include "lua/binding/module.h"
#include "lua/binding/reducers.h"
#include "lua/binding/scalars.h"
#include "lua/binding/views.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

enum { KEPT_STAGE_BYTES = 32 << 20, REDUCE_BLOCK_BYTES = 4 << 20 };

// Like MPI itself, these belong to the process.
const transport *mpi;
static int rank, size;
static char direct_space[32]; // the one whose memory MPI may be given; empty if all goes through the host

static void check_transport(lua_State *L, bool good, const trouble *trouble) {
  if (!good) raise_error(L, "%s", trouble->text);
}

static bool is_on(const char *variable) {
  const char *value = getenv(variable);
  return value && same_string(value, "1");
}

static void choose_direct_space(lua_State *L, const transport *transport) {
  if (!is_on("KPL_MPI_DIRECT") || is_on("KPL_MPI_STAGE")) return;
  kpl_space *space = NULL;
  check_status(L, kpl_space_get(engine_of(L), NULL, &space));
  const kpl_space_facts *facts = kpl_space_describe(space);
  if (facts->is_gpu && transport->use_device(facts->name, facts->device))
    snprintf(direct_space, sizeof direct_space, "%s", facts->name);
}

static int start(lua_State *L) {
  Dl_info engine;
  char path[PATH_MAX];
  const char *slash = dladdr((void *)kpl_version, &engine) ? strrchr(engine.dli_fname, '/') : NULL;
  snprintf(path, sizeof path, "%.*s" TRANSPORT_FILE, slash ? (int)(slash + 1 - engine.dli_fname) : 0,
           slash ? engine.dli_fname : "");
  void *library = dlopen(path, RTLD_NOW | RTLD_GLOBAL); // global, for the plug-ins of MPI
  const transport *found = library ? dlsym(library, TRANSPORT_SYMBOL) : NULL;
  if (!found) raise_error(L, "cannot load MPI (%s); install one, and build kpl again", dlerror());
  if (!same_string(found->version, kpl_version())) raise_error(L, "%s belongs to kpl %s", path, found->version);
  choose_direct_space(L, found);
  trouble trouble;
  check_transport(L, found->open(&rank, &size, &trouble), &trouble);
  mpi = found;
  return 0;
}

kpl_engine *begin_call(lua_State *L, int argument_count) {
  check_no_more(L, argument_count);
  lua_settop(L, argument_count);
  luaL_checkstack(L, 20, NULL);
  trouble trouble;
  check_transport(L, mpi->open(&rank, &size, &trouble), &trouble);
  if (kpl_graph_recording(engine_of(L))) raise_error(L, "cannot use MPI while a graph is being recorded");
  return engine_of(L);
}

int64_t integer_in(lua_State *L, int list, int position) {
  lua_rawgeti(L, list, position);
  const int64_t value = check_integer(L, -1, "an entry");
  lua_pop(L, 1);
  return value;
}

static int check_rank(lua_State *L, int at, const char *what) {
  const int64_t peer = check_integer(L, at, what);
  if (peer < 0 || peer >= size)
    raise_error(L, "%s is %lld, but the ranks are 0 to %d", what, (long long)peer, size - 1);
  return (int)peer;
}

static int check_tag(lua_State *L, int at) {
  const int64_t tag = lua_isnil(L, at) ? 0 : check_integer(L, at, "the tag");
  if (tag < 0 || tag > MAX_USER_TAG)
    raise_error(L, "the tag is %lld, but tags are 0 to %d", (long long)tag, MAX_USER_TAG);
  return (int)tag;
}

// ---- Views as packed bytes ----

typedef enum direction { OUTWARD = 1, INWARD = 2, BOTH_WAYS = 3 } direction;

typedef struct packed_view {
  kpl_view *view, *packed; // one view, if MPI can use it as it is
  message message;
} packed_view;

bool goes_direct(const kpl_space *space) {
  const kpl_space_facts *facts = kpl_space_describe(space);
  return same_string(facts->name, direct_space) && mpi->reaches(facts->name) &&
         mpi->use_device(facts->name, facts->device);
}

// A view's own device memory comes from a pool, which MPI cannot map into another process. kpl_malloc's does not.
void push_bytes(lua_State *L, int64_t count, const kpl_view_options *options) {
  const kpl_type *byte = type_named(L, "uint8");
  kpl_view **view = push_view(L);
  kpl_engine *engine = engine_of(L);
  if (options->memory != KPL_MEMORY_DEVICE) {
    check_status(L, kpl_view_create(engine, byte, 1, &count, options, view));
    return;
  }
  void *data = NULL;
  kpl_status status = kpl_malloc(engine, options->label, count, options->space, options->memory, &data);
  if (status == KPL_OK) status = kpl_view_wrap(engine, data, byte, 1, &count, options, view);
  kpl_free(engine, data); // the view keeps it
  check_status(L, status);
}

// Pushes an uninitialised row-major view of the type and extents of `like`. Small ones reuse their memory, since
// pinning it takes far longer than sending a halo.
static kpl_view *push_stage(lua_State *L, const kpl_view_facts *like, kpl_memory memory, direction direction) {
  kpl_engine *engine = engine_of(L);
  const kpl_view_options options = {
      .size = sizeof options, .label = "kpl.mpi buffer", .space = like->space, .memory = memory, .uninitialized = true};
  const int64_t bytes = like->size * (int64_t)like->type->size;
  push_engine_table(L);
  const char *key = lua_pushfstring(L, "mpi %d %d %p", (int)direction, (int)memory, (void *)like->space);
  lua_getfield(L, -2, key);
  kpl_view *room = to_view(L, -1);
  if (!room || kpl_view_describe(room)->size < bytes) {
    push_bytes(L, bytes, &options);
    lua_replace(L, -2);
    room = to_view(L, -1);
    lua_pushvalue(L, -1);
    if (bytes <= KEPT_STAGE_BYTES) lua_setfield(L, -4, key);
  }
  check_status(L, kpl_view_wrap(engine, kpl_view_describe(room)->data, like->type, like->rank, like->extents, &options,
                                push_view(L)));
  return to_view(L, -1);
}

// Leaves what it makes on the stack.
static packed_view pack(lua_State *L, int at, direction direction, bool for_host) {
  kpl_engine *engine = engine_of(L);
  packed_view buffer = {.view = check_view(L, at, "the view")};
  const kpl_view_facts *facts = kpl_view_describe(buffer.view);
  const bool on_device = facts->memory == KPL_MEMORY_DEVICE,
             direct = on_device && !for_host && goes_direct(facts->space);
  if (direction & INWARD && facts->read_only) raise_error(L, "view '%s' is read-only", facts->label);
  buffer.packed = buffer.view;
  // To the check of unwritten reads, a view whose pointer leaves the engine has been written. A copy's source has not.
  const bool hides_pointer = direction == OUTWARD && is_checked_by_default(binding_of(L));
  if (facts->size && (facts->layout != KPL_LAYOUT_RIGHT || !facts->contiguous || on_device || hides_pointer)) {
    const kpl_memory memory = direct                             ? KPL_MEMORY_DEVICE
                              : facts->memory == KPL_MEMORY_HOST ? KPL_MEMORY_HOST
                                                                 : KPL_MEMORY_PINNED;
    buffer.packed = push_stage(L, facts, memory, direction);
    if (direction & OUTWARD) check_status(L, kpl_deep_copy(engine, NULL, buffer.packed, buffer.view));
  }
  check_status(L, kpl_view_wait(engine, buffer.packed));
  buffer.message = (message){
      .data = kpl_view_describe(buffer.packed)->data, .bytes = facts->size * facts->type->size, .on_device = direct};
  snprintf(buffer.message.words, WORDS_SIZE, "%lld %s (%zu bytes)", (long long)facts->size, facts->type->name,
           buffer.message.bytes);
  return buffer;
}

static void unpack(lua_State *L, const packed_view *buffer) {
  if (buffer->packed != buffer->view) check_status(L, kpl_deep_copy(engine_of(L), NULL, buffer->view, buffer->packed));
}

// ---- From rank to rank ----

// Each side is a view and then its peer, at the given index; or 0 for none.
static int transfer(lua_State *L, int sent, int received, int tag) {
  packed_view out = {0}, in = {0};
  const int to = sent ? check_rank(L, sent + 1, "the receiver") : 0;
  const int from = received ? check_rank(L, received + 1, "the sender") : 0;
  if (sent) out = pack(L, sent, OUTWARD, false);
  if (received) in = pack(L, received, INWARD, false);
  out.message.peer = to;
  in.message.peer = from;
  out.message.tag = in.message.tag = tag;
  void *early = NULL;
  trouble trouble;
  if (!mpi->swap(sent ? &out.message : NULL, received ? &in.message : NULL, &early, &trouble))
    raise_error(L, "view \"%s\": %s", kpl_view_describe(received ? in.view : out.view)->label, trouble.text);
  const kpl_status status = early ? kpl_view_write(engine_of(L), in.packed, early) : KPL_OK;
  free(early);
  check_status(L, status);
  unpack(L, &in);
  return 0;
}

static int send_view(lua_State *L) {
  begin_call(L, 3);
  return transfer(L, 1, 0, check_tag(L, 3));
}

static int receive_view(lua_State *L) {
  begin_call(L, 3);
  return transfer(L, 0, 1, check_tag(L, 3));
}

// swap(view, to, view, from), under our own tag. A side whose peer is nil is left out.
static int swap_views(lua_State *L) {
  begin_call(L, 4);
  return transfer(L, lua_isnil(L, 2) ? 0 : 1, lua_isnil(L, 4) ? 0 : 3, INNER_TAG);
}

// ---- Collectives ----

static void *meet(lua_State *L, const char *words, const void *share, size_t bytes) {
  void *shares;
  trouble trouble;
  check_transport(L, mpi->meet(words, share, bytes, &shares, &trouble), &trouble);
  return shares;
}

static int barrier(lua_State *L) {
  begin_call(L, 0);
  meet(L, "barrier", NULL, 0);
  return 0;
}

// share(words, n) gives the list of every rank's n.
static int share(lua_State *L) {
  begin_call(L, 2);
  const int64_t mine = check_integer(L, 2, "the number");
  push_integers(L, meet(L, check_string(L, 1, "the words"), &mine, sizeof mine), size);
  return 1;
}

static int64_t *push_counts(lua_State *L, int at) {
  int64_t *counts = lua_newbuffer(L, size * sizeof *counts);
  for (int peer = 0; peer < size; peer++) counts[peer] = integer_in(L, at, peer + 1);
  return counts;
}

// trade(words, counts) takes a list with a number for each rank, and gives the list of each rank's number for this one.
static int trade(lua_State *L) {
  begin_call(L, 2);
  int64_t *ours = push_counts(L, 2), *theirs = lua_newbuffer(L, size * sizeof *theirs);
  meet(L, check_string(L, 1, "the words"), NULL, 0);
  mpi->all_to_all(ours, theirs, sizeof *ours);
  push_integers(L, theirs, size);
  return 1;
}

// Pushes a message for each rank, which take the rows of a packed view in turn.
static const message *push_messages(lua_State *L, const packed_view *rows, int counts) {
  const int64_t extent = kpl_view_describe(rows->view)->extents[0], *count = push_counts(L, counts);
  message *messages = lua_newbuffer(L, size * sizeof *messages);
  char *data = rows->message.data;
  for (int peer = 0; peer < size; peer++) {
    const size_t bytes = extent ? rows->message.bytes / extent * count[peer] : 0;
    messages[peer] = (message){.peer = peer, .tag = INNER_TAG, .data = data, .bytes = bytes, .words = "rows"};
    if (bytes) data += bytes;
  }
  return messages;
}

// route(sent, counts, received, counts) sends each rank its rows of one view, and fills the other with theirs. At each
// step every rank sends to the one so many places on, so nobody waits for a rank that is sending elsewhere.
static int route(lua_State *L) {
  begin_call(L, 4);
  const packed_view sent = pack(L, 1, OUTWARD, true), received = pack(L, 3, INWARD, true);
  const message *outs = push_messages(L, &sent, 2), *ins = push_messages(L, &received, 4);
  for (int step = 1; step < size; step++) {
    const message *out = &outs[(rank + step) % size], *in = &ins[(rank + size - step) % size];
    if (!out->bytes && !in->bytes) continue;
    trouble trouble;
    check_transport(L, mpi->swap(out->bytes ? out : NULL, in->bytes ? in : NULL, NULL, &trouble), &trouble);
  }
  unpack(L, &received);
  return 0;
}

static int broadcast(lua_State *L) {
  begin_call(L, 2);
  const int root = lua_isnil(L, 2) ? 0 : check_rank(L, 2, "the root");
  const packed_view buffer = pack(L, 1, rank == root ? OUTWARD : INWARD, false);
  meet(L, lua_pushfstring(L, "broadcast of %s from rank %d", buffer.message.words, root), NULL, 0);
  mpi->broadcast(buffer.message.data, buffer.message.bytes, root);
  if (rank != root) unpack(L, &buffer);
  return 0;
}

// Folds the parts of all ranks, `stride` bytes apart, into the first, from left to right.
static void fold(lua_State *L, const kpl_reducer *reducer, char *parts, size_t stride, int64_t count) {
  for (int other = 1; other < size && count; other++)
    check_status(L, kpl_reducer_join(engine_of(L), reducer, parts, parts + other * stride, count));
}

// Each rank folds one slice of a block for all, so its work and traffic do not grow with the number of ranks.
static void reduce_in_place(lua_State *L, const kpl_reducer *reducer, char *data, int64_t count) {
  const int64_t item = (int64_t)kpl_reducer_type(reducer)->size;
  if (item > INT32_MAX) raise_error(L, "the reducer's result is over the limit of 2 GiB");
  char words[WORDS_SIZE];
  snprintf(words, sizeof words, "allreduce of %lld (%lld bytes) by %s", (long long)count, (long long)count * item,
           kpl_reducer_name(reducer));
  if (count * item <= SHARE_SIZE) {
    char *parts = meet(L, words, data, count * item);
    fold(L, reducer, parts, count * item, count);
    if (count) memcpy(data, parts, count * item);
    return;
  }
  const int64_t slice = clamp64(REDUCE_BLOCK_BYTES / (size * item), 1, divide_up(count, size)), block = slice * size;
  char *whole = memset(lua_newbuffer(L, 2 * block * item), 0, block * item), *parts = whole + block * item;
  meet(L, words, NULL, 0);
  for (int64_t first = 0; first < count; first += block) {
    const int64_t length = min64(block, count - first);
    memcpy(whole, data + first * item, length * item);
    mpi->all_to_all(whole, parts, (int)(slice * item));
    fold(L, reducer, parts, slice * item, clamp64(length - rank * slice, 0, slice));
    mpi->all_gather(parts, whole, (int)(slice * item));
    memcpy(data + first * item, whole, length * item);
  }
}

static const kpl_reducer *reducer_or_sum(lua_State *L, int at, const kpl_type *type) {
  const kpl_reducer *reducer = lua_isnil(L, at) ? NULL : check_reducer(L, at, "the reducer");
  if (!reducer) check_status(L, kpl_reducer_get(engine_of(L), "sum", type, &reducer));
  if (strstr(kpl_reducer_name(reducer), "exact_sum("))
    raise_error(L,
                "each rank's exact sum is rounded already; for the true sum over all ranks, use mpi.parallel_reduce");
  return reducer;
}

static int allreduce_view(lua_State *L, const kpl_view_facts *facts) {
  const kpl_reducer *reducer = reducer_or_sum(L, 2, facts->type);
  const kpl_type *type = kpl_reducer_type(reducer);
  const bool is_one_array = type->element == facts->type && type->count == facts->size;
  if (type != facts->type && !is_one_array)
    raise_error(L, "view \"%s\" holds %lld %s, but the reducer %s is for %s", facts->label, (long long)facts->size,
                facts->type->name, kpl_reducer_name(reducer), type->name);
  const packed_view buffer = pack(L, 1, BOTH_WAYS, true);
  reduce_in_place(L, reducer, buffer.message.data, is_one_array ? 1 : facts->size);
  unpack(L, &buffer);
  return 0;
}

static int allreduce(lua_State *L) {
  begin_call(L, 2);
  if (to_view(L, 1)) return allreduce_view(L, kpl_view_describe(to_view(L, 1)));
  const scalar_handle *typed = to_handle(L, 1, &scalar_class) ? check_handle(L, 1, &scalar_class, "the value") : NULL;
  const kpl_reducer *reducer = reducer_or_sum(L, 2, typed ? typed->type : NULL);
  const kpl_type *type = kpl_reducer_type(reducer);
  void *value = memset(lua_newbuffer(L, type->size), 0, type->size);
  check_value(L, 1, type, value, "the value");
  reduce_in_place(L, reducer, value, 1);
  push_value(L, type, value);
  return 1;
}

// ---- Failures of one rank, and reductions over every rank's policy ----

enum { PROBLEM_BYTES = 1024 };

// Each rank tells the others whether its own part went well. If not, `problem` holds the words of its error. Returns
// the first rank that failed, and leaves that one's words in `problem`; or returns -1.
static int find_failure(lua_State *L, const char *call, bool has_failed, char problem[PROBLEM_BYTES]) {
  const bool *outcomes = meet(L, call, &has_failed, sizeof has_failed);
  for (int peer = 0; peer < size; peer++) {
    if (!outcomes[peer]) continue;
    mpi->broadcast(problem, PROBLEM_BYTES, peer);
    return peer;
  }
  return -1;
}

// agree(call, problem) gives the first rank that had a problem, and its words; or nothing.
static int agree(lua_State *L) {
  begin_call(L, 2);
  const char *mine = lua_tostring(L, 2);
  char problem[PROBLEM_BYTES];
  snprintf(problem, sizeof problem, "%s", mine ? mine : "");
  const int culprit = find_failure(L, check_string(L, 1, "the call"), mine != NULL, problem);
  if (culprit < 0) return 0;
  lua_pushinteger(L, culprit);
  lua_pushstring(L, problem);
  return 2;
}

// Its data is a flag, which it sets once nothing is left that could keep the other ranks waiting.
static int reduce_over_ranks(lua_State *L) {
  if (kpl_graph_recording(engine_of(L))) raise_error(L, "cannot use MPI while a graph is being recorded");
  launch_call call;
  char *own = reduce_partially(L, &call, 1 + size), problem[PROBLEM_BYTES], words[WORDS_SIZE];
  *(bool *)function_data(L) = true;
  const int culprit = find_failure(L, "parallel_reduce", false, problem);
  if (culprit >= 0) raise_error(L, "rank %d failed: %s", culprit, problem);

  const kpl_reducer *reducer = call.launch.reducer;
  const size_t bytes = kpl_partial_size(reducer);
  snprintf(words, sizeof words, "parallel_reduce of %zu bytes by %s", bytes,
           reducer ? kpl_reducer_name(reducer) : "sum(double)");
  meet(L, words, NULL, 0);
  mpi->all_gather(own, own + bytes, (int)bytes);
  call.launch.result = own;
  check_status(L, kpl_join_partials(engine_of(L), &call.launch, own + bytes, size));
  if (call.returns) push_value(L, call.type, own);
  return call.returns;
}

static int parallel_reduce(lua_State *L) {
  trouble trouble;
  check_transport(L, mpi->open(&rank, &size, &trouble), &trouble);
  bool has_met = false;
  push_function(L, "kpl.mpi.parallel_reduce", reduce_over_ranks, &has_met);
  lua_insert(L, 1);
  if (lua_pcall(L, lua_gettop(L) - 1, LUA_MULTRET, 0) == LUA_OK) return lua_gettop(L);
  char problem[PROBLEM_BYTES] = "an error that is not a string";
  if (lua_type(L, -1) == LUA_TSTRING) snprintf(problem, sizeof problem, "%s", lua_tostring(L, -1));
  if (!has_met) find_failure(L, "parallel_reduce", true, problem);
  return lua_error(L);
}

// ---- The rest ----

static int get_rank(lua_State *L) {
  check_no_more(L, 0);
  lua_pushinteger(L, rank);
  return 1;
}

static int get_size(lua_State *L) {
  check_no_more(L, 0);
  lua_pushinteger(L, size);
  return 1;
}

// check(value, ...) refuses what is not a view, and any call that MPI cannot take now.
static int check(lua_State *L) {
  const int count = lua_gettop(L);
  begin_call(L, count);
  for (int at = 1; at <= count; at++) check_view(L, at, "the view");
  return 0;
}

static int abort_job(lua_State *L) {
  mpi->abort(luaL_tolstring(L, 1, NULL));
  return 0;
}

void open_mpi(lua_State *L) {
  static const luaL_Reg public[] = {{"rank", get_rank},
                                    {"size", get_size},
                                    {"barrier", barrier},
                                    {"allreduce", allreduce},
                                    {"broadcast", broadcast},
                                    {"send", send_view},
                                    {"recv", receive_view},
                                    {"parallel_reduce", parallel_reduce},
                                    {NULL, NULL}};
  static const luaL_Reg inner[] = {{"start", start}, {"check", check}, {"swap", swap_views}, {"share", share},
                                   {"trade", trade}, {"route", route}, {"agree", agree},     {"abort", abort_job}};
  push_private(L);
  lua_newtable(L);
  for (int n = 0; n < COUNT_OF(inner); n++) {
    push_function(L, "kpl.mpi", inner[n].func, NULL);
    lua_setfield(L, -2, inner[n].name);
  }
  open_exchanges(L);
  lua_newtable(L);
  set_functions(L, "kpl.mpi.", public);
  lua_setfield(L, -2, "public");
  lua_setfield(L, -2, "mpi");
  lua_pop(L, 1);
}
