// Runs a kernel's grid, in an order that is legal, repeatable and unhelpful. Each warp goes as far as it can before the
// next one starts, and the directions over warps and lanes keep changing, so a missing barrier reads stale data.
// Several blocks are resident and take turns at sleeps, fences and barriers, so a block meets unfinished predecessors.
#include "warp.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

enum {
  MAX_WARPS = SIM_MAX_THREADS / 32,
  SHARED_ROOM = 256 * 1024, // for a block's dynamic shared memory
  GUARD_BYTES = 64 * 1024,
  MAX_IDLE_TURNS = 200000, // turns in a row that end in a spin, before the kernel counts as hung
};

typedef struct {
  bool occupied;
  struct sim_index index;
  uint64_t phase; // its low bits choose the directions
  unsigned votes, tally;
  char *shared_end; // where the guard begins
  char *saved_segment;
  sim_warp warps[MAX_WARPS];
  sim_thread threads[SIM_MAX_THREADS];
} block;

// The core's lock lets one grid run at a time.
static struct {
  const sim_launch *launch;
  void **parameters;
  struct sim_port *port;
  void **segment;
  unsigned thread_count, warp_count;
  block *block; // the one whose shared variables are in the segment
  sim_warp *warp;
  sim_thread *thread;
  bool spun;
  unsigned idle_turns;
  uint64_t random;
  sim_status status;
  fibre scheduler;
} run;

static block *blocks;
static uint64_t launch_count;
// A thread borrows a stack only while it runs, so a kernel that never waits keeps reusing one.
static char *slab, **spare_stacks;
static size_t spare_count, stacks_used;

static void *map(size_t bytes) {
  void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) abort();
  madvise(memory, bytes, MADV_NOHUGEPAGE);
  return memory;
}

static void make_room(void) {
  const size_t resident = sim_machine.resident_blocks;
  blocks = map(resident * sizeof *blocks);
  slab = map(resident * SIM_MAX_THREADS * SIM_STACK_BYTES);
  spare_stacks = map(resident * SIM_MAX_THREADS * sizeof *spare_stacks);
  for (size_t i = 0; i < resident; i++) {
    blocks[i].shared_end = (char *)map(SHARED_ROOM + GUARD_BYTES) + SHARED_ROOM;
    mprotect(blocks[i].shared_end, GUARD_BYTES, PROT_NONE);
  }
}

static unsigned draw(unsigned choices) {
  run.random = run.random * 6364136223846793005u + 1442695040888963407u;
  return (unsigned)(run.random >> 33) % choices;
}

static void fail_with(sim_status status, const char *problem) {
  const struct sim_index at = run.block->index;
  run.status = sim_fail(status, "%s, block (%u, %u, %u): %s", run.launch->function->name, at.x, at.y, at.z, problem);
}

static void fail(const char *problem) { fail_with(SIM_LAUNCH_FAILED, problem); }

// These run on a device thread's fibre.

static uint64_t own_lane(void) { return 1ull << run.port->lane; }
static void yield(void) { fibre_switch(&run.thread->context, &run.scheduler); }

static void thread_exit(void) {
  if (*(const uint64_t *)run.thread->stack) fail("a thread overflowed its stack");
  run.warp->live &= ~own_lane();
  run.idle_turns = 0;
  spare_stacks[spare_count++] = run.thread->stack;
  yield();
}

static void thread_main(void) {
  run.launch->function->kernel->call(run.parameters);
  thread_exit();
}

static unsigned thread_barrier(int vote) {
  run.block->votes += vote != 0;
  yield();
  return run.block->tally;
}

static unsigned long long thread_meet(enum sim_meeting kind, unsigned long long mask, unsigned long long value,
                                      unsigned source) {
  sim_thread *thread = run.thread;
  if (!(mask & own_lane())) fail("a lane called a warp function with a mask that leaves it out");
  thread->kind = kind;
  thread->mask = mask;
  thread->value = value;
  thread->source = source;
  thread->place = 0;
  if (!sim_machine.explicit_masks || kind == SIM_ACTIVE) sim_locate(thread, __builtin_frame_address(0));
  run.warp->meeting |= own_lane();
  yield();
  return thread->result;
}

