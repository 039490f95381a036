// Shares a dispatch's units among OpenMP's threads.
//
// A thread's share is an equal run of the units, and the same run at every launch, so its data stay in its own cache
// and its own memory. Mostly it runs that in one call. If the dispatch has pieces, it takes its share a piece at a
// time, and then helps itself to what is left of the others'. If it has a grain, all threads claim from one counter.
//
// A short launch is bound by the cache lines that pass between cores. So each thread notes its time in a line of its
// own, which is read only on request, and the threads read the dispatch from a copy that changes only where it must.
#include "backends/host/threads.h"
#include "backends/host/host.h"
#include "backends/host/stacks.h"
#include "base/tunables.h"
#include "base/util.h"

#include <omp.h>
#include <sched.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { LINE_BYTES = 64, LINE_PAIR = 128 }; // processors fetch lines in pairs
static int XV, XR = HOST_BARRIER_PARTNERS; //X
__attribute__((constructor)) static void xinit(void) { if (getenv("XV")) XV = atoi(getenv("XV")); if (getenv("XR")) XR = atoi(getenv("XR")); } //X

typedef struct share {
  alignas(LINE_PAIR) _Atomic int64_t taken; // units, where it goes in pieces
  _Atomic int64_t ns;
  alignas(LINE_PAIR) _Atomic int64_t arrivals; // of its thread, at barriers. It only grows
} share;

// A dispatch, with the parameters and the pointers that it points to.
typedef struct notice {
  alignas(LINE_PAIR) dispatch dispatch;
  int64_t words[HOST_NOTICE_WORDS];
} notice;

typedef struct host_queue {
  queue base;
  share *shares;
  int capacity;
  int latest_shares;
  int64_t arrivals; // that no share's exceed
  notice notices[HOST_NOTICES];
} host_queue;

status host_queue_create(device *device, void *const *lent, queue **result, error *error) {
  if (lent) return FAIL(error, BAD_ARGUMENT, "only a GPU space can take a stream");
  host_queue *queue = aligned_alloc(alignof(host_queue), sizeof *queue);
  if (!queue) return OUT_OF_MEMORY(error);
  memset(queue, 0, sizeof *queue);
  queue->base.device = device;
  *result = &queue->base;
  return OK;
}

void host_queue_destroy(queue *queue) {
  free(((host_queue *)queue)->shares);
  free(queue);
}

static status reserve_shares(host_queue *queue, int threads, error *error) {
  if (threads <= queue->capacity) return OK;
  share *shares = aligned_alloc(alignof(share), threads * sizeof *shares);
  if (!shares) return OUT_OF_MEMORY(error);
  free(queue->shares);
  queue->shares = memset(shares, 0, threads * sizeof *shares);
  queue->capacity = threads;
  return OK;
}

host_work host_latest_work(const queue *base) {
  const host_queue *queue = (const host_queue *)base;
  host_work work = {.shares = queue->latest_shares};
  for (int n = 0; n < work.shares; n++) {
    const int64_t ns = atomic_load_explicit(&queue->shares[n].ns, memory_order_relaxed);
    work.total_ns += ns;
    work.longest_ns = max64(work.longest_ns, ns);
  }
  return work;
}

// ---- One thread's part ----

typedef struct units {
  int64_t begin, end;
} units;

static units all_units(const dispatch *dispatch) { return (units){dispatch->host.begin, dispatch->host.end}; }

static units share_of(const dispatch *dispatch, int worker, int workers) {
  const int64_t count = dispatch->host.end - dispatch->host.begin, each = count / workers, extra = count % workers;
  const int64_t begin = dispatch->host.begin + worker * each + min64(worker, extra);
  return (units){begin, begin + each + (worker < extra)};
}

static void run_units(const dispatch *dispatch, units units, int worker) {
  host_function *function = (host_function *)dispatch->function;
  if (units.begin < units.end) function(dispatch->params, dispatch->pointers, units.begin, units.end, worker);
}

// Runs those of the units that no thread has taken yet, `size` at a time and in order.
static void claim_units(const dispatch *dispatch, units all, _Atomic int64_t *taken, int64_t size, int worker) {
  for (;;) {
    const int64_t begin = all.begin + atomic_fetch_add_explicit(taken, size, memory_order_relaxed);
    if (begin >= all.end) return;
    run_units(dispatch, (units){begin, min64(begin + size, all.end)}, worker);
  }
}

// Time counts against the share that it went into, which tells whether the shares needed the help.
static void run_pieces(const dispatch *dispatch, share *shares, int worker, int workers) {
  for (int n = 0; n < workers; n++) {
    const int owner = (worker + n) % workers;
    share *share = &shares[owner];
    const units owned = share_of(dispatch, owner, workers);
    if (owned.begin + atomic_load_explicit(&share->taken, memory_order_relaxed) >= owned.end) continue;
    const int64_t start = monotonic_ns();
    claim_units(dispatch, owned, &share->taken, dispatch->host.piece, worker);
    atomic_fetch_add_explicit(&share->ns, monotonic_ns() - start, memory_order_relaxed);
  }
}

static void run_part(const dispatch *dispatch, share *shares, int worker, int workers) {
  if (dispatch->host.piece) return run_pieces(dispatch, shares, worker, workers);
  const int64_t start = monotonic_ns();
  if (dispatch->host.grain && workers > 1)
    claim_units(dispatch, all_units(dispatch), &shares[0].taken, dispatch->host.grain, worker);
  else
    run_units(dispatch, share_of(dispatch, worker, workers), worker);
  atomic_store_explicit(&shares[worker].ns, monotonic_ns() - start, memory_order_relaxed);
}

