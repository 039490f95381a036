// A CPU thread's copy of a scatter with `max`, where it would miss the caches and most of its cells would get few
// terms or none. It is cut into *segments* that fit a core's cache, and each starts *sparse*: its memory holds a
// list of terms, which grows at one place. A list that fills is added up into cells, and the segment is then *dense*.
//
// The copy ends with each segment's count of listed terms, the first segment's last. A full count means dense.
// provides: kpl_sum_segment
// needs: builtins/long_sums.h

KPL_INLINE uint32_t *kpl_count_of_segment(char *copy, int64_t bytes, uint64_t segment) {
  return (uint32_t *)(copy + bytes) - 1 - segment;
}

// Each list starts elsewhere in its segment, and wraps round, so that their ends do not share a set of the cache.
KPL_INLINE kpl_word_pair *kpl_listed_term(kpl_word_pair *cells, uint64_t segment, uint32_t nth) {
  return cells + (nth + 68 * segment) % KPL_SEGMENT_CELLS;
}

// Adds a list to `sums`, and clears it. A term needs only 32 bits of its high word, so the others hold its cell.
KPL_INLINE void kpl_take_list(kpl_word_pair *sums, kpl_word_pair *cells, uint64_t segment, uint32_t count) {
  for (uint32_t nth = 0; nth < count; nth++) {
    kpl_word_pair *const listed = kpl_listed_term(cells, segment, nth);
    const kpl_word_pair term = {listed->low, (uint64_t)(int32_t)listed->high};
    kpl_add_pair(sums + (listed->high >> 32), term);
    listed->low = listed->high = 0;
  }
}

static __attribute__((noinline, unused)) void kpl_make_dense(kpl_word_pair *cells, uint64_t segment) {
  kpl_word_pair sums[KPL_SEGMENT_CELLS] = {{0, 0}};
  kpl_take_list(sums, cells, segment, KPL_SEGMENT_CELLS);
  for (int n = 0; n < KPL_SEGMENT_CELLS; n++) cells[n] = sums[n];
}

#if !KPL_ON_GPU
// Does nothing, and gives false, if the cell's segment is dense.
KPL_INLINE bool kpl_list_term(char *copy, int64_t bytes, kpl_word_pair *cell, kpl_word_pair x) {
  enum { AHEAD = 8 };
  const uint64_t number = (uint64_t)((char *)cell - copy) / sizeof *cell;
  const uint64_t segment = number / KPL_SEGMENT_CELLS, place = number % KPL_SEGMENT_CELLS;
  uint32_t *const count = kpl_count_of_segment(copy, bytes, segment);
  const uint32_t nth = *count;
  if (nth == KPL_SEGMENT_CELLS) return false;
  kpl_word_pair *const cells = cell - place, *const listed = kpl_listed_term(cells, segment, nth);
  __builtin_prefetch(listed + AHEAD, 1);
  listed->low = x.low, listed->high = place << 32 | (uint32_t)x.high;
  *count = nth + 1;
  if (nth + 1 == KPL_SEGMENT_CELLS) kpl_make_dense(cells, segment);
  return true;
}
#endif

// Adds up one segment of every copy, and clears them. If none got a term, it gives false and leaves `sums` unset.
KPL_INLINE bool kpl_sum_segment(kpl_word_pair *sums, char *first, int64_t copies, int64_t bytes, uint64_t segment) {
  bool has_terms = false;
  for (char *copy = first; copy < first + copies * bytes; copy += bytes) {
    uint32_t *const count = kpl_count_of_segment(copy, bytes, segment);
    if (!*count) continue;
    for (int n = 0; !has_terms && n < KPL_SEGMENT_CELLS; n++) sums[n].low = sums[n].high = 0;
    has_terms = true;
    kpl_word_pair *const cells = (kpl_word_pair *)copy + segment * KPL_SEGMENT_CELLS;
    if (*count < KPL_SEGMENT_CELLS)
      kpl_take_list(sums, cells, segment, *count);
    else
      for (int n = 0; n < KPL_SEGMENT_CELLS; n++) kpl_add_pair(sums + n, cells[n]), cells[n].low = cells[n].high = 0;
    *count = 0;
  }
  return has_terms;
}