static void thread_pause(int spinning) {
  if (!spinning && draw(2)) return;
  run.spun |= spinning;
  run.warp->paused |= own_lane();
  yield();
}

static const int fault_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
enum { FAULT_SIGNALS = sizeof fault_signals / sizeof *fault_signals };
static struct sigaction host_actions[FAULT_SIGNALS];

static void release_signals(void) {
  for (int i = 0; i < FAULT_SIGNALS; i++) sigaction(fault_signals[i], &host_actions[i], NULL);
}

// A first touch opens device memory. Any other fault ends the kernel, as on a GPU, and its fibre is never resumed.
static void on_fault(int signal, siginfo_t *info, void *context) {
  (void)context;
  const sim_allocation *found = signal == SIGSEGV ? sim_find(info->si_addr) : NULL;
  if ((uintptr_t)__builtin_frame_address(0) - (uintptr_t)slab >= stacks_used * SIM_STACK_BYTES) {
    release_signals(); // the host program's own fault, which now happens again
  } else if (found && !found->is_open && found->device == run.launch->function->device) {
    sim_open_memory(found);
  } else {
    if (signal == SIGSEGV || signal == SIGBUS)
      fail_with(SIM_BAD_ADDRESS, "a thread touched memory that this device does not have");
    else
      fail(signal == SIGFPE ? "a thread divided an integer by zero" : "a thread trapped");
    yield();
  }
}

// The rest runs on the host thread's own stack.

static void catch_signals(void) {
  const struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_NODEFER};
  for (int i = 0; i < FAULT_SIGNALS; i++) sigaction(fault_signals[i], &action, &host_actions[i]);
}

static void resume(sim_warp *warp, unsigned lane) {
  sim_thread *thread = run.thread = &warp->lanes[lane];
  warp->ready &= ~(1ull << lane);
  run.port->thread = thread->index;
  run.port->lane = lane;
  if (!thread->stack) {
    thread->stack = spare_count ? spare_stacks[--spare_count] : slab + stacks_used++ * SIM_STACK_BYTES;
    fibre_prepare(&thread->context, thread->stack, SIM_STACK_BYTES, thread_main);
  }
  fibre_switch(&run.scheduler, &thread->context);
}

static void run_warp(sim_warp *warp, bool backwards) {
  run.warp = warp;
  warp->ready |= warp->paused;
  warp->paused = 0;
  while (run.status == SIM_OK && (warp->ready || sim_warp_settle(warp)))
    resume(warp, backwards ? 63 - __builtin_clzll(warp->ready) : __builtin_ctzll(warp->ready));
}

// Runs a block until it ends, pauses, or gives way at a barrier.
static void take_turn(block *block) {
  do {
    uint64_t live = 0, meeting = 0, paused = 0;
    for (unsigned i = 0; i < run.warp_count; i++) {
      sim_warp *warp = &block->warps[block->phase & 1 ? run.warp_count - 1 - i : i];
      run_warp(warp, block->phase & 2);
      live |= warp->live;
      meeting |= warp->meeting;
      paused |= warp->paused;
    }
    block->occupied = live != 0;
    if (!live || paused || run.status != SIM_OK) return;
    if (meeting) {
      fail("a warp function waits for lanes that are at a barrier, in another kind of call, or using another mask");
      return;
    }
    for (unsigned i = 0; i < run.warp_count; i++) block->warps[i].ready = block->warps[i].live;
    block->tally = block->votes;
    block->votes = 0;
    block->phase++;
  } while (draw(2));
}

static struct sim_index unflatten(uint64_t position, struct sim_index size) {
  return (struct sim_index){position % size.x, position / size.x % size.y, position / size.x / size.y};
}

