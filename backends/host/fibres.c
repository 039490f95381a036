// Runs the members of a team on one thread, each on its own stack, switching between them at barriers.
//
// A scheduler runs each member in turn until it waits at a barrier or finishes. The member reports the site where it
// stopped, and after each round all must have reported the same one. A crew is one thread's stacks and saved registers,
// which it keeps from team to team.
#include "backends/backend.h"
#include "backends/host/stacks.h"
#include "base/tunables.h"
#include "base/util.h"

#include <assert.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { MAX_MEMBERS = 1024, FINISHED = 0, GUARD_BYTES = 64 << 10 };
static const uint64_t canary = 0x6b706c2d65646765;

#if defined __x86_64__
// swapcontext makes a system call. This saves only what a C call must preserve.
typedef void *context;
void fibre_switch(context *from, const context *to);
__asm__(".text\n.hidden fibre_switch\n.type fibre_switch, @function\nfibre_switch:\n"
        "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "mov %rsp, (%rdi); mov (%rsi), %rsp\n"
        "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; ret\n"
        ".size fibre_switch, . - fibre_switch\n");

static void context_make(context *context, char *stack, size_t size, void (*start)(void)) {
  void **top = (void **)(stack + size);
  top[-1] = NULL; // where `start` finds its return address, which keeps the stack aligned as a call would
  top[-2] = (void *)start;
  *context = top - 8;
}
#else
#include <ucontext.h>
typedef ucontext_t context;
static void fibre_switch(context *from, const context *to) { swapcontext(from, to); }

static void context_make(context *context, char *stack, size_t size, void (*start)(void)) {
  getcontext(context);
  context->uc_stack = (stack_t){.ss_sp = stack, .ss_size = size};
  makecontext(context, start, 0);
}
#endif

// One slab of stacks for each thread: a guarded mapping for each fibre would exhaust vm.max_map_count.
typedef struct crew {
  char *slab;
  int capacity;
  size_t stack_bytes; // each member's: FIBRE_STACK_BYTES, and room for the large frames that the compiler reported
  void (*member)(void *context, int rank);
  void *member_context;
  int rank, site; // of the member that is running, or that has just stopped
  context scheduler, members[MAX_MEMBERS];
} crew;

static _Thread_local crew *current;
static pthread_key_t crew_key;

// The slab starts with a guard, so that no overflow leaves it; and then a spare stack, so that a small overflow of
// member 0 is found by its canary like any other member's.
static size_t slab_size(int capacity, size_t stack_bytes) { return GUARD_BYTES + (capacity + 1) * stack_bytes; }
static char *stack_of(const crew *crew, int rank) { return crew->slab + GUARD_BYTES + (rank + 1) * crew->stack_bytes; }

static void crew_free(void *pointer) {
  crew *crew = pointer;
  if (crew->slab) munmap(crew->slab, slab_size(crew->capacity, crew->stack_bytes));
  free(crew);
}

static void make_key(void) { pthread_key_create(&crew_key, crew_free); }

static crew *crew_for(int size) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (!current) {
    pthread_once(&once, make_key);
    current = calloc(1, sizeof *current);
    if (!current) return NULL;
    pthread_setspecific(crew_key, current);
  }
  const size_t stack_bytes = FIBRE_STACK_BYTES + round_up((int64_t)stacks_large_frames(), GUARD_BYTES);
  if (current->capacity >= size && current->stack_bytes == stack_bytes) return current;
  char *slab = mmap(NULL, slab_size(size, stack_bytes), PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (slab == MAP_FAILED) return NULL;
  madvise(slab, slab_size(size, stack_bytes), MADV_NOHUGEPAGE);
  mprotect(slab, GUARD_BYTES, PROT_NONE);
  if (current->slab) munmap(current->slab, slab_size(current->capacity, current->stack_bytes));
  current->slab = slab;
  current->capacity = size;
  current->stack_bytes = stack_bytes;
  return current;
}

void host_fibre_wait(int site) {
  crew *crew = current;
  crew->site = site;
  fibre_switch(&crew->members[crew->rank], &crew->scheduler);
}

static void member_main(void) {
  current->member(current->member_context, current->rank);
  host_fibre_wait(FINISHED);
}

int host_fibres_run(int size, void (*member)(void *context, int rank), void *context) {
  assert(size >= 1 && size <= MAX_MEMBERS);
  crew *crew = crew_for(size);
  if (!crew) return FIBRES_NO_MEMORY;
  crew->member = member;
  crew->member_context = context;
  for (int rank = 0; rank < size; rank++) {
    *(uint64_t *)stack_of(crew, rank) = canary;
    // Stacks of uneven height keep the members' frames out of each other's cache sets.
    const size_t height = crew->stack_bytes - rank % FIBRE_STAGGERS * FIBRE_STAGGER_BYTES;
    context_make(&crew->members[rank], stack_of(crew, rank), height, member_main);
  }
  int agreed = FINISHED;
  do {
    for (crew->rank = 0; crew->rank < size; crew->rank++) {
      fibre_switch(&crew->scheduler, &crew->members[crew->rank]);
      if (*(uint64_t *)stack_of(crew, crew->rank) != canary) return FIBRES_OVERFLOW;
      if (crew->rank == 0) agreed = crew->site;
      if (crew->site != agreed) return agreed == FINISHED ? crew->site : agreed;
    }
  } while (agreed != FINISHED);
  return 0;
}
