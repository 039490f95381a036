// Graphs: lists of recorded work. A GPU's driver replays the list as a native graph; chains.c does so on a CPU.
#include "src/graph/graph.h"
#include "src/check/unwritten.h"
#include "src/data/containers.h"
#include "src/data/copy.h"
#include "src/data/hazards.h"
#include "src/data/random.h"
#include "src/data/type.h"
#include "src/events.h"
#include "src/graph/chains.h"
#include "src/graph/optimiser.h"
#include "src/launch/kernel.h"
#include "src/launch/launch.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct held {
  struct held *next;
  void *object;  // an allocation, a pool or a container
  kpl_view *key; // of a pool; NULL if no launch with it was recorded
  int generator;
  uint64_t launches; // with the pool, in one replay
  int64_t capacity;  // that the container had
} held;

struct kpl_graph {
  object object;
  kpl_space *space;
  arena arena;
  ARRAY(step *) steps;
  optimiser *optimiser; // NULL if it is always replayed as it is
  held *allocations, *pools, *containers;
  table holdings; // the entries of those lists, by their objects
  table kernels;
  bool calls, prints, may_optimise;
  bool follows_writes; // its commands say what they write, for the check of unwritten reads
  void *native;
  chains chains;
  phrase label;
};

static void release_all(held *list) {
  for (held *next; list; list = next) {
    next = list->next;
    kpl_release(list->object);
    kpl_release(list->key);
    free(list);
  }
}

int graph_length(const kpl_graph *graph) { return graph->steps.count; }
const command *graph_command(const kpl_graph *graph, int number) { return &graph->steps.items[number]->command; }
static step *first_step(const kpl_graph *graph) { return graph->steps.count ? graph->steps.items[0] : NULL; }

void graph_rewind(kpl_graph *graph, int length) {
  while (graph->steps.count > length) free(graph->steps.items[--graph->steps.count]);
  if (length) graph->steps.items[length - 1]->next = NULL;
}

journal *graph_journal(kpl_graph *graph) { return graph && graph->optimiser ? journal_of(graph->optimiser) : NULL; }

static void release_kernel(void *held_kernel) { ((kernel *)held_kernel)->holds--; }

static void graph_destroy(void *pointer) {
  kpl_graph *graph = pointer;
  if (graph->native) {
    space_drain(graph->space, NULL);
    graph->space->backend->graph_destroy(graph->space->device, graph->native);
  }
  optimiser_destroy(graph->optimiser);
  graph_rewind(graph, 0);
  arena_free(&graph->arena);
  release_all(graph->allocations);
  release_all(graph->pools);
  release_all(graph->containers);
  table_free(&graph->holdings, NULL);
  table_free(&graph->kernels, release_kernel);
  kpl_release(graph->space);
}

bool graphs_give_up_memory(kpl_engine *engine) {
  for (object *at = engine->objects.next; at != &engine->objects; at = at->next) {
    optimiser *optimiser = at->destroy == graph_destroy && at->references ? ((kpl_graph *)at)->optimiser : NULL;
    if (optimiser && give_up_spares(optimiser)) return true;
  }
  return false;
}

kpl_space *graph_space(const kpl_graph *graph) { return graph ? graph->space : NULL; }

status graph_bind(kpl_graph *graph, kpl_space *space) {
  if (!graph->space) {
    graph->space = space;
    kpl_retain(space);
  }
  if (graph->space == space) return OK;
  return REFUSE(graph->object.engine,
                "a graph runs on one instance: while recording for %s (instance %u), work came for %s (instance %u)",
                graph->space->name, graph->space->facts.instance_id, space->name, space->facts.instance_id);
}

status graph_use_kernel(kpl_graph *graph, kpl_space *space, kernel *kernel) {
  TRY(graph_bind(graph, space));
  const digest key = digest_of_address(kernel);
  if (table_find(&graph->kernels, key)) return OK;
  if (!table_insert(&graph->kernels, key, kernel)) return NO_MEMORY_IN(graph->object.engine);
  kernel->holds++;
  graph->prints |= kernel->prints;
  return OK;
}

status graph_add(kpl_graph *graph, kpl_space *space, const command *command) {
  TRY(graph_bind(graph, space));
  const dispatch *dispatch = &command->dispatch;
  const size_t pointer_bytes = dispatch->pointer_count * sizeof(void *);
  step *step = malloc(sizeof *step + pointer_bytes + dispatch->params_size);
  if (!step) return NO_MEMORY_IN(graph->object.engine);
  *step = (struct step){.command = *command};
  if (command->pace) step->command.pace = memcpy(&step->pace, command->pace, sizeof step->pace);
  if (pointer_bytes) step->command.dispatch.pointers = memcpy(step->copies, dispatch->pointers, pointer_bytes);
  if (dispatch->params)
    step->command.dispatch.params =
        memcpy(step->copies + dispatch->pointer_count, dispatch->params, dispatch->params_size);
  graph->calls |= command->kind == DO_CALL;
  const int count = graph->steps.count;
  PUSH(&graph->arena, &graph->steps, NULL);
  if (graph->steps.count == count) {
    free(step);
    return NO_MEMORY_IN(graph->object.engine);
  }
  graph->steps.items[count] = step;
  if (count) graph->steps.items[count - 1]->next = step;
  return OK;
}