static void start_block(block *block, uint64_t number) {
  block->occupied = true;
  block->index = unflatten(number, run.launch->grid);
  block->phase = number + launch_count;
  block->votes = 0;
  const struct sim_index size = run.launch->block;
  sim_thread *thread = block->threads;
  for (unsigned z = 0; z < size.z; z++)
    for (unsigned y = 0; y < size.y; y++)
      for (unsigned x = 0; x < size.x; x++, thread++) {
        thread->index = (struct sim_index){x, y, z};
        thread->stack = NULL;
      }
  for (unsigned i = 0, width = sim_machine.width; i < run.warp_count; i++) {
    const unsigned left = run.thread_count - i * width;
    const uint64_t lanes = ~0ull >> (64 - (left < width ? left : width));
    block->warps[i] = (sim_warp){.lanes = &block->threads[i * width], .live = lanes, .ready = lanes};
  }
  const size_t dynamic_bytes = (run.launch->shared_bytes + 15) / 16 * 16;
  memset(run.segment, SIM_GARBAGE, run.launch->function->segment_bytes);
  run.segment[0] = memset(block->shared_end - dynamic_bytes, SIM_GARBAGE, dynamic_bytes);
}

// Static shared variables have one address, so blocks take turns to keep their values there.
static void switch_block(block *next) {
  const size_t bytes = run.launch->function->segment_bytes;
  block *previous = run.block;
  run.block = next;
  if (previous == next) return;
  if (previous && previous->occupied) {
    if (!previous->saved_segment) previous->saved_segment = sim_zeroed(bytes);
    memcpy(previous->saved_segment, run.segment, bytes);
  }
  if (next->occupied) memcpy(run.segment, next->saved_segment, bytes);
}

// The first slot seldom gets a turn, so that later blocks pile up behind a slow one.
static block *choose_block(bool may_start) {
  for (;;) {
    const unsigned slot = draw(sim_machine.resident_blocks);
    if ((may_start || blocks[slot].occupied) && (slot > 0 || draw(8) == 0)) return &blocks[slot];
  }
}

static void run_blocks(uint64_t count) {
  for (uint64_t started = 0, finished = 0; finished < count && run.status == SIM_OK;) {
    block *block = choose_block(started < count);
    switch_block(block);
    if (!block->occupied) start_block(block, started++);
    run.port->block = block->index;
    run.spun = false;
    take_turn(block);
    finished += !block->occupied;
    if (run.spun && ++run.idle_turns > MAX_IDLE_TURNS) fail("it spins on something that no resident block provides");
  }
}

sim_status sim_run_grid(const sim_launch *launch, void **parameters) {
  const struct sim_index grid = launch->grid, size = launch->block;
  if (sim_debugging())
    fprintf(stderr, "simulator: %s, grid %u x %u x %u, block %u x %u x %u, %zu dynamic shared bytes\n",
            launch->function->name, grid.x, grid.y, grid.z, size.x, size.y, size.z, launch->shared_bytes);
  if (!blocks) make_room();
  memset(&run, 0, sizeof run);
  run.launch = launch;
  run.parameters = parameters;
  run.port = launch->function->port;
  run.segment = launch->function->kernel->shared();
  run.thread_count = size.x * size.y * size.z;
  run.warp_count = (run.thread_count + sim_machine.width - 1) / sim_machine.width;
  run.random = launch_count;
  *run.port = (struct sim_port){.block_size = size,
                                .grid_size = grid,
                                .barrier = thread_barrier,
                                .meet = thread_meet,
                                .pause = thread_pause,
                                .exit = thread_exit};

  catch_signals();
  run_blocks((uint64_t)grid.x * grid.y * grid.z);
  release_signals();

  for (int i = 0; i < sim_machine.resident_blocks; i++) {
    free(blocks[i].saved_segment);
    blocks[i].saved_segment = NULL;
    blocks[i].occupied = false;
  }
  spare_count = stacks_used = 0;
  launch_count++;
  run.launch = NULL;
  run.parameters = NULL;
  fflush(stdout);
  return run.status;
}
