// Replays a graph on a CPU. To wake the threads and to dismiss them costs several times as much as a barrier, so short
// steps that follow each other run as a chain, for which the threads stay together.
//
// A chain cannot adapt as a single launch does. So the first replays walk the steps singly, which times them, and the
// chains are linked from those timings. That is done again now and then, and as soon as a chain finds its work grown.
#include "src/graph/chains.h"
#include "base/tunables.h"

status walk_steps(kpl_space *space, const step *steps) {
  for (const step *step = steps; step; step = step->next) TRY(command_run(space, &step->command));
  return OK;
}

// ---- Linking ----

static double work_ns(const command *command) {
  return command->pace ? command->pace->item_ns * (double)command->items : 0;
}

static bool runs_alone(const kpl_space *space, const command *command) {
  const dispatch *dispatch = &command->dispatch;
  if (dispatch->host.threads <= 1 || dispatch->host.end == 1) return true;
  return command->pace && is_light(space, command->pace, command->items);
}

// `threads` are those of the chain so far, or 0.
static bool can_join(const kpl_space *space, const command *command, int threads) {
  if (command->kind != DO_LAUNCH || command->length) return false;
  const int own_threads = command->dispatch.host.threads;
  if (work_ns(command) > (double)CHAINED_SHARE_NS * own_threads) return false;
  if (runs_alone(space, command)) return threads != 0;
  if (threads && own_threads != threads) return false;
  return command->pace && !command->dispatch.host.grain && !is_uneven(command->pace);
}

// Links the longest chain that starts at `first` and ends with a shared step. Returns the first step after it.
static step *link_chain(const kpl_space *space, step *first) {
  step *last = first;
  int threads = 0;
  double most_ns = 0;
  for (step *at = first; at && can_join(space, &at->command, threads); at = at->next) {
    const bool is_shared = !runs_alone(space, &at->command);
    at->link = (host_link){at->next ? &at->next->link : NULL, &at->command.dispatch, is_shared};
    most_ns += 2 * work_ns(&at->command) + FORK_NS;
    if (!is_shared) continue;
    last = at;
    threads = at->command.dispatch.host.threads;
    most_ns += (double)WAKING_NS * threads;
  }
  last->link.next = NULL;
  first->chain.last = last == first ? NULL : last;
  first->chain.threads = threads;
  first->chain.most_ns = (int64_t)most_ns;
  return last->next;
}

// ---- Replaying ----

static status run_chain(kpl_space *space, const step *first, chains *chains) {
  const int64_t start = monotonic_ns();
  TRY(host_launch_chain(space->queue, &first->link, first->chain.threads, &space->object.engine->error));
  const host_work work = host_latest_work(space->queue);
  // If only some threads were slow, they may have lost their cores.
  note_threads(space, start, min64(work.total_ns, max64(first->chain.most_ns, work.shortest_ns * work.shares)));
  if (work.total_ns > first->chain.most_ns) chains->replays = 0;
  return OK;
}

status replay_on_host(kpl_space *space, step *steps, chains *chains) {
  if (is_crowded(space)) {
    *chains = (struct chains){0};
    return walk_steps(space, steps);
  }
  if (chains->replays == 0) {
    TRY(walk_steps(space, steps));
    if (++chains->walks < CHAIN_WALKS || is_crowded(space)) return OK;
    for (step *step = steps; step;) step = link_chain(space, step);
    *chains = (struct chains){.replays = CHAIN_REPLAYS};
    return OK;
  }
  chains->replays--;
  for (const step *step = steps; step; step = (step->chain.last ? step->chain.last : step)->next)
    TRY(step->chain.last ? run_chain(space, step, chains) : command_run(space, &step->command));
  return OK;
}