static held *hold(kpl_graph *graph, held **list, void *object) {
  const digest key = digest_of_address(object);
  held *entry = table_find(&graph->holdings, key);
  if (entry) return entry;
  entry = malloc(sizeof *entry);
  if (!entry || !table_insert(&graph->holdings, key, entry)) {
    free(entry);
    return NULL;
  }
  *entry = (held){.next = *list, .object = object};
  kpl_retain(object);
  *list = entry;
  return entry;
}

status graph_keep(kpl_graph *graph, allocation *allocation) {
  allocation->is_untouched = false;
  return hold(graph, &graph->allocations, allocation) ? OK : NO_MEMORY_IN(graph->object.engine);
}

status graph_use_pool(kpl_graph *graph, kpl_pool *pool, uint64_t **launches, void **key) {
  kpl_engine *engine = graph->object.engine;
  held *entry = hold(graph, &graph->pools, pool);
  if (!entry) return NO_MEMORY_IN(engine);
  entry->generator = pool->generator;
  if (!entry->key) TRY(view_temporary(engine, graph->space, type_number(KPL_UNSIGNED, 8), 0, NULL, &entry->key));
  *launches = &entry->launches;
  *key = entry->key->facts.data;
  return OK;
}

status graph_use_container(kpl_graph *graph, const container *container) {
  held *entry = hold(graph, &graph->containers, (void *)container);
  if (!entry) return NO_MEMORY_IN(graph->object.engine);
  entry->capacity = container->facts.capacity;
  return OK;
}

static status check_options(kpl_engine *engine, const kpl_graph_options *options) {
  if ((unsigned)options->optimize > KPL_OPTIMIZE_NEVER) return REFUSE(engine, "a graph has an unknown way to optimize");
  for (int n = 0; n < options->discard_count; n++) {
    if (!options->discard || !options->discard[n]) return REFUSE(engine, "view %d of discard is missing", n + 1);
    if (options->discard[n]->object.engine != engine)
      return REFUSE(engine, "a view to discard belongs to another engine");
  }
  return OK;
}

kpl_status kpl_graph_begin(kpl_engine *engine) { return kpl_graph_begin_with(engine, NULL); }

kpl_status kpl_graph_begin_with(kpl_engine *engine, const kpl_graph_options *given) {
  kpl_graph_options options;
  TRY(engine_forbid_recording(engine, "start another graph"));
  TRY(options_read(engine, given ? given : &(kpl_graph_options){.size = sizeof options}, &options, sizeof options));
  TRY(check_options(engine, &options));
  kpl_graph *graph = object_create(engine, sizeof *graph, graph_destroy);
  if (!graph) return NO_MEMORY_IN(engine);
  graph->may_optimise =
      options.optimize != KPL_OPTIMIZE_NEVER && !engine->settings.checked && !engine->settings.digests;
  graph->follows_writes = engine->settings.checked & CHECK_INIT;
  // A wrong `discard` is refused however the graph runs.
  if (graph->may_optimise || options.discard_count > 0) {
    graph->optimiser = optimiser_create(engine, &options);
    if (!graph->optimiser) {
      kpl_release(graph);
      return NO_MEMORY_IN(engine);
    }
  }
  phrase room;
  stpncpy(stpcpy(graph->label.text, "graph "), engine_label(engine, NULL, &room), sizeof room.text - 8);
  engine->recording = graph;
  return OK;
}

bool kpl_graph_recording(const kpl_engine *engine) { return engine->recording; }

// Each replay leaves the keys ready for the next.
static status record_key_steps(kpl_engine *engine, const kpl_graph *graph) {
  for (const held *pool = graph->pools; pool; pool = pool->next) {
    if (!pool->key) continue;
    const uint64_t step = pool->launches * KEY_STEP;
    const kpl_arg args[] = {{"key", KPL_ARG_VIEW, pool->key, NULL},
                            {"step", KPL_ARG_SCALAR, &step, pool->key->facts.type}};
    const kpl_policy policy = {.size = sizeof policy, .hi = {1}, .space = graph->space};
    kpl_launch launch = {.label = "kpl: advance a pool", .policy = &policy, .args = args, .arg_count = 2};
    TRY(launch_own(engine, &launch, "key() += step;"));
  }
  return OK;
}

