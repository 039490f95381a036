// parallel_for on a CPU. A unit is an item of a range, or a tile of an mdrange: a box in its three fastest dimensions.
// needs: skeletons/host/streaming.h

// Runs items along the fastest dimension. A large launch takes all but the ends a piece at a time.
KPL_INLINE void kpl_row(KPL_CONTEXT, kpl_index index, int64_t length) {
#if KPL_STREAMS
  kpl_piece piece = {0};
  for (int64_t x = 0, stop = kpl_items_to_line(KPL_PASS, index, length);; stop = length) {
    for (; x < stop; x++) kpl_item(KPL_PASS, kpl_onward(index, x), NULL, false);
    if (x == length) return;
    kpl_index next_row = index;
    next_row.kpl_is[KPL_DIMENSION(KPL_RANK > 1)]++;
    kpl_prepare_edge(KPL_PASS, kpl_onward(index, length - (length - x) % KPL_PIECE));
    kpl_prepare_edge(KPL_PASS, kpl_onward(index, length - 1));
    if (x) kpl_prepare_edge(KPL_PASS, next_row);
    for (; x + KPL_PIECE <= length; x += KPL_PIECE) {
      int gaps = 0;
      kpl_prefetch(KPL_PASS, kpl_onward(index, x), KPL_PIECE, KPL_PREFETCH_BYTES);
      KPL_NO_UNROLL
      for (int64_t n = 0; n < KPL_PIECE; n++)
        gaps += kpl_hold_item(KPL_PASS, &piece, n, kpl_onward(index, x + n), NULL, false);
      kpl_pour(KPL_PASS, &piece, kpl_onward(index, x), KPL_PIECE, gaps);
    }
  }
#else
  for (int64_t x = 0; x < length; x++) kpl_item(KPL_PASS, kpl_onward(index, x), NULL, false);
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
