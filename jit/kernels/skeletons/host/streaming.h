// How a CPU moves data that its caches cannot hold. It asks early for the views that a body reads near its own index.
// Stores to a view that the body only assigns to there are held back, and then written as whole lines past the caches,
// which spares reading those lines first.

enum { KPL_CACHE_LINE = 64 };

KPL_INLINE kpl_index kpl_onward(kpl_index index, int64_t steps) {
  index.kpl_is[KPL_DIMENSION(0)] += steps;
  return index;
}

// The address of an item's own element in the view of that number.
#define KPL_PLACE(view, index) (kpl_p##view + kpl_own_offset(kpl_p->kpl_arg##view, index))
KPL_INLINE int64_t kpl_own_offset(const int64_t shape[][3], kpl_index index) {
  int64_t offset = index.kpl_is[KPL_DIMENSION(0)];
  KPL_UNROLL
  for (int n = 1; n < KPL_RANK; n++) offset += index.kpl_is[KPL_DIMENSION(n)] * shape[KPL_DIMENSION(n)][0];
  return offset;
}

KPL_INLINE void kpl_prefetch(KPL_CONTEXT, kpl_index index, int count, int bytes_ahead) {
#define KPL_PREFETCH(view, lead)                                                \
  for (unsigned at = 0; at < count * sizeof *kpl_p##view; at += KPL_CACHE_LINE) \
    __builtin_prefetch((char *)(KPL_PLACE(view, index) + (lead)) + bytes_ahead + at, 0, 2);
  KPL_FETCHED(KPL_PREFETCH)
}

#if KPL_STREAMS
// What one item has stored.
#define KPL_HELD_FIELDS(view, T) \
  T kpl_value##view;             \
  bool kpl_stored##view;
typedef struct kpl_held {
  KPL_STREAMED(KPL_HELD_FIELDS)
} kpl_held;

#define KPL_HOLD(view, is_own, element)                                                                    \
  (*(kpl_i.kpl_held && (is_own) ? (kpl_i.kpl_held->kpl_stored##view = 1, &kpl_i.kpl_held->kpl_value##view) \
                                : &(element)))

// What a run of items has stored. For a body that always stores, the compiler drops all that concerns gaps.
enum { KPL_PIECE = 16 * (KPL_SCANS ? KPL_ITEMS : 1) };
#define KPL_PIECE_FIELDS(view, T)                                     \
  T values##view[KPL_PIECE] __attribute__((aligned(KPL_CACHE_LINE))); \
  bool is_gap##view[KPL_PIECE];
typedef struct kpl_piece {
  KPL_STREAMED(KPL_PIECE_FIELDS)
} kpl_piece;

// Runs the nth item of a piece. Returns how many views it did not store to.
KPL_INLINE int kpl_hold_item(KPL_CONTEXT, kpl_piece *piece, int64_t n, kpl_index index, kpl_acc *acc, bool final) {
  kpl_held held = {0};
  int gaps = 0;
  index.kpl_held = &held;
  kpl_item(KPL_PASS, index, acc, final);
#define KPL_COLLECT(view, T)                     \
  piece->values##view[n] = held.kpl_value##view; \
  if (!held.kpl_stored##view) piece->is_gap##view[n] = true, gaps++;
  KPL_STREAMED(KPL_COLLECT)
  return gaps;
}

KPL_INLINE void kpl_stream(char *to, const char *from, int64_t bytes) {
  int64_t at = kpl_least(-(uintptr_t)to % KPL_CACHE_LINE, bytes);
  if (at) memcpy(to, from, at);
  for (; at + KPL_CACHE_LINE <= bytes; at += KPL_CACHE_LINE) kpl_stream_line(to + at, from + at);
  if (at < bytes) memcpy(to + at, from + at, bytes - at);
}

// Makes the stores of the `count` items from `index`, and leaves the piece with no gaps marked.
KPL_INLINE void kpl_pour(KPL_CONTEXT, kpl_piece *piece, kpl_index index, int64_t count, int gaps) {
#define KPL_POUR(view, T)                                                                                \
  if (!gaps) kpl_stream((char *)KPL_PLACE(view, index), (char *)piece->values##view, count * sizeof(T)); \
  for (int64_t n = 0; gaps && n < count; piece->is_gap##view[n++] = false)                               \
    if (!piece->is_gap##view[n]) KPL_PLACE(view, index)[n] = piece->values##view[n];
  KPL_STREAMED(KPL_POUR)
}

// Asks for an item's lines, so that an ordinary store there does not hold up the streamed ones behind it.
KPL_INLINE void kpl_prepare_edge(KPL_CONTEXT, kpl_index index) {
#define KPL_PREPARE(view, T) \
  if ((uintptr_t)KPL_PLACE(view, index) % KPL_CACHE_LINE || !KPL_SCANS) __builtin_prefetch(KPL_PLACE(view, index), 1);
  KPL_STREAMED(KPL_PREPARE)
}

// The items from `index` to the first whose elements all start a line; or `count`, if there is none so soon.
KPL_INLINE int64_t kpl_items_to_line(KPL_CONTEXT, kpl_index index, int64_t count) {
  int64_t items = 0;
#define KPL_REACH(view, T) items |= -(uintptr_t)KPL_PLACE(view, index) % KPL_CACHE_LINE / sizeof(T);
#define KPL_AGREE(view, T) \
  if ((uintptr_t)(KPL_PLACE(view, index) + items) % KPL_CACHE_LINE) return count;
  KPL_STREAMED(KPL_REACH)
  KPL_STREAMED(KPL_AGREE)
  return kpl_least(items, count);
}

#else
enum { KPL_PIECE = KPL_SCAN_TILES * KPL_LANES * KPL_ITEMS };
typedef char kpl_piece;
KPL_INLINE int kpl_hold_item(KPL_CONTEXT, kpl_piece *piece, int64_t n, kpl_index index, kpl_acc *acc, bool final) {
  kpl_item(KPL_PASS, index, acc, final);
  return 0;
}
#define kpl_pour(...)
#define kpl_prepare_edge(...)
#endif
