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

enum { LINE_PAIR = 128 }; // bytes. Processors fetch cache lines in pairs

typedef struct share {
  alignas(LINE_PAIR) _Atomic int64_t taken; // units, where it goes in pieces
  _Atomic int64_t ns;
  alignas(LINE_PAIR) _Atomic int64_t arrivals; // of its thread, at barriers. It only grows
} share;

// What the threads are told: a dispatch, and room for the parameters and the pointers that it points to.
typedef struct notice {
  alignas(LINE_PAIR) dispatch dispatch;
  share *shares;
  int *latest_shares; // for the first thread to set
  int64_t words[HOST_NOTICE_WORDS];
} notice;

typedef struct host_queue {
  queue base;
  share *shares;
  int capacity;
  int latest_shares; // those whose times the latest launch set
  int64_t arrivals;  // that no share's exceed
  notice *notices;   // HOST_NOTICES of them
} host_queue;

status host_queue_create(device *device, void *const *lent, queue **result, error *error) {
  if (lent) return FAIL(error, BAD_ARGUMENT, "only a GPU space can take a stream");
  host_queue *queue = calloc(1, sizeof *queue);
  if (!queue) return OUT_OF_MEMORY(error);
  queue->base.device = device;
  *result = &queue->base;
  return OK;
}

void host_queue_destroy(queue *queue) {
  free(((host_queue *)queue)->shares);
  free(((host_queue *)queue)->notices);
  free(queue);
}

static void *allocate_lines(size_t bytes) {
  void *lines = aligned_alloc(LINE_PAIR, bytes);
  return lines ? memset(lines, 0, bytes) : NULL;
}

static status make_room(host_queue *queue, int threads, error *error) {
  if (threads <= queue->capacity) return OK;
  if (!queue->notices) queue->notices = allocate_lines(HOST_NOTICES * sizeof *queue->notices);
  share *shares = queue->notices ? allocate_lines(threads * sizeof *shares) : NULL;
  if (!shares) return OUT_OF_MEMORY(error);
  free(queue->shares);
  queue->shares = shares;
  queue->capacity = threads;
  return OK;
}

host_work host_latest_work(const queue *base) {
  const host_queue *queue = (const host_queue *)base;
  host_work work = {.shares = queue->latest_shares};
  for (int n = 0; n < work.shares; n++) {
    const int64_t ns = atomic_load_explicit(&queue->shares[n].ns, memory_order_relaxed);
    work.total_ns += ns;
    work.shortest_ns = n ? min64(work.shortest_ns, ns) : ns;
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
static void *update(void *to, const void *from, size_t bytes) {
  if (bytes == 0 || memcmp(to, from, bytes) == 0) return to;
  for (size_t at = 0; at < bytes; at += sizeof(int64_t))
    if (memcmp((char *)to + at, (const char *)from + at, sizeof(int64_t)) != 0)
      memcpy((char *)to + at, (const char *)from + at, sizeof(int64_t));
  return to;
}

// A launch that is repeated on the same memory finds its own notice again, which then needs no change.
static notice *notice_for(const host_queue *queue, const dispatch *dispatch) {
  uint64_t hash = mix_hash((uintptr_t)dispatch->function, dispatch->host.end);
  for (int n = 0; n < dispatch->pointer_count; n++) hash = mix_hash(hash, (uintptr_t)dispatch->pointers[n]);
  return &queue->notices[(hash >> 48) % HOST_NOTICES];
}

static const notice *post(host_queue *queue, const dispatch *given) {
  notice *notice = notice_for(queue, given);
  const size_t pointer_bytes = given->pointer_count * sizeof(void *);
  dispatch copy = *given;
  if (given->params_size + pointer_bytes <= sizeof notice->words && given->params_size % sizeof(int64_t) == 0) {
    copy.params = update(notice->words, given->params, given->params_size);
    copy.pointers = update((char *)notice->words + given->params_size, given->pointers, pointer_bytes);
  }
  update(&notice->dispatch, &copy, sizeof copy);
  if (notice->shares != queue->shares) {
    notice->shares = queue->shares;
    notice->latest_shares = &queue->latest_shares;
  }
  return notice;
}

static void follow_notice(const notice *notice) {
  const dispatch *dispatch = &notice->dispatch;
  const int worker = omp_get_thread_num(), workers = omp_get_num_threads();
  if (worker > 0)
    stacks_prepare_worker();
  else
    *notice->latest_shares =
        dispatch->host.grain ? workers : (int)min64(workers, dispatch->host.end - dispatch->host.begin);
  run_part(dispatch, notice->shares, worker, workers);
}

status host_launch(queue *base, const dispatch *dispatch, error *error) {
  host_queue *queue = (host_queue *)base;
  const int threads = dispatch->host.threads;
  if (threads <= 1 || host_has_forked()) {
    queue->latest_shares = 0;
    run_units(dispatch, all_units(dispatch), 0);
    return OK;
  }
  TRY(make_room(queue, threads, error));
  const int counters = dispatch->host.piece ? threads : dispatch->host.grain != 0;
  for (int n = 0; n < counters; n++) {
    atomic_store_explicit(&queue->shares[n].taken, 0, memory_order_relaxed);
    atomic_store_explicit(&queue->shares[n].ns, 0, memory_order_relaxed);
  }
  const notice *const notice = post(queue, dispatch);
#pragma omp parallel num_threads(threads)
  follow_notice(notice);
  return OK;
}

// ---- A chain ----

int host_relax(int tries) {
  if (tries >= HOST_BARRIER_EAGER_TRIES) sched_yield();
#ifdef __x86_64__
  __builtin_ia32_pause();
#endif
  return tries + (tries < HOST_BARRIER_EAGER_TRIES);
}

// A dissemination barrier, which has no counter for threads to queue at. In each round a thread says that it has come,
// and waits for a few partners. Those have heard from theirs, so each round reaches that many times further. Returns
// the new count of this thread's arrivals.
static int64_t meet(share *shares, int64_t arrivals, int worker, int workers) {
  for (int stride = 1; stride < workers; stride *= HOST_BARRIER_PARTNERS + 1) {
    atomic_store_explicit(&shares[worker].arrivals, ++arrivals, memory_order_release);
    const int furthest = (int)min64((int64_t)stride * HOST_BARRIER_PARTNERS, workers - 1);
    for (int tries = 0;; tries = host_relax(tries)) {
      int64_t least = arrivals;
      for (int at = worker + stride; at <= worker + furthest; at += stride)
        least = min64(least,
                      atomic_load_explicit(&shares[at < workers ? at : at - workers].arrivals, memory_order_acquire));
      if (least == arrivals) break;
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
  TRY(make_room(queue, threads, error));
  share *const shares = queue->shares;
  const int64_t before = queue->arrivals;
  if (host_has_forked()) {
    queue->latest_shares = 1;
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
      queue->latest_shares = workers;
    }
  }
  return OK;
}
