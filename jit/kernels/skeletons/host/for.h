// parallel_for on a CPU. A unit is an item of a range, or a tile of an mdrange: a box in its three fastest dimensions.
// needs: skeletons/host/streaming.h

// Spares gcc from proving it, which it cannot do with strides that it does not know.
#ifdef __clang__
#define KPL_TRUST
#else
#define KPL_TRUST _Pragma("GCC ivdep")
#endif
#if KPL_INTERLEAVES
#define KPL_INDEPENDENT KPL_TRUST
#else
#define KPL_INDEPENDENT
#endif

#if KPL_JAM
#define KPL_EACH_JAMMED_ITEM \
  for (int64_t kpl_item_number = 0, kpl_items = kpl_i.kpl_jammed; kpl_item_number < kpl_items; kpl_item_number++)
#define KPL_JAMMED_INDEX (kpl_i.kpl_is[KPL_DIMENSION(0)] + kpl_item_number)

KPL_INLINE void kpl_jam(KPL_CONTEXT, kpl_index index, int64_t count) {
  index.kpl_jammed = count;
  kpl_item(KPL_PASS, index, NULL, false);
}
#endif

KPL_INLINE void kpl_plain_row(KPL_CONTEXT, kpl_index index, int64_t length) {
  KPL_INDEPENDENT
  for (int64_t x = 0; x < length; x++) kpl_item(KPL_PASS, kpl_onward(index, x), NULL, false);
}

#if KPL_STREAMS
KPL_INLINE int kpl_hold_piece(KPL_CONTEXT, kpl_piece *piece, kpl_index index) {
  int gaps = 0;
  kpl_prefetch(KPL_PASS, index, KPL_PIECE, KPL_PREFETCH_BYTES);
  KPL_INDEPENDENT
  KPL_NO_UNROLL
  for (int64_t n = 0; n < KPL_PIECE; n++) gaps += kpl_hold_item(KPL_PASS, piece, n, kpl_onward(index, n), NULL, false);
  return gaps;
}

// `head` is the items before the first whole line.
KPL_INLINE void kpl_prepare_edges(KPL_CONTEXT, kpl_index index, int64_t head, int64_t length) {
  kpl_index next_row = index;
  next_row.kpl_is[KPL_DIMENSION(KPL_RANK > 1)]++;
  kpl_prepare_edge(KPL_PASS, kpl_onward(index, length - (length - head) % KPL_PIECE));
  kpl_prepare_edge(KPL_PASS, kpl_onward(index, length - 1));
  if (head) kpl_prepare_edge(KPL_PASS, next_row);
}
#endif

// Runs items along the fastest dimension.
KPL_INLINE void kpl_row(KPL_CONTEXT, kpl_index index, int64_t length) {
#if KPL_JAM > 64
  const int64_t jams = (length + KPL_JAM - 1) / KPL_JAM, each = jams ? ((length + jams - 1) / jams + 15) / 16 * 16 : 0;
  for (int64_t x = 0; x < length; x += each) kpl_jam(KPL_PASS, kpl_onward(index, x), kpl_least(each, length - x));
#elif KPL_JAM
  int64_t x = 0; // a constant count lets the items' variables stay in registers
  for (; x + KPL_JAM <= length; x += KPL_JAM) kpl_jam(KPL_PASS, kpl_onward(index, x), KPL_JAM);
  if (x < length) kpl_jam(KPL_PASS, kpl_onward(index, x), length - x);
#elif KPL_STREAMS
  // All but the ends go a piece at a time.
  kpl_piece piece = {0};
  for (int64_t x = 0, stop = kpl_p->plan.stays_cached ? length : kpl_items_to_line(KPL_PASS, index, length);;
       stop = length) {
    kpl_plain_row(KPL_PASS, kpl_onward(index, x), stop - x);
    if ((x = stop) == length) return;
    kpl_prepare_edges(KPL_PASS, index, x, length);
    for (; x + KPL_PIECE <= length; x += KPL_PIECE)
      kpl_pour(KPL_PASS, &piece, kpl_onward(index, x), KPL_PIECE,
               kpl_hold_piece(KPL_PASS, &piece, kpl_onward(index, x)));
  }
#else
  kpl_plain_row(KPL_PASS, index, length);
#endif
}

KPL_INLINE void kpl_run(KPL_CONTEXT KPL_SHARE) {
  const kpl_plan *plan = &kpl_p->plan;
#if KPL_RANK == 1
  kpl_row(KPL_PASS, kpl_locate(plan, begin), end - begin);
#else
  KPL_EACH_UNIT(unit) {
    kpl_digit corner[KPL_RANK + 1] = {0}, at[KPL_RANK + 1];
    int64_t size[3] = {1, 1, 1};
    kpl_split(plan, unit, corner);
    KPL_UNROLL
    for (int n = 0; n < 3 && n < KPL_RANK; n++) {
      corner[n] *= plan->tile[n];
      size[n] = kpl_least(plan->tile[n], plan->extent[KPL_DIMENSION(n)] - corner[n]);
    }
    KPL_UNROLL
    for (int n = 0; n < KPL_RANK; n++) at[n] = corner[n];
    for (int64_t z = 0; z < size[2]; z++)
      for (int64_t y = 0; y < size[1]; y++) {
        at[1] = corner[1] + y, at[2] = corner[2] + z;
        kpl_row(KPL_PASS, kpl_index_from(plan, at), size[0]);
      }
  }
#endif
}