// ---- One dispatch ----

// A line that is not written stays in every cache that holds it.
static void update(void *to, const void *from, size_t bytes) {
  for (size_t at = 0; at < bytes; at += sizeof(int64_t))
    if (memcmp((char *)to + at, (const char *)from + at, sizeof(int64_t)) != 0)
      memcpy((char *)to + at, (const char *)from + at, sizeof(int64_t));
}

// Returns a copy of the dispatch, if it fits, where its function's last one was. `*bytes` is the size of the copy.
static const dispatch *post(host_queue *queue, const dispatch *given, size_t *bytes) {
  const size_t pointer_bytes = given->pointer_count * sizeof(void *), word_bytes = given->params_size + pointer_bytes;
  *bytes = 0;
  if (XV & 1) return given; //X
  if (word_bytes > sizeof queue->notices->words || word_bytes % sizeof(int64_t)) return given;
  const uint64_t hash = (uintptr_t)given->function * UINT64_C(0x9e3779b97f4a7c15);
  notice *notice = &queue->notices[(hash >> 32) % HOST_NOTICES];
  void **pointers = (void **)((char *)notice->words + given->params_size);
  dispatch copy = *given;
  copy.params = notice->words;
  copy.pointers = pointers;
  update(&notice->dispatch, &copy, sizeof copy);
  update(notice->words, given->params, given->params_size);
  update(pointers, given->pointers, pointer_bytes);
  *bytes = sizeof copy + word_bytes;
  return &notice->dispatch;
}

static void note_shares(host_queue *queue, int64_t shares) { queue->latest_shares = (int)shares; }

status host_launch(queue *base, const dispatch *given, error *error) {
  host_queue *queue = (host_queue *)base;
  const int threads = given->host.threads;
  if (threads <= 1 || host_has_forked()) {
    note_shares(queue, 0);
    run_units(given, all_units(given), 0);
    return OK;
  }
  TRY(reserve_shares(queue, threads, error));
  share *const shares = queue->shares;
  for (int n = 0; n < (given->host.piece ? threads : given->host.grain != 0); n++) {
    atomic_store_explicit(&shares[n].taken, 0, memory_order_relaxed);
    atomic_store_explicit(&shares[n].ns, 0, memory_order_relaxed);
  }
  size_t bytes;
  const dispatch *const posted = post(queue, given, &bytes);
#pragma omp parallel num_threads(threads) firstprivate(bytes)
  {
    for (size_t at = 0; at < bytes; at += LINE_BYTES) __builtin_prefetch((const char *)posted + at);
    const int worker = omp_get_thread_num(), workers = omp_get_num_threads();
    if (worker > 0)
      stacks_prepare_worker();
    else
      note_shares(queue, posted->host.grain ? workers : min64(workers, posted->host.end - posted->host.begin));
    run_part(posted, shares, worker, workers);
  }
  return OK;
}

// ---- A chain ----

static void relax(int tries) {
  if (tries >= HOST_BARRIER_EAGER_TRIES) return (void)sched_yield();
#ifdef __x86_64__
  __builtin_ia32_pause();
#endif
}

// A dissemination barrier, which has no counter for threads to queue at. In each round a thread says that it has come,
// and waits for a few partners. Those have heard from theirs, so each round reaches that many times further. Returns
// the new count of this thread's arrivals.
static int64_t meet(share *shares, int64_t arrivals, int worker, int workers) {
  for (int stride = 1; stride < workers; stride *= XR + 1) {
    atomic_store_explicit(&shares[worker].arrivals, ++arrivals, memory_order_release);
    const int furthest = (int)min64((int64_t)stride * XR, workers - 1);
    for (int tries = 0;; tries += tries < HOST_BARRIER_EAGER_TRIES) {
      int64_t least = arrivals;
      for (int at = worker + stride; at <= worker + furthest; at += stride)
        least = min64(least, atomic_load_explicit(&shares[at < workers ? at : at - workers].arrivals, memory_order_acquire));
      if (least == arrivals) break;
      relax(tries);
    }
  }
  return arrivals;
}

// Returns the new count of this thread's arrivals.
static int64_t run_links(const host_link *link, share *shares, int64_t arrivals, int worker, int workers) {
  int64_t ns = 0;
  for (; link; link = link->next) {
    const dispatch *dispatch = link->dispatch;
    if (link->is_shared || worker == 0) {
      const int64_t start = monotonic_ns();
      run_units(dispatch, link->is_shared ? share_of(dispatch, worker, workers) : all_units(dispatch), worker);
      ns += monotonic_ns() - start;
    }
    if (link->next && (link->is_shared || link->next->is_shared)) arrivals = meet(shares, arrivals, worker, workers);
  }
  atomic_store_explicit(&shares[worker].ns, ns, memory_order_relaxed);
  return arrivals;
}

status host_launch_chain(queue *base, const host_link *first, int threads, error *error) {
  host_queue *queue = (host_queue *)base;
  TRY(reserve_shares(queue, threads, error));
  share *const shares = queue->shares;
  const int64_t before = queue->arrivals;
  if (host_has_forked()) {
    note_shares(queue, 1);
    run_links(first, shares, before, 0, 1);
    return OK;
  }
#pragma omp parallel num_threads(threads)
  {
    const int worker = omp_get_thread_num(), workers = omp_get_num_threads();
    if (worker > 0) stacks_prepare_worker();
    const int64_t after = run_links(first, shares, before, worker, workers);
    if (worker == 0) {
      queue->arrivals = after;
      note_shares(queue, workers);
    }
  }
  return OK;
}