// Some streams cannot be captured, and nor can the engine's calls. The list can still be walked.
static void capture(kpl_engine *engine, kpl_graph *graph) {
  const kpl_space *space = graph->space;
  if (!graph->steps.count || graph->calls || !space->backend->record) return;
  if (space->backend->record(space->queue, &engine->error) != OK) return;
  const status walked = walk_steps(graph->space, first_step(graph));
  void *native = NULL;
  if (space->backend->record_end(space->queue, &native, &engine->error) != OK) return;
  if (walked == OK)
    graph->native = native;
  else
    space->backend->graph_destroy(space->device, native);
}

kpl_status kpl_graph_end(kpl_engine *engine, kpl_graph **result) {
  kpl_graph *graph = engine->recording;
  if (!graph) return REFUSE(engine, "no graph is being recorded");
  status outcome = result ? record_key_steps(engine, graph) : OK;
  engine->recording = NULL;
  if (result && outcome == OK && graph->optimiser) outcome = optimiser_start(graph->optimiser, graph);
  if (!result || outcome != OK) {
    kpl_release(graph);
    return outcome;
  }
  capture(engine, graph);
  *result = graph;
  return OK;
}

static status replay_once(kpl_engine *engine, kpl_graph *graph) {
  kpl_space *space = graph->space;
  if (graph->native) return space_explain(space, space->backend->replay(space->queue, graph->native, &engine->error));
  return space->facts.is_gpu ? walk_steps(space, first_step(graph))
                             : replay_on_host(space, first_step(graph), &graph->chains);
}

status graph_run(kpl_graph *graph, int64_t times) {
  for (const held *entry = graph->allocations; entry; entry = entry->next)
    TRY(allocation_use(entry->object, graph->space));
  for (int64_t n = 0; n < times; n++) TRY(replay_once(graph->object.engine, graph));
  return OK;
}

static status replay(kpl_engine *engine, kpl_graph *graph, int64_t times) {
  kpl_space *space = graph->space;
  for (const held *entry = graph->pools; entry; entry = entry->next) {
    if (!entry->key) continue;
    kpl_pool *pool = entry->object;
    const uint64_t key = pool_key(pool);
    TRY(view_fill(engine, space, entry->key, &key));
    pool->launches += entry->launches * times;
  }
  for (const held *entry = graph->allocations; engine->followed_count && !graph->follows_writes && entry;
       entry = entry->next)
    stop_following(entry->object);
  space->issued++;
  // A route holds only what its new launches use.
  if (graph->may_optimise) TRY(graph_run(graph, 0));
  const uint64_t finished = space->finished;
  engine->running = space->facts.is_gpu ? NULL : graph->label.text;
  const status result = graph->may_optimise ? run_optimised(graph->optimiser, times) : graph_run(graph, times);
  space->finished = finished; // a check's wait does not cover the steps after it
  engine->running = NULL;
  return result == OK && graph->prints ? space_wait(space, NULL) : result;
}

kpl_status kpl_graph_launch(kpl_engine *engine, kpl_graph *graph, int64_t times) {
  TRY(engine_forbid_recording(engine, "launch a graph"));
  if (times < 0) return REFUSE(engine, "a graph cannot be launched a negative number of times (%" PRId64 ")", times);
  for (const held *entry = graph->pools; entry; entry = entry->next)
    if (entry->generator != ((const kpl_pool *)entry->object)->generator)
      return REFUSE(engine, "a pool has been restored to another generator since this graph was recorded");
  for (const held *entry = graph->containers; entry; entry = entry->next) {
    const container *container = entry->object;
    if (entry->capacity != container->facts.capacity)
      return REFUSE(engine, "%s '%s' has grown since this graph was recorded: record it again", container->noun,
                    container->facts.label);
  }
  if (!graph->steps.count || times == 0) return OK;
  kpl_event event = {.kind = KPL_BEGIN_PARALLEL_FOR,
                     .name = graph->label.text,
                     .device_id = graph->space->facts.device_id,
                     .space = graph->space,
                     .items = times};
  event_begin(engine, &event);
  const status result = replay(engine, graph, times);
  event_end(engine, &event);
  return result;
}

kpl_status kpl_graph_explain(kpl_engine *engine, kpl_graph *graph, const char **words) {
  TRY(engine_forbid_recording(engine, "explain a graph"));
  text *reply = &engine->reply;
  text_truncate(reply, 0);
  if (!graph->steps.count)
    text_put(reply, "It holds no work.\n");
  else if (!graph->may_optimise)
    text_put(reply,
             "It is replayed as it was recorded, since it is checked, has digests, or is not to be optimised.\n");
  else
    TRY(explain_optimiser(graph->optimiser, reply));
  *words = text_string(reply);
  return reply->failed ? NO_MEMORY_IN(engine) : OK;
}
