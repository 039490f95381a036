// The ways to add to a scatter with `max`. Its pointer leads to cells of 128 bits, one for each real number of the
// view, whose lowest bits are at the position kpl_unitN. jit/passes/scatters.c turns each s(i) += x into
// KPL_SCATTER_TERM.
// needs: builtins/scatter.h builtins/abort.h builtins/cells.h builtins/segments_host.h

#if KPL_ON_GPU
KPL_INLINE void kpl_add_copy_of_cells(void *cells, int64_t start, int bytes) {
  const kpl_word_pair *copy = (const kpl_word_pair *)(kpl_shared + start);
  for (int n = KPL_THREAD; n < bytes / (int)sizeof *copy; n += blockDim.x * blockDim.y * blockDim.z)
    kpl_add_to_cell_ATOMICALLY((kpl_word_pair *)cells + n, copy[n]);
}

#define KPL_ADD_TO_CELL(n, method, cell, x) kpl_add_to_cell_##method(cell, x)

#else
// A term takes so many instructions that a CPU would wait for few cells at a time. So for a large view it asks for the
// cell, and the addition waits in a queue.
typedef struct kpl_queue {
  uint64_t count;
  struct kpl_waiting {
    kpl_word_pair *cell, x;
  } waiting[KPL_SCATTER_QUEUE];
} kpl_queue;
static __thread kpl_queue kpl_queue_PLAINLY, kpl_queue_ATOMICALLY;

// Gives the addition that has waited longest, once the queue is full.
KPL_INLINE bool kpl_take_turns(kpl_queue *queue, struct kpl_waiting *addition) {
  struct kpl_waiting *const place = &queue->waiting[queue->count % KPL_SCATTER_QUEUE], oldest = *place;
  __builtin_prefetch(addition->cell, 1);
  place->cell = addition->cell, place->x.low = addition->x.low, place->x.high = addition->x.high;
  *addition = oldest;
  return queue->count++ >= KPL_SCATTER_QUEUE;
}

#define KPL_ADD_TO_CELL(n, method, place, term) \
  struct kpl_waiting kpl_next = {place, term};  \
  KPL_ADD_NEXT_##method(n)
#define KPL_ADD_NEXT(n, method)                                                                   \
  if (kpl_p->kpl_span##n <= KPL_UNQUEUED_BYTES || kpl_take_turns(&kpl_queue_##method, &kpl_next)) \
  kpl_add_to_cell_##method(kpl_next.cell, kpl_next.x)
#define KPL_ADD_NEXT_PLAINLY(n) KPL_ADD_NEXT(n, PLAINLY)
#define KPL_ADD_NEXT_ATOMICALLY(n) KPL_ADD_NEXT(n, ATOMICALLY)
#define KPL_ADD_NEXT_IN_SEGMENTS(n)                                                                           \
  if (!kpl_list_term((char *)kpl_p##n + kpl_p->kpl_lowest##n, kpl_p->kpl_span##n, kpl_next.cell, kpl_next.x)) \
  KPL_ADD_NEXT(n, PLAINLY)

#define KPL_EMPTY_QUEUE(method)                                                    \
  for (int n = 0; n < kpl_least(kpl_queue_##method.count, KPL_SCATTER_QUEUE); n++) \
  kpl_add_to_cell_##method(kpl_queue_##method.waiting[n].cell, kpl_queue_##method.waiting[n].x)

KPL_INLINE void kpl_run_with_queues(KPL_CONTEXT KPL_SHARE) {
  kpl_queue_PLAINLY.count = kpl_queue_ATOMICALLY.count = 0;
#if KPL_SUMS
  kpl_run_with_sums(KPL_PASS, begin, end, worker);
#else
  kpl_run(KPL_PASS, begin, end, worker);
#endif
  KPL_EMPTY_QUEUE(PLAINLY);
  KPL_EMPTY_QUEUE(ATOMICALLY);
}
#endif

// The bits below the unit are dropped. No term reaches further than 38 positions above it.
KPL_INLINE kpl_word_pair kpl_in_units(uint64_t bits, int unit) {
  kpl_term term = kpl_take_apart(bits, 8);
  const int shift = term.position - unit, up = shift & ~(shift >> 31), down = up - shift;
  term.mantissa >>= down < 63 ? down : 63;
  return kpl_shifted(term, up);
}

// In checked mode, a GPU's bad index leads out of the view.
#define KPL_HAS_CELL(n, cell) \
  (!KPL_CHECKED || (uint64_t)((char *)(cell) - (char *)kpl_p##n - kpl_p->kpl_lowest##n) < (uint64_t)kpl_p->kpl_span##n)
#define KPL_FLIP_add 0
#define KPL_FLIP_sub (1ul << 63)

// `type` is double, or kpl_complex128. A term that is too large counts as 0, and its item goes on. A branch around the
// addition would keep a GPU from loading the index together with the term.
#define KPL_SCATTER_TERM(n, method, type, place, operation, x)                                                    \
  (void)KPL_EXPRESSION_BEGIN enum { KPL_REALS = sizeof(type) / 8 };                                               \
  kpl_word_pair *const kpl_cell = (kpl_word_pair *)kpl_p##n + ((place)-kpl_p##n) * KPL_REALS;                     \
  const type kpl_addend = (type)(x);                                                                              \
  uint64_t kpl_reals[KPL_REALS];                                                                                  \
  memcpy(kpl_reals, &kpl_addend, sizeof kpl_reals);                                                               \
  KPL_UNROLL                                                                                                      \
  for (int kpl_nth = 0; kpl_nth < KPL_REALS; kpl_nth++) {                                                         \
    const bool kpl_fits = (int64_t)(kpl_reals[kpl_nth] & INT64_MAX) <= kpl_p->kpl_max##n;                         \
    const uint64_t kpl_kept = kpl_fits ? kpl_reals[kpl_nth] ^ KPL_FLIP_##operation : 0;                           \
    if (KPL_HAS_CELL(n, kpl_cell)) {                                                                              \
      KPL_ADD_TO_CELL(n, method, kpl_cell + kpl_nth, kpl_in_units(kpl_kept, (int)kpl_p->kpl_unit##n));            \
    }                                                                                                             \
    if (__builtin_expect(!kpl_fits, 0)) {                                                                         \
      KPL_ON_FIRST_FAULT(KPL_BAD_TERM, "", __FILE__, __LINE__, kpl_f->view = n,                                   \
                         kpl_f->values[0].whole = kpl_reals[kpl_nth], kpl_f->values[1].whole = kpl_p->kpl_max##n) \
    }                                                                                                             \
  }                                                                                                               \
  KPL_EXPRESSION_END(0)
